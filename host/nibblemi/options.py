"""The options of a ranking, defined once: function arguments, flags and the wire format follow from here."""

import math
import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, fields
from difflib import get_close_matches
from numbers import Integral, Real
from typing import Any, Literal

from . import _core
from .errors import OptionError
from .traits import CRITERIA, DEVICE_CRITERIA, LAYOUTS, OVERFLOW_RULES

DEFAULT_K = 10
DEFAULT_FOLDS = 5
DEVICE_BITS = 16
COUNTER_WIDTHS = range(4, 17)
MAX_LEVELS = _core.MAX_LEVELS

BINNINGS = ("frequency", "width", "mdl")


def parse_size(size: int | str) -> int:
    """Bytes, from a number or from text such as `16K` or `1.5 MB`."""
    match = re.fullmatch(r"\s*(\d+(?:\.\d+)?)\s*(?:([km])i?)?b?\s*", str(size).lower())
    count = int(float(match[1]) * {None: 1, "k": 1024, "m": 1024**2}[match[2]]) if match else 0
    if count < 1:
        raise OptionError(f"ram must be a size such as 2048, 16K or 1M, not {size!r}.")
    return count


def _option(default: Any, help: str, *, kind: type = str, within: range | None = None, choices: Iterable = ()) -> Any:
    return field(default=default, metadata={"help": help, "kind": kind, "within": within, "choices": tuple(choices)})


@dataclass(frozen=True)
class Options:
    """What `rank` takes as keywords. `None` leaves a setting to follow from the others."""

    k: int | Literal["auto"] | None = _option(
        None,
        f"Features to pick, kept ones included, or 'auto' to stop at the noise.  [default: {DEFAULT_K}]",
        kind=int,
        within=range(1, 2**31),
        choices=("auto",),
    )
    bits: int = _option(
        64,
        "Counter width: 4 to 16, or 64 for exact counts and float64.",
        kind=int,
        within=COUNTER_WIDTHS,
        choices=(64,),
    )
    relevance_bits: int | None = _option(
        None, "Another counter width for the feature-against-class tables.", kind=int, within=COUNTER_WIDTHS
    )
    log_bits: int | None = _option(None, "Width of a fixed-point log.  [default: 32]", kind=int, within=range(4, 33))
    overflow: str | None = _option(None, "What a full counter does.  [default: rescale]", choices=OVERFLOW_RULES)
    preset: str | None = _option(None, "'paper' halves tables, with logs as wide as the counters.", choices=("paper",))
    criterion: str = _option("mrmr", "How a feature is scored; the first five run on devices.", choices=CRITERIA)
    beta: float = _option(1.0, "The weight of redundancy in mifs.", kind=float)
    bins: int = _option(4, "Bins for a numeric column.", kind=int, within=range(2, MAX_LEVELS))
    binning: str = _option("frequency", "Equal frequency, equal width or Fayyad-Irani MDL.", choices=BINNINGS)
    layout: str = _option("auto", "How RAM is spent.", choices=("auto", *LAYOUTS))
    ram: int | None = _option(None, "RAM that the library may use, such as 16K.")
    keep: tuple[str | int, ...] = _option((), "Columns to pick first: names, globs or indices from 0.", kind=tuple)
    only: tuple[str | int, ...] = _option((), "Use these columns alone: names, globs or indices from 0.", kind=tuple)
    drop: tuple[str | int, ...] = _option((), "Columns to leave out: names, globs or indices from 0.", kind=tuple)
    threshold: float | None = _option(None, "Stop before the first pick that scores below this.", kind=float)
    noise_floor: bool = _option(False, "Also find the relevance that shuffled labels reach.", kind=bool)
    seed: int = _option(0, "Seed of all rounding, sampling and shuffling.", kind=int, within=range(2**32))
    n_jobs: int | None = _option(
        None, "Threads on this computer; -1 is all cores.  [default: 1]", kind=int, within=range(-1024, 1025)
    )

    @classmethod
    def of(cls, **given: Any) -> "Options":
        """Like the constructor, but a misspelt name is an OptionError with a suggestion."""
        names = [option.name for option in fields(cls)]
        for name in given.keys() - names:
            guesses = get_close_matches(name, names, 1) or names
            raise OptionError(f"There is no option {name!r}. Try {', '.join(guesses)}.")
        return cls(**given)

    def __post_init__(self) -> None:
        for option in fields(self):
            value = getattr(self, option.name)
            if value is not None or option.default is not None:
                clean = parse_size(value) if option.name == "ram" else _checked(option.name, value, **option.metadata)
                object.__setattr__(self, option.name, clean)
        self._check_together()

    def _check_together(self) -> None:
        if self.n_jobs == 0:
            raise OptionError("n_jobs must not be 0: give a number of threads, or -1 for all cores.")
        if self.exact:
            given = [
                name for name in ("relevance_bits", "log_bits", "overflow", "preset", "ram") if getattr(self, name)
            ]
            if given or self.layout != "auto":
                raise OptionError(f"{(given or ['layout'])[0]} applies to few-bit counters: also set bits, 4 to 16.")
        elif self.criterion not in DEVICE_CRITERIA:
            raise OptionError(f"{self.criterion} needs bits=64. Few-bit counters run {', '.join(DEVICE_CRITERIA)}.")
        if self.preset and (self.overflow not in (None, "halve") or self.log_bits not in (None, self.bits)):
            raise OptionError("The paper preset sets overflow and log_bits itself: leave out either it or them.")

    @property
    def exact(self) -> bool:
        return self.bits == 64

    @property
    def rule(self) -> str:
        """The overflow rule in force."""
        return self.overflow or ("halve" if self.preset else "rescale")

    @property
    def log_width(self) -> int:
        """The width of a logarithm in force."""
        return self.log_bits or (self.bits if self.preset else 32)

    def at_64_bits(self) -> "Options":
        """The same job for the reference."""
        few_bit = ("bits", "relevance_bits", "log_bits", "overflow", "preset", "layout", "ram")
        return Options(**{name: value for name, value in vars(self).items() if name not in few_bit})


def _checked(name: str, value: Any, *, kind: type, within: range | None, choices: Sequence, help: str) -> Any:
    if kind is tuple:
        several = isinstance(value, Iterable) and not isinstance(value, str)
        items = () if value is None else tuple(value) if several else (value,)
        if name == "only" and several and not items and not isinstance(value, tuple):
            raise OptionError("only is empty, so there is nothing to rank. Leave it out to rank every column.")
        return items
    if isinstance(value, str) and value.lower() in choices:
        return value.lower()
    if kind is bool and value in (True, False):
        return bool(value)
    if kind is float and isinstance(value, Real) and math.isfinite(value):
        return float(value)
    whole = isinstance(value, Integral) and not isinstance(value, bool)
    if within and whole and (int(value) in within or value in choices):
        return int(value)
    allowed = [f"a whole number from {within[0]:,} to {within[-1]:,}"] if within else []
    allowed += [repr(choice) for choice in choices]
    wanted = " or ".join(allowed) or ("True or False" if kind is bool else "a finite number")
    raise OptionError(f"{name} must be {wanted}, not {value!r}.")
