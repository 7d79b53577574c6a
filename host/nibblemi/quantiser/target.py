"""Class labels, or a continuous target, as codes; and the weights of the rows."""

from collections.abc import Iterable
from dataclasses import dataclass
from itertools import pairwise
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .._core import MAX_ROWS
from ..errors import DataError, OptionError, notice
from ..options import MAX_LEVELS
from ..support.text import quoted
from .balance import class_sizes
from .quantiser import Quantiser
from .values import as_array, read_column, spelled_out

# Up to this many distinct numbers are classes, unless they are fractions that seldom repeat.
FEW_CLASSES = 20


@dataclass(frozen=True, eq=False)
class Target:
    """The classes in the order of their numbers, and the bins that make them if the target is a measurement."""

    classes: list[str]
    bins: Quantiser | None = None

    @classmethod
    def declared(cls, classes: Iterable[Any]) -> "Target":
        names = [classes] if isinstance(classes, str) else [_name(label) for label in classes]
        if not 2 <= len(names) <= MAX_LEVELS or len(set(names)) < len(names):
            raise OptionError(f"classes must list 2 to {MAX_LEVELS} different labels, not {quoted(names) or 'none'}.")
        return cls(names)

    @classmethod
    def fit(
        cls, values: NDArray, bins: int, weights: NDArray | None = None, name: str = "The target"
    ) -> tuple["Target", NDArray[np.uint8]]:
        """Also gives the label of each row. Classes are in sorted order."""
        distinct, labels = _distinct(values, name)
        rows = len(values) if weights is None else int(weights.sum())
        if len(distinct) == 1:
            raise DataError(f"{name} has only one class, {_name(distinct[0])!r}, so no feature can tell anything.")
        if len(distinct) == rows > 2 and values.dtype.kind != "f":
            raise DataError(
                f"{name} has a different class in every row, like an ID. If it is a measurement, give it as floats."
            )
        if len(distinct) > bins and _is_measurement(distinct, labels, weights, rows):
            quantiser = Quantiser.fit(values[:, None], bins=bins, weights=weights)
            ends = [-np.inf, *quantiser.edges[0].tolist(), np.inf]
            notice(
                f"{name} looks continuous ({len(distinct):,} values), so it was cut into {len(ends) - 1} bins. "
                "If its values are classes, give them as text."
            )
            names = [f"({low:.12g}, {high:.12g}]" for low, high in pairwise(ends)]
            return cls(names, quantiser), quantiser.transform(values[:, None])[:, 0]
        if len(distinct) > MAX_LEVELS:
            raise DataError(f"{name} has {len(distinct):,} classes, and the limit is {MAX_LEVELS}.")
        return cls(_names(distinct)), labels.astype(np.uint8, copy=False)

    def labels(self, values: NDArray) -> NDArray[np.uint8]:
        """The class numbers of other rows."""
        if not len(values):
            return np.empty(0, np.uint8)
        distinct, places = _distinct(values, "The target")
        if self.bins:
            return self.bins.transform(values[:, None])[:, 0]
        number_of = {name: number for number, name in enumerate(self.classes)}
        names = _names(distinct)
        if unknown := [name for name in names if name not in number_of]:
            raise DataError(f"The label {unknown[0]!r} is not one of the classes: {quoted(self.classes, 8)}.")
        return np.array([number_of[name] for name in names], np.uint8)[places]


def encode_target(
    y: Any, rows: int, bins: int, weights: NDArray | None = None, name: str = "The target"
) -> tuple[NDArray[np.uint8], list[str]]:
    """The code of each row's class, and the names of the classes in sorted order."""
    target, labels = Target.fit(target_values(y, rows), bins, weights, name)
    return labels, target.classes


def target_values(y: Any, rows: int) -> NDArray:
    """One value for each row. One-hot labels become the name, or the position, of the column that is set."""
    if y is None:
        raise DataError("Ranking requires y to be passed, but the target y is None.")
    values = y.toarray() if hasattr(y, "toarray") else as_array(y)
    if values.ndim != 2 or len(values) != rows or values.shape[1] < 2:
        return one_per_row("y", values, rows)
    is_set = values == 1
    if not np.all(is_set | (values == 0)):
        raise DataError(f"y has {values.shape[1]} columns, and a ranking has one target: rank for each in turn.")
    if faulty := np.count_nonzero(is_set.sum(axis=1) != 1):
        raise DataError(
            f"y looks like one-hot labels, but {faulty:,} of its {rows:,} rows do not have exactly one column set. "
            "Give one label for each row, or rank for each column in turn."
        )
    names = getattr(y, "columns", range(values.shape[1]))
    return np.array([str(name) for name in names])[is_set.argmax(axis=1)]


def one_per_row(name: str, given: Any, rows: int) -> NDArray:
    values = as_array(given)
    if values.shape not in ((rows,), (rows, 1)):
        raise DataError(f"{name} must hold one value for each of the {rows:,} rows of X, not shape {values.shape}.")
    values = values.reshape(rows)
    return values if values.dtype.kind in "biufU" else spelled_out(read_column(values, lambda: name))


def check_weights(sample_weight: Any, rows: int) -> NDArray[np.uint32]:
    weights = one_per_row("sample_weight", sample_weight, rows)
    if weights.dtype.kind not in "biuf" or not np.all((weights >= 0) & (weights == np.floor(weights.astype(float)))):
        raise DataError("sample_weight must be whole numbers from 0: each is how many times its row counts.")
    total = weights.sum(dtype=np.float64)
    if not total:
        raise DataError("Every sample_weight is zero, so there is nothing to rank.")
    if total > MAX_ROWS:
        raise DataError(f"sample_weight adds up to {total:,.0f} rows, and the limit is {MAX_ROWS:,}.")
    return weights.astype(np.uint32)


def _distinct(values: NDArray, name: str) -> tuple[NDArray, NDArray]:
    """Like np.unique with the inverse, but without sorting every row where that can be helped."""
    if values.dtype == object:
        import pandas as pd

        labels, distinct = pd.factorize(values, sort=True)
        absent = np.count_nonzero(labels < 0)
    elif values.dtype == np.uint8 or (values.dtype.kind in "iu" and values.min() >= 0 and values.max() < 256):
        small = values.astype(np.uint8)
        sizes = class_sizes(small)
        if all(sizes):
            return np.arange(len(sizes)), small
        seen = np.flatnonzero(sizes)
        return seen, np.searchsorted(seen, np.arange(256)).astype(np.uint8)[small]
    else:
        distinct = np.unique(values)
        labels, absent = np.searchsorted(distinct, values), np.count_nonzero(values != values)
    if absent:
        raise DataError(f"{name} is missing (NaN) in {absent:,} of {len(values):,} rows: drop those rows.")
    return distinct, labels


def _names(distinct: NDArray) -> list[str]:
    return list(map(_name, distinct)) if distinct.dtype.kind == "f" else list(map(str, distinct.tolist()))


def _name(label: Any) -> str:
    return str(label).removesuffix(".0") if isinstance(label, float | np.floating) else str(label)


def _is_measurement(distinct: NDArray, labels: NDArray, weights: NDArray | None, rows: int) -> bool:
    if distinct.dtype.kind not in "iuf":
        return False
    many, seldom_repeated = len(distinct) > FEW_CLASSES, 3 * len(distinct) > rows
    if len(distinct) == rows or np.any(distinct != np.round(distinct)):
        return many or seldom_repeated
    return len(distinct) > MAX_LEVELS or (many and (seldom_repeated or _tapers(np.bincount(labels, weights))))


def _tapers(histogram: NDArray) -> bool:
    """Whether it has a measurement's shape: smooth, and falling off at both ends, or to a few rows at one.

    The sizes of numbered classes are about equal, or have nothing to do with their neighbours'."""
    deviations = np.log(histogram) - np.log(histogram).mean()
    # The correlation of neighbours, against 2.5 standard errors.
    smooth = deviations[1:] @ deviations[:-1] > 2.5 / np.sqrt(len(histogram)) * (deviations @ deviations)
    fifths = [np.median(part) for part in np.array_split(histogram, 5)]
    low_ends = sum(2 * end <= max(fifths) for end in (fifths[0], fifths[-1]))
    return bool(smooth and (low_ends == 2 or (low_ends == 1 and histogram.min() < 5)))
