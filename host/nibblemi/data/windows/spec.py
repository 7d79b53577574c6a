"""What the user asks for, and where the windows then lie."""

import re
from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from ...errors import OptionError
from .catalogue import Feature, named_features, parse_families

MAX_LENGTH = 1_000_000


@dataclass(frozen=True)
class Windowing:
    """How raw samples became features."""

    channels: tuple[str, ...]
    """The raw columns, in the order of one sample."""
    length: int | None
    """Samples in a window; None if each take or file is one."""
    step: int | None
    features: dict[str, Feature]
    """For each feature's name, its position in `channels` and its statistic; then a correlation's other channel."""


@dataclass(frozen=True)
class WindowSpec:
    length: int | None = None
    step: int | None = None
    whole: str | None = None
    """`@take` or `@file`, in place of a length."""
    families: tuple[str, ...] = ("basic",)

    @classmethod
    def parse(cls, window: str | int, features: str | Iterable[str] | None = None) -> "WindowSpec":
        families = cls.families if features is None else parse_families(features)
        text = str(window).strip().lower()
        if text in ("@take", "@file"):
            return cls(whole=text, families=families)
        if match := re.fullmatch(r"(\d{1,9})(?::(\d{1,9}))?", text):
            length, step = int(match[1]), int(match[2] or match[1])
            if 2 <= length <= MAX_LENGTH and step:
                return cls(length, step, families=families)
        raise OptionError(
            f"window must be N or N:STEP samples (N from 2 to {MAX_LENGTH:,}), @take or @file, not {window!r}."
        )

    def windowing(self, channels: Iterable[str]) -> Windowing:
        names = tuple(channels)
        return Windowing(names, self.length, self.step, named_features(names, self.families))


def place_windows(bounds: NDArray[np.intp], spec: WindowSpec) -> tuple[NDArray[np.intp], NDArray[np.intp]]:
    """The first row and the length of each window. `bounds` is the first row of each run, and then the row count."""
    runs = np.diff(bounds)
    if spec.length is None or spec.step is None:
        return bounds[:-1], runs
    counts = np.maximum((runs - spec.length) // spec.step + 1, 0)
    within_run = np.arange(counts.sum()) - np.repeat(np.cumsum(counts) - counts, counts)
    return np.repeat(bounds[:-1], counts) + within_run * spec.step, np.full(counts.sum(), spec.length)
