"""What value selection does to a tree, measured on held-out rows, and the small tree itself."""

import math
import warnings
from collections.abc import Sequence
from dataclasses import dataclass, field
from numbers import Integral
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..errors import DataError, NibblemiWarning, OptionError, notice
from ..evaluation.fitting import checked_table, chosen_columns
from ..evaluation.folds import Split, splits
from ..options import DEFAULT_FOLDS, Options
from ..quantiser.columns import Table
from ..quantiser.target import encode_target
from ..support.progress import task
from ..support.text import listed
from .bins import Codes
from .classifier import C45Classifier
from .selector import ValueSelector
from .trials import Curve, Settings, Training, Trials, harmonic_mean, thinned

ENOUGH_HELD_OUT_ROWS = 25_000


@dataclass(frozen=True)
class Fold:
    """One fold's trees, without and with value selection."""

    eps: float
    original_leaves: int
    leaves: int
    original_accuracy: float
    accuracy: float
    training_rows: int
    """Left after value selection."""
    features: list[str]
    """Tested by the small tree."""


@dataclass(frozen=True, eq=False)
class Shrinkage:
    mr: float
    """Model size reduction: 1 - leaves / original leaves, over all folds."""
    ar: float
    """Accuracy ratio: held-out accuracy / original held-out accuracy."""
    original_accuracy: float
    accuracy: float
    eps: float
    """Of `model`; infinity if nothing is removed."""
    model: C45Classifier
    """Grown from all the rows."""
    agreement: dict[str, float]
    """For each feature that `model` tests, the share of the folds' trees that test it too."""
    folds: list[Fold] = field(repr=False)
    curve: list[tuple[float, float, float]] = field(repr=False)
    """Held-out (eps, MR, AR) at fixed values of eps."""

    @property
    def harmonic_mean(self) -> float:
        return harmonic_mean(self.mr, self.ar)

    def plot(self) -> Any:
        """A matplotlib Figure of MR, AR and their harmonic mean against eps."""
        from .plots import against_eps

        return against_eps(self.curve, self.eps)

    def to_dict(self) -> dict[str, Any]:
        """The object that `nibblemi shrink --json` prints. An eps of None removes nothing."""

        def finite(eps: float) -> float | None:
            return eps if eps < np.inf else None

        return {
            **{name: getattr(self, name) for name in ("mr", "ar", "harmonic_mean", "original_accuracy", "accuracy")},
            "eps": finite(self.eps),
            "leaves": self.model.n_leaves_,
            "agreement": self.agreement,
            "folds": [vars(fold) | {"eps": finite(fold.eps)} for fold in self.folds],
            "curve": [
                {"eps": e, "mr": mr, "ar": ar, "harmonic_mean": harmonic_mean(mr, ar)} for e, mr, ar in self.curve
            ],
        }


def shrink(
    X: Any,
    y: Any,
    *,
    groups: Any = None,
    only: Sequence[str | int] = (),
    drop: Sequence[str | int] = (),
    seed: int = 0,
    **parameters: Any,
) -> Shrinkage:
    """Cross-validates value selection, then grows the small tree from all rows. `parameters` are ValueSelector's.

    `only` and `drop` choose columns as for `rank`; the model still takes rows of all of them.
    An automatic eps is chosen anew within each fold's training rows, so MR and AR owe nothing to the held-out ones."""
    try:
        selector = ValueSelector(random_state=seed).set_params(**parameters)
    except ValueError as error:
        raise OptionError(str(error)) from error
    settings = selector._settings()
    model = C45Classifier(bins=settings.bins, binning=settings.binning)
    whole = checked_table(model, X, fitting=True)
    columns = chosen_columns(whole, only, drop)
    table = whole.take(columns)
    classes, labels = _classes(y, table.rows)
    folds = splits(classes[labels], selector.cv, groups, selector.shuffle, settings.seed)

    inner = []
    for train, _ in folds if settings.automatic else ():
        members = None if groups is None else np.asarray(groups)[train]
        inner.append([(train[a], train[b]) for a, b in _inner_folds(labels[train], members, selector, settings.seed)])

    curve, chosen, measured = _cross_validate(table, labels, len(classes), folds, inner, settings)
    eps = settings.grid[curve.best(settings.min_ar)] if settings.automatic else float(settings.eps)
    with task("Growing the small tree"):
        training = Training(table, labels, len(classes), settings)
        model._adopt(whole, columns, classes, training.bins, training.tree(eps)[0])
    if model.n_leaves_ == 1:
        notice("The small tree is a single leaf: it reads no feature, and always gives the same class.")
    points = [(value, *curve.ratios(at)) for at, value in enumerate(settings.grid) if at]
    return _summary(measured, chosen, eps, points, folds, model, whole.names())


def _cross_validate(
    table: Table, labels: Codes, classes: int, folds: list[Split], inner: list[list[Split]], settings: Settings
) -> tuple[Curve, list[float], Curve]:
    """The curve over the grid; each fold's eps; and the trees of all its training rows, without and with that eps."""
    sampled = thinned(folds, labels, settings.seed)
    steps = len(settings.grid) * (1 + len(inner)) + 2 * (sampled is not folds)
    with task("Growing trees", steps) as advance, settings.workers(table) as workers:

        def trials(on: Sequence[Split]) -> Trials:
            return Trials(table, labels, classes, on, settings, workers)

        chosen = [trials(thinned(own, labels, settings.seed)).best_eps(advance) for own in inner]
        chosen = chosen or [float(settings.eps)] * len(folds)
        outer = trials(sampled)
        curve = outer.curve(settings.grid, advance)
        outer = outer if sampled is folds else trials(folds)
        return curve, chosen, outer.by_fold([[np.inf, eps] for eps in chosen], advance)


def _classes(y: Any, rows: int) -> tuple[NDArray, Codes]:
    """The caller's own labels, or the names of the bins of a continuous target."""
    labels, names = encode_target(y, rows, Options.bins)
    values = np.ravel(y)
    own = values[np.unique(labels, return_index=True)[1]]
    return own if np.array_equal(own[labels], values) else np.array(names), labels


def _inner_folds(labels: Codes, groups: NDArray | None, selector: ValueSelector, seed: int) -> list[Split]:
    count = int(selector.cv) if isinstance(selector.cv, Integral) else DEFAULT_FOLDS
    count = max(2, min(count, int(np.bincount(labels).max())))
    if groups is not None:
        try:
            with warnings.catch_warnings(action="ignore", category=NibblemiWarning):
                return splits(labels, count, groups, selector.shuffle, seed)
        except DataError:
            notice("There are too few groups to hold some out twice, so each fold chose its eps on stretches of rows.")
    # Of many rows, a few folds tell AR closely enough. Groups differ too much for any to be passed over.
    used = min(count, max(2, math.ceil(count * ENOUGH_HELD_OUT_ROWS / len(labels))))
    folds = splits(labels, count, None, selector.shuffle, seed)
    return [folds[(2 * nth + 1) * count // (2 * used)] for nth in range(used)]


def _summary(
    measured: Curve,
    chosen: list[float],
    eps: float,
    curve: list[tuple[float, float, float]],
    folds: list[Split],
    model: C45Classifier,
    names: list[str],
) -> Shrinkage:
    original, correct, tested = measured.correct[:, 0], measured.correct[:, 1], measured.tested[:, 1]
    held_out = np.array([len(test) for _, test in folds])
    if len(lost := model.classes_[2 * correct.sum(axis=0) < original.sum(axis=0)]):
        notice(f"The small tree finds under half as many rows of these classes as the full tree does: {listed(lost)}.")
    return Shrinkage(
        *measured.ratios(1),
        original_accuracy=float(original.sum() / held_out.sum()),
        accuracy=float(correct.sum() / held_out.sum()),
        eps=eps,
        model=model,
        agreement={names[model.columns_[j]]: float(tested[:, j].mean()) for j in model.tree_.tested},
        folds=[
            Fold(
                eps=own,
                original_leaves=int(measured.leaves[fold, 0]),
                leaves=int(measured.leaves[fold, 1]),
                original_accuracy=float(original[fold].sum() / held_out[fold]),
                accuracy=float(correct[fold].sum() / held_out[fold]),
                training_rows=int(measured.rows[fold, 1]),
                features=[names[j] for j in model.columns_[tested[fold]]],
            )
            for fold, own in enumerate(chosen)
        ],
        curve=curve,
    )
