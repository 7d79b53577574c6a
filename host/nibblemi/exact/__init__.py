"""Exact counts and float64: the reference, and the tests against chance."""
