"""What a model classifies: windows of samples, or single rows. Each kind knows its features, here and as C."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from .._windows import FRACTION_BITS
from ..data.windows import WindowSpec, place_windows
from ..data.windows.catalogue import STATISTICS, Feature, named_features
from ..data.windows.integer import batches, integer_features
from .channels import Channel

Samples = Mapping[int, NDArray[np.int16]]
"""By the channel's position."""

STRIDES = (2, 4)
FEWEST_KEPT = 16


@dataclass(frozen=True)
class Windows:
    """`length` samples of the data, every `step`, of which the model keeps each `stride`-th."""

    length: int
    step: int
    stride: int = 1

    @property
    def kept(self) -> int:
        return self.length // self.stride

    @property
    def kept_step(self) -> int:
        return self.step // self.stride

    @property
    def overlap(self) -> bool:
        return self.step < self.length

    def slower(self) -> list["Windows"]:
        """The same stretches of time at lower sample rates."""
        strides = [n for n in STRIDES if self.length % n == self.step % n == 0 and self.length >= n * FEWEST_KEPT]
        return [Windows(self.length, self.step, stride) for stride in strides]

    def starts(self, bounds: NDArray[np.intp]) -> NDArray[np.intp]:
        return place_windows(bounds, WindowSpec(self.length, self.step))[0]

    def features(self, channels: Sequence[Channel], families: tuple[str, ...]) -> dict[str, Feature]:
        return named_features(tuple(channel.name for channel in channels), families)

    def values(self, samples: Samples, starts: NDArray[np.intp], features: Sequence[Feature]) -> NDArray[np.int32]:
        values = np.empty((len(starts), len(features)), np.int32, order="F")
        lengths = np.full(len(starts), self.length)
        for batch, rows in batches(starts, lengths):
            kept = rows[self.stride - 1 :: self.stride]
            taken = {c: channel[kept] for c, channel in samples.items()}
            values[batch] = integer_features(taken, lengths[batch] // self.stride, features)
        return values

    def depends_on_offset(self, feature: Feature) -> bool:
        return STATISTICS[feature[1]].offset

    def __str__(self) -> str:
        step = f":{self.step}" if self.step != self.length else ""
        return f"{self.length}{step}" + (f" at 1/{self.stride} rate" if self.stride > 1 else "")


@dataclass(frozen=True)
class Rows:
    """A table whose columns are the features. A text column gives one for each category, which is 1 or 0."""

    length = step = stride = 1
    overlap = False

    def starts(self, bounds: NDArray[np.intp]) -> NDArray[np.intp]:
        return np.arange(bounds[-1])

    def features(self, channels: Sequence[Channel], families: tuple[str, ...]) -> dict[str, Feature]:
        features: dict[str, Feature] = {}
        for c, channel in enumerate(channels):
            if channel.categories is None:
                features[channel.name] = (c, "value")
            for number, category in enumerate(channel.categories or ()):
                features[f"{channel.name}={category}"] = (c, f"category{number}")
        return features

    def values(self, samples: Samples, starts: NDArray[np.intp], features: Sequence[Feature]) -> NDArray[np.int32]:
        values = np.empty((len(starts), len(features)), np.int32, order="F")
        for column, feature in zip(values.T, features, strict=True):
            taken, category = samples[feature[0]][starts], self.category(feature)
            column[:] = taken if category is None else taken == category
        values <<= FRACTION_BITS
        return values

    def c_value(self, feature: Feature) -> str:
        sample, category = f"sample[{feature[0]}]", self.category(feature)
        value = sample if category is None else f"({sample} == {category})"
        return f"(int32_t){value} * {1 << FRACTION_BITS}"

    @staticmethod
    def category(feature: Feature) -> int | None:
        return None if feature[1] == "value" else int(feature[1].removeprefix("category"))

    def depends_on_offset(self, feature: Feature) -> bool:
        """Nothing is known of how the columns were made."""
        return False


Sampling = Windows | Rows
