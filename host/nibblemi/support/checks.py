"""Checks of single arguments, whose errors name the argument and what it may be."""

import math
from collections.abc import Collection
from numbers import Integral, Real
from typing import Any

from ..errors import OptionError


def require_choice(name: str, value: Any, choices: Collection[str]) -> None:
    if not isinstance(value, str) or value not in choices:
        raise OptionError(f"{name} must be {' or '.join(map(repr, choices))}, not {value!r}.")


def require_count(name: str, value: Any, least: int = 1, most: int = 10**9) -> int:
    if isinstance(value, bool) or not isinstance(value, Integral) or not least <= int(value) <= most:
        raise OptionError(f"{name} must be a whole number from {least:,} to {most:,}, not {value!r}.")
    return int(value)


def require_positive(name: str, value: Any, most: float = math.inf) -> None:
    if not isinstance(value, Real) or not 0 < float(value) <= most:
        limit = f" and at most {most:g}" if most < math.inf else ""
        raise OptionError(f"{name} must be a number above 0{limit}, not {value!r}.")
