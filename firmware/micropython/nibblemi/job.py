"""The settings of a job, checked against docs/reference/arithmetic.md."""

from .portable import TYPE_CHECKING, Buffer
from .status import CRITERIA, LAYOUTS, OVERFLOW_RULES

if TYPE_CHECKING:
    from collections.abc import Sequence

DEFAULT_K = 10
DEFAULT_RESERVOIR = 256
MAX_FEATURES = 65534
MAX_RESERVOIR = 65504


def within(name: str, value: object, least: int, most: int) -> int:
    if not isinstance(value, int) or not least <= value <= most:
        raise ValueError(f"{name} must be a whole number from {least} to {most}, not {value}")
    return value


def _one_of(name: str, value: str, choices: "tuple[str, ...]") -> str:
    if value not in choices:
        raise ValueError(name + " must be one of " + ", ".join(choices) + ", not " + str(value))
    return value


class Job:
    """A layout ignores the capacities that it does not use. None leaves a setting to follow from the others."""

    def __init__(
        self,
        levels: "Buffer | Sequence[int]",
        classes: int,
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
    ) -> None:
        features = within("the number of features", len(levels), 1, MAX_FEATURES)
        if not isinstance(levels, (bytes, memoryview)):
            levels = bytes(within("levels", count, 0, 255) for count in levels)
        self.levels = levels
        self.classes = within("classes", classes, 2, 255)
        usable = within("the number of features not dropped", sum(1 for count in levels if count), 1, features)
        self.k = within("k", min(max(DEFAULT_K, len(keep)), usable) if k is None else k, max(len(keep), 1), usable)
        self.overflow = _one_of("overflow", overflow, OVERFLOW_RULES)
        self.criterion = _one_of("criterion", criterion, CRITERIA)
        self.layout = _one_of("layout", layout, LAYOUTS)
        self.bits = within("bits", bits, 4, 16)
        if relevance_bits is None:
            relevance_bits = 16 if layout == "sample" else bits
        self.relevance_bits = within("relevance_bits", relevance_bits, 4, 16)
        self.log_bits = within("log_bits", log_bits, 4, 32)
        self.seed = within("seed", seed, 0, 0xFFFFFFFF)
        self.tile = within("tile", tile, 1, features) if layout == "replay" and tile is not None else features
        self.partners = within("partners", partners, 1, features) if layout == "replay" else 0
        self.reservoir = within("reservoir", reservoir, 32, MAX_RESERVOIR) if layout == "sample" else 0
        if self.reservoir % 32:
            raise ValueError(f"reservoir must be a multiple of 32, not {reservoir}")
        if criterion == "mim":
            self.partners = self.reservoir = 0
        self.keep = keep
        seen = bytearray((features + 7) // 8)
        for feature in keep:
            within("a kept feature", feature, 0, features - 1)
            if not levels[feature] or seen[feature >> 3] >> (feature & 7) & 1:
                raise ValueError(f"keep has feature {feature}, which is dropped or kept twice")
            seen[feature >> 3] |= 1 << (feature & 7)
        self.chance_last = bool(within("chance_last", chance_last, 0, 1)) and criterion not in ("jmi", "cmim")
        self.depth = classes if criterion in ("jmi", "cmim") else 1
        """The third dimension of a pair table."""
