"""Features of float samples, in the samples' units. `window.h.jinja` is the same in C."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ... import _windows
from .catalogue import STATISTICS, Feature, channels_of
from .integer import batches, integer_features
from .spec import Windowing

BASIC = tuple(name for name, row in STATISTICS.items() if row.family == "basic")

CROSSING_MARGIN = 0.000707
"""A sample is above the mean if it exceeds it by this share of the range. Readings with few digits often equal
their mean, and with no margin rounding would decide their side, differently in float32 and float64."""

SCALED_BITS = 14
LARGEST_EXPONENT = 100


def window_values(
    samples: Sequence[NDArray[Any]], starts: NDArray[np.intp], lengths: NDArray[np.intp], window: Windowing
) -> NDArray[np.float64]:
    """Windows by features, from an array for each channel. A sample that is NaN or infinite is missing."""
    features = list(window.features.values())
    basic = {j: feature for j, feature in enumerate(features) if feature[1] in BASIC}
    richer = {j: feature for j, feature in enumerate(features) if j not in basic}
    values = np.empty((len(features), len(starts)))
    for batch, rows in batches(starts, lengths):
        span = slice(batch[0], batch[-1] + 1)
        taken = [np.asarray(channel[rows], np.float64) for channel in samples]
        tables = {c: _basic(taken[c], lengths[batch]) for c in {feature[0] for feature in basic.values()}}
        for j, feature in basic.items():
            values[j, span] = tables[feature[0]][BASIC.index(feature[1])]
        if richer:
            values[list(richer), span] = _richer(taken, lengths[batch], list(richer.values()))
    return values.T


def _basic(samples: NDArray[np.float64], lengths: NDArray[np.intp]) -> NDArray[np.float64]:
    """In the order of BASIC, over the samples that are present, for windows that lie end to end."""
    present = np.isfinite(samples)
    if present.all():
        return _basic_of_complete(samples, lengths)
    counts = np.add.reduceat(present, np.cumsum(lengths) - lengths, dtype=np.intp)
    statistics = np.full((len(BASIC), len(lengths)), np.nan)
    if counts.any():
        statistics[:, counts > 0] = _basic_of_complete(samples[present], counts[counts > 0])
    return statistics


def _basic_of_complete(samples: NDArray[np.float64], lengths: NDArray[np.intp]) -> NDArray[np.float64]:
    offsets = np.cumsum(lengths) - lengths
    with np.errstate(invalid="ignore", over="ignore"):
        low, high = np.minimum.reduceat(samples, offsets), np.maximum.reduceat(samples, offsets)
        # Measured from the first sample, a constant channel has a spread of exactly 0.
        first = samples[offsets]
        deviations = samples - np.repeat(first, lengths)
        shift = np.add.reduceat(deviations, offsets) / lengths
        deviations -= np.repeat(shift, lengths)
        mean, std = first + shift, np.sqrt(np.add.reduceat(deviations**2, offsets) / lengths)
        above = deviations > np.repeat(CROSSING_MARGIN * (high - low), lengths)
        crossed = np.r_[False, above[1:] != above[:-1]]
        crossed[offsets] = False
        crossings = np.add.reduceat(crossed, offsets, dtype=np.intp)
        statistics = np.array([mean, std, low, high, high - low, np.hypot(mean, std), crossings])
        return np.where(np.isfinite(high - low), statistics, np.nan)


class _Scaled(NamedTuple):
    """A channel as int16: in each window, (sample - origin) * 2^exponent."""

    samples: NDArray[np.int16]
    origin: NDArray[np.float32]
    """NaN for a window with no sample."""
    exponent: NDArray[np.int32]


def hold_last(samples: NDArray[Any], lengths: NDArray[np.intp]) -> NDArray[Any]:
    """A missing sample takes the last value in its run. Before the run's first value, it stays missing."""
    known = np.isfinite(samples)
    known[np.cumsum(lengths) - lengths] = True
    return samples[np.maximum.accumulate(np.where(known, np.arange(len(samples)), 0))]


def _scaled(given: NDArray[np.float64], lengths: NDArray[np.intp]) -> _Scaled:
    """Each window has its own scale, so nothing is clipped, and no pass over all the data is needed."""
    offsets = np.cumsum(lengths) - lengths
    with np.errstate(over="ignore", invalid="ignore"):
        samples = given.astype(np.float32)
        if not np.isfinite(samples).all():
            samples = hold_last(hold_last(samples, lengths)[::-1], lengths[::-1])[::-1]
        deviations = samples - np.repeat(samples[offsets], lengths)
    largest = np.maximum.reduceat(abs(deviations), offsets)
    usable = np.isfinite(largest)
    exponent = np.where(largest > 0, np.minimum(SCALED_BITS - np.frexp(largest)[1], LARGEST_EXPONENT), LARGEST_EXPONENT)
    deviations[np.repeat(~usable, lengths)] = 0
    whole = round_like_c(np.ldexp(deviations, np.repeat(exponent, lengths)))
    return _Scaled(whole, np.where(usable, samples[offsets], np.nan), exponent)


def round_like_c(values: NDArray[np.float32]) -> NDArray[np.int16]:
    """Adds a half away from zero in float32, and drops the fraction."""
    return (values + np.copysign(np.float32(0.5), values)).astype(np.int16)


def _richer(samples: list[NDArray[np.float64]], lengths: NDArray[np.intp], features: list[Feature]) -> NDArray[Any]:
    scaled = {c: _scaled(samples[c], lengths) for c in {c for feature in features for c in channels_of(feature)}}
    fixed = integer_features({c: channel.samples for c, channel in scaled.items()}, lengths, features)
    values = np.ldexp(fixed.T.astype(np.float32), -_windows.FRACTION_BITS)
    for row, feature in zip(values, features, strict=True):
        unit, channel = STATISTICS[feature[1]].unit, scaled[feature[0]]
        if unit == "log":
            row -= channel.exponent
        elif unit != "number":
            row[:] = np.ldexp(row, -channel.exponent)
        if unit == "level":
            row += channel.origin
        for c in channels_of(feature):
            row[np.isnan(scaled[c].origin)] = np.nan
    return values
