"""Feature selection by mutual information with 4- to 16-bit counters, for MicroPython.

`Selector` ranks the samples of your own loop, and `nibblemi.device` speaks to the `nibblemi` command.
"""

from . import portable

__version__ = "0.2.0"

portable.load("status traits criteria job bits draws quantiser logarithm information memory tables selection selector")

from .selection import Pick  # noqa: E402
from .selector import Prediction, Selector  # noqa: E402
from .status import BUSY, OK, REPLAY  # noqa: E402

NATIVE = portable.native
"""False on a board without the native emitter, where the same code runs as bytecode."""

__all__ = ("BUSY", "NATIVE", "OK", "REPLAY", "Pick", "Prediction", "Selector")
