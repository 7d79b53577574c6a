"""C that computes chosen features from int16 samples as they come, with the library's functions."""

import re
from collections.abc import Sequence
from functools import cache
from typing import NamedTuple

from ... import _windows
from ...support.templates import render_c
from .catalogue import ACCUMULATORS, STATISTICS, Feature, channels_of


class Part(NamedTuple):
    """One accumulator of one channel."""

    kind: str
    channel: int
    which: int | None = None
    """The band, or the second channel of a product."""

    @property
    def member(self) -> str:
        return f"{self.kind}_{self.channel}" + ("" if self.which is None else f"_{self.which}")


@cache
def _fields(feature: Feature) -> dict[str, Part]:
    """The accumulators that a feature's C names."""
    statistic, channels = STATISTICS[feature[1]], channels_of(feature)
    which = {"levels": statistic.i, "products": channels[-1]}
    return {
        other + kind: Part(kind, channels[-1] if other else channels[0], which.get(kind))
        for other, kind in re.findall(r"\{(other_)?(\w+)\}", statistic.value)
        if kind in ACCUMULATORS
    }


@cache
def _parts(feature: Feature) -> frozenset[Part]:
    named = _fields(feature).values()
    return frozenset([*named, *(Part(kind, part.channel) for part in named for kind in ACCUMULATORS[part.kind].needs)])


class Extractor:
    """The accumulators and buffers that some features need between them."""

    def __init__(self, features: Sequence[Feature]) -> None:
        order = list(ACCUMULATORS)
        self.features = features
        self.parts = sorted(frozenset().union(*map(_parts, features)), key=lambda part: (order.index(part.kind), part))
        self.channels = sorted({c for feature in features for c in channels_of(feature)})
        self.buffered = sorted({part.channel for part in self.parts if ACCUMULATORS[part.kind].each_frame})

    def c_source(self, prefix: str, length: int, *, fixed: bool) -> tuple[str, list[str]]:
        """C that defines PREFIX_window and PREFIX_window_add, and each feature's value for a full window at `w`.

        Unless the length is `fixed`, it is the most that a variable `length` may hold."""
        frames, frame_length, capacity = _windows.framing(length)
        sizes = {"length": f"{length}U", "frames": f"{frames}U", "frame_length": frame_length, "size": capacity}
        if not fixed:
            sizes = {
                "length": "length",
                "frames": "nmi_window_frames(length)",
                "frame_length": "nmi_window_frame_length(length)",
                "size": "nmi_window_frame_size(length)",
            }

        def update(part: Part) -> str:
            own = {kind: f"w->sums.{Part(kind, part.channel).member}" for kind in ACCUMULATORS[part.kind].needs}
            own |= {part.kind: f"w->sums.{part.member}", "frame": f"w->frame_{part.channel}"}
            samples = {"x": f"x{part.channel}", "other_x": f"x{part.which}"}
            return ACCUMULATORS[part.kind].update.format(**own, **samples, **sizes, i=part.which)

        def value(feature: Feature) -> str:
            statistic = STATISTICS[feature[1]]
            own = {field: f"w->sums.{part.member}" for field, part in _fields(feature).items()}
            return statistic.value.format(**own, **sizes, i=statistic.i)

        # The most strictly aligned come first, which leaves no gaps.
        members = sorted(self.parts, key=lambda part: -ACCUMULATORS[part.kind].alignment)
        source = render_c(
            __file__,
            "extractor.h.jinja",
            prefix,
            extractor=self,
            members=[(ACCUMULATORS[part.kind].c_type, part.member) for part in members],
            each_sample=[update(part) for part in self.parts if not ACCUMULATORS[part.kind].each_frame],
            each_frame=[(part.channel, update(part)) for part in self.parts if ACCUMULATORS[part.kind].each_frame],
            capacity=capacity,
            several_frames=frames > 1,
            fixed=fixed,
            sizes=sizes,
        )
        return source, [value(feature) for feature in self.features]
