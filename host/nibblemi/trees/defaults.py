"""The defaults and choices of the trees, apart from the heavy imports so that --help can show them."""

from typing import NamedTuple


class Method(NamedTuple):
    phrase: str
    selects_values: bool = False
    """It is tuned by eps. The others are tuned by a limit on the leaves."""
    binary: bool = False
    draws_each_cell: bool = False


METHODS = {
    "binary": Method("binary splits", binary=True),
    "prune": Method("pruning"),
    "p+vs": Method("value selection (P+VS)", selects_values=True, draws_each_cell=True),
    "pvs": Method("value selection (PVS)", selects_values=True),
}
VALUE_METHODS = tuple(name for name, method in METHODS.items() if method.selects_values)
# What method="auto" tries. PVS removes far less than P+VS at the same accuracy.
SEARCHED = ("binary", "prune", "p+vs")

METRICS = ("entropy", "gain")
MIN_AR = 0.97
BINS = 10
BINNING = "frequency"
MIN_ROWS = 2
CONFIDENCE = 0.25
