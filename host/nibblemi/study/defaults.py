"""The defaults and choices of a study, apart from the heavy imports so that --help can show them."""

from collections.abc import Mapping
from typing import Any, NamedTuple

from ..options import CodingOptions
from ..traits import CRITERIA, LAYOUTS


class StudyOptions(CodingOptions, total=False):
    """The keywords of `rank` that a study passes on. It varies the others, or has no use for them."""

    seed: int


class Rule(NamedTuple):
    """A way to count in few bits. A study tries a layout if it has a row in RULES."""

    layout: str
    note: str
    """For the report."""
    options: Mapping[str, Any] = {}
    """Further keywords of `rank`."""
    phrase: str = ""
    """Follows "the pairs layout with 8-bit counters"."""
    by_ram: bool = False
    """Its size is set by `ram`, and not by `bits`."""
    narrow_logs: bool = False
    """Its logarithms are as wide as its counters."""

    def supports(self, criterion: str) -> bool:
        return not (LAYOUTS[self.layout].reduced and CRITERIA[criterion].by_class)

    def keywords(self, bits: int) -> dict[str, Any]:
        """For `rank`."""
        return {"bits": bits, "layout": self.layout, **self.options} | ({"log_bits": bits} if self.narrow_logs else {})


RULES = {
    "rescale": Rule(
        "pairs", "A table for each pair of features. A full table is rescaled, so all rows weigh the same."
    ),
    "rescale+16": Rule(
        "pairs",
        "As rescale, with 16-bit counters in the tables of each feature against the class.",
        {"relevance_bits": 16},
        " and 16-bit class tables",
    ),
    "compact": Rule("compact", "As rescale+16, but a table leaves out what its row and column sums give."),
    "sample": Rule(
        "sample", "16-bit class tables of all rows, and a random sample of rows for redundancy.", by_ram=True
    ),
    "halve": Rule(
        "pairs",
        "A table for each pair of features. A full table is halved, so earlier rows are forgotten.",
        {"overflow": "halve"},
        " and the halve rule",
    ),
    "halve-cell": Rule(
        "pairs",
        "As halve, but only the full counter is halved.",
        {"overflow": "halve-cell"},
        " and the halve-cell rule",
    ),
    "paper": Rule(
        "pairs",
        "As halve, with logarithms as narrow as the counters.",
        {"overflow": "halve"},
        " and the paper rule",
        narrow_logs=True,
    ),
}
DEFAULT_RULES = ("rescale", "rescale+16", "compact", "sample", "halve")
# What a plan tries in one pass. Of each group it takes the first rule that fits.
PLANNED_RULES = (("rescale+16", "rescale"), ("compact",), ("sample",))
DEFAULT_CRITERIA = ("mrmr", "cmim")
DEFAULT_BITS = (4, 6, 8, 12, 16)
RESERVOIRS = (64, 128, 256, 512, 1024, 2048, 8192)

NEIGHBOURS = 3
# The mean of only three neighbours is so noisy that it would hide a weak signal.
NEIGHBOURS_TO_AVERAGE = 15
# What each is for classes, and for a measured target.
ESTIMATORS = {
    "knn": (f"a {NEIGHBOURS}-nearest-neighbour classifier", f"the mean of {NEIGHBOURS_TO_AVERAGE} nearest neighbours"),
    "tree": ("a decision tree", "a regression tree"),
    "forest": ("a random forest of 30 trees", "a random forest of 30 trees"),
    "logistic": ("logistic regression", "ridge regression"),
}
DEFAULT_ESTIMATOR = "knn"
DEFAULT_SEEDS = 5

# Unless told otherwise, cross-validation takes the rows that hold this many values, within these bounds.
MOST_VALUES = 3_000_000
ROW_BOUNDS = (2_000, 100_000)

# For a plan without data.
DEFAULT_ROWS = 10_000
DEFAULT_CLASSES = 2
