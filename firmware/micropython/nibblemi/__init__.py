"""Feature selection by mutual information with 4- to 16-bit counters, for MicroPython.

`Selector` ranks the samples of your own loop, and `nibblemi.device` speaks to the `nibblemi` command.
"""

from . import portable

__version__ = "0.2.0"

portable.load("status traits criteria bits logarithm job draws quantiser information memory tables selection")

from .status import BUSY, OK, REPLAY  # noqa: E402

if portable.TYPE_CHECKING:
    from .selector import Pick, Prediction, Selector

NATIVE = portable.native
"""False on a board without the native emitter, where the same code runs as bytecode."""

__all__ = ("BUSY", "NATIVE", "OK", "REPLAY", "Pick", "Prediction", "Selector")


def __getattr__(name: str) -> object:
    """A board that only serves the host's jobs has no use for `Selector`, and keeps that heap."""
    if name not in __all__:
        raise AttributeError(name)
    return getattr(portable.load("selector"), name)
