"""What the reader returns."""

from dataclasses import dataclass, field
from typing import Any

from numpy.typing import NDArray

from ..support.text import positional_names


@dataclass(frozen=True)
class Windowing:
    """How raw samples became features."""

    channels: tuple[str, ...]
    """The raw columns, in the order of one sample."""
    length: int | None
    """Samples in a window; None if each take or file is one."""
    step: int | None
    features: dict[str, tuple[int, str]]
    """For each feature's name, its position in `channels` and its statistic."""


@dataclass(frozen=True, eq=False)
class Dataset:
    """Features and labels, in the order of the files."""

    X: Any
    """A pandas DataFrame of float64 and categorical columns; for a large LIBSVM file, a SciPy CSR matrix."""
    y: Any
    """An array of labels; None if `require_label` was false and the data has none."""
    target: str
    """The label column, `@file` or `@folder`."""
    groups: NDArray[Any] | None = None
    window: Windowing | None = None
    left_out: dict[str, str] = field(default_factory=dict)
    """The columns that are no features, each with what it was taken for."""
    name: str = ""
    """The source, for headings."""
    runs: dict[str | None, NDArray[Any]] = field(default_factory=dict)
    """Before windowing, the rows at which a run starts: for `@file`, `@take`, and None for windows of fixed length."""

    @property
    def names(self) -> list[str]:
        """Of the features."""
        return list(self.X.columns) if hasattr(self.X, "columns") else positional_names(self.X.shape[1])
