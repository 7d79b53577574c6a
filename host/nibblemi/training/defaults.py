"""Defaults that the command shows without loading the search."""

TOLERANCE = 0.01
