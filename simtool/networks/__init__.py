"""Torch modules, one architecture to a file."""
