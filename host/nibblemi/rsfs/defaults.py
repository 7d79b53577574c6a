"""The defaults and choices of RSFS, apart from the heavy imports so that --help can show them."""

METHODS = ("calibrated", "paper")
NEIGHBOURS = 3
DUMMIES = 100
DRAWS = 1000
MAX_ROWS = 1000
CUTOFF = 0.99
TOL = 0.05
MAX_ITER = 300_000
