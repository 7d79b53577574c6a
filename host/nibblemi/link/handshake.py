"""The first exchange with a device."""

from dataclasses import dataclass

from .. import _core
from ..errors import DeviceError
from ..support.text import printable
from .channel import Channel, Silence
from .queries import FLASH, Nonsense, fields
from .wire import Command


@dataclass(frozen=True)
class DeviceInfo:
    """A device's answer to the greeting."""

    board: str
    ram: int
    """Bytes for a job."""
    frame: int
    """Bytes in the largest request."""
    live: bool
    """It counts its own samples, and takes no jobs."""


def greet(channel: Channel) -> DeviceInfo:
    try:
        reply = channel.ask(Command.HELLO)
    except Silence as silence:
        # Some native USB ports say nothing until DTR is raised.
        if channel.raise_dtr():
            return greet(channel)
        raise DeviceError(_no_greeting(channel)) from silence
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


def _no_greeting(channel: Channel) -> str:
    advice = f"{FLASH}; if the board has it, check --baud, which is {channel.port.baudrate}."
    if not channel.heard:
        return f"Nothing answered on {channel.name} in {channel.timeout:g} s. Check the port and the cable. {advice}"
    return f"Something other than nibblemi answered on {channel.name}: {channel.heard}. {advice}"
