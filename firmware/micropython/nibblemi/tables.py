"""What every layout keeps and offers. A layout is a subclass, in a file of its own that traits.py names."""

from array import array

from .bits import increment, word
from .draws import PHASE, POSITION, ROWS, hash_in_place
from .information import Table
from .job import Job
from .memory import Memory
from .portable import TYPE_CHECKING, Buffer, const, load, micropython, ptr8, ptr32, uint
from .status import BAD_ROW, CLASS, FULL, OK

if TYPE_CHECKING:
    from collections.abc import Iterable

_VARIES = const(0xFF)


def start(job: Job, room: "memoryview | None") -> "Tables":
    """The empty tables of a job. The code of its layout is loaded now, if it is not yet."""
    return load(job.layout.fitted_modules if job.fit_margins else job.layout.modules).Layout(job, room)


def two_most_levels(job: Job) -> "tuple[int, int]":
    most = second = 0
    for levels in job.levels:
        most, second = max(most, levels), max(second, min(most, levels))
    return most, second


@micropython.viper
def levels_before(levels: ptr8, feature: int, omitted: int) -> int:
    """Of all the earlier features, if each has `omitted` fewer."""
    total = 0
    for earlier in range(feature):
        if levels[earlier]:
            total += levels[earlier] - omitted
    return total


def pair_cells_before(job: Job, low: int, high: int, omitted: int = 0) -> int:
    """Pair tables lie in the order (0, 1), (0, 2), (1, 2) and so on. With `high` past the last, this gives all."""
    cells = earlier = 0
    for levels in memoryview(job.levels)[:high]:
        if levels:
            cells += (levels - omitted) * earlier
            earlier += levels - omitted
    return cells + (job.levels_of(high) - omitted) * levels_before(job.levels, low, omitted)


def pair_exponent(job: Job, low: int, high: int) -> int:
    """Its place among the exponents, where those of the class tables come first."""
    return job.features + high * (high - 1) // 2 + low


class Tables:
    """Checks rows and keeps the exact totals. A layout defines `sizes`, `add`, `class_table` and `pair_table`."""

    def __init__(self, job: Job, room: "memoryview | None") -> None:
        sizes, cells = self.sizes(job)
        self.job, self.levels, self.classes = job, job.levels, job.classes
        self.memory = memory = Memory(job, sizes, cells, room)
        self.stuck, self.class_rows = memory.part("stuck"), memory.part("class_rows")
        self.class_cells, self.pair_cells = memory.fields("class_cells"), memory.fields("pair_cells")
        self.exponents, self.view = memory.fields("exponents"), memory.fields("view")
        self.row = memory.part("row")
        self.words = array("I", (0, 0, 0, 0))
        self.first_pass = True
        self.restart(calibrating=job.calibration_rows > 0)

    def sizes(self, job: Job) -> "tuple[dict[str, int], int]":
        """The bytes of the layout's own parts of `Memory`, and the cells of its largest table."""
        raise NotImplementedError

    def add(self, row: Buffer, label: int) -> None:
        """Count a row that has been checked and numbered. It must not allocate."""
        raise NotImplementedError

    def class_table(self, feature: int) -> "Table | None":
        raise NotImplementedError

    def pair_table(self, feature: int, partner: int) -> "Table | None":
        raise NotImplementedError

    def start_pass(self, feature: int, partners: "Iterable[int]") -> None:
        """Only for a layout that does not hold every table: get ready to count the missing one from row 0."""
        raise NotImplementedError

    def rewind(self) -> None:
        """For such a layout: start the same pass again."""
        raise NotImplementedError

    def tidy(self) -> None:
        """Zero whatever is left over in the parts that are saved."""

    def restart(self, calibrating: bool) -> None:
        """Forget every row."""
        self.calibrating = calibrating
        self.memory.clear("raw")
        self.memory.clear("stuck", "view")
        for feature, levels in enumerate(self.levels):
            self.stuck[feature] = 0 if levels else _VARIES
        self.words[ROWS] = self.words[POSITION] = 0
        self.words[PHASE] = self.job.seed
        hash_in_place(self.words, PHASE)

    @property
    def rows(self) -> int:
        return self.words[ROWS]

    def rows_of(self, label: int) -> int:
        return word(self.class_rows, label)

    def exponent_for(self, width: int) -> int:
        """The least shift that makes the number of rows fit `width` bits."""
        exponent = 0
        while self.rows >> exponent >> width:
            exponent += 1
        return exponent

    def pass_is_complete(self) -> bool:
        return self.words[POSITION] == self.words[ROWS]

    @micropython.viper
    def push(self, codes, label: int):
        """Count a row, and give a status."""
        row = ptr8(codes)
        levels = ptr8(self.levels)
        stuck = ptr8(self.stuck)
        words = ptr32(self.words)
        rows = int(ROWS)
        position = int(POSITION)
        features = int(len(self.levels))
        last = uint(0xFFFFFFFF) if self.first_pass else uint(words[rows])
        if uint(words[position]) == last:
            return FULL
        if label < 0 or label >= int(self.classes):
            return BAD_ROW
        for feature in range(features):
            if levels[feature] and row[feature] >= levels[feature]:
                return BAD_ROW
        if self.first_pass:
            for feature in range(features):
                if stuck[feature] != _VARIES and stuck[feature] != row[feature]:
                    stuck[feature] = _VARIES if words[rows] else row[feature]
            class_rows = ptr8(self.class_rows)
            class_rows[4 * label] = (class_rows[4 * label] + 1) & 0xFF
            if class_rows[4 * label] == 0:
                increment(self.class_rows, 4 * label + 1, 3)
            words[rows] += 1
        words[position] += 1
        self.add(codes, label)
        return OK

    def table(self, feature: int, partner: int = CLASS) -> "Table | None":
        """As the ranking sees it, or None if it is not held."""
        if self.calibrating or not self._is_used(feature):
            return None
        if partner == CLASS:
            return self.class_table(feature)
        if self.job.paired and self._is_used(partner) and partner != feature:
            return self.pair_table(feature, partner)
        return None

    def _is_used(self, feature: int) -> bool:
        return 0 <= feature < len(self.levels) and self.levels[feature] > 0
