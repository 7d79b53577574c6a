"""What the rules are asked, and what they have decided so far."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field

from ..batch import Cells, Words
from ..table import Table
from .types import NumberStyle

NUMBERS, CATEGORIES, DURATIONS, EMPTY = "numbers", "categories", "durations", "empty"


@dataclass(frozen=True)
class Request:
    """The keywords of `read`."""

    target: str | int | None = None
    groups: str | int | None = None
    include: Sequence[str] = ()
    labels: Callable[[Table, dict[str, str]], Words] | None = None
    """Gives those of a file of labels, for a table whose columns are of these kinds."""
    letter_case: str | None = None
    require_label: bool = True
    doubt_markers: bool = True


@dataclass
class Draft:
    table: Table
    request: Request
    target: str = ""
    """A column; or `@file`, `@folder`, `@labels` or a part of the pattern, such as `@label`."""
    label_is_guessed: bool = False
    groups_from: str | None = None
    included: set[str] = field(default_factory=set)
    kinds: dict[str, str] = field(default_factory=dict)
    evidence: dict[str, Cells] = field(default_factory=dict)
    """The cells of the judged rows; as numbers, if that is their kind."""
    styles: dict[str, NumberStyle] = field(default_factory=dict)
    y: Words | None = None
    groups: Words | None = None
    left_out: dict[str, str] = field(default_factory=dict)
