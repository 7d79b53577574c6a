"""The settings of a job, checked against docs/reference/arithmetic.md."""

from .criteria import CRITERIA
from .logarithm import Logarithm
from .portable import TYPE_CHECKING, Buffer
from .traits import LAYOUTS, OVERFLOW_RULES

if TYPE_CHECKING:
    from collections.abc import Sequence
    from typing import TypeVar

    Row = TypeVar("Row")

DEFAULT_K = 10
DEFAULT_RESERVOIR = 256
MAX_FEATURES = 65534
MAX_RESERVOIR = 65504


def within(name: str, value: object, least: int, most: int) -> int:
    if not isinstance(value, int) or not least <= value <= most:
        raise ValueError(f"{name} must be a whole number from {least} to {most}, not {value}")
    return value


def _row(name: str, value: str, table: "dict[str, Row]") -> "Row":
    if value not in table:
        raise ValueError(name + " must be one of " + ", ".join(table) + ", not " + str(value))
    return table[value]


class Job:
    """A layout ignores the settings that it does not use. None leaves a setting to follow from the others."""

    def __init__(
        self,
        levels: "Buffer | Sequence[int]",
        classes: int,
        samples: int,
        k: "int | None" = None,
        bits: int = 16,
        relevance_bits: "int | None" = None,
        log_bits: int = 32,
        overflow: str = "rescale",
        criterion: str = "mrmr",
        layout: str = "pairs",
        tile: "int | None" = None,
        partners: int = 1,
        reservoir: int = DEFAULT_RESERVOIR,
        keep: "Sequence[int]" = (),
        seed: int = 0,
        chance_last: bool = False,
        fit_margins: bool = False,
        calibration_rows: int = 0,
        commonest: "Buffer | Sequence[int] | None" = None,
        log_table: "Sequence[int] | memoryview | None" = None,
    ) -> None:
        self.features = features = within("the number of features", len(levels), 1, MAX_FEATURES)
        if not isinstance(levels, (bytes, memoryview)):
            levels = bytes(within("levels", count, 0, 255) for count in levels)
        self.levels = levels
        self.classes = within("classes", classes, 2, 255)
        usable = within("the number of features not dropped", sum(1 for count in levels if count), 1, features)
        self.k = within("k", min(max(DEFAULT_K, len(keep)), usable) if k is None else k, max(len(keep), 1), usable)
        self.overflow = _row("overflow", overflow, OVERFLOW_RULES)
        self.criterion = _row("criterion", criterion, CRITERIA)
        self.layout = _row("layout", layout, LAYOUTS)
        self.bits = within("bits", bits, 4, 16)
        if relevance_bits is None:
            relevance_bits = 16 if self.layout.wide_class_tables else bits
        self.relevance_bits = within("relevance_bits", relevance_bits, 4, 16)
        self.log_bits = within("log_bits", log_bits, 4, 32)
        self.seed = within("seed", seed, 0, 0xFFFFFFFF)
        self.chance_last = bool(chance_last) and self.criterion.chance_last
        self.fit_margins = bool(fit_margins and self.layout.fitted_modules)
        self.calibration_rows = within("calibration_rows", calibration_rows, 0, 255)
        self.samples, self.sample_bytes = samples, 2 * samples
        self.edge_count = sum(levels) - usable
        self.paired = self.criterion.term is not None
        self.depth = classes if self.criterion.by_class else 1
        """The third dimension of a pair table."""
        self.logarithm = Logarithm(log_bits, log_table)
        self.keep = keep
        self.commonest = commonest if commonest and self.layout.reduced else ()
        self._take_capacities(features if tile is None else tile, partners, reservoir)
        self._check_keep()
        self._check_commonest()
        self._check_combination()

    def _take_capacities(self, tile: int, partners: int, reservoir: int) -> None:
        self.tile, self.partners, self.reservoir = self.features, 0, 0
        if not self.layout.one_pass:
            self.tile = within("tile", tile, 1, self.features)
            self.partners = within("partners", partners, 1, self.features)
        if self.layout.fitted_modules and self.paired:
            self.reservoir = within("reservoir", reservoir, 32, MAX_RESERVOIR)
            if reservoir % 32:
                raise ValueError(f"reservoir must be a multiple of 32, not {reservoir}")
        if not self.paired:
            self.partners = 0

    def _check_keep(self) -> None:
        seen = bytearray((self.features + 7) // 8)
        for feature in self.keep:
            within("a kept feature", feature, 0, self.features - 1)
            if not self.levels[feature] or seen[feature >> 3] >> (feature & 7) & 1:
                raise ValueError(f"keep has feature {feature}, which is dropped or kept twice")
            seen[feature >> 3] |= 1 << (feature & 7)

    def _check_commonest(self) -> None:
        in_range = all(self.allows(column, code) for column, code in enumerate(self.commonest))
        if not in_range or len(self.commonest) not in (0, self.features + 1):
            raise ValueError("commonest must have one of the levels of each feature, and then a class")

    def _check_combination(self) -> None:
        rescales = self.overflow == OVERFLOW_RULES["rescale"]
        if self.fit_margins and not (rescales and self.relevance_bits == 16):
            raise ValueError("fit_margins needs overflow='rescale' and relevance_bits=16")
        if self.layout.reduced and (self.criterion.by_class or not rescales):
            raise ValueError("the compact layout needs overflow='rescale', and mim, mrmr or miq")
        if self.calibration_rows and not (self.samples and self.layout.one_pass):
            raise ValueError("calibration_rows needs an array of edges to fill, and any layout but replay")

    def levels_of(self, column: int) -> int:
        """The class is the column after the features."""
        return self.levels[column] if column < self.features else self.classes

    def allows(self, column: int, code: int) -> bool:
        """Whether a code may be stored for a column. A dropped feature has 0."""
        return 0 <= code < max(self.levels_of(column), 1)
