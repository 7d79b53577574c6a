"""What the reader returns."""

from dataclasses import dataclass, field
from typing import Any

from numpy.typing import NDArray

from ..support.text import positional_names
from .decisions import Decision
from .windows import Windowing


@dataclass(frozen=True, eq=False)
class Dataset:
    """Features and labels, in the order of the files."""

    X: Any
    """A pandas DataFrame of float64 and categorical columns; for a large LIBSVM file, a SciPy CSR matrix."""
    y: Any
    """An array of labels; None if `classes` were given and the data has none."""
    target: str
    """The label column, `@file`, `@folder`, `@labels` for a file of labels, or a part of the pattern, as `@label`."""
    groups: Any = None
    """An array with a group for each row, or None."""
    window: Windowing | None = None
    left_out: dict[str, str] = field(default_factory=dict)
    """The columns that are no features, each with what it was taken for."""
    name: str = ""
    """The source, for headings."""
    runs: dict[str | None, NDArray[Any]] = field(default_factory=dict)
    """Before windowing, the rows at which a run starts: for `@file`, `@take`, and None for windows of fixed length."""
    files: dict[str, int] = field(default_factory=dict)
    """How many rows each file gave, before windowing."""
    decisions: tuple[Decision, ...] = ()
    """All that the reader decided, each with the flag that overrules it."""
    grouped_by: str | None = None
    """Like `target`, for the groups."""

    @property
    def names(self) -> list[str]:
        """Of the features."""
        return list(self.X.columns) if hasattr(self.X, "columns") else positional_names(self.X.shape[1])
