"""The defaults and choices of a study, apart from the heavy imports so that --help can show them."""

from typing import Any

# The options of `rank` that pose the problem. The others are what a study varies, or have no meaning in one.
POSING_OPTIONS = ("k", "criterion", "bins", "binning", "preset", "keep", "only", "drop", "seed")

# What a study calls a rule, and the options of `rank` that it stands for.
RULES: dict[str, dict[str, Any]] = {
    "rescale": {},
    "rescale+16": {"relevance_bits": 16},
    "sample": {"layout": "sample"},
    "halve": {"overflow": "halve"},
    "halve-cell": {"overflow": "halve-cell"},
    "paper": {"preset": "paper"},
}
DEFAULT_BITS = (4, 6, 8, 12, 16)
DEFAULT_RULES = ("rescale", "rescale+16", "sample", "halve")
RESERVOIRS = (64, 128, 256, 512, 1024, 2048, 8192)

ESTIMATORS = {
    "knn": "3-nearest-neighbour on standardised values",
    "tree": "a decision tree",
    "forest": "a random forest of 30 trees",
    "logistic": "logistic regression on standardised values",
}
DEFAULT_ESTIMATOR = "knn"
DEFAULT_SEEDS = 5

# Unless told otherwise, cross-validation takes the rows that hold this many values, within these bounds.
MOST_VALUES = 3_000_000
ROW_BOUNDS = (2_000, 100_000)

# For a plan without data.
DEFAULT_ROWS = 10_000
DEFAULT_CLASSES = 2
