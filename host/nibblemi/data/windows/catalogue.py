"""The table of window features, and of the accumulators that they share.

A feature costs its accumulators, unless another feature has paid for them. `training/costs.json` has the measured
flash and instructions of each row. In the C of a row, `{sum}` is that accumulator of the feature's channel, and
`{other_sum}` that of its second channel."""

from collections.abc import Iterable
from typing import NamedTuple

from ...errors import OptionError

FAMILIES = ("basic", "spectrum", "segments", "steps", "shape", "correlation")

Feature = tuple[int, str] | tuple[int, str, int]
"""A channel's position and a statistic's name; for a correlation, the second channel's position too."""

CORRELATION_REACH = 15
"""A channel is correlated with this many of those that follow it, so that wide data does not square its features."""


class Accumulator(NamedTuple):
    c_type: str
    size: int
    alignment: int
    """Both are bytes, on a 32-bit CPU."""
    update: str
    needs: tuple[str, ...] = ()

    @property
    def each_frame(self) -> bool:
        """Whether it is updated from the spectrum of each frame, and not from each sample."""
        return "{frame}" in self.update


ACCUMULATORS = {
    "sum": Accumulator("int32_t", 4, 4, "nmi_window_add_sum(&{sum}, {x})"),
    "squares": Accumulator("int64_t", 8, 8, "nmi_window_add_product(&{squares}, {x}, {x})"),
    "products": Accumulator("int64_t", 8, 8, "nmi_window_add_product(&{products}, {x}, {other_x})"),
    "limits": Accumulator("nmi_window_limits", 4, 2, "nmi_window_add_limits(&{limits}, {x})"),
    "sides": Accumulator("nmi_window_sides", 2, 2, "nmi_window_add_sides(&{sides}, {x}, {sum}, at)", ("sum",)),
    "steps": Accumulator("nmi_window_steps", 8, 4, "nmi_window_add_steps(&{steps}, {x}, at)"),
    "quarters": Accumulator(
        "nmi_window_quarters", 12, 4, "nmi_window_add_quarters(&{quarters}, {sum}, at, {length})", ("sum",)
    ),
    "powers": Accumulator("nmi_window_powers", 40, 8, "nmi_window_add_powers(&{powers}, {x}, at)"),
    "levels": Accumulator("int32_t", 4, 4, "nmi_window_add_band(&{levels}, {frame}, {size}, gain, {i})"),
    "tone": Accumulator("nmi_window_tone", 8, 4, "nmi_window_add_tone(&{tone}, {frame}, {size}, gain)"),
}


class Statistic(NamedTuple):
    kind: str
    """The row's name, without the number that tells bands or quarters apart."""
    family: str
    unit: str
    """`level` and `difference` are in the samples' unit, `log` is log2 of it, and `number` has none."""
    value: str
    offset: bool = False
    """It changes when a constant is added to the channel."""
    i: int = 0


def _numbered(row: Statistic, numbers: range) -> dict[str, Statistic]:
    return {f"{row.kind}{number}": row._replace(i=i) for i, number in enumerate(numbers)}


def _single(*rows: Statistic) -> dict[str, Statistic]:
    return {row.kind: row for row in rows}


_OF_QUARTER = "(&{quarters}, {sum}, {length}, {i})"
_OF_PAIR = "({products}, {squares}, {sum}, {other_squares}, {other_sum}, {length})"

STATISTICS = {
    **_single(
        Statistic("mean", "basic", "level", "nmi_window_mean({sum}, {length})", offset=True),
        Statistic("std", "basic", "log", "nmi_window_std({squares}, {sum}, {length})"),
        Statistic("min", "basic", "level", "nmi_window_min(&{limits})", offset=True),
        Statistic("max", "basic", "level", "nmi_window_max(&{limits})", offset=True),
        Statistic("range", "basic", "log", "nmi_window_range(&{limits})"),
        Statistic("rms", "basic", "log", "nmi_window_rms({squares}, {length})", offset=True),
        Statistic("crossings", "basic", "number", "nmi_window_crossings(&{sides})"),
    ),
    **_numbered(Statistic("band", "spectrum", "log", "nmi_window_band({levels}, {frames})"), range(16)),
    **_single(Statistic("peak", "spectrum", "number", "nmi_window_peak(&{tone})")),
    **_numbered(Statistic("quarter", "segments", "level", "nmi_window_quarter" + _OF_QUARTER, True), range(1, 5)),
    **_numbered(Statistic("centred", "segments", "difference", "nmi_window_centred" + _OF_QUARTER), range(1, 5)),
    **_single(
        Statistic("step", "steps", "log", "nmi_window_step(&{steps}, {length})"),
        Statistic("max_step", "steps", "log", "nmi_window_max_step(&{steps})"),
        Statistic("skew", "shape", "number", "nmi_window_skew(&{powers}, {length})"),
        Statistic("kurtosis", "shape", "number", "nmi_window_kurtosis(&{powers}, {length})"),
        Statistic("corr", "correlation", "number", "nmi_window_correlation" + _OF_PAIR),
    ),
}


def parse_families(features: str | Iterable[str]) -> tuple[str, ...]:
    """From a list, or from text with commas; in the order of FAMILIES."""
    items = list(features) if isinstance(features, Iterable) and not isinstance(features, str) else [features]
    words = {word.strip().lower() for item in items for word in str(item).split(",")}
    if not words or words - {"all", *FAMILIES}:
        raise OptionError(f"features must be all, or some of {', '.join(FAMILIES)}; not {features!r}.")
    return tuple(family for family in FAMILIES if family in words or "all" in words)


def named_features(channels: tuple[str, ...], families: tuple[str, ...]) -> dict[str, Feature]:
    """Each channel's features in turn, and then the correlations."""
    own = [name for name, row in STATISTICS.items() if row.family in families and row.family != "correlation"]
    features: dict[str, Feature] = {
        f"{channel}.{name}": (c, name) for c, channel in enumerate(channels) for name in own
    }
    if "correlation" in families:
        for c, channel in enumerate(channels):
            for other in range(c + 1, min(c + 1 + CORRELATION_REACH, len(channels))):
                features[f"{channel}.corr.{channels[other]}"] = (c, "corr", other)
    if not features:
        raise OptionError("A correlation needs two channels, and the data has one. Choose other --features.")
    return features


def channels_of(feature: Feature) -> tuple[int, ...]:
    return (feature[0], *feature[2:])
