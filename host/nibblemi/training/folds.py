"""Folds within folds: each outer fold is held out from a whole search, which has its own inner folds."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from ..errors import DataError, OptionError
from ..evaluation.folds import splits
from ..support.text import counted

Parts = frozenset[int]

FEWEST_EXAMPLES = 4


@dataclass(frozen=True, eq=False)
class Folds:
    """The data is cut into parts. An outer fold is one part, and its inner folds are the others, so that two searches
    can share a fit. Two outer folds would leave no inner ones, so then each is two parts."""

    outer: list[Parts]
    description: str
    starts: NDArray[np.intp]
    """These four have a value for each window or row that the folds were made from."""
    labels: NDArray[np.uint8]
    parts: NDArray[np.intp]
    units: NDArray[np.intp]
    """Its group, file or fold: what varies independently, for the error of an accuracy."""

    @property
    def part_count(self) -> int:
        return sum(map(len, self.outer))

    def inner(self, held_out: Parts) -> list[Parts]:
        """The folds of a search that may not see `held_out`."""
        if not held_out:
            return self.outer
        return [frozenset([part]) for fold in self.outer for part in sorted(fold - held_out)]

    def nearest(self, starts: NDArray[np.intp], labels: NDArray[np.uint8]) -> NDArray[np.intp]:
        """For a window of any length: the last of its class that starts no later, which is in the same run."""
        nearest = np.empty(len(starts), np.intp)
        for label in np.unique(labels):
            own, others = np.flatnonzero(self.labels == label), labels == label
            nearest[others] = own[np.maximum(np.searchsorted(self.starts[own], starts[others], "right") - 1, 0)]
        return nearest


def make_folds(
    starts: NDArray[np.intp],
    row_labels: NDArray[np.uint8],
    classes: list[str],
    row_groups: NDArray[Any] | None,
    file_starts: NDArray[np.intp] | None,
    count: int,
    shuffle: bool,
    seed: int,
) -> Folds:
    """Of whole groups; else of whole files, if every class has several; else of unbroken stretches of each class."""
    labels, groups, kind = row_labels[starts], None, "group"
    if np.bincount(labels).max() < FEWEST_EXAMPLES:
        raise DataError(
            f"No class has {FEWEST_EXAMPLES} windows or rows, which is too few to train and test on. "
            "Record more, or give a shorter --window N."
        )
    if row_groups is not None:
        groups = pd.factorize(row_groups[starts])[0]
    elif file_starts is not None and not shuffle:
        files = np.searchsorted(file_starts, starts, "right")
        groups, kind = (files if _groups_by_class(files, labels).min() > 1 else None), "file"
    if groups is not None and shuffle:
        raise OptionError("shuffle does not go with groups, which are held out whole.")
    # More folds than a class has groups would leave most classes out of each.
    most = np.bincount(labels).max() if groups is None else np.median(_groups_by_class(groups, labels))
    tests = [test for _, test in splits(np.array(classes)[labels], int(np.clip(most, 2, count)), groups, shuffle, seed)]

    halves = 2 if len(tests) == 2 else 1
    parts = np.empty(len(starts), np.intp)
    for number, test in enumerate(tests):
        by_class = pd.Series(test).groupby(labels[test])
        parts[test] = halves * number + halves * by_class.cumcount() // by_class.transform("size")
    outer = [frozenset(range(halves * number, halves * (number + 1))) for number in range(len(tests))]
    how = "shuffled rows" if shuffle else "unbroken stretches of each class"
    description = f"{counted(len(tests), 'fold')} of {how if groups is None else f'whole {kind}s'}"
    return Folds(outer, description, starts, labels, parts, parts if groups is None else groups)


def _groups_by_class(groups: NDArray[np.intp], labels: NDArray[np.uint8]) -> NDArray[np.intp]:
    return pd.Series(groups).groupby(labels).nunique().to_numpy()
