"""Folding, segmenting, tagging and decomposing Chinese and Lao."""
