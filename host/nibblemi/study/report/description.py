"""A study's method, in plain sentences."""

from numbers import Integral
from typing import Any

from ...support.text import counted
from ..agreement import RESAMPLES
from ..classifier import MOST_TEST_ROWS, MOST_TRAINING_ROWS
from ..defaults import ESTIMATORS
from ..problem import Problem
from ..validation import SCORES, Method


def describe_method(problem: Problem, method: Method, cv: Any, shuffle: bool) -> dict[str, str]:
    options = problem.options
    preset = f" The preset is {options.preset}." if options.preset else ""
    return {
        "Rows": (
            f"Rankings use every row, in the given order. A number gets {options.bins} bins, by {options.binning} "
            f"binning.{preset}"
        ),
        "Seeds": f"Results are means over {counted(method.seeds, 'seed')}, starting at {options.seed}.",
        "Floor": f"The mean overlap of the 64-bit picks with those from {RESAMPLES} bootstrap resamples of the rows.",
        "Folds": f"{counted(len(problem.folds), 'fold')}{_kind_of_folds(problem, cv, shuffle)}",
        "Accuracy": _score(problem, method),
    }


def _kind_of_folds(problem: Problem, cv: Any, shuffle: bool) -> str:
    if not isinstance(cv, Integral):
        return ", as given."
    if problem.groups is not None:
        return "; each holds out whole groups."
    if shuffle:
        return " of shuffled rows. If neighbouring rows are alike, the scores are too high."
    return "; each holds out one block of consecutive rows of every class."


def _score(problem: Problem, method: Method) -> str:
    named = isinstance(method.estimator, str)
    model = ESTIMATORS[method.estimator][method.regression] if named else " ".join(repr(method.estimator).split())
    text = (
        f"{SCORES[method.score_name]} The model is {model}. Bins and picks come from each fold's training rows alone. "
        f"The model gets the picks' {'standardised' if named else 'raw'} values. Text is one-hot encoded, and a "
        "missing number becomes the mean and a flag."
    )
    if (rows := problem.table.rows) < problem.whole_table.rows:
        text += f" The folds hold {rows:,} of the rows, drawn at random within each class and kept in order."
    if method.capped and any(len(a) > MOST_TRAINING_ROWS or len(b) > MOST_TEST_ROWS for a, b in problem.folds):
        text += (
            f" In each fold the model is trained on at most {MOST_TRAINING_ROWS:,} rows and tested on at most "
            f"{MOST_TEST_ROWS:,}, drawn at random."
        )
    return text
