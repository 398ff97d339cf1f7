"""Minimal pairs, made by rule from any Chinese text."""
