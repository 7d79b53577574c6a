"""A study's method, in plain sentences."""

from numbers import Integral
from typing import Any

from ...support.text import counted
from ..agreement import RESAMPLES
from ..classifier import MOST_TEST_ROWS, MOST_TRAINING_ROWS, describe
from ..problem import Problem
from ..validation import Method


def describe_method(problem: Problem, method: Method, cv: Any, shuffle: bool) -> dict[str, str]:
    options, rows, count = problem.options, len(problem.coded.labels), len(problem.folds)
    if not isinstance(cv, Integral):
        folds = f"{counted(count, 'fold')}, as given."
    elif problem.groups is not None:
        folds = f"{counted(count, 'fold')}, each holding out whole groups."
    elif shuffle:
        folds = f"{counted(count, 'fold')} of shuffled rows. If neighbouring rows are alike, that flatters accuracy."
    else:
        folds = f"{counted(count, 'fold')}, each holding out one unbroken stretch of every class."
    score = "The mean recall of the classes" if method.balanced else "The share of held-out rows that are right"
    accuracy = (
        f"{score}, for {describe(method.estimator)}. Bins and picks are made anew from each fold's training rows. The "
        "classifier gets the picks' raw values: text is one-hot, and a missing number becomes the mean and a flag."
    )
    if rows < len(problem.whole.labels):
        accuracy += f" The folds hold {rows:,} of the rows, drawn at random within each class and kept in order."
    if method.capped and any(len(a) > MOST_TRAINING_ROWS or len(b) > MOST_TEST_ROWS for a, b in problem.folds):
        accuracy += (
            f" In each fold it is trained on at most {MOST_TRAINING_ROWS:,} rows and tested on at most "
            f"{MOST_TEST_ROWS:,}, drawn at random."
        )
    bins = options.binning
    return {
        "Rows": f"Rankings take every row, in the given order, and at most {options.bins} {bins} bins for a number.",
        "Seeds": f"Means over {counted(method.seeds, 'seed')} from {options.seed}, wherever the seed has an effect.",
        "Floor": f"The mean overlap of the 64-bit picks with those from {RESAMPLES} bootstrap resamples of the rows.",
        "Folds": folds,
        "Accuracy": accuracy,
    }
