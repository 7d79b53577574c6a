"""The offset and scale that fit a channel's readings into int16."""

import math
from collections.abc import Callable
from itertools import combinations
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..data.windows.values import LARGEST_EXPONENT, round_like_c
from ..errors import notice

# Fractions fill half of int16, which leaves room for larger readings in the field.
FILLED = 16383
# A reading farther out than this many times the span of the usual ones saturates, so as not to flatten them.
FARTHEST = 16
# This many quantiles stand for a channel's readings. Their entropy shows what a scaling takes away.
QUANTILES = 64
NEGLIGIBLE_BITS, NOTABLE_BITS = 0.1, 0.5


class Scaling(NamedTuple):
    offset: float
    scale: float

    @classmethod
    def filling(cls, low: float, high: float, is_whole: bool) -> "Scaling":
        # An offset is one more thing to get right in firmware, so it has to gain at least three bits.
        offset = float(np.float32((low + high) / 2)) if max(-low, high) > 4 * (high - low) else 0.0
        largest = max(offset - low, high - offset)
        exponent = math.floor(math.log2(FILLED / largest)) if largest else 0
        return cls(offset, 2.0 ** min(exponent, 0 if is_whole else LARGEST_EXPONENT))

    def samples(self, readings: NDArray[Any], missing: int = 0) -> NDArray[np.int16]:
        """Of float32 readings, as the header converts them."""
        with np.errstate(over="ignore", invalid="ignore"):
            scaled = np.clip((readings - np.float32(self.offset)) * np.float32(self.scale), -32768, 32767)
        return round_like_c(np.where(np.isfinite(readings), scaled, np.float32(missing)))


def fit_scaling(
    name: str, ascending: NDArray[np.float32], typical: NDArray[np.float32], labels: NDArray[np.uint8], is_whole: bool
) -> Scaling:
    """For the middle 99.8% of the readings, unless that would run the `typical` ones together, whose classes are
    `labels`. Glitches, or a class far from the others, then saturate."""
    lowest, highest = ascending[[0, -1]].tolist()

    def around(low: float, high: float) -> Scaling:
        reach = FARTHEST * (high - low) if high > low else math.inf
        return Scaling.filling(max(lowest, low - reach), min(highest, high + reach), is_whole)

    unusual = math.ceil((len(ascending) - 1) / 1000)
    widest = around(*ascending[[unusual, -1 - unusual]].tolist())
    is_present = np.isfinite(typical)
    typical, labels = typical[is_present], labels[is_present]
    if not len(typical):
        return widest
    quantiles = np.sort(typical)[(2 * np.arange(QUANTILES) + 1) * len(typical) // (2 * QUANTILES)]

    def loss(scaling: Scaling) -> float:
        return _entropy(quantiles) - _entropy(scaling.samples(quantiles))

    def relevance(scaling: Scaling) -> float:
        codes = scaling.samples(quantiles).searchsorted(scaling.samples(typical))
        return _entropy(codes) + _entropy(labels) - _entropy(codes * 256 + labels)

    if loss(widest) <= NEGLIGIBLE_BITS:
        return widest
    ends = quantiles[np.linspace(0, QUANTILES - 1, 9, dtype=int)].tolist()
    candidates = [widest, *(around(*pair) for pair in combinations(ends, 2))]
    # Fine detail within one class is worth less than telling two others apart.
    candidates = _nearly_best(_nearly_best(candidates, relevance), lambda scaling: -loss(scaling))
    best = min(candidates, key=lambda scaling: scaling.scale)
    if loss(best) > NOTABLE_BITS:
        notice(
            f"{name!r} spans too wide a range for 16-bit samples, so the model cannot tell some of its readings apart. "
            "If those matter, train on its logarithm."
        )
    return best


def _nearly_best(candidates: list[Scaling], bits_of: Callable[[Scaling], float]) -> list[Scaling]:
    bits = {scaling: bits_of(scaling) for scaling in candidates}
    return [scaling for scaling in bits if bits[scaling] >= max(bits.values()) - NEGLIGIBLE_BITS]


def _entropy(values: NDArray[Any]) -> float:
    shares = np.unique(values, return_counts=True)[1] / len(values)
    return float(-shares @ np.log2(shares))
