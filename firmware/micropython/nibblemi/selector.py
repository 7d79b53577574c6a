"""Selection for your own loop: push samples as they come, and rank, predict or save whenever you like."""

from array import array
from collections import namedtuple

from .draws import POSITION
from .job import Job, within
from .portable import TYPE_CHECKING, Buffer, load
from .quantiser import copy_codes, quantise
from .selection import Ranking
from .status import BAD_ROW, CLASS, OK, REPLAY, VARIES
from .tables import levels_before, start
from .traits import SAMPLE_TYPES

if TYPE_CHECKING:
    from collections.abc import Callable, Sequence
    from typing import Any

    from .saved import State

Pick = namedtuple("Pick", ("index", "name", "score", "relevance", "redundancy"))
Prediction = namedtuple("Prediction", ("label", "margin"))

STUCK_PERCENT = 95
_BYTES = (bytes, bytearray)


def _typecode(values: object) -> str:
    """MicroPython's arrays tell their type in no other way."""
    return repr(values[:0])[7] if isinstance(values, array) else ""


def _names(what: str, names: "Sequence[str] | None", count: int) -> "Sequence[str] | None":
    if names is not None and len(names) != count:
        raise ValueError(f"{what} must have {count} entries, not {len(names)}")
    return names


def _expect_ok(status: int, bad_row: str) -> None:
    if status == BAD_ROW:
        raise ValueError(bad_row + "; the row was not counted")
    if status != OK:
        raise OverflowError("too many rows: a pass has at most 2**32 - 1, and no more than the first pass")


class Selector:
    """Ranks features with `levels[f]` codes each, for labels below `classes`.

    `settings` are those of `Job`: k, bits, relevance_bits, log_bits, overflow, criterion, layout, tile, partners,
    reservoir, keep, seed, chance_last, fit_margins, calibration_rows, commonest and log_table. `edges` is an array('f')
    or array('h') with levels - 1 values for each feature in turn; zeros, if they are to be learned. The job's block is
    taken here, from the heap or from the memoryview `room`.
    """

    def __init__(
        self,
        levels: "Buffer | Sequence[int]",
        classes: int,
        *,
        edges: "array | None" = None,
        names: "Sequence[str] | None" = None,
        class_names: "Sequence[str] | None" = None,
        room: "memoryview | None" = None,
        **settings: "Any",
    ) -> None:
        self._typecode = _typecode(edges)
        if edges is not None and not SAMPLE_TYPES.get(self._typecode):
            raise ValueError("edges must be an array('f') or an array('h')")
        self.job = job = Job(levels, classes, SAMPLE_TYPES[self._typecode], **settings)
        self.names = _names("names", names, len(levels))
        self.class_names = _names("class_names", class_names, classes)
        self.fraction_bits = job.logarithm.fraction_bits
        # Code is loaded before the block is taken, since the compiler needs room.
        calibration = load("calibration") if job.calibration_rows else None
        self.tables = start(job, room)
        self.ranking = Ranking(self.tables)
        self._calibration: Any = calibration and calibration.Calibration(self.tables)
        self._row = self.tables.row
        if edges is not None:
            self._take_edges(edges)

    def _take_edges(self, edges: array) -> None:
        job = self.job
        if len(edges) != job.edge_count:
            raise ValueError(f"these levels need {job.edge_count} edges, not {len(edges)}")
        self._edges = self.tables.memory.part("edges")
        self._edges[:] = bytes(edges)
        self._samples = array(self._typecode, bytes(job.sample_bytes * job.features))
        self._matching: object = None

    # Counting

    def push(self, codes: "Sequence[int]", label: int) -> None:
        """Count one row: a code for each feature, and its class. The row that fills a block counts all of it."""
        features = self._row_length(codes)
        if isinstance(codes, _BYTES):
            self._count(codes, label)
        else:
            copy_codes(self._row, codes, features)
            self._count(self._row, label)

    def push_samples(self, samples: "Sequence[float]", label: int) -> None:
        """Count one row of raw values. An array of the edges' type, refilled for each row, is the quickest."""
        job, typed = self.job, self._typed(samples)
        quantise(self._row, job.levels, 0, job.features, typed, self._edges, 0, job.sample_bytes)
        self._count(self._row, label)

    def _typed(self, samples: "Sequence[float]") -> object:
        """As an array of the edges' type."""
        self._expect_raw_row(samples)
        if samples is self._matching:
            return samples
        if _typecode(samples) == self._typecode:
            self._matching = samples
            return samples
        for feature in range(len(samples)):
            if self.job.levels[feature]:
                self._samples[feature] = self._checked(samples[feature])
        return self._samples

    def _checked(self, sample: "Any") -> "Any":
        if self._typecode == "h" and not (isinstance(sample, int) and -32768 <= sample <= 32767):
            raise ValueError(f"int16 edges take whole numbers from -32768 to 32767, not {sample}")
        return sample

    def _expect_raw_row(self, samples: "Sequence[float]") -> None:
        if not self._typecode:
            raise ValueError("a row of samples needs edges")
        self._row_length(samples)

    def _row_length(self, row: "Sequence[float]") -> int:
        if len(row) != self.job.features:
            raise ValueError(f"a row has {self.job.features} features, not {len(row)}")
        return len(row)

    def _count(self, row: Buffer, label: int) -> None:
        if self.tables.calibrating:
            raise ValueError("the edges are not learned yet: call calibrate(samples), and then end_calibration()")
        if not (isinstance(label, int) and 0 <= label < self.job.classes):
            raise ValueError(f"label must be a whole number from 0 to {self.job.classes - 1}, not {label}")
        status = self.tables.push(row, label)
        if status != OK:
            _expect_ok(status, "a code is out of range, or a NaN has no level for missing")

    # Ranking

    def rank(self, replay: "Callable[[], object] | None" = None) -> "list[Pick]":
        """The picks for the rows so far. Under the replay layout, `replay()` must push every row again, in order."""
        if not self.job.layout.one_pass and replay is None:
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

    def counts(self, feature: int, partner: "int | None" = None) -> "tuple[list[int], int] | None":
        """The cells and exponent of a table against a feature or the class, or None if it is not held."""
        table = self.tables.table(feature, CLASS if partner is None else partner)
        return None if table is None else ([table[cell] for cell in range(len(table))], table.exponent)

    @property
    def ram_bytes(self) -> int:
        """The block that holds all that grows with the job."""
        return self.tables.memory.size

    # Signs that a ranking is not to be trusted

    @property
    def rows(self) -> int:
        """Rows counted."""
        return self.tables.rows

    @property
    def class_rows(self) -> "list[int]":
        """Rows counted, by label."""
        return [self.tables.rows_of(label) for label in range(self.job.classes)]

    @property
    def by_chance(self) -> "list[int]":
        """The features among `picks()` whose relevance is no better than chance."""
        return [pick[0] for pick in self.ranking.picks() if pick[4]]

    def crowding(self, feature: int) -> int:
        """The percentage of rows in a feature's fullest bin, with each class weighing the same; 0 without rows."""
        table = self.tables.table(feature)
        return 0 if table is None else table.crowding()

    @property
    def stuck(self) -> "list[int]":
        """The features that have stayed in one bin, or have a crowding of 95 or more."""
        return [
            feature
            for feature, code in enumerate(self.tables.stuck)
            if code != VARIES or self.crowding(feature) >= STUCK_PERCENT
        ]

    # Learning the edges on site

    @property
    def calibrating(self) -> bool:
        """True while a job with `calibration_rows` has no edges."""
        return self.tables.calibrating

    @property
    def calibration_seen(self) -> int:
        """The rows given to `calibrate`; 0 once calibration has ended."""
        return self.tables.words[POSITION] if self.calibrating else 0

    @property
    def edges(self) -> "array | None":
        """A copy of those in use, given or learned."""
        return array(self._typecode, bytes(self._edges)) if self._typecode and not self.calibrating else None

    def calibrate(self, samples: "Sequence[float]") -> None:
        """Take one raw row without a label. An even sample of these rows is kept, so give the site's whole range."""
        if not self.tables.calibrating:
            raise ValueError("the job is not calibrating: it needs calibration_rows, or begin_calibration()")
        _expect_ok(self._calibration.push(self._typed(samples)), "a sample is NaN")

    def end_calibration(self) -> None:
        """Set the edges at the quantiles of the rows kept, and start counting."""
        if not self.calibration_seen:
            raise ValueError("end_calibration() needs a row from calibrate(samples) first")
        self._calibration.end()
        self.ranking.forget()

    def begin_calibration(self) -> None:
        """Forget the edges and every count, to calibrate again."""
        if not self.job.calibration_rows:
            raise ValueError("a job with given edges cannot calibrate: it needs calibration_rows")
        self.tables.restart(calibrating=True)
        self.ranking.forget()

    # Predicting

    def predict(self, samples: "Sequence[float]") -> Prediction:
        """The likeliest label, and its log2 odds against the next. Of a whole row, it reads only the picks' samples.

        It uses the picks of the last ranking, which it first makes or finishes if need be, and the counts so far.
        """
        self._expect_raw_row(samples)
        job, size = self.job, self.job.sample_bytes

        def code(feature: int) -> int:
            self._samples[0] = self._checked(samples[feature])
            edge_at = size * levels_before(job.levels, feature, 1)
            quantise(self._row, job.levels, feature, feature + 1, self._samples, self._edges, edge_at, size)
            return self._row[feature]

        return self._predict(code)

    def predict_codes(self, codes: "Sequence[int]") -> Prediction:
        """As `predict`, from codes. A pick whose code is out of range is left out."""
        self._row_length(codes)
        return self._predict(lambda feature: codes[feature])

    def _predict(self, code: "Callable[[int], int]") -> Prediction:
        if not self.job.layout.one_pass:
            raise ValueError("a job with the replay layout cannot predict")
        if not self.rows:
            raise ValueError("there is nothing to predict from until a labelled row has been pushed")
        while self.step() != OK:
            pass
        prediction = load("prediction")
        codes = ((feature, code(feature)) for feature in map(self.ranking.pick, range(self.job.k)))
        label, margin = prediction.predict(self.tables, codes)
        return Prediction(label, margin / prediction.MARGIN_UNIT)

    # Saving

    def save(self, number: int = 0, file: "Any" = None) -> "bytes | None":
        """The job, its edges and its counts, at any row: as bytes, or written to a binary `file` without a copy.

        `number` is yours, to tell the newer of two saves.
        """
        return self._state().save(within("number", number, 0, 0xFFFFFFFF), self.joined_names(), file)

    def saved_number(self, saved: "Any") -> int:
        """The number of a state that `load` would take. Raises the ValueError that `load` would."""
        return self._state().check(saved)[0]

    def load(self, saved: "Any") -> int:
        """Replace the counts with saved ones of the same job, from bytes or a binary file, and give their number.

        Damaged or foreign state raises ValueError, and changes nothing. Rank again for the picks.
        """
        state = self._state()
        number, calibrating = state.check(saved)
        self.ranking.forget()
        state.load(saved, calibrating)
        return number

    def _state(self) -> "State":
        return load("description saved").State(self.tables)

    def joined_names(self) -> bytes:
        """As saved state and the protocol have them."""
        if not (self.names or self.class_names):
            return b""
        groups = (self.names or [""] * self.job.features, self.class_names or [""] * self.job.classes)
        return b"".join(name.encode() + b"\0" for group in groups for name in group)
