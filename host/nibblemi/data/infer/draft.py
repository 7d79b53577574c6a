"""What the rules are asked, and what they have decided so far."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field

from ..batch import Cells, Words
from ..table import Table
from .types import NumberStyle

NUMBERS, CATEGORIES, DURATIONS, EMPTY = "numbers", "categories", "durations", "empty"
ROW_NUMBER, ID, TIMESTAMP = "a row number", "an ID", "a timestamp"
COPY = "a copy of the label"
EVEN = "even steps"
"""Numbers, unless they are a clock under an unknown name."""


@dataclass
class Draft:
    table: Table
    # The keywords of `read`.
    asked_target: str | int | None
    asked_groups: str | int | None
    include: Sequence[str]
    labels: Callable[[Table, dict[str, str]], Words] | None
    """Gives those of a file of labels, for a table whose columns are of these kinds."""
    letter_case: str | None
    classes: Sequence[str]
    doubt_markers: bool
    # The decisions.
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

    def columns_of(self, *kinds: str) -> list[str]:
        """Apart from the groups."""
        return [name for name, kind in self.kinds.items() if kind in kinds and name != self.groups_from]
