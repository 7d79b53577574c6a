"""The smallest tree that keeps its accuracy, and what the search for it gives on held-out rows."""

import math
import warnings
from collections.abc import Sequence
from numbers import Integral
from typing import Any, Literal

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ..errors import DataError, NibblemiWarning, notice
from ..evaluation.fitting import checked_table, chosen_columns
from ..evaluation.folds import Split, splits
from ..options import DEFAULT_FOLDS, Columns, Options
from ..quantiser.columns import Table
from ..quantiser.target import encode_target
from ..support.checks import require_choice
from ..support.progress import task
from ..support.text import listed
from .bins import Codes
from .classifier import C45Classifier
from .defaults import BINNING, BINS, METHODS, METRICS, MIN_AR, SEARCHED, VALUE_METHODS
from .recipes import BINARY, Recipe, Settings, Training
from .shrinkage import Fold, Shrinkage, Tried
from .trials import Score, Trials, thinned, workers_for

ENOUGH_HELD_OUT_ROWS = 25_000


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
    model = C45Classifier(bins=bins, binning=binning)
    everything = checked_table(model, X, fitting=True)
    columns = chosen_columns(everything, only, drop)
    table = everything.take(columns)
    classes, labels = _classes(y, table.rows)
    folds = splits(classes[labels], cv, groups, shuffle, seed)

    inner = []
    for train, _ in folds if settings.automatic else ():
        members = None if groups is None else np.ravel(groups)[train]
        inner.append([(train[a], train[b]) for a, b in _inner_folds(labels[train], members, cv, shuffle, seed)])

    best, tried, chosen, measured = _cross_validate(table, labels, len(classes), folds, inner, settings)
    with task("Growing the small tree"):
        training = Training(table, labels, len(classes), settings)
        model.set_params(max_leaves=best.max_leaves, **BINARY if best.binary else {})
        model._adopt(everything, columns, classes, training.bins[best.binary], training.tree(best)[0])
    if model.n_leaves_ == 1:
        notice("The small tree is a single leaf: it reads no feature, and always gives the same class.")
    if len(lost := classes[measured.lost_classes]):
        notice(f"The small tree finds under half as many rows of these classes as the whole tree: {listed(lost)}.")
    names = everything.names()
    return _summary(model, best, tried, chosen, measured, folds, [names[j] for j in columns])


def _cross_validate(
    table: Table, labels: Codes, classes: int, folds: list[Split], inner: list[list[Split]], settings: Settings
) -> tuple[Recipe, dict[Recipe, Score], list[Recipe], Score]:
    """The recipe for all rows; those tried for it; the recipe that each fold's own rows chose; and how those did."""
    with task("Growing trees", len(inner) + 2) as advance, workers_for(table, settings) as workers:

        def trials(on: Sequence[Split]) -> Trials:
            return Trials(table, labels, classes, on, settings, workers)

        chosen = []
        for own in inner:
            chosen.append(trials(thinned(own, labels, settings)).best())
            advance(1)
        sampled = thinned(folds, labels, settings)
        outer = trials(sampled)
        best = outer.best() if settings.automatic else Recipe(settings.value_method, float(settings.eps))
        # The rest of each curve, for the plot. That of value selection is slow, so only if it is the method asked for.
        for method in settings.methods:
            if settings.values_alone or not METHODS[method].selects_values:
                for recipe in outer.recipes(method):
                    outer.score(recipe)
        advance(1)
        chosen = chosen or [best] * len(folds)
        return best, outer.tried, chosen, (outer if sampled is folds else trials(folds)).by_fold(chosen)


def _classes(y: Any, rows: int) -> tuple[NDArray, Codes]:
    """The caller's own labels, or the names of the bins of a continuous target."""
    labels, names = encode_target(y, rows, Options.bins)
    values = np.ravel(y)
    own = values[np.unique(labels, return_index=True)[1]]
    return own if np.array_equal(own[labels], values) else np.array(names), labels


def _inner_folds(labels: Codes, groups: NDArray | None, cv: Any, shuffle: bool, seed: int) -> list[Split]:
    count = int(cv) if isinstance(cv, Integral) else DEFAULT_FOLDS
    count = max(2, min(count, int(np.bincount(labels).max())))
    if groups is not None:
        try:
            with warnings.catch_warnings(action="ignore", category=NibblemiWarning):
                return splits(labels, count, groups, shuffle, seed)
        except DataError:
            notice("There are too few groups to hold some out twice, so each fold chose its tree on stretches of rows.")
    # Of many rows, a few folds tell AR closely enough. Groups differ too much for any to be passed over.
    used = min(count, max(2, math.ceil(count * ENOUGH_HELD_OUT_ROWS / len(labels))))
    folds = splits(labels, count, None, shuffle, seed)
    return [folds[(2 * nth + 1) * count // (2 * used)] for nth in range(used)]


def _summary(
    model: C45Classifier,
    best: Recipe,
    tried: dict[Recipe, Score],
    chosen: list[Recipe],
    measured: Score,
    splits: list[Split],
    names: list[str],
) -> Shrinkage:
    folds = [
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
        for recipe, small, whole, (_, test) in zip(chosen, measured.small, measured.whole, splits, strict=True)
    ]
    points = [
        Tried(one.method or "", one.eps, one.max_leaves, got.leaves, got.mr, got.ar) for one, got in tried.items()
    ]
    accuracy, original_accuracy = (measured.correct.sum(axis=1) / measured.class_rows.sum()).tolist()
    return Shrinkage(
        mr=measured.mr,
        ar=measured.ar,
        ar_error=measured.ar_error,
        original_accuracy=original_accuracy,
        accuracy=accuracy,
        method=best.method,
        eps=best.eps,
        model=model,
        agreement={names[j]: float(np.mean([j in one.tested for one in measured.small])) for j in model.tree_.tested},
        folds=folds,
        tried=sorted(points, key=lambda one: (one.method, one.eps, one.max_leaves)),
        curve=sorted(((one.eps, one.mr, one.ar) for one in points if one.eps < math.inf), reverse=True),
    )
