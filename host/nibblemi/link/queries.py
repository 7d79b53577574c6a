"""What a device reports. Nothing that it says is trusted: every size and index is checked."""

import math
import struct
from typing import Any, NamedTuple

from ..errors import DeviceError
from ..fewbit.readout import RawPick, RawTable
from .channel import Channel
from .wire import Command, Reply, Status

# The slowest device, plain MicroPython on a small chip, takes less than this to touch one counter or one value.
SLOWEST_OPERATION = 100e-6
PICK = struct.Struct("<HqIi?")
FLASH = "`nibblemi flash --board NAME` installs the firmware"


class JobLost(DeviceError):
    """The device no longer has the job, as after a reboot."""


class Nonsense(DeviceError):
    """A reply came whole, but breaks the protocol."""

    def __init__(self, what: str) -> None:
        super().__init__(f"The device's reply makes no sense: {what}. {FLASH} that goes with this version.")


class Summary(NamedTuple):
    rows: int
    ram_bytes: int
    names_size: int
    features: int
    k: int
    reservoir: int
    classes: int
    bits: int
    relevance_bits: int
    log_bits: int
    overflow: int
    criterion: int
    layout: int
    chance_last: int
    fit_margins: int
    calibrating: int


def fields(reply: Reply, layout: str, *statuses: Status) -> tuple[Any, ...]:
    """The numbers at the start of a reply whose status is OK or one of `statuses`, and then the rest of its body."""
    if reply.status == Status.NO_SESSION:
        raise JobLost("The device restarted.")
    if reply.status not in (Status.OK, *statuses):
        raise Nonsense(f"it answered {reply.command.name} with {reply.status.name}")
    size = struct.calcsize(f"<{layout}")
    if len(reply.body) < size:
        raise Nonsense(f"its answer to {reply.command.name} is too short")
    return *struct.unpack_from(f"<{layout}", reply.body), reply.body[size:]


def read_summary(channel: Channel) -> Summary:
    return Summary(*fields(channel.ask(Command.SUMMARY), "3I3H10B")[:-1])


def read_items(channel: Channel, command: Command, count: int, size: int = 1, work_seconds: float = 0) -> bytes:
    """All `count` items of CLASSES, STUCK, CROWDING or NAMES."""
    items = bytearray()
    while len(items) < count * size:
        (page,) = fields(channel.ask(command, len(items) // size, work_seconds=work_seconds), "")
        items += _checked_page(command, page, size, count * size - len(items))
    return bytes(items)


def _checked_page(command: Command, page: bytes, size: int, wanted: int) -> bytes:
    if not 0 < len(page) <= wanted or len(page) % size:
        raise Nonsense(f"its answer to {command.name} has the wrong length")
    return page


def read_picks(channel: Channel, summary: Summary, count: int | None = None) -> list[RawPick] | None:
    """All, or the first `count` of a ranking under way. None if the device has begun another ranking meanwhile."""
    count = count or summary.k
    picks: list[Any] = []
    ranking_numbers = set()
    while len(picks) < count:
        reply = channel.ask(Command.PICKS, len(picks), work_seconds=16 * summary.k * SLOWEST_OPERATION)
        number, page = fields(reply, "H")
        ranking_numbers.add(number)
        if not page or len(ranking_numbers) > 1:
            return None
        picks += PICK.iter_unpack(_checked_page(Command.PICKS, page, PICK.size, (summary.k - len(picks)) * PICK.size))
    if len({index for index, *_ in picks if index < summary.features}) < len(picks):
        raise Nonsense("it picked a feature twice, or one that is not there")
    return picks[:count]


def read_table(
    channel: Channel, feature: int, partner: int, shapes: list[tuple[int, ...]], work_seconds: float
) -> RawTable | None:
    """None if the device does not hold it. Its dimensions must be one of `shapes`."""
    cells = bytearray()
    while True:
        reply = channel.ask(Command.COUNTS, len(cells) // 2, struct.pack("<2H", feature, partner), work_seconds)
        if reply.status == Status.NOT_HELD and not cells:
            return None
        *sides, exponent, page = fields(reply, "3HB")
        if tuple(sides) not in shapes:
            raise Nonsense(f"a table has the dimensions {sides}")
        shapes, count = [tuple(sides)], math.prod(sides)
        cells += _checked_page(Command.COUNTS, page, 2, 2 * count - len(cells))
        if len(cells) == 2 * count:
            return sides, exponent, struct.unpack(f"<{count}H", cells)
