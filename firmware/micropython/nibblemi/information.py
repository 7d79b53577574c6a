"""What one table tells: a criterion's term, the test against chance, and crowding."""

from .bits import get
from .criteria import A, B, C
from .logarithm import Logarithm
from .portable import TYPE_CHECKING, Buffer, micropython, uint

if TYPE_CHECKING:
    from collections.abc import Callable, Iterator

    from .criteria import Entropy


def _square_root(n: int) -> int:
    root = n
    while root * root > n:
        root = (root + n // root) // 2
    return root


def chance_limit(freedom: int) -> int:
    """The most that rows times relevance reaches by chance at p = 0.01, in 1/256 bit."""
    root = _square_root(freedom << 16)
    return (freedom * 47274 >> 8) + (root * 608 >> 8) + 543 - 28200 // root


@micropython.viper
def _box_sum(packed, width: int, bit: int, a_count: int, a_step: int, b_count: int, b_step: int, c_count: int) -> uint:
    """The sum of a box of cells whose corner is at `bit`."""
    total = uint(0)
    for a in range(a_count):
        for b in range(b_count):
            start = bit + (a * a_step + b * b_step) * width
            for c in range(c_count):
                total += uint(get(packed, start + c * width, width))
    return total


class Table:
    """A table as the ranking sees it, packed from `bit` on. It is valid until the next row or table."""

    def __init__(
        self, packed: Buffer, sides: "tuple[int, int, int]", exponent: int, width: int = 16, bit: int = 0
    ) -> None:
        self._packed, self._width, self._bit = packed, width, bit
        self.sides, self.exponent = sides, exponent

    def __len__(self) -> int:
        return self.sides[0] * self.sides[1] * self.sides[2]

    def __getitem__(self, cell: int) -> int:
        if not 0 <= cell < len(self):
            raise IndexError("no such cell")
        return get(self._packed, self._bit + cell * self._width, self._width)

    def margin(self, kept: int) -> "Iterator[int]":
        """The counts that are left when the other dimensions are summed away."""
        a_side, b_side, c_side = self.sides
        a_sum, b_sum, c_sum = 1 if kept & A else a_side, 1 if kept & B else b_side, 1 if kept & C else c_side
        packed, width, bit, plane = self._packed, self._width, self._bit, b_side * c_side
        for a in range(0, a_side, a_sum):
            for b in range(0, b_side, b_sum):
                for c in range(0, c_side, c_sum):
                    corner = bit + (a * plane + b * c_side + c) * width
                    yield _box_sum(packed, width, corner, a_sum, plane, b_sum, c_side, c_sum)

    def term(self, logarithm: Logarithm, formula: "Callable[[Entropy, int], int]", pick: int) -> int:
        total = next(self.margin(0))
        if not total:
            return 0
        log_total = logarithm.log(total)

        def entropy(kept: int) -> int:
            return sum(count * logarithm.surprise(count, log_total) for count in self.margin(kept) if count)

        return max(formula(entropy, pick) + total // 2, 0) // total & 0xFFFFFFFF

    def by_chance(self, relevance: int, rows: int, fraction_bits: int) -> bool:
        """Whether a class table fails the G-test."""
        levels = sum(1 for count in self.margin(A) if count)
        classes = sum(1 for count in self.margin(B) if count)
        if levels < 2 or classes < 2:
            return True
        return rows * relevance <= chance_limit((levels - 1) * (classes - 1)) << fraction_bits >> 8

    def crowding(self) -> int:
        """The percentage of a class table's rows in its fullest level, with each class weighing the same."""
        seen = [(label, total) for label, total in enumerate(self.margin(B)) if total]
        fullest = 0
        for first in range(0, len(self), self.sides[1]):
            fullest = max(fullest, sum(self[first + label] * 10000 // total for label, total in seen))
        return fullest // (100 * len(seen)) if seen else 0
