"""From folded texts to the NumPy arrays that a network reads."""
