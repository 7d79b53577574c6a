"""Selection for your own loop: push samples as they come, and rank whenever you like."""

from array import array

from .counting import ROWS
from .job import Job
from .logarithm import DEFAULT_TABLE, Logarithm, packed_table
from .memory import Memory
from .portable import TYPE_CHECKING, Buffer
from .quantiser import copy_codes, quantise
from .selection import Pick, Ranking
from .status import BAD_ROW, CLASS, OK, REPLAY, VARIES
from .tables import Tables

if TYPE_CHECKING:
    from collections.abc import Callable, Sequence
    from typing import Any

_BYTES = (bytes, bytearray)
_SAMPLE_SIZES = {"h": 2, "f": 4}


def _typecode(values: object) -> str:
    """MicroPython's arrays tell their type in no other way."""
    return repr(values[:0])[7] if isinstance(values, array) else ""


def _names(what: str, names: "Sequence[str] | None", count: int) -> "Sequence[str] | None":
    if names is not None and len(names) != count:
        raise ValueError(f"{what} must have {count} entries, not {len(names)}")
    return names


class Selector:
    """Ranks features with `levels[f]` codes each, for labels below `classes`.

    `settings` are those of `Job`: k, bits, relevance_bits, log_bits, overflow, criterion, layout, tile, partners,
    reservoir, keep and seed. `edges` is an array('f') or array('h') with levels - 1 values for each feature in turn.
    All memory is taken here, from the heap or from the memoryview `room`.
    """

    def __init__(
        self,
        levels: "Buffer | Sequence[int]",
        classes: int,
        *,
        log_table: "Sequence[int] | memoryview | None" = None,
        edges: "array | None" = None,
        names: "Sequence[str] | None" = None,
        class_names: "Sequence[str] | None" = None,
        room: "memoryview | None" = None,
        **settings: "Any",
    ) -> None:
        self.job = job = Job(levels, classes, **settings)
        self.names = _names("names", names, len(levels))
        self.class_names = _names("class_names", class_names, classes)
        if not isinstance(log_table, memoryview):
            log_table = packed_table(log_table) if log_table else DEFAULT_TABLE
        logarithm = Logarithm(job.log_bits, log_table)
        self.fraction_bits = logarithm.fraction_bits
        self._edges: bytes | None = None
        if edges is not None:
            self._take_edges(edges)
        self.memory = Memory(job, room)
        self.tables = Tables(job, self.memory)
        self.ranking = Ranking(job, self.memory, self.tables, logarithm)

    def _take_edges(self, edges: array) -> None:
        self._typecode = _typecode(edges)
        if self._typecode not in _SAMPLE_SIZES:
            raise ValueError("edges must be an array('f') or an array('h')")
        wanted = sum(levels - 1 for levels in self.job.levels if levels)
        if len(edges) != wanted:
            raise ValueError(f"these levels need {wanted} edges, not {len(edges)}")
        self._edges, self._sample_size = bytes(edges), _SAMPLE_SIZES[self._typecode]
        self._samples = array(self._typecode, bytes(self._sample_size * len(self.job.levels)))
        self._matching: object = None

    def push(self, codes: "Sequence[int]", label: int) -> None:
        """Count one row: a code for each feature, and its class. Every 32nd row does the counting for all 32."""
        features = self._row_length(codes)
        if isinstance(codes, _BYTES):
            self._count(codes, label)
        else:
            copy_codes(self.memory.row, codes, features)
            self._count(self.memory.row, label)

    def push_samples(self, samples: "Sequence[float]", label: int) -> None:
        """Count one row of raw values. An array of the edges' type, refilled for each row, is the quickest."""
        if self._edges is None:
            raise ValueError("push_samples needs edges")
        features = self._row_length(samples)
        if samples is not self._matching:
            if _typecode(samples) == self._typecode:
                self._matching = samples
            else:
                samples = self._converted(samples)
        quantise(self.memory.row, self.job.levels, 0, features, samples, self._edges, 0, self._sample_size)
        self._count(self.memory.row, label)

    def _converted(self, samples: "Sequence[Any]") -> array:
        for feature in range(len(samples)):
            sample = samples[feature]
            if self._sample_size == 2 and not (isinstance(sample, int) and -32768 <= sample <= 32767):
                raise ValueError(f"int16 edges take whole numbers from -32768 to 32767, not {sample}")
            self._samples[feature] = sample
        return self._samples

    def _row_length(self, row: "Sequence[float]") -> int:
        if len(row) != len(self.job.levels):
            raise ValueError(f"a row has {len(self.job.levels)} features, not {len(row)}")
        return len(row)

    def _count(self, row: Buffer, label: int) -> None:
        if not (isinstance(label, int) and 0 <= label < self.job.classes):
            raise ValueError(f"label must be a whole number from 0 to {self.job.classes - 1}, not {label}")
        status = self.tables.push(row, label)
        if status == BAD_ROW:
            raise ValueError("a code is out of range, or a NaN has no level for missing; the row was not counted")
        if status != OK:
            raise OverflowError("too many rows: a pass has at most 2**32 - 1, and no more than the first pass")

    def rank(self, replay: "Callable[[], object] | None" = None) -> "list[Pick]":
        """The picks for the rows so far. Under the replay layout, `replay()` must push every row again, in order."""
        if self.job.layout == "replay" and replay is None:
            raise ValueError("the replay layout needs rank(replay), a function that pushes every row again")
        self.begin()
        while (status := self.step()) != OK:
            if status == REPLAY:
                self.tables.rewind()  # an earlier call may have failed half-way
                replay()  # type: ignore[misc]
                if not self.tables.pass_is_complete():
                    raise ValueError("replay() pushed fewer rows than the first pass had")
        return self.picks()

    def begin(self) -> None:
        """Start a ranking to be made by `step`. It leaves the counts as they are."""
        self.ranking.begin()

    def step(self) -> int:
        """Score at most one table. Gives BUSY, REPLAY when every row must be pushed again, or at last OK."""
        return self.ranking.step()

    def picks(self) -> "list[Pick]":
        """Those made so far, with information in bits."""
        unit = 1 << self.fraction_bits
        return [
            Pick(
                index, self.names[index] if self.names else f"x{index}", score / unit, relevance / unit, overlap / unit
            )
            for index, score, relevance, overlap, _ in self.ranking.picks()
        ]

    @property
    def by_chance(self) -> "list[int]":
        """The features among `picks()` whose relevance is no better than chance."""
        return [pick[0] for pick in self.ranking.picks() if pick[4]]

    def counts(self, feature: int, partner: "int | None" = None) -> "tuple[list[int], int] | None":
        """The cells and exponent of a table against a feature or the class, or None if it is not held."""
        if min(feature, partner or 0) < 0:
            return None
        table = self.tables.view(feature, CLASS if partner is None else partner)
        return None if table is None else ([table[cell] for cell in range(len(table))], table.exponent)

    @property
    def rows(self) -> int:
        return self.tables.counter.words[ROWS]

    @property
    def class_rows(self) -> "list[int]":
        """Rows seen, by label."""
        return list(self.tables.counter.class_rows)

    @property
    def stuck(self) -> "list[int]":
        """The features that have stayed in one bin."""
        return [feature for feature, code in enumerate(self.memory.stuck) if code != VARIES]

    @property
    def ram_bytes(self) -> int:
        """The block that holds all that grows with the job."""
        return self.memory.size
