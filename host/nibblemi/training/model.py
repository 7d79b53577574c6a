"""A trained model: from readings to a class, by the functions that its header calls."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .. import _windows
from ..data.windows.catalogue import Feature, channels_of
from ..data.windows.extractor import Extractor
from ..data.windows.library import with_library
from ..quantiser.columns import Table
from ..support.templates import render_c
from .channels import Channel, column_of, find_channels
from .linear import LinearModel
from .sampling import Rows, Samples, Sampling
from .tree import TreeModel

Classifier = LinearModel | TreeModel


@dataclass(frozen=True, eq=False)
class Narrowing:
    """How each feature becomes an int16 input: (feature - centre) >> shift."""

    centres: NDArray[np.int32]
    shifts: NDArray[np.uint8]

    @classmethod
    def fit(cls, values: NDArray[np.int32]) -> "Narrowing":
        """The least shifts that keep all the values."""
        low, high = values.min(axis=0), values.max(axis=0)
        shifts = np.maximum(np.frexp(high - low)[1] - 16, 0)
        # Whole steps from zero, so that equal steps in a feature stay equal.
        return cls(((low + high + 1) // 2 >> shifts << shifts).astype(np.int32), shifts.astype(np.uint8))

    def take(self, columns: list[int]) -> "Narrowing":
        return Narrowing(self.centres[columns], self.shifts[columns])

    def inputs(self, values: NDArray[np.int32]) -> NDArray[np.int16]:
        inputs = np.empty(values.shape, np.int16, order="F")
        _windows.inputs(np.ascontiguousarray(values.T), self.centres, self.shifts, inputs.T)
        return inputs


@dataclass(frozen=True, eq=False)
class Model:
    channels: tuple[Channel, ...]
    """All of the data's, in the order of one sample."""
    sampling: Sampling
    features: dict[str, Feature]
    narrowing: Narrowing
    classifier: Classifier
    classes: list[str]

    @cached_property
    def used(self) -> list[int]:
        """The positions of the channels that it reads."""
        return sorted({c for feature in self.features.values() for c in channels_of(feature)})

    @cached_property
    def offset_features(self) -> list[str]:
        return [name for name, feature in self.features.items() if self.sampling.depends_on_offset(feature)]

    @property
    def takes_floats(self) -> bool:
        """Whether the data was other than whole numbers that fit int16, with no gaps."""
        return not all(channel.whole for channel in self.channels)

    @property
    def holds_last(self) -> bool:
        """Whether a missing reading repeats the last, which takes RAM. Otherwise it is the channel's median."""
        return self.takes_floats and not isinstance(self.sampling, Rows)

    def samples(self, X: Any, bounds: NDArray[np.intp]) -> Samples:
        """Of the channels that it reads. `bounds` is the first row of each unbroken run, and then the row count."""
        table, runs = Table.of(X), np.diff(bounds) if self.holds_last else None
        columns = find_channels(table, self.channels, self.used)
        return {c: self.channels[c].samples(column_of(table, j), runs) for c, j in columns.items()}

    def inputs(self, samples: Samples, starts: NDArray[np.intp]) -> NDArray[np.int16]:
        used = {c: samples[c] for c in self.used}
        return self.narrowing.inputs(self.sampling.values(used, starts, list(self.features.values())))

    def to_c(self, prefix: str, remarks: list[str]) -> str:
        features = list(self.features.values())
        if isinstance(self.sampling, Rows):
            extractor_source, values = "", [self.sampling.c_value(feature) for feature in features]
        else:
            extractor_source, values = Extractor(features).c_source(prefix, self.sampling.kept, fixed=True)
        source = render_c(
            __file__,
            "model.h.jinja",
            prefix,
            model=self,
            remarks=remarks,
            windows=None if isinstance(self.sampling, Rows) else self.sampling,
            extractor_source=extractor_source,
            inputs=list(zip(self.features, values, self.narrowing.centres, self.narrowing.shifts, strict=True)),
        )
        return with_library(source, prefix)
