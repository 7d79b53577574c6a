"""Fetches a live device's saved state, while it goes on counting."""

from .. import _core
from ..errors import DataError, DeviceError
from ..fewbit import saved
from .channel import Channel
from .live import read_names, read_one_pass_summary
from .queries import SLOWEST_OPERATION, Nonsense, fields
from .wire import BITS_PER_BYTE, Command

MOST_ATTEMPTS = 16
# What a byte of the state may cost the device, and how many bytes its page may take on the wire for each.
OPERATIONS_PER_BYTE = 8
WIRE_BYTES_PER_BYTE = 2


def read_state(channel: Channel) -> bytes:
    summary = read_one_pass_summary(channel)
    byte_seconds = OPERATIONS_PER_BYTE * SLOWEST_OPERATION + WIRE_BYTES_PER_BYTE * BITS_PER_BYTE / channel.port.baudrate
    for _ in range(MOST_ATTEMPTS):
        if start := _read_one_moment(channel, min(summary.ram_bytes, _core.MAX_RAM) * byte_seconds):
            state = saved.sealed(start, read_names(channel, summary))
            try:
                saved.opened(state)
            except DataError as error:
                raise Nonsense("its state cannot be read") from error
            return state
    raise DeviceError(
        f"The device on {channel.name} counts new rows faster than its state can be read. After each reply, its "
        "firmware should also send what nmi_device_more gives."
    )


def _read_one_moment(channel: Channel, work_seconds: float) -> bytes | None:
    """None if the device counted a row between two pages."""
    pages: dict[int, bytes] = {}
    state, moments, size, stalls = bytearray(), set(), 1, 0
    while len(state) < size:
        for reply in channel.ask_all(Command.STATE, len(state), work_seconds):
            rows, size, offset, page = fields(reply, "3I")
            moments.add((rows, size))
            pages[offset] = page
        if len(moments) > 1:
            return None
        # The first page of a burst can be lost like any other.
        stalls = 0 if pages.get(len(state)) else stalls + 1
        if stalls > MOST_ATTEMPTS or not saved.PREFIX.size < size <= 2 * _core.MAX_RAM:
            raise Nonsense("its answers to STATE do not add up to one")
        while page := pages.get(len(state)):
            state += page
    return bytes(state[:size])
