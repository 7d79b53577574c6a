"""Plumbing that knows nothing of ranking."""
