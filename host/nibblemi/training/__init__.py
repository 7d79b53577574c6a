"""From raw captures, or a table of features, to a small classifier in C."""
