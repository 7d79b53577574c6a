"""A study for people: its sentences, tables, plots and HTML page."""
