"""Cross-validation folds that keep neighbouring sensor rows, or whole recordings, on one side.

scikit-learn has splitters like these, but importing it takes longer than most studies do."""

from collections.abc import Iterable
from numbers import Integral
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray

from ..errors import DataError, OptionError, notice
from ..options import DEFAULT_FOLDS
from ..support.text import listed

Rows = NDArray[np.intp]
Split = tuple[Rows, Rows]


def splits(
    y: ArrayLike, cv: Any = DEFAULT_FOLDS, groups: ArrayLike | None = None, shuffle: bool = False, seed: int = 0
) -> list[Split]:
    """The (train, test) row numbers of each fold.

    A fold holds one unbroken stretch of each class, unless `shuffle` is set. With `groups` it holds whole groups, and
    there are no more folds than groups. `cv` is a number of folds, a scikit-learn splitter, or the pairs themselves.
    """
    if shuffle not in (True, False, None):
        raise OptionError(f"shuffle must be True or False, not {shuffle!r}.")
    labels, classes = _numbered(y)
    members = None if groups is None else _numbered(groups)[0]
    if members is not None and len(members) != len(labels):
        raise DataError(f"There are {len(labels):,} labels but {len(members):,} group names: give one for each row.")
    if not isinstance(cv, Integral):
        if shuffle:
            raise OptionError("shuffle has no effect on folds that cv gives: leave it out, or give cv as a number.")
        return _given(cv, labels, groups)
    if int(cv) < 2:
        raise OptionError(f"Cross-validation needs at least 2 folds, not {cv}.")

    count = int(cv)
    if members is not None:
        _check_groups(labels, classes, members)
        count = min(count, int(members.max()) + 1)
    largest = np.bincount(labels, minlength=1).max()
    if largest < count:
        raise DataError(
            f"Too few rows for {count} folds: the largest class has {largest}. Use fewer folds or more rows."
        )
    random = np.random.RandomState(seed) if shuffle else None
    fold_of = _by_blocks(labels, count, random) if members is None else _by_groups(labels, members, count, random)
    folds = ((np.flatnonzero(fold_of != fold), np.flatnonzero(fold_of == fold)) for fold in range(count))
    return [(train, test) for train, test in folds if len(train) and len(test)]


def _by_blocks(labels: Rows, count: int, random: np.random.RandomState | None) -> Rows:
    """Each row's fold. Dealing all rows in turn, class after class, gives each fold its share of every class."""
    dealt = np.arange(len(labels)) % count
    by_class = [np.sort(folds) for folds in np.split(dealt, np.bincount(labels).cumsum()[:-1])]
    if random:
        by_class = [random.permutation(folds) for folds in by_class]
    fold_of = np.empty_like(dealt)
    fold_of[np.argsort(labels, kind="stable")] = np.concatenate(by_class)
    return fold_of


def _by_groups(labels: Rows, members: Rows, count: int, random: np.random.RandomState | None) -> Rows:
    """Each row's fold. The least even groups go first, each to the fold that leaves the classes most evenly spread."""
    groups, classes = members.max() + 1, labels.max() + 1
    rows = np.bincount(members * classes + labels, minlength=groups * classes).reshape(groups, classes)
    class_rows = rows.sum(axis=0)
    order = random.permutation(groups) if random else np.arange(groups)
    held, fold_of = np.zeros((count, classes)), np.empty(groups, np.intp)
    for group in order[np.argsort(-rows[order].std(axis=1), kind="stable")]:
        # For each choice of fold, the variance over the folds of each class's rows.
        squares = np.square(held).sum(axis=0) - np.square(held) + np.square(held + rows[group])
        variance = (count * squares - np.square(held.sum(axis=0) + rows[group])) / count**2
        unevenness = (np.sqrt(variance) / class_rows).mean(axis=1)
        tied = np.flatnonzero(np.isclose(unevenness, unevenness.min()))
        fold_of[group] = tied[held[tied].sum(axis=1).argmin()]
        held[fold_of[group]] += rows[group]
    return fold_of[members]


def _numbered(values: ArrayLike) -> tuple[Rows, NDArray[Any]]:
    return pd.factorize(np.ravel(values), use_na_sentinel=False)


def _check_groups(labels: Rows, classes: NDArray[Any], members: Rows) -> None:
    if members.max(initial=0) == 0:
        raise DataError("Holding out groups needs at least 2 groups, and all rows are in one.")
    alone = classes[pd.Series(members).groupby(labels).nunique().to_numpy() == 1]
    if len(alone) == len(classes):
        raise DataError(
            "Each class lies in a single group, so holding out a group leaves nothing to learn its class from, and "
            "drift cannot be told from class. Record each class at least twice, on separate occasions."
        )
    if len(alone):
        notice(f"These classes lie in a single group, and cannot be predicted while it is held out: {listed(alone)}.")


def _given(cv: Any, labels: Rows, groups: ArrayLike | None) -> list[Split]:
    if isinstance(cv, str) or not (hasattr(cv, "split") or isinstance(cv, Iterable)):
        raise OptionError(f"cv must be a number of folds, a scikit-learn splitter or (train, test) pairs, not {cv!r}.")
    rows = np.arange(len(labels))
    try:
        pairs = cv.split(rows[:, None], labels, groups) if hasattr(cv, "split") else cv
        result = [(rows[train], rows[test]) for train, test in pairs]
    except (ValueError, IndexError, TypeError) as error:
        raise DataError(f"cv cannot split these {len(rows):,} rows: {error}") from error
    if not result or not all(len(train) and len(test) for train, test in result):
        raise DataError("cv must give at least one fold, each with rows to train on and rows to test.")
    return result
