"""The serial ports of this computer, and which boards they may be."""

import os
from dataclasses import dataclass

from ..errors import DeviceError, notice
from .table import BOARDS, Board


@dataclass(frozen=True)
class Port:
    """A serial port. Many boards carry the same USB adapter, so `boards` are only the likely ones."""

    device: str
    description: str
    usb: str | None  # "vendor:product"
    boards: tuple[str, ...]


def list_ports() -> list[Port]:
    """Every serial port, those on USB first. None is opened, since that resets many boards."""
    from serial.tools.list_ports import comports

    ports = []
    for found in sorted(comports()):
        usb = None if found.vid is None else f"{found.vid:04X}:{found.pid:04X}"
        boards = tuple(name for name, board in BOARDS.items() if usb in board.usb)
        ports.append(Port(found.device, "" if found.description == "n/a" else found.description, usb, boards))
    return sorted(ports, key=lambda port: port.usb is None)


def boards_on(name: str) -> list[Board] | None:
    """The boards that the port called `name` may be, by its USB ID. None if it is not on USB."""
    if "://" in name:
        return None
    path = os.path.realpath(name).casefold()
    for port in list_ports():
        if port.usb and os.path.realpath(port.device).casefold() == path:
            return [BOARDS[board] for board in port.boards]
    return None


def find_port(board: str | None = None) -> str:
    """The only USB serial port; of several, the only one that looks like `board`, or like any known board."""
    plugged = [port for port in list_ports() if port.usb]
    if not plugged:
        raise DeviceError(
            "No USB serial port was found. Plug the board in with a cable that carries data, or name a port with "
            "--port; `nibblemi ports` lists them."
        )
    likely = [port for port in plugged if (board in port.boards if board else port.boards)] or plugged
    if len(likely) > 1:
        names = ", ".join(port.device for port in likely)
        raise DeviceError(f"Several ports could be the board: {names}. Choose one with --port.")
    notice(f"Using the port {likely[0].device}.")
    return likely[0].device
