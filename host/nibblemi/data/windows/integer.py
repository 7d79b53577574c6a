"""Features of int16 samples, from the C library."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import accumulate

import numpy as np
from numpy.typing import NDArray

from ... import _windows
from ...errors import DataError
from .catalogue import STATISTICS, Feature, channels_of

BATCH_SAMPLES = 1 << 16

_COUNTS = _windows.columns()
_FIRST_COLUMN = dict(zip(_COUNTS, accumulate(_COUNTS.values(), initial=0), strict=False))


def batches(starts: NDArray[np.intp], lengths: NDArray[np.intp]) -> Iterator[tuple[NDArray[np.intp], NDArray[np.intp]]]:
    """Some windows, and their samples' rows end to end. Copying so few at a time bounds memory when they overlap."""
    cuts = np.flatnonzero(np.diff(np.cumsum(lengths) // BATCH_SAMPLES)) + 1
    for batch in np.split(np.arange(len(starts)), cuts) if len(starts) else ():
        offsets = np.cumsum(lengths[batch]) - lengths[batch]
        yield batch, np.arange(lengths[batch].sum()) + np.repeat(starts[batch] - offsets, lengths[batch])


def check_length(length: int) -> None:
    if length > _windows.MAX_LENGTH:
        raise DataError(
            f"A window has {length:,} samples, and features in integers take at most {_windows.MAX_LENGTH:,}. "
            "Give a shorter --window."
        )


def integer_features(
    samples: Mapping[int, NDArray[np.int16]], lengths: NDArray[np.intp], features: Sequence[Feature]
) -> NDArray[np.int32]:
    """Windows by features, with 8 fraction bits. In each channel of `samples` the windows lie end to end."""
    check_length(int(lengths.max(initial=0)))
    counts = lengths.astype(np.uint16)
    with_spectrum = {feature[0] for feature in features if STATISTICS[feature[1]].family == "spectrum"}
    tables: dict[int, NDArray[np.int32]] = {}
    values = np.empty((len(features), len(counts)), np.int32)
    for column, feature in zip(values, features, strict=True):
        channel, *others = channels_of(feature)
        if others:
            _windows.correlations(samples[channel], samples[others[0]], counts, column)
            continue
        if channel not in tables:
            tables[channel] = np.empty((len(counts), sum(_COUNTS.values())), np.int32)
            _windows.features(samples[channel], counts, channel in with_spectrum, tables[channel])
        statistic = STATISTICS[feature[1]]
        column[:] = tables[channel][:, _FIRST_COLUMN[statistic.kind] + statistic.i]
    return values.T
