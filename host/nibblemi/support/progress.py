"""Long work reports its progress here; whether anything is shown is the caller's choice."""

from collections.abc import Callable
from contextlib import AbstractContextManager, nullcontext
from contextvars import ContextVar

Advance = Callable[[float], None]
Display = Callable[[str, float | None], AbstractContextManager[Advance]]


def _silent(description: str, total: float | None) -> AbstractContextManager[Advance]:
    return nullcontext(lambda amount: None)


display: ContextVar[Display] = ContextVar("display", default=_silent)


def task(description: str, total: float | None = None) -> AbstractContextManager[Advance]:
    """Use as `with task("Counting", rows) as advance:`, and call `advance(amount)` as work is done."""
    return display.get()(description, total)
