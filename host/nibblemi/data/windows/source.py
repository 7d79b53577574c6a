"""C that computes chosen window features on a device."""

from collections.abc import Sequence

from ...errors import OptionError
from ...support.templates import render_c
from ...support.text import quoted
from ..dataset import Windowing
from .windowing import CROSSING_MARGIN

# The passes over a channel's samples that each statistic needs.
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
    outputs: dict[int, list[tuple[int, str, str]]] = {}
    passes: dict[int, set[str]] = {}
    for position, name in enumerate(names):
        channel, statistic = window.features[name]
        outputs.setdefault(channel, []).append((position, name, statistic))
        passes.setdefault(channel, set()).update(_PASSES[statistic])
    return render_c(
        __file__,
        "window.h.jinja",
        prefix,
        window=window,
        count=len(names),
        outputs=outputs,
        passes=passes,
        needed=set().union(*passes.values()),
        margin=CROSSING_MARGIN,
    )
