"""The options of a ranking, defined once: function arguments, flags and the wire format follow from here."""

import inspect
import math
import re
import textwrap
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field, fields
from difflib import get_close_matches
from functools import lru_cache
from numbers import Integral, Real
from typing import Any, Literal, TypedDict, TypeVar, get_args

from . import _core
from .errors import OptionError
from .traits import CRITERIA, DEVICE_CRITERIA, LAYOUTS, OVERFLOW_RULES

DEFAULT_K = 10
DEFAULT_FOLDS = 5
DEVICE_BITS = 16
COUNTER_WIDTHS = range(4, 17)
MAX_LEVELS = _core.MAX_LEVELS

BINNINGS = ("balanced", "frequency", "width", "mdl")
FEW_BIT_OPTIONS = ("relevance_bits", "log_bits", "overflow", "ram", "layout")

Columns = Iterable[str | int] | str | int | None
Function = TypeVar("Function", bound=Callable[..., Any])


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

    k: int | Literal["auto", "all"] | None = _option(
        None,
        f"Features to pick, kept ones included; 'auto' to stop at the noise; or 'all'.  [default: {DEFAULT_K}]",
        kind=int,
        within=range(1, 2**31),
        choices=("auto", "all"),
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
    preset: str | None = _option(
        None,
        "'textbook' is the published algorithm on equal-frequency bins. 'paper' is that with tables that halve, and "
        "logs as wide as the counters.",
        choices=("textbook", "paper"),
    )
    criterion: str = _option("mrmr", "How a feature is scored; the first five run on devices.", choices=CRITERIA)
    beta: float = _option(1.0, "The weight of redundancy in mifs.", kind=float)
    bins: int = _option(4, "Bins for a numeric column.", kind=int, within=range(2, MAX_LEVELS))
    binning: str = _option(
        None,
        "Quantiles with every class weighing the same, equal frequency, equal width or Fayyad-Irani MDL.  "
        "[default: balanced; with a preset, frequency]",
        choices=BINNINGS,
    )
    layout: str = _option("auto", "How RAM is spent.", choices=("auto", "one-pass", *LAYOUTS))
    ram: int | None = _option(None, "RAM that the library may use, such as 16K.")
    keep: tuple[str | int, ...] = _option((), "Columns to pick first: names, globs or indices from 0.", kind=tuple)
    only: tuple[str | int, ...] = _option((), "Use these columns alone: names, globs or indices from 0.", kind=tuple)
    drop: tuple[str | int, ...] = _option((), "Columns to leave out: names, globs or indices from 0.", kind=tuple)
    threshold: float | None = _option(None, "Stop before the first pick that scores below this.", kind=float)
    noise_floor: bool = _option(False, "Also find the relevance that features reach by chance.", kind=bool)
    seed: int = _option(0, "Seed of all rounding, sampling and shuffling.", kind=int, within=range(2**32))
    n_jobs: int | None = _option(
        None, "Threads on this computer; -1 is all cores.  [default: 1]", kind=int, within=range(-1024, 1025)
    )

    @classmethod
    def of(cls, **given: Any) -> "Options":
        """Like the constructor, but a misspelt name is an OptionError with a suggestion."""
        if _PLAIN_TYPES.issuperset(map(type, given.values())):
            return _remembered(**given)
        return cls._of(**given)

    @classmethod
    def _of(cls, **given: Any) -> "Options":
        for name in given.keys() - _FIELDS.keys():
            guesses = get_close_matches(name, _FIELDS, 1) or _FIELDS
            raise OptionError(f"There is no option {name!r}. Try {', '.join(guesses)}.")
        return cls(**given)

    def __post_init__(self) -> None:
        values = vars(self)
        for name, option in _FIELDS.items():
            if (value := values[name]) is not option.default:
                values[name] = parse_size(value) if name == "ram" else _checked(name, value, **option.metadata)
        values["binning"] = self.binning or ("frequency" if self.textbook else "balanced")
        self._check_together()

    def _check_together(self) -> None:
        if self.n_jobs == 0:
            raise OptionError("n_jobs must not be 0: give a number of threads, or -1 for all cores.")
        if self.beta != Options.beta and self.criterion != "mifs":
            raise OptionError(f"beta applies to mifs, not to {self.criterion}: leave it out, or set criterion to mifs.")
        if self.exact:
            given = [name for name in FEW_BIT_OPTIONS if getattr(self, name) != _FIELDS[name].default]
            given += ["preset 'paper'"] if self.paper else []
            if given:
                raise OptionError(f"{given[0]} applies to few-bit counters: also set bits, 4 to 16.")
        elif self.criterion not in DEVICE_CRITERIA:
            raise OptionError(f"{self.criterion} needs bits=64. Few-bit counters run {', '.join(DEVICE_CRITERIA)}.")
        if self.paper and (self.overflow not in (None, "halve") or self.log_bits not in (None, self.bits)):
            raise OptionError("The paper preset sets overflow and log_bits itself: leave out either it or them.")

    @property
    def exact(self) -> bool:
        return self.bits == 64

    @property
    def paper(self) -> bool:
        return self.preset == "paper"

    @property
    def textbook(self) -> bool:
        """Whether the picks are those of the published algorithm. The paper preset implies it."""
        return self.preset is not None

    @property
    def chance_last(self) -> bool:
        """Whether features that are no better than chance come after all the others."""
        return not self.textbook and CRITERIA[self.criterion].chance_last

    @property
    def rule(self) -> str:
        """The overflow rule in force."""
        return self.overflow or ("halve" if self.paper else "rescale")

    @property
    def log_width(self) -> int:
        """The width of a logarithm in force."""
        return self.log_bits or (self.bits if self.paper else 32)

    def at_64_bits(self) -> "Options":
        """The same job for the reference."""
        shared = {name: value for name, value in vars(self).items() if name not in FEW_BIT_OPTIONS}
        return Options.of(**shared | {"bits": 64, "preset": "textbook" if self.textbook else None})


_FIELDS = {option.name: option for option in fields(Options)}
# On small data, checking the options is a tenth of a ranking's time. Plain values can be the key of a cache.
_PLAIN_TYPES = {int, float, bool, str, type(None)}
_remembered = lru_cache(typed=True)(Options._of)


class CodingOptions(TypedDict, total=False):
    """The keywords that say which columns take part, and how they are binned."""

    bins: int
    binning: str | None
    preset: str | None
    keep: Columns
    only: Columns
    drop: Columns


class RankOptions(CodingOptions, total=False):
    """Every field of `Options` as a keyword, for `**options: Unpack[RankOptions]`."""

    k: int | Literal["auto", "all"] | None
    criterion: str
    beta: float
    threshold: float | None
    noise_floor: bool
    bits: int
    relevance_bits: int | None
    log_bits: int | None
    overflow: str | None
    layout: str
    ram: int | str | None
    seed: int
    n_jobs: int | None


def shows_options(**defaults: Any) -> Callable[[Function], Function]:
    """Spells out a function's `**options: Unpack[...]` in its signature and its docstring, for `help` and notebooks.

    The TypedDict says which fields of `Options` the function takes. `defaults` are those that it sets differently."""

    def decorate(function: Function) -> Function:
        signature = inspect.signature(function)
        *own, options = signature.parameters.values()
        types = get_args(options.annotation)[0].__annotations__
        names = sorted(types, key=list(_FIELDS).index)
        values = {name: _FIELDS[name].default for name in names} | defaults
        keywords = [
            inspect.Parameter(name, options.KEYWORD_ONLY, default=values[name], annotation=types[name])
            for name in names
        ]
        function.__signature__ = signature.replace(parameters=[*own, *keywords])  # type: ignore[attr-defined]
        function.__doc__ = f"{inspect.cleandoc(function.__doc__ or '')}\n\n{described(names)}"
        return function

    return decorate


def described(names: Iterable[str]) -> str:
    """A docstring's section on these options."""
    lines = ["Other Parameters", "----------------"]
    for name in names:
        about = _FIELDS[name].metadata
        choices = ", ".join(map(repr, about["choices"]))
        lines.append(f"{name} : {{{choices}}}" if choices and about["kind"] is str else name)
        lines.append(textwrap.indent(about["help"], "    "))
    return "\n".join(lines) + "\n"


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
