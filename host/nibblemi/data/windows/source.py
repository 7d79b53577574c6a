"""C that computes chosen window features from a buffer of float samples."""

from collections.abc import Sequence

from ... import _windows
from ...errors import OptionError
from ...support.templates import render_c
from ...support.text import quoted
from .catalogue import STATISTICS, channels_of
from .extractor import Extractor
from .library import with_library
from .spec import Windowing
from .values import BASIC, CROSSING_MARGIN, LARGEST_EXPONENT, SCALED_BITS

# The passes over a channel's samples that each basic statistic needs.
_PASSES = {
    "mean": {"shift"},
    "std": {"shift", "variance"},
    "min": {"limits"},
    "max": {"limits"},
    "range": {"limits"},
    "rms": {"shift", "variance"},
    "crossings": {"shift", "limits", "crossings"},
}


def window_c(window: Windowing, names: Sequence[str], prefix: str) -> str:
    """Freestanding C99 for a header, with no libm, that defines

        static inline void PREFIX_window_features(const float *samples, uint32_t count, float *features);

    `samples[i * channels + c]` is channel c of sample i, and `features` is filled in the order of `names`.
    """
    if (unknown := [name for name in names if name not in window.features]) or not len(names):
        raise OptionError(
            f"Choose among the window features {quoted(window.features, 7)}, not {quoted(unknown) or 'none'}."
        )
    features = [window.features[name] for name in names]
    outputs: dict[int, list[tuple[int, str]]] = {}
    passes: dict[int, set[str]] = {}
    for position, (channel, statistic, *_) in enumerate(features):
        if statistic in BASIC:
            outputs.setdefault(channel, []).append((position, statistic))
            passes.setdefault(channel, set()).update(_PASSES[statistic])

    richer = {position: feature for position, feature in enumerate(features) if feature[1] not in BASIC}
    extractor, longest = Extractor(list(richer.values())), window.length or _windows.MAX_LENGTH
    extractor_source, values = extractor.c_source(prefix, longest, fixed=False) if richer else ("", [])
    source = render_c(
        __file__,
        "window.h.jinja",
        prefix,
        window=window,
        names=list(names),
        read={c for feature in features for c in channels_of(feature)},
        outputs=outputs,
        passes=passes,
        needed=set().union(*passes.values()),
        margin=CROSSING_MARGIN,
        richer=[
            (position, channels_of(feature), STATISTICS[feature[1]].unit, value)
            for (position, feature), value in zip(richer.items(), values, strict=True)
        ],
        scaled_channels=extractor.channels,
        extractor_source=extractor_source,
        longest=longest,
        scaled_bits=SCALED_BITS,
        largest_exponent=LARGEST_EXPONENT,
    )
    return with_library(source, prefix)
