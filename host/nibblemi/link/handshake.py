"""The first exchange with a device."""

from collections.abc import Sequence
from dataclasses import dataclass

from .. import _core
from ..boards import BOARDS, Board
from ..errors import DeviceError
from ..support.text import printable
from .channel import Channel
from .queries import FLASH, Nonsense, fields
from .wire import Reply

FIRST_TRY_SECONDS = 2.0
# Once a Mega's boot loader has been sent a byte, it starts the firmware only after more than 8 s of silence.
HELD_BOOT_LOADER_SECONDS = 9.5
SHORTEST_BOOT_TEXT = 32  # that loader prints nothing, but a reset can leave a few stray bytes


@dataclass(frozen=True)
class DeviceInfo:
    """A device's answer to the handshake."""

    board: str
    ram: int
    """Bytes for a job."""
    frame: int
    """Bytes in the largest request."""
    live: bool
    """It counts its own samples, and takes no jobs."""


def identify(channel: Channel, may_raise_dtr: bool = False) -> DeviceInfo:
    """Ask the device what it is. `may_raise_dtr` allows that if it stays silent with DTR low."""
    reply = _hello(channel, may_raise_dtr)
    version, _ = fields(reply, "B")
    if version != _core.PROTOCOL_VERSION:
        raise DeviceError(
            f"The device speaks version {version} of the protocol, and this program version "
            f"{_core.PROTOCOL_VERSION}. {FLASH} that goes with it."
        )
    _, live, frame, ram, name = fields(reply, "B?HI")
    if frame < _core.MIN_FRAME:
        raise Nonsense(f"its frames have only {frame} bytes")
    return DeviceInfo(printable(name.decode(errors="replace")), ram, frame, live)


def _hello(channel: Channel, may_raise_dtr: bool) -> Reply:
    started, a_while = channel.seconds, min(channel.timeout, FIRST_TRY_SECONDS)
    reply = channel.hello(a_while)
    if not reply and may_raise_dtr and not channel.heard and not channel.port.dtr:
        channel.raise_dtr()
        channel.stay_silent(boot_seconds([]))  # that may have reset the board
        reply = channel.hello(a_while)
    if not reply and len(channel.heard) < SHORTEST_BOOT_TEXT and channel.timeout >= HELD_BOOT_LOADER_SECONDS:
        channel.stay_silent(HELD_BOOT_LOADER_SECONDS)
    reply = reply or channel.hello(max(started + channel.timeout - channel.seconds, a_while))
    if reply:
        return reply
    advice = (
        f"{FLASH}. If the board has it, check --baud, which is {channel.port.baudrate}, and that the cable is short "
        "and firmly connected."
    )
    if channel.heard:
        raise DeviceError(f"Something other than nibblemi answered on {channel.name}: {channel.heard}. {advice}")
    raise DeviceError(f"Nothing answered on {channel.name} in {channel.seconds - started:.0f} s. {advice}")


def boot_seconds(likely: Sequence[Board]) -> float:
    """How long to send nothing after a reset of one of these boards; of any board, if there are none."""
    return max(board.boot_seconds for board in likely or BOARDS.values())
