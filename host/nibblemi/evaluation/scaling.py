"""Numbers on one scale, for classifiers that measure distances or add their inputs."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

Matrix = NDArray[np.float64]

# In standard deviations. The squares of larger values would hide all other columns in float32.
FARTHEST = 256


@dataclass(frozen=True, eq=False)
class Scaler:
    """Standardises each column: (value - mean) / scale. Fit it on the training rows alone.

    >>> Scaler.fit(np.array([[1.0, 7.0], [3.0, 7.0]])).transform(np.array([[4.0, 9.0], [np.nan, 7.0]])).tolist()
    [[2.0, 0.0], [0.0, 0.0]]
    """

    low: NDArray[np.float64]
    high: NDArray[np.float64]
    mean: NDArray[np.float64]
    """These three are of the finite values, and 0 for a column that has none."""
    scale: NDArray[np.float64]
    """The standard deviation; infinity for a constant column, which so becomes 0. For a column of two values it is
    half their difference: by its own deviation, a rare category would outweigh all other columns."""

    @classmethod
    def fit(cls, values: Matrix) -> "Scaler":
        """`values` are rows by columns."""
        finite = np.isfinite(values)
        counted = True if finite.all() else finite
        has_values = finite.any(axis=0)
        low = np.where(has_values, values.min(axis=0, where=counted, initial=np.inf), 0)
        high = np.where(has_values, values.max(axis=0, where=counted, initial=-np.inf), 0)
        # In units of the largest value, the sums and squares of huge and of tiny values stay in range.
        unit = np.maximum(np.maximum(-low, high), np.finfo(np.float64).tiny)
        scaled = values / unit
        mean = scaled.sum(axis=0, where=counted) / np.maximum(finite.sum(axis=0), 1)
        scaled -= mean
        deviation = np.sqrt(np.square(scaled, out=scaled).sum(axis=0, where=counted) / len(values))
        two_valued = ((values == low) | (values == high)).all(axis=0, where=counted)
        scale = np.where(two_valued, high / 2 - low / 2, deviation * unit)
        return cls(low, high, mean * unit, np.where(scale > 0, scale, np.inf))

    @property
    def varies(self) -> NDArray[np.bool_]:
        return np.isfinite(self.scale)

    def fill(self, values: Matrix) -> Matrix:
        """Unscaled, but finite: NaN becomes the mean, and an infinity the largest or smallest value."""
        finite = np.isfinite(values)
        if finite.all():
            return values
        stand_ins = np.where(np.isnan(values), self.mean, np.clip(values, self.low, self.high))
        return np.where(finite, values, stand_ins)

    def transform(self, values: Matrix) -> NDArray[np.float32]:
        """Filled and standardised."""
        scores = self.fill(values) / self.scale
        scores -= self.mean / self.scale
        return np.clip(scores, -FARTHEST, FARTHEST, out=scores).astype(np.float32)
