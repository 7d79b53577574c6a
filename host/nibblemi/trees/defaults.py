"""The defaults and choices of the trees, apart from the heavy imports so that --help can show them."""

METHODS = ("p+vs", "pvs")
METRICS = ("entropy", "gain")
MIN_AR = 0.97
BINS = 10
BINNING = "frequency"
MIN_ROWS = 2
CONFIDENCE = 0.25
