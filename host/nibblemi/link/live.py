"""Reads the ranking of a device that counts its own samples."""

import struct

from ..errors import DeviceError, OptionError
from ..fewbit.readout import RawPick, picks_of
from ..options import Options
from ..result import Ranking
from ..support.text import positional_names
from ..traits import DEVICE_CRITERIA, LAYOUTS, OVERFLOW_RULES, name_of
from .channel import Channel
from .queries import SLOWEST_OPERATION, Nonsense, Summary, read_items, read_picks, read_summary
from .stepping import Stepper
from .wire import Command, Status

MOST_ATTEMPTS = 8
LONGEST_MEAN_NAME = 256
# The host does not know the firmware's levels; a table's work is bounded by the block that holds it.
OPERATIONS_PER_BYTE = 4
LONGEST_STEP_SECONDS = 0.5


def read_ranking(channel: Channel) -> Ranking:
    for _ in range(MOST_ATTEMPTS):
        ranking = _read_once(channel)
        if read_summary(channel).rows >= ranking.rows:
            return ranking
    raise DeviceError(f"The device on {channel.name} keeps restarting: its counts vanish while they are being read.")


def _read_once(channel: Channel) -> Ranking:
    summary = read_summary(channel)
    options = _options_of(summary)
    if not LAYOUTS[options.layout].one_pass:
        raise DeviceError(
            "The firmware uses the replay layout, which cannot rank while it counts: use pairs or sample in it."
        )
    # Rows keep coming. Read before the ranking starts, these two claim no more than it has seen.
    stuck_levels = read_items(channel, Command.STUCK, summary.features)
    class_rows = struct.unpack(f"<{summary.classes}I", read_items(channel, Command.CLASSES, summary.classes, 4))
    picks = picks_of(_fresh_picks(channel, summary), stuck_levels, summary.log_bits)
    features, classes = _names(channel, summary)
    return Ranking(
        indices=picks.positions,
        names=[features[index] for index in picks.positions],
        scores=picks.scores,
        relevance=picks.relevance,
        redundancy=picks.redundancy,
        by_chance=picks.by_chance,
        rows=sum(class_rows),
        features=summary.features,
        options=options,
        layout=options.layout,
        ram_bytes=summary.ram_bytes,
        capacity={"reservoir": summary.reservoir} if summary.reservoir else {},
        class_rows=dict(zip(classes, class_rows, strict=True)),
        stuck=[features[index] for index in picks.stuck],
    )


def _options_of(summary: Summary) -> Options:
    if summary.k > summary.features or summary.classes < 2:
        raise Nonsense("its job has more picks than features, or fewer than two classes")
    try:
        return Options(
            k=summary.k,
            bits=summary.bits,
            relevance_bits=summary.relevance_bits,
            log_bits=summary.log_bits,
            overflow=name_of(OVERFLOW_RULES, summary.overflow),
            criterion=name_of(DEVICE_CRITERIA, summary.criterion),
            layout=name_of(LAYOUTS, summary.layout),
        )
    except (KeyError, OptionError) as error:
        raise Nonsense("a setting of its job is out of range") from error


def _fresh_picks(channel: Channel, summary: Summary) -> list[RawPick]:
    step_seconds = min(summary.ram_bytes * OPERATIONS_PER_BYTE * SLOWEST_OPERATION, LONGEST_STEP_SECONDS)
    for attempt in range(MOST_ATTEMPTS):
        stepper = Stepper(channel, summary.features, summary.k, step_seconds)
        # A ranking that the firmware has begun since the first attempt is fresh enough.
        first = last = stepper.step(restart=attempt == 0)
        while last.status != Status.OK and last.ranking_number == first.ranking_number:
            last = stepper.step()
        if last.status == Status.OK and (raw := read_picks(channel, summary)):
            return raw
    raise DeviceError(
        "The firmware starts new rankings faster than they can be read: make it rank less often, or leave that to "
        "`nibblemi watch`."
    )


def _names(channel: Channel, summary: Summary) -> tuple[list[str], list[str]]:
    """Of the features and the classes, with numbers for any that the firmware leaves out."""
    if summary.names_size > LONGEST_MEAN_NAME * (summary.features + summary.classes):
        raise Nonsense(f"its names take {summary.names_size:,} bytes")
    given = dict(enumerate(read_items(channel, Command.NAMES, summary.names_size).decode(errors="replace").split("\0")))
    features = [given.get(index) or name for index, name in enumerate(positional_names(summary.features))]
    classes = [given.get(summary.features + label) or str(label) for label in range(summary.classes)]
    if len(set(classes)) < len(classes):
        classes = [f"{label}: {name}" for label, name in enumerate(classes)]
    return features, classes
