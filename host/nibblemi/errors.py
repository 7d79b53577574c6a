"""The one family of errors, and notices."""

import inspect
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar

# This package, and what stands between it and its caller in a pipeline or a decorator.
_NOT_THE_CALLER = {"nibblemi", "sklearn", "joblib", "contextlib", "functools"}
_is_silent = ContextVar("is_silent", default=False)


class NibblemiError(Exception):
    """A failure whose message names the cause and, where there is one, the remedy."""


class OptionError(NibblemiError, ValueError):
    """An option is unknown, out of range or at odds with another."""


class DataError(NibblemiError, ValueError):
    """The data cannot be read or ranked."""


class DeviceError(NibblemiError):
    """A device, its line or a tool that it needs failed, or the job does not fit it."""


class NibblemiWarning(UserWarning):
    """Something was decided for the user, or a result needs care."""


def notice(message: str) -> None:
    """A warning in scripts, which points at the caller's line; a line on stderr in commands.

    A worker thread has no such line, so leave notices to the thread that started it."""
    if _is_silent.get():
        return
    frame, level = inspect.currentframe(), 1
    while frame and frame.f_globals.get("__name__", "").partition(".")[0] in _NOT_THE_CALLER:
        frame, level = frame.f_back, level + 1
    warnings.warn(message, NibblemiWarning, stacklevel=level)


@contextmanager
def without_notices() -> Iterator[None]:
    """For inner work whose notices would mean nothing to the user. Unlike a warning filter, it is safe in a thread."""
    before = _is_silent.set(True)
    try:
        yield
    finally:
        _is_silent.reset(before)
