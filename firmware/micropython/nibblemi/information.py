"""Mutual information from one table."""

from .bits import get
from .counting import box_sum
from .logarithm import Logarithm
from .portable import TYPE_CHECKING, Buffer

if TYPE_CHECKING:
    from collections.abc import Iterator

# Sets of a table's dimensions.
_A, _B, _C = 1, 2, 4


def _square_root(n: int) -> int:
    root = n
    while root * root > n:
        root = (root + n // root) // 2
    return root


def chance_limit(freedom: int) -> int:
    """The most that rows times relevance reaches by chance at p = 0.01, in 1/256 bit."""
    root = _square_root(freedom << 16)
    return (freedom * 47274 >> 8) + (root * 608 >> 8) + 543 - 28200 // root


class Table:
    """A table as the ranking sees it. It is valid until the next is asked for."""

    def __init__(self, packed: Buffer, sides: "tuple[int, int, int]", width: int) -> None:
        self._packed, self.sides, self._width = packed, sides, width
        self.exponent = packed[0]

    def __len__(self) -> int:
        return self.sides[0] * self.sides[1] * self.sides[2]

    def __getitem__(self, cell: int) -> int:
        if not 0 <= cell < len(self):
            raise IndexError("no such cell")
        return get(self._packed, 8 + cell * self._width, self._width)

    def _margin(self, kept: int) -> "Iterator[int]":
        """The counts that are left when the other dimensions are summed away."""
        a_side, b_side, c_side = self.sides
        a_sum, b_sum, c_sum = 1 if kept & _A else a_side, 1 if kept & _B else b_side, 1 if kept & _C else c_side
        packed, width, plane = self._packed, self._width, b_side * c_side
        for a in range(0, a_side, a_sum):
            for b in range(0, b_side, b_sum):
                for c in range(0, c_side, c_sum):
                    yield box_sum(packed, width, a * plane + b * c_side + c, a_sum, plane, b_sum, c_side, c_sum)

    def by_chance(self, relevance: int, rows: int, fraction_bits: int) -> bool:
        """Whether a class table fails the G-test."""
        levels = sum(1 for count in self._margin(_A) if count)
        classes = sum(1 for count in self._margin(_B) if count)
        if levels < 2 or classes < 2:
            return True
        return rows * relevance <= chance_limit((levels - 1) * (classes - 1)) << fraction_bits >> 8

    def term(self, logarithm: Logarithm, criterion: str, pick_first: bool) -> int:
        """What `criterion` takes from a pair table; under mim, the relevance in a class table."""
        total = next(self._margin(0))
        if not total:
            return 0
        log_total = logarithm.log(total)

        def entropy(kept: int) -> int:
            return sum(count * logarithm.surprise(count, log_total) for count in self._margin(kept) if count)

        if criterion == "jmi":
            shared = entropy(_A | _B) + entropy(_C)
        elif criterion == "cmim":
            pick = _A if pick_first else _B
            shared = entropy(_A | _B) + entropy(pick | _C) - entropy(pick)
        else:
            shared = entropy(_A) + entropy(_B)
        return max(shared - entropy(_A | _B | _C) + total // 2, 0) // total & 0xFFFFFFFF
