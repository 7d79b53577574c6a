"""Reads the ranking of a device that counts its own samples."""

import struct
from typing import Any

from ..errors import DeviceError, OptionError
from ..fewbit.job import NAMED_FIELDS, Job, Shape
from ..fewbit.live import device_names, field_ranking
from ..fewbit.readout import RawPick, picks_of
from ..options import Options
from ..result import Ranking
from ..traits import LAYOUTS, name_of
from .channel import Channel
from .queries import SLOWEST_OPERATION, Nonsense, Summary, read_items, read_picks, read_summary
from .stepping import Stepper
from .wire import Command, Status

MOST_ATTEMPTS = 8
LONGEST_MEAN_NAME = 256
# The host does not know the firmware's levels; a table's work is bounded by the block that holds it.
OPERATIONS_PER_BYTE = 4
LONGEST_STEP_SECONDS = 0.5


class Calibrating(DeviceError):
    """The device has no ranking, since it has no edges yet."""


def read_ranking(channel: Channel) -> Ranking:
    for _ in range(MOST_ATTEMPTS):
        ranking = _read_once(channel)
        if read_summary(channel).rows >= ranking.rows:
            return ranking
    raise DeviceError(f"The device on {channel.name} keeps restarting: its counts vanish while they are being read.")


def read_one_pass_summary(channel: Channel) -> Summary:
    summary = read_summary(channel)
    if not LAYOUTS[_job_of(summary, b"").layout].one_pass:
        raise DeviceError("The firmware uses the replay layout, which holds no lasting counts: use one-pass in it.")
    return summary


def _read_once(channel: Channel) -> Ranking:
    summary = read_one_pass_summary(channel)
    if summary.calibrating:
        raise Calibrating("The device is still learning its edges, and has counted nothing yet.")
    step_seconds = min(summary.ram_bytes * OPERATIONS_PER_BYTE * SLOWEST_OPERATION, LONGEST_STEP_SECONDS)
    # Rows keep coming. Read before the ranking starts, these claim no more than it has seen.
    stuck_levels = read_items(channel, Command.STUCK, summary.features)
    bins = read_items(channel, Command.CROWDING, summary.features, 2, step_seconds * min(summary.features, 128))
    class_rows = struct.unpack(f"<{summary.classes}I", read_items(channel, Command.CLASSES, summary.classes, 4))
    picks = picks_of(_fresh_picks(channel, summary, step_seconds), stuck_levels, summary.log_bits)
    names, classes = device_names(read_names(channel, summary), summary.features, summary.classes)
    by_class = dict(zip(classes, class_rows, strict=True))
    return field_ranking(_job_of(summary, bins[::2]), picks, names, by_class, bins[1::2], summary.ram_bytes)


def _job_of(summary: Summary, levels: bytes) -> Job:
    """As much of it as the device shows."""
    if not 0 < summary.k <= summary.features or summary.classes < 2:
        raise Nonsense("its job has more picks than features, or fewer than two classes")
    widths = {name: getattr(summary, name) for name in ("bits", "relevance_bits", "log_bits")}
    try:
        choices = {
            name: name_of(NAMED_FIELDS[name], getattr(summary, name)) for name in ("overflow", "criterion", "layout")
        }
        settings: dict[str, Any] = widths | choices
        Options(**settings)
    except (KeyError, OptionError) as error:
        raise Nonsense("a setting of its job is out of range") from error
    shape = Shape(summary.rows, levels, summary.classes, summary.k)
    return Job(shape, seed=0, reservoir=summary.reservoir, chance_last=bool(summary.chance_last), **settings)


def _fresh_picks(channel: Channel, summary: Summary, step_seconds: float) -> list[RawPick]:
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


def read_names(channel: Channel, summary: Summary) -> bytes:
    """Of the features and the classes, each ended by a zero; or none."""
    if summary.names_size > LONGEST_MEAN_NAME * (summary.features + summary.classes):
        raise Nonsense(f"its names take {summary.names_size:,} bytes")
    names = read_items(channel, Command.NAMES, summary.names_size)
    return names and names.removesuffix(b"\0") + b"\0"
