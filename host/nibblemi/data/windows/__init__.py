"""From raw samples to features of windows, here and as C."""

from .source import window_c
from .windowing import WindowSpec, changes, window_features, windowed

__all__ = ["WindowSpec", "changes", "window_c", "window_features", "windowed"]
