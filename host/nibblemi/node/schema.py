"""How a caller's columns and labels become a node's samples and class numbers."""

import json
import re
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..errors import DataError
from ..fewbit.job import Job
from ..fewbit.live import device_names
from ..quantiser.columns import Table
from ..quantiser.encoding import Encoder
from ..quantiser.samples import INT16, sample_fault
from ..quantiser.target import Target, target_values
from ..quantiser.values import Text, as_text
from ..support.text import positional_names, quoted


@dataclass(frozen=True)
class Schema:
    names: list[str]
    """Of the job's features."""
    classes: list[str]
    labels: list[Any] = field(default_factory=list)
    """The classes as the caller gave them, if they are numbers or look like them."""
    columns: list[int] = field(default_factory=list)
    """Where the features are in X, if some columns were left out."""
    width: int = 0
    """Of such an X."""
    categories: dict[str, list[str]] = field(default_factory=dict)
    """Of each text column, by its name."""
    target_edges: list[float] = field(default_factory=list)
    """Between the classes of a measured target."""

    @classmethod
    def of(cls, encoder: Encoder, labels: list[Any]) -> "Schema":
        left_out, bins = len(encoder.columns) < encoder.features, encoder.target.bins
        categories = zip(encoder.names, encoder.quantiser.categories, strict=True)
        numeric = all(isinstance(label, int | float) for label in labels) or _whole_numbers(encoder.classes)
        return cls(
            encoder.names,
            encoder.classes,
            labels if numeric and not bins else [],
            encoder.columns if left_out else [],
            encoder.features if left_out else 0,
            {name: known for name, known in categories if known},
            bins.edges[0].tolist() if bins else [],
        )

    @classmethod
    def read(cls, names: bytes, job: Job) -> "Schema":
        """From the names in saved state, of which a device may have given none."""
        features, classes = len(job.shape.levels), job.shape.classes
        *_, extras = names.split(b"\0")
        feature_names, class_names = device_names(names, features, classes)
        if not extras:
            return cls(feature_names, class_names, _whole_numbers(class_names))
        try:
            return cls(**{"names": feature_names, "classes": class_names} | json.loads(extras))
        except (ValueError, TypeError) as error:
            raise DataError("The names in the saved state cannot be read.") from error

    def written(self) -> bytes:
        names = "".join(name.replace("\0", " ") + "\0" for name in self.names + self.classes).encode(errors="replace")
        extras = {name: value for name, value in vars(self).items() if value}
        # A device's list cannot hold every name: an empty one reads back as a number.
        if device_names(names, len(self.names), len(self.classes)) == (self.names, self.classes):
            del extras["names"], extras["classes"]
        return names + (json.dumps(extras).encode() if extras else b"")

    @property
    def named(self) -> bool:
        unnamed = positional_names(max(self.width, len(self.names)))
        return self.names != [unnamed[position] for position in self.positions]

    @property
    def classes_named(self) -> bool:
        """A board that saves no names leaves the classes' numbers in their place."""
        return self.named or self.classes != [str(label) for label in range(len(self.classes))]

    def difference(self, other: "Schema") -> str | None:
        """Why the other's counts mean something else, as far as both have names."""
        if self.named and other.named and other.names != self.names:
            return f"its features have other names, or another order ({quoted(other.names)})"
        if self.classes_named and other.classes_named and other.classes != self.classes:
            return f"its classes have other names, or another order ({quoted(other.classes)})"
        for name, known in other.categories.items():
            if self.categories.get(name, known) != known:
                return f"it has other categories for {name!r}"
        return None

    @property
    def positions(self) -> list[int]:
        return self.columns or list(range(len(self.names)))

    def class_numbers(self, y: Any, rows: int) -> NDArray[np.uint8]:
        values = target_values(y, rows)
        if not self.target_edges:
            return Target(self.classes).labels(values)
        if values.dtype.kind not in "biuf" or np.isnan(values).any():
            raise DataError("This node's target is a measurement: give a number for every row.")
        return np.searchsorted(self.target_edges, values).astype(np.uint8)

    def samples(self, table: Table, job: Job, wanted: list[int]) -> tuple[NDArray, NDArray[np.bool_]]:
        """Rows of raw samples, and which are missing. Only the `wanted` features are read."""
        values = np.zeros((table.rows, len(self.names)), np.float32)
        with np.errstate(over="ignore"):
            for feature, column in zip(wanted, self._columns_in(table, wanted), strict=True):
                values[:, feature] = self._numbers(table, column, feature, job)
        missing = np.isnan(values)
        return (np.where(missing, INT16.min, values).astype(np.int16) if job.samples == "int16" else values), missing

    def _columns_in(self, table: Table, wanted: list[int]) -> list[int]:
        """A data frame's are found by name, so it may have others, in any order."""
        if table.frame and self.named and len(set(self.names)) == len(self.names):
            place = {name: column for column, name in enumerate(table.names())}
            if absent := [self.names[feature] for feature in wanted if self.names[feature] not in place]:
                raise DataError(f"X lacks the node's features {quoted(absent)}.")
            return [place[self.names[feature]] for feature in wanted]
        if table.width != (self.width or len(self.names)):
            raise DataError(f"X has {table.width:,} columns, and the node takes {self.width or len(self.names):,}.")
        positions = self.positions
        return [positions[feature] for feature in wanted]

    def _numbers(self, table: Table, column: int, feature: int, job: Job) -> NDArray:
        name, block = self.names[feature], table.read(slice(column, column + 1))
        if name in self.categories:
            text, known = block if isinstance(block, Text) else as_text(block[:, 0]), self.categories[name]
            number_of = {category: number for number, category in enumerate(known)}
            # As in the quantiser: any other value takes the next level if there is one, and else level 0.
            other = len(known) if len(known) < job.shape.levels[feature] else 0
            return np.array([*(number_of.get(value, other) for value in text.names), np.nan])[text.places]
        if isinstance(block, Text):
            raise DataError(f"{name!r} holds text, such as {block.names[0]!r}, and the node takes numbers there.")
        if job.samples != "float32" and (fault := sample_fault(block[:, 0], name, "int16")):
            raise DataError(fault)
        return block[:, 0]


def _whole_numbers(names: list[str]) -> list[int]:
    """Empty unless every name is one."""
    return list(map(int, names)) if all(re.fullmatch(r"0|-?[1-9][0-9]{0,17}", name) for name in names) else []
