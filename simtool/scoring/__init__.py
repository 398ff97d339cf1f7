"""The Scorer and the two backends under it."""
