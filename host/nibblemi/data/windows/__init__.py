"""From raw samples to features of windows, here and as C."""

from .catalogue import FAMILIES
from .source import window_c
from .spec import Windowing, WindowSpec, place_windows
from .values import window_values

__all__ = ["FAMILIES", "WindowSpec", "Windowing", "place_windows", "window_c", "window_values"]
