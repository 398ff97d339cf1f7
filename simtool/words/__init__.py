"""Lexicons, HowNet, word vectors and their alignment."""
