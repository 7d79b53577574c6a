"""Greedy selection, in steps of one table."""

import struct

from .bits import get, put
from .criteria import A, B, mutual_term
from .memory import STANDING_BYTES
from .portable import TYPE_CHECKING, const
from .status import BUSY, CLASS, OK, REPLAY, VARIES
from .tables import Tables

if TYPE_CHECKING:
    from collections.abc import Iterator

# A feature's relevance; the low 32 bits of its terms; their high 14 bits, under two flags; the tables scored.
_STANDING = "<IIHH"
_PICKED = const(0x8000)
_BY_CHANCE = const(0x4000)
_FLAGS = const(0xC000)


class Ranking:
    def __init__(self, tables: Tables) -> None:
        self._job, self.tables = tables.job, tables
        self._standings, self._picks = tables.memory.part("standings"), tables.memory.fields("picks")
        self._steps: Iterator[int] | None = None
        self.number = self.made = 0
        """How often the picks have been dropped, modulo 2**16, and how many there are now."""

    def forget(self) -> None:
        self._steps, self.number, self.made = None, (self.number + 1) & 0xFFFF, 0

    @property
    def begun(self) -> bool:
        return self._steps is not None

    def begin(self) -> None:
        if not self._job.layout.one_pass:
            if self.begun:
                return
            self.tables.first_pass = False
        self.tables.memory.clear("standings")
        self.forget()
        self._steps = self._select()

    def step(self) -> int:
        if self._steps is None:
            self.begin()
        return next(self._steps)  # type: ignore[arg-type]

    def pick(self, position: int) -> int:
        return get(self._picks, 16 * position, 16)

    def picks(self, first: int = 0) -> "Iterator[tuple[int, int, int, int, bool]]":
        """Index, score, relevance, redundancy and whether it is by chance, from the pick at position `first`."""
        picked = 0
        for position in range(self.made):
            feature = self.pick(position)
            relevance, terms, tables, flags = self._standing(feature)
            if position >= first:
                score, redundancy = self._judge(relevance, terms, position, picked) if tables else (0, 0)
                signed_redundancy = (redundancy + 0x80000000 & 0xFFFFFFFF) - 0x80000000
                yield feature, score, relevance, signed_redundancy, not tables or bool(flags & _BY_CHANCE)
            picked += relevance

    def _standing(self, feature: int) -> "tuple[int, int, int, int]":
        relevance, low, high, tables = struct.unpack_from(_STANDING, self._standings, feature * STANDING_BYTES)
        return relevance, (high & ~_FLAGS) << 32 | low, tables, high & _FLAGS

    def _store(self, feature: int, relevance: int, terms: int, tables: int, flags: int) -> None:
        low, high = terms & 0xFFFFFFFF, terms >> 32 & ~_FLAGS | flags
        struct.pack_into(_STANDING, self._standings, feature * STANDING_BYTES, relevance, low, high, tables)

    def _judge(self, relevance: int, terms: int, picks: int, picked: int) -> "tuple[int, int]":
        """Score and redundancy."""
        if not picks:
            return relevance, 0
        return self._job.criterion.formula(relevance, terms, picks, picked, self._job.logarithm.fraction_bits)

    def _best(self, below: "tuple[int, int, int] | None" = None) -> "tuple[int, int, int] | None":
        """The highest place, as (tier, score, -index), among the features not picked. Constants have no tables."""
        best = None
        for feature, levels in enumerate(self._job.levels):
            relevance, terms, tables, flags = self._standing(feature)
            if levels and not flags & _PICKED:
                varies = tables > 0
                passes = varies and not (self._job.chance_last and flags & _BY_CHANCE)
                place = varies + passes, self._judge(relevance, terms, self.made, 0)[0], -feature
                if (best is None or place > best) and (below is None or place < below):
                    best = place
        return best

    def _partners(self, needed: int) -> "Iterator[int]":
        """For a pass of replay: the pick that is needed, and guesses at the next ones."""
        if needed == CLASS:
            return
        yield needed
        place = None
        for _ in range(self._job.partners - 1):
            place = self._best(place)
            if place is None:
                return
            yield -place[2]

    def _select(self) -> "Iterator[int]":
        job = self._job
        for position in range(job.k):
            for feature, levels in enumerate(job.levels):
                if levels and self.tables.stuck[feature] == VARIES:
                    yield from self._update(feature, position + 1 if job.paired else 1)
            feature = job.keep[position] if position < len(job.keep) else -self._best()[2]  # type: ignore[index]
            relevance, terms, tables, flags = self._standing(feature)
            self._store(feature, relevance, terms, tables, flags | _PICKED)
            put(self._picks, 16 * position, 16, feature)
            self.made += 1
            if self.made < job.k:
                yield BUSY
        while True:
            yield OK

    def _update(self, feature: int, wanted: int) -> "Iterator[int]":
        """Score a feature's tables until it has `wanted`: first against the class, then against each pick."""
        relevance, terms, tables, flags = self._standing(feature)
        criterion, logarithm = self._job.criterion, self._job.logarithm
        while tables < wanted and not flags & _PICKED:
            partner = self.pick(tables - 1) if tables else CLASS
            table = self.tables.table(feature, partner)
            if table is None:
                self.tables.start_pass(feature, self._partners(partner))
                while not self.tables.pass_is_complete():
                    yield REPLAY
                continue
            if tables:
                term = table.term(logarithm, criterion.term, A if partner < feature else B)
                terms = min(terms, term) if criterion.least else terms + term
            else:
                relevance = table.term(logarithm, mutual_term, 0)
                terms = relevance if criterion.least else 0
                if table.by_chance(relevance, self.tables.rows, logarithm.fraction_bits):
                    flags = _BY_CHANCE
            tables += 1
            self._store(feature, relevance, terms, tables, flags)
            yield BUSY
