"""Greedy selection, in steps of one table."""

import struct
from collections import namedtuple

from .bits import fill, get, put
from .counting import ROWS
from .job import Job
from .logarithm import Logarithm
from .memory import STANDING, STANDING_BYTES, Memory
from .portable import TYPE_CHECKING
from .status import BUSY, CLASS, OK, REPLAY, VARIES
from .tables import Tables

if TYPE_CHECKING:
    from collections.abc import Iterator

Pick = namedtuple("Pick", ("index", "name", "score", "relevance", "redundancy"))

# A feature's flags.
_PICKED, _BY_CHANCE = 1, 2


class Ranking:
    def __init__(self, job: Job, memory: Memory, tables: Tables, logarithm: Logarithm) -> None:
        self._job, self._memory, self._tables, self._logarithm = job, memory, tables, logarithm
        self._steps: Iterator[int] | None = None
        self.number = self.made = 0
        """How many rankings have begun, modulo 2**16, and the picks that the last has made."""

    @property
    def begun(self) -> bool:
        return self._steps is not None

    def begin(self) -> None:
        if self._job.layout == "replay":
            if self.begun:
                return
            self._tables.counter.first_pass = False
        fill(self._memory.standings, len(self._memory.standings), 0)
        self.number, self.made = (self.number + 1) & 0xFFFF, 0
        self._steps = self._select()

    def step(self) -> int:
        if self._steps is None:
            self.begin()
        return next(self._steps)  # type: ignore[arg-type]

    def picks(self, first: int = 0) -> "Iterator[tuple[int, int, int, int, bool]]":
        """Index, score, relevance, redundancy and whether it is by chance, from the pick at position `first`."""
        picked_relevance = 0
        for position in range(self.made):
            feature = self._pick(position)
            relevance, terms, tables, flags = self._standing(feature)
            if position >= first:
                score = self._score(relevance, terms, position)
                if tables <= 1:
                    redundancy = 0
                elif self._job.criterion == "cmim":
                    redundancy = relevance - score
                elif self._job.criterion == "jmi":
                    redundancy = relevance + picked_relevance // position - terms // position
                else:
                    redundancy = terms // position
                redundancy = (redundancy + 0x80000000 & 0xFFFFFFFF) - 0x80000000
                yield feature, score, relevance, redundancy, not tables or bool(flags & _BY_CHANCE)
            picked_relevance += relevance

    def _pick(self, position: int) -> int:
        return get(self._memory.picks, 16 * position, 16)

    def _standing(self, feature: int) -> "tuple[int, ...]":
        return struct.unpack_from(STANDING, self._memory.standings, feature * STANDING_BYTES)

    def _store(self, feature: int, *standing: int) -> None:
        struct.pack_into(STANDING, self._memory.standings, feature * STANDING_BYTES, *standing)

    def _score(self, relevance: int, terms: int, picks: int) -> int:
        criterion = self._job.criterion
        if not picks or criterion == "mim":
            return relevance
        if criterion in ("jmi", "cmim"):
            return terms
        mean = terms // picks
        if criterion == "mrmr":
            return relevance - mean
        point = self._logarithm.fraction_bits
        return (relevance << point) // (mean + max(1, ((1 << point) + 5000) // 10000))

    def _best(self, below: "tuple[int, int, int] | None" = None) -> "tuple[int, int, int] | None":
        """The highest place, as (tier, score, -index), among the features not picked. Constants have no tables."""
        best = None
        for feature, levels in enumerate(self._job.levels):
            relevance, terms, tables, flags = self._standing(feature)
            if levels and not flags & _PICKED:
                passes = tables > 0 and not (self._job.chance_last and flags & _BY_CHANCE)
                place = (tables > 0) + passes, self._score(relevance, terms, self.made), -feature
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
                if levels and self._memory.stuck[feature] == VARIES:
                    yield from self._update(feature, 1 if job.criterion == "mim" else position + 1)
            feature = job.keep[position] if position < len(job.keep) else -self._best()[2]  # type: ignore[index]
            relevance, terms, tables, flags = self._standing(feature)
            self._store(feature, relevance, terms, tables, flags | _PICKED)
            put(self._memory.picks, 16 * position, 16, feature)
            self.made += 1
            if self.made < job.k:
                yield BUSY
        while True:
            yield OK

    def _update(self, feature: int, wanted: int) -> "Iterator[int]":
        """Score a feature's tables until it has `wanted`: first against the class, then against each pick."""
        relevance, terms, tables, flags = self._standing(feature)
        criterion = self._job.criterion
        while tables < wanted and not flags & _PICKED:
            partner = self._pick(tables - 1) if tables else CLASS
            table = self._tables.view(feature, partner)
            if table is None:
                self._tables.start_pass(feature, self._partners(partner))
                while not self._tables.pass_is_complete():
                    yield REPLAY
                continue
            term = table.term(self._logarithm, criterion if tables else "mim", partner < feature)
            if not tables:
                relevance, terms = term, term if criterion == "cmim" else 0
                if table.by_chance(term, self._tables.counter.words[ROWS], self._logarithm.fraction_bits):
                    flags = _BY_CHANCE
            else:
                terms = min(terms, term) if criterion == "cmim" else terms + term
            tables += 1
            self._store(feature, relevance, terms, tables, flags)
            yield BUSY
