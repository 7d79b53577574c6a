"""The smallest tree that keeps its accuracy, and what the search for it gives on held-out rows."""

import math
from collections.abc import Sequence
from numbers import Integral
from statistics import fmean
from typing import Any, Literal

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ..errors import DataError, notice, without_notices
from ..evaluation.folds import Rows, Split, splits
from ..options import DEFAULT_FOLDS, Columns, Options
from ..quantiser.columns import Table
from ..quantiser.encoding import choose_columns
from ..quantiser.target import encode_target
from ..support.checks import require_choice
from ..support.progress import task
from ..support.text import listed
from .bins import Codes
from .defaults import BINNING, BINS, METHODS, METRICS, MIN_AR, SEARCHED, VALUE_METHODS
from .model import Model
from .recipes import BINARY, Recipe, Settings, Training
from .shrinkage import Fold, Shrinkage, Tried
from .trials import Score, Trials, cross_validations, thinned, workers_for

ENOUGH_HELD_OUT_ROWS = 25_000
# Bounds the memory: the searches of so many folds hold their trees at the same time.
SEARCHES_AT_ONCE = 5


def shrink(
    X: Any,
    y: Any,
    *,
    method: str = "auto",
    min_ar: float = MIN_AR,
    eps: float | Literal["auto"] = "auto",
    metric: str = METRICS[0],
    bins: int = BINS,
    binning: str = BINNING,
    cv: Any = DEFAULT_FOLDS,
    shuffle: bool = False,
    groups: ArrayLike | None = None,
    only: Columns = (),
    drop: Columns = (),
    seed: int = 0,
    n_jobs: int | None = None,
) -> Shrinkage:
    """Find the smallest decision tree that keeps `min_ar` of the accuracy of a whole C4.5 tree.

    The search is repeated within each fold's training rows, so MR and AR owe nothing to the held-out ones.

    Parameters
    ----------
    method : "binary" splits at learned thresholds, "prune" prunes the whole tree, and "p+vs" and "pvs" select values.
        "auto" tries the first three; with a number for `eps`, it is "p+vs".
    min_ar : the share of the whole tree's held-out accuracy to keep.
    eps, metric : of value selection, as for `ValueSelector`. With a number for `eps` there is no search.
    bins, binning : how the whole tree, and all but a binary one, cut numeric columns.
    cv : a number of folds, a scikit-learn splitter, or (train, test) pairs.
    shuffle : whether rows may be shuffled into folds. Leave it off for recordings.
    groups : a name for each row's recording. Folds then hold out whole groups.
    only, drop : columns to use alone, or to leave out, as for `rank`. The model still takes rows of all columns.
    seed, n_jobs : as for `rank`. The result does not depend on `n_jobs`.

    Examples
    --------
    >>> X = np.random.default_rng(0).normal(size=(1000, 3))
    >>> result = shrink(X, X[:, 1] > 0.4)
    >>> result.method, result.model.n_leaves_
    ('binary', 2)
    """
    require_choice("method", method, ("auto", *METHODS))
    methods = SEARCHED if eps == "auto" else VALUE_METHODS[:1]
    settings = Settings(methods if method == "auto" else (method,), metric, eps, min_ar, bins, binning, seed, n_jobs)
    everything = Table(X).unless_empty()
    columns, _ = choose_columns(everything.names(), Options.of(only=only, drop=drop))
    table = everything.take(columns)
    classes, labels = _classes(y, table.rows)
    folds = splits(classes[labels], cv, groups, shuffle, seed)
    inner = _inner_folds(folds, labels, groups, cv, shuffle, settings) if settings.automatic else []
    best, tried, chosen, measured = _cross_validate(table, labels, len(classes), folds, inner, settings)
    with task("Growing the small tree"):
        training = Training(table, labels, len(classes), settings)
        model = Model.of(training.tree(best)[0], training.bins[best.binary], everything, columns, classes)
    if model.tree.leaves == 1:
        notice("The small tree is a single leaf: it reads no feature, and always gives the same class.")
    if len(lost := classes[measured.lost_classes]):
        notice(f"The small tree finds under half as many rows of these classes as the whole tree: {listed(lost)}.")

    names = [model.names[j] for j in columns]
    points = [
        Tried(one.method or "", one.eps, one.max_leaves, got.leaves, got.mr, got.ar) for one, got in tried.items()
    ]
    accuracy, original_accuracy = (measured.correct.sum(axis=1) / measured.class_rows.sum()).tolist()
    return Shrinkage(
        mr=measured.mr,
        ar=measured.ar,
        ar_error=measured.ar_error,
        min_ar=min_ar if settings.automatic else None,
        original_accuracy=original_accuracy,
        accuracy=accuracy,
        method=best.method,
        eps=best.eps,
        agreement={names[j]: fmean(j in one.tested for one in measured.small) for j in model.tree.tested},
        folds=_fold_results(chosen, measured, folds, names),
        tried=sorted(points, key=lambda one: (one.method, one.eps, one.max_leaves)),
        curve=sorted(((one.eps, one.mr, one.ar) for one in points if one.eps < math.inf), reverse=True),
        _fitted=model,
        _named=everything.frame and all(type(name) is str for name in X.columns),
        _keywords={"bins": bins, "binning": binning, "max_leaves": best.max_leaves} | (BINARY if best.binary else {}),
    )


def _cross_validate(
    table: Table, labels: Codes, classes: int, folds: list[Split], inner: list[list[Split]], settings: Settings
) -> tuple[Recipe, dict[Recipe, Score], list[Recipe], Score]:
    """The recipe for all rows; those tried for it; the recipe that each fold's own rows chose; and how those did."""
    with task("Searching", len(inner) + 1) as advance, workers_for(table, settings) as workers:

        def trials(plans: Sequence[Sequence[Split]]) -> list[Trials]:
            return cross_validations(table, labels, classes, plans, settings, workers)

        chosen = []
        for first in range(0, len(inner), SEARCHES_AT_ONCE):
            plans = [thinned(own, labels, settings) for own in inner[first : first + SEARCHES_AT_ONCE]]
            chosen += [search.best() for search in trials(plans)]
            advance(len(plans))
        sampled = thinned(folds, labels, settings)
        [outer] = trials([sampled])
        best = outer.best() if settings.automatic else Recipe(settings.value_method, float(settings.eps))
        outer.complete_curves()
        on_all_rows = outer if sampled is folds else trials([folds])[0]
        chosen = chosen or [best] * len(folds)
        return best, outer.tried, chosen, on_all_rows.by_fold(chosen)


def _classes(y: Any, rows: int) -> tuple[NDArray, Codes]:
    """The caller's own labels, or names: of the columns of one-hot labels, or of the bins of a continuous target."""
    labels, names = encode_target(y, rows, Options.bins)
    values = np.ravel(y)
    if len(values) != rows:
        return np.array(names), labels
    own = values[np.unique(labels, return_index=True)[1]]
    return own if np.array_equal(own[labels], values) else np.array(names), labels


def _inner_folds(
    folds: list[Split], labels: Codes, groups: ArrayLike | None, cv: Any, shuffle: bool, settings: Settings
) -> list[list[Split]]:
    """For each fold, the folds within its training rows."""
    # The best eps moves with the number of rows, so value selection alone needs inner folds that train on more.
    if isinstance(cv, Integral) and len(folds) == DEFAULT_FOLDS and not settings.values_alone:
        inner = [_other_folds(folds, number) for number in range(len(folds))]
    else:
        inner = [_split_again(train, labels, groups, shuffle, settings.seed) for train, _ in folds]
    # Of many rows, two folds tell AR closely enough. Groups differ too much for any to be passed over.
    two_suffice = groups is None and all(len(own[0][1]) + len(own[-1][1]) >= ENOUGH_HELD_OUT_ROWS for own in inner)
    return [[own[0], own[-1]] for own in inner] if two_suffice else inner


def _other_folds(folds: list[Split], number: int) -> list[Split]:
    """From the next one round. Fold a within b trains on the same rows as b within a, which halves the work."""
    train, _ = folds[number]
    return [(np.setdiff1d(train, test, assume_unique=True), test) for _, test in folds[number + 1 :] + folds[:number]]


def _split_again(rows: Rows, labels: Codes, groups: ArrayLike | None, shuffle: bool, seed: int) -> list[Split]:
    own = labels[rows]
    count = min(int(np.bincount(own).max()), DEFAULT_FOLDS)
    if count < 2:
        raise DataError("Too few rows to choose a tree: a fold has at most one training row of each class.")
    try:
        with without_notices():
            folds = splits(own, count, None if groups is None else np.ravel(groups)[rows], shuffle, seed)
    except DataError:
        folds = splits(own, count, None, shuffle, seed)
        notice("There are too few groups to hold some out twice, so each fold chose its tree on blocks of rows.")
    return [(rows[train], rows[test]) for train, test in folds]


def _fold_results(chosen: list[Recipe], measured: Score, folds: list[Split], names: list[str]) -> list[Fold]:
    return [
        Fold(
            method=recipe.method,
            eps=recipe.eps,
            original_leaves=whole.leaves,
            leaves=small.leaves,
            original_accuracy=float(whole.correct.sum() / len(test)),
            accuracy=float(small.correct.sum() / len(test)),
            training_rows=small.training_rows,
            features=[names[j] for j in small.tested],
        )
        for recipe, small, whole, (_, test) in zip(chosen, measured.small, measured.whole, folds, strict=True)
    ]
