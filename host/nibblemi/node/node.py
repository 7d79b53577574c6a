"""The C library's live job, in batches."""

from collections.abc import Callable, Iterable
from dataclasses import replace
from functools import update_wrapper
from types import MethodType
from typing import Any, Unpack

import numpy as np
from numpy.typing import NDArray

from .. import _core
from ..errors import DataError, OptionError
from ..fewbit import saved
from ..fewbit.fixed import Block, select
from ..fewbit.job import Job
from ..fewbit.live import field_ranking, fit_live
from ..options import DEVICE_BITS, Options, RankOptions, shows_options
from ..quantiser.columns import Table
from ..quantiser.target import target_values
from ..ranking import ranking_of
from ..result import Ranking
from ..support.checks import require_count
from .differences import difference
from .schema import Schema

VALUES_AT_ONCE = 1 << 22


class _OnClassOrInstance:
    """A method that gets the class when it is called on the class."""

    def __init__(self, method: Callable[..., "Node"]) -> None:
        self._method = method
        update_wrapper(self, method)  # type: ignore[arg-type]

    def __get__(self, instance: object, owner: type) -> Callable[[bytes], "Node"]:
        return MethodType(self._method, owner if instance is None else instance)


def _rows_of(X: Any) -> Table:
    flat = isinstance(X, list | tuple) and X and np.isscalar(X[0])
    if flat or getattr(X, "ndim", None) == 1:
        raise DataError("A node takes a table of rows. Give a single row as [row], and its label as [label].")
    return Table.of(X)


class Node:
    """A node that learns from a stream: it counts rows, ranks, predicts and saves, exactly as a board does.

    Make one with `from_data`, `from_names` or `load`.

    >>> node = Node.from_data([[0.1, 5], [0.2, 7], [0.8, 5], [0.9, 7]], ["ok", "ok", "hot", "hot"], k=1, bins=2)
    >>> node.push([[0.0, 5], [0.3, 7], [0.7, 5], [1.0, 7]], ["ok", "ok", "hot", "hot"]).rank().indices
    [0]
    >>> Node.load(node.save()).predict([[0.85, 6]]).tolist()
    ['hot']
    """

    def __init__(self, job: Job, schema: Schema) -> None:
        self._block, self.schema = Block(job), schema
        self._ranked = False

    @classmethod
    @shows_options(bits=DEVICE_BITS)
    def from_data(
        cls,
        X: Any,
        y: Any = None,
        *,
        classes: Iterable[Any] | None = None,
        samples: str = "float32",
        **options: Unpack[RankOptions],
    ) -> "Node":
        """The node that `export(X, y, live=True)` describes: its edges come from these rows, and it has counted none.

        If `classes` lists the labels to come, `y` may lack some, or be None. `samples` is the type of the board's raw
        values: "float32" or "int16"."""
        return cls._fitted(X, y, classes, None, samples, options)

    @classmethod
    @shows_options(bits=DEVICE_BITS)
    def from_names(
        cls, names: Iterable[str], classes: Iterable[Any], *, samples: str = "float32", **options: Unpack[RankOptions]
    ) -> "Node":
        """A node that learns its edges on site: see `calibrate`."""
        return cls._fitted(None, None, classes, names, samples, options)

    @classmethod
    def _fitted(cls, X: Any, y: Any, classes: Any, names: Any, samples: str, options: RankOptions) -> "Node":
        settings = Options.of(**{"bits": DEVICE_BITS, **options})
        if settings.noise_floor:
            raise OptionError("A node keeps no rows to shuffle, so it has no noise floor: see Ranking.by_chance.")
        classes = classes if classes is None or isinstance(classes, str) else list(classes)
        live = fit_live(X, y, settings, samples, classes=classes, names=names)
        job = live.job
        if settings.k == "auto" or settings.threshold is not None:
            picks = select(live.coded, job, settings.n_jobs, settings.threshold)
            job = job.with_picks(len(ranking_of(live.coded, settings, picks, job)))
        if classes is None:
            first_rows = np.unique(live.coded.labels, return_index=True)[1]
            classes = target_values(y, len(live.coded.labels))[first_rows]
        return cls(job, Schema.of(live.encoder, np.asarray(classes).tolist()))

    @property
    def job(self) -> Job:
        """Its settings and edges."""
        return self._block.job

    @property
    def names(self) -> list[str]:
        """Of the features."""
        return self.schema.names

    @property
    def class_rows(self) -> dict[str, int]:
        """The rows counted, by class."""
        return {name: _core.class_rows(self._block.memory, label) for label, name in enumerate(self.schema.classes)}

    @property
    def rows(self) -> int:
        """The rows counted."""
        return sum(self.class_rows.values())

    @property
    def ram_bytes(self) -> int:
        """The block that a board needs for it."""
        return self.job.ram_bytes

    @property
    def calibrating(self) -> bool:
        """Whether it is still learning its edges."""
        return _core.calibrating(self._block.memory)

    def calibrate(self, X: Any, *, more: bool = False) -> "Node":
        """Learns the edges from unlabelled rows. Say `more=True` with each batch but the last."""
        if not self.calibrating:
            raise DataError("This node has its edges already.")
        samples, missing = self.schema.samples(_rows_of(X), self.job, list(range(len(self.names))))
        if missing.any():
            name = self.names[missing.any(axis=0).argmax()]
            raise DataError(f"{name!r} has missing values, and edges that are learned have no level for them.")
        _core.calibrate_push(self._block.memory, samples)
        if not more:
            if _core.calibrate_end(self._block.memory) != _core.OK:
                raise DataError("There are no rows to learn the edges from.")
            self._block.job, self._ranked = saved.opened(self.save()).job, False
        return self

    def push(self, X: Any, y: Any) -> "Node":
        """Counts these rows, in order. If one is refused, none is counted."""
        table = _rows_of(X)
        labels = self.schema.class_numbers(y, table.rows)
        codes = self._codes(table, list(range(len(self.names))))
        levels = np.frombuffer(self.job.shape.levels, np.uint8)
        if (refused := (codes.max(axis=0, initial=0) >= levels) & (levels > 0)).any():
            raise DataError(
                f"{self.names[refused.argmax()]!r} has a missing or out-of-range value, and the node has no level for "
                "it: leave out those rows, or make the node from data that has such gaps."
            )
        if self.rows + table.rows > _core.MAX_ROWS:
            raise DataError(f"A node counts at most {_core.MAX_ROWS:,} rows.")
        self._ranked = False
        for batch in self._block.batches(table.rows):
            self._block.push(codes[batch], labels[batch])
        return self

    def _require_edges(self) -> None:
        if self.calibrating:
            raise DataError("This node is still learning its edges: end that with calibrate.")

    def _codes(self, table: Table, wanted: list[int]) -> NDArray[np.uint8]:
        self._require_edges()
        codes = np.empty((table.rows, len(self.names)), np.uint8)
        last_level = np.frombuffer(self.job.shape.levels, np.uint8) - 1
        step = max(1, VALUES_AT_ONCE // len(self.names))
        for first in range(0, table.rows, step):
            rows = np.arange(first, min(first + step, table.rows))
            samples, missing = self.schema.samples(
                table if step >= table.rows else table.take_rows(rows), self.job, wanted
            )
            part = codes[first : first + step]
            if self.job.samples == "codes":
                part[:] = np.where((samples >= 0) & (samples < _core.MAX_LEVELS), samples, _core.MAX_LEVELS)
            else:
                _core.quantise(self._block.memory, samples, part)
            # An int16 gap that has no level of its own would pass for the lowest reading.
            part[missing & (part != last_level)] = _core.MAX_LEVELS
        return codes

    def _rank(self) -> Block:
        if not self._ranked:
            self._block.rank()
            self._ranked = True
        return self._block

    def rank(self) -> Ranking:
        """The picks for the rows so far. The counts stay as they are."""
        self._require_edges()
        block, schema = self._rank(), self.schema
        crowding = [_core.crowding(block.memory, feature) for feature in range(len(self.names))]
        ranking = field_ranking(self.job, block.picks(), self.names, self.class_rows, crowding, self.ram_bytes)
        positions = schema.positions
        return replace(
            ranking, indices=[positions[at] for at in ranking.indices], features=schema.width or len(positions)
        )

    def class_table(self, feature: int) -> tuple[NDArray[np.uint16], int]:
        """A feature's counters, as levels by classes, and their exponent."""
        feature = require_count("feature", feature, 0, len(self.names) - 1)
        levels, classes = self.job.shape.levels[feature], self.job.shape.classes
        if not (held := _core.counts(self._block.memory, feature, _core.CLASS)):
            return np.zeros((1, classes), np.uint16), 0
        sides, exponent, cells = held
        return np.frombuffer(cells, np.uint16).reshape(sides[:2])[:levels, :classes], exponent

    def predict(self, X: Any, *, margins: bool = False) -> Any:
        """The likeliest class of each row, by naive Bayes over the picks. A data frame needs only their columns, and
        a pick that is missing in a row is left out there.

        With `margins`, also gives how sure each is: log2 of its odds against the next likeliest class."""
        if not self.rows:
            raise DataError("This node has counted no rows, so it cannot predict: push some first.")
        block = self._rank()
        codes = self._codes(_rows_of(X), block.picks().positions)
        labels, units = np.empty(len(codes), np.uint8), np.empty(len(codes), np.uint32)
        for batch in block.batches(len(codes)):
            _core.predict(block.memory, codes[batch], labels[batch], units[batch])
        predicted = np.array(self.schema.labels or self.schema.classes)[labels]
        return (predicted, units / _core.MARGIN_UNIT) if margins else predicted

    def save(self, number: int = 0) -> bytes:
        """All that it has learned, for `load`, nmi_resume or MicroPython. `number` can tell the newer of two saves."""
        state = _core.save(self._block.memory, require_count("number", number, 0, 2**32 - 1))
        return saved.sealed(state[: -saved.CRC.size], self.schema.written())

    @_OnClassOrInstance
    def load(self: Any, state: bytes) -> "Node":
        """`Node.load(state)` makes a node from saved state. `node.load(state)` resumes from state of the same job, as a
        board does. Damaged state is refused, and changes nothing."""
        if not isinstance(state, bytes | bytearray | memoryview):
            raise OptionError("load takes the bytes of saved state, such as Path('node.nmi').read_bytes().")
        state = bytes(state)
        job, _, contents = saved.opened(state)
        loaded = Node(job, Schema.read(b"", job))
        if _core.resume(loaded._block.memory, state) != _core.OK:
            raise DataError("The saved state has counts that do not fit its own job.")
        counts_bytes = _core.saved_bytes(loaded._block.memory) - len(saved.with_counts(job, b""))
        loaded.schema = Schema.read(contents[counts_bytes:], job)
        if isinstance(self, type):
            return loaded
        if _core.resume(self._block.memory.copy(), state) != _core.OK:
            raise DataError(f"The saved state is of another job: {difference(self.job, job, self.names, whole=True)}.")
        if fault := self.schema.difference(loaded.schema):
            raise DataError(f"The saved state is of another job: {fault}.")
        self._block, self._ranked = loaded._block, False
        return self

    def __getstate__(self) -> bytes:
        return self.save()

    def __setstate__(self, state: bytes) -> None:
        vars(self).update(vars(Node.load(state)))

    def __repr__(self) -> str:
        return f"<Node: {len(self.names):,} features, {self.job.layout} layout, {self.rows:,} rows>"
