"""The data as a search sees it: for each way of sampling, a table of inputs, and the folds."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from ..data import Dataset
from ..data.windows import WindowSpec
from ..data.windows.catalogue import Feature, channels_of
from ..data.windows.integer import check_length
from ..errors import DataError, OptionError, notice
from ..quantiser.columns import Table, find_columns
from ..quantiser.target import Target, target_values
from ..quantiser.values import Text
from ..support import progress
from ..support.text import counted, quoted
from .channels import Channel, Typical, column_of
from .folds import Folds, make_folds
from .model import Narrowing
from .raw import run_bounds
from .sampling import Rows, Samples, Sampling, Windows

MOST_CELLS = 500_000_000
"""Windows or rows, times features."""
TARGET_BINS = 4

Columns = Sequence[str | int]


@dataclass(frozen=True, eq=False)
class Examples:
    """The windows or rows of one sampling."""

    sampling: Sampling
    features: dict[str, Feature]
    narrowing: Narrowing
    inputs: NDArray[np.int16]
    """In column order, since a model reads a few columns."""
    labels: NDArray[np.uint8]
    starts: NDArray[np.intp]
    """Each one's first row in the data."""
    parts: NDArray[np.intp]
    """The part of the data that each lies in. Folds are made of parts."""
    units: NDArray[np.intp]
    """As in `Folds`."""

    def inputs_at(self, rows: NDArray[np.intp]) -> NDArray[np.int16]:
        return self.inputs.T.take(rows, axis=1).T

    def split(self, held_out: Iterable[int]) -> tuple[NDArray[np.intp], NDArray[np.intp]]:
        """The examples to train on, and those in the parts held out. No sample is on both sides."""
        is_held = np.isin(self.parts, list(held_out))
        train, test = np.flatnonzero(~is_held), np.flatnonzero(is_held)
        if self.sampling.overlap:
            tested, starts, length = self.starts[test], self.starts[train], self.sampling.length
            train = train[np.searchsorted(tested, starts - length, "right") == np.searchsorted(tested, starts + length)]
        return train, test


@dataclass(frozen=True, eq=False)
class Problem:
    channels: tuple[Channel, ...]
    sensors: list[str]
    sensor_of: list[int]
    """For each channel."""
    classes: list[str]
    examples: list[Examples]
    folds: Folds


@dataclass(frozen=True, eq=False)
class Recordings:
    """The data itself, as samples."""

    samples: Samples
    bounds: NDArray[np.intp]
    """The first row of each unbroken run, and then the row count."""
    groups: NDArray[Any] | None
    class_values: NDArray[Any]
    """Each class as the caller's `y` has it."""


def prepare(
    data: Dataset,
    specs: list[WindowSpec],
    sensors: Mapping[str, str | Columns],
    only: Columns,
    drop: Columns,
    cv: int,
    shuffle: bool,
    seed: int,
) -> tuple[Problem, Recordings]:
    """`data` is raw samples, or a table of features if there are no `specs`."""
    table = Table(data.X).unless_empty()
    y = target_values(data.y, table.rows)
    target, labels = Target.fit(y, TARGET_BINS)
    bounds = run_bounds(table.rows, data.runs.get(specs[0].whole if specs else None), labels, data.groups)
    channels, samples = _samples(table, Typical.of(labels), np.diff(bounds) if specs else None)
    placed = _place(specs, bounds, labels, target.classes) if specs else {Rows(): np.arange(table.rows)}

    # A class whose runs are all too short is gone.
    most = max(placed.values(), key=len)
    kept, first = np.unique(labels[most], return_index=True)
    classes = [target.classes[label] for label in kept]
    class_values = np.array(classes) if target.bins else y[most[first]]
    labels = np.searchsorted(kept, np.arange(256)).astype(np.uint8)[labels]

    features = _chosen(next(iter(placed)).features(channels, specs[0].families if specs else ()), channels, only, drop)
    _check_size(sum(map(len, placed.values())), len(features))
    folds = make_folds(most, labels, classes, data.groups, data.runs.get("@file"), cv, shuffle, seed)
    examples = []
    with progress.task("Computing features", len(placed)) as advance:
        for sampling, starts in placed.items():
            values = sampling.values(samples, starts, list(features.values()))
            narrowing, nearest = Narrowing.fit(values), folds.nearest(starts, labels[starts])
            inputs, parts, units = narrowing.inputs(values), folds.parts[nearest], folds.units[nearest]
            examples.append(Examples(sampling, features, narrowing, inputs, labels[starts], starts, parts, units))
            advance(1)
    problem = Problem(channels, *_sensors(sensors, channels, bool(specs)), classes, examples, folds)
    return problem, Recordings(samples, bounds, data.groups, class_values)


def _check_size(examples: int, features: int) -> None:
    if examples * features > MOST_CELLS:
        raise DataError(
            f"{examples:,} windows or rows of {features:,} features are more than the limit of {MOST_CELLS:,} values. "
            "Use a longer step, fewer --features, or less data."
        )


def _samples(table: Table, typical: Typical, runs: NDArray[np.intp] | None) -> tuple[tuple[Channel, ...], Samples]:
    """With `runs` the rows are samples in time, and text is left out."""
    names = table.names()
    _check_size(table.rows, table.width)
    if len(set(names)) < len(names):
        raise DataError("X needs a different name for each column.")
    channels: list[Channel] = []
    samples: dict[int, NDArray[np.int16]] = {}
    words = []
    for j, name in enumerate(names):
        column = column_of(table, j)
        if runs is not None and isinstance(column, Text):
            words.append(name)
            continue
        channels.append(Channel.fit(name, column, typical))
        samples[len(samples)] = channels[-1].samples(column, runs)
    if not channels:
        raise DataError("Windows need numeric channels, and every column holds text.")
    if words:
        notice(f"Left out {quoted(words)}: text has no window features.")
    return tuple(channels), samples


def _place(
    specs: list[WindowSpec], bounds: NDArray[np.intp], labels: NDArray[np.uint8], classes: list[str]
) -> dict[Sampling, NDArray[np.intp]]:
    """The samplings to search, each with its windows' first rows. All have the same classes."""
    runs = np.diff(bounds)
    placed: dict[Sampling, NDArray[np.intp]] = {}
    in_shortest: set[int] = set()
    for spec in sorted(specs, key=lambda spec: spec.length or 0):
        length = spec.length or _take_length(runs, labels[bounds[:-1]])
        check_length(length)
        windows = Windows(length, spec.step or length)
        starts = bounds[:-1][runs >= length] if spec.whole else windows.starts(bounds)
        present = set(np.unique(labels[starts]).tolist())
        lost = quoted(name for label, name in enumerate(classes) if label not in present)
        if placed and present != in_shortest:
            notice(f"Left out the window of {length:,} samples: none fits in the rows of {lost}.")
            continue
        if len(present) < 2:
            raise DataError(
                f"No window of {length:,} samples fits in the rows of {lost}, so there are no two classes to tell "
                "apart. A run ends at a blank or dropped row, and where the label, file or group changes."
            )
        if lost and not placed:
            notice(f"No window of {length:,} samples fits in the rows of {lost}, so that class is gone.")
        if short := int((runs < length).sum()):
            notice(f"{short:,} of {counted(len(runs), 'run')} of rows are shorter than {length:,}, and give no window.")
        in_shortest = present
        placed |= dict.fromkeys([windows, *(windows.slower() if len(specs) > 1 else [])], starts)
    return placed


def _take_length(runs: NDArray[np.intp], labels: NDArray[np.uint8]) -> int:
    """A board needs one length. This is the shortest take's, but for takes that were cut short by half."""
    usual = pd.Series(runs).groupby(labels).median().min()
    length = max(int(runs[2 * runs >= usual].min()), 2)
    if runs.max() > length:
        notice(f"A board needs windows of one length, so the model uses the first {length:,} samples of each take.")
    return length


def _chosen(
    features: dict[str, Feature], channels: Sequence[Channel], only: Columns, drop: Columns
) -> dict[str, Feature]:
    """A channel's name stands for its features. A correlation goes when all else of one of its channels is dropped."""
    if not only and not drop:
        return features
    names = [*(channel.name for channel in channels), *features]
    reads = [set(channels_of(feature)) for feature in features.values()]
    wanted = set(find_columns("only", only, names) if only else range(len(names)))
    dropped = set(find_columns("drop", drop, names))
    own = [(j, min(read)) for j, read in enumerate(reads, len(channels)) if len(read) == 1]
    dropped |= {c for _, c in own} - {c for j, c in own if j not in dropped}
    chosen = {
        name: feature
        for (j, read), (name, feature) in zip(enumerate(reads, len(channels)), features.items(), strict=True)
        if (j in wanted or read <= wanted) and not dropped & {j, *read}
    }
    if not chosen:
        raise OptionError("only and drop leave no feature.")
    return chosen


def _sensors(
    sensors: Mapping[str, str | Columns], channels: Sequence[Channel], windowed: bool
) -> tuple[list[str], list[int]]:
    """Their names, and each channel's. A channel in none is its own sensor; in a table, such columns are one."""
    names = [channel.name for channel in channels]
    owners: dict[int, str] = {}
    for sensor, columns in sensors.items():
        for c in find_columns(f"sensor {sensor!r}", [columns] if isinstance(columns, str) else columns, names):
            if owners.setdefault(c, sensor) != sensor:
                raise OptionError(f"{names[c]!r} is in two sensors, {owners[c]!r} and {sensor!r}.")
    rest = "other columns" if sensors else "columns"
    named = [owners.get(c, name if windowed else rest) for c, name in enumerate(names)]
    sensor_of, distinct = pd.factorize(np.array(named, object))
    return distinct.tolist(), sensor_of.tolist()
