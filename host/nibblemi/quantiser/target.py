"""Class labels, or a continuous target, as codes; and the weights of the rows."""

from itertools import pairwise
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .._core import MAX_ROWS
from ..errors import DataError, notice
from ..options import MAX_LEVELS
from .quantiser import Quantiser
from .values import as_array, read_column, spelled_out

# Up to this many distinct numbers are classes, unless they are fractions that seldom repeat.
FEW_CLASSES = 20


def one_per_row(name: str, given: Any, rows: int) -> NDArray:
    if given is None:
        raise DataError(f"Ranking requires {name} to be passed, but the target {name} is None.")
    values = as_array(given)
    if values.shape not in ((rows,), (rows, 1)):
        raise DataError(f"{name} must hold one value for each of the {rows:,} rows of X, not shape {values.shape}.")
    values = values.reshape(rows)
    return values if values.dtype.kind == "U" else spelled_out(read_column(values))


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


def encode_target(
    y: Any, rows: int, bins: int, weights: NDArray | None = None, name: str = "The target"
) -> tuple[NDArray[np.uint8], list[str]]:
    """The code of each row's class, and the names of the classes in sorted order."""
    values = one_per_row("y", y, rows)
    distinct, labels = _distinct(values, name)
    rows = rows if weights is None else int(weights.sum())
    if len(distinct) == 1:
        raise DataError(f"{name} has only one class, {_name(distinct[0])!r}, so no feature can tell anything.")
    if len(distinct) == rows > 2 and values.dtype.kind != "f":
        raise DataError(
            f"{name} has a different class in every row, like an ID. If it is a measurement, give it as floats."
        )
    if len(distinct) > bins and _is_continuous(distinct, rows):
        quantiser = Quantiser.fit(values[:, None], bins=bins, weights=weights)
        ends = [-np.inf, *quantiser.edges[0].tolist(), np.inf]
        notice(f"{name} looks continuous ({len(distinct):,} values), so it was cut into {len(ends) - 1} bins.")
        names = [f"({low:.12g}, {high:.12g}]" for low, high in pairwise(ends)]
        return quantiser.transform(values[:, None])[:, 0], names
    if len(distinct) > MAX_LEVELS:
        raise DataError(f"{name} has {len(distinct):,} classes, and the limit is {MAX_LEVELS}.")
    return labels.astype(np.uint8), [_name(value) for value in distinct]


def class_sizes(labels: NDArray[np.uint8], classes: int, weights: NDArray | None = None) -> list[int]:
    # bincount widens every label first, which takes longer than comparing them all a few times.
    if weights is None and classes <= 16:
        return [int(np.count_nonzero(labels == label)) for label in range(classes)]
    return np.bincount(labels, weights, classes).astype(np.int64).tolist()


def _distinct(values: NDArray, name: str) -> tuple[NDArray, NDArray]:
    """Like np.unique with the inverse, but without sorting every row where that can be helped."""
    if values.dtype == object:
        import pandas as pd

        labels, distinct = pd.factorize(values, sort=True)
        absent = np.count_nonzero(labels < 0)
    elif values.dtype.kind in "iu" and values.min() >= 0 and values.max() < 256:
        small = values.astype(np.uint8)
        seen = np.flatnonzero(class_sizes(small, int(small.max()) + 1))
        return seen, small if seen[-1] < len(seen) else np.searchsorted(seen, np.arange(256)).astype(np.uint8)[small]
    else:
        distinct = np.unique(values)
        labels, absent = np.searchsorted(distinct, values), np.count_nonzero(values != values)
    if absent:
        raise DataError(f"{name} is missing (NaN) in {absent:,} of {len(values):,} rows: drop those rows.")
    return distinct, labels


def _name(label: Any) -> str:
    return str(label).removesuffix(".0") if isinstance(label, np.floating) else str(label)


def _is_continuous(distinct: NDArray, rows: int) -> bool:
    if distinct.dtype.kind not in "iuf":
        return False
    many, seldom_repeated = len(distinct) > FEW_CLASSES, 3 * len(distinct) > rows
    if len(distinct) == rows or np.any(distinct != np.round(distinct)):
        return many or seldom_repeated
    return len(distinct) > MAX_LEVELS or (many and seldom_repeated)
