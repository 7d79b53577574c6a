"""The board's end of the serial line: `serve` runs the host's jobs, and `show` answers `nibblemi watch`."""

import gc
import select
import sys
import time

from .portable import TYPE_CHECKING, load
from .traits import LAYOUTS

load("framing commands")

from .commands import DEFAULT_FRAME, Device  # noqa: E402

if TYPE_CHECKING:
    from typing import Any

    from .selector import Selector

DEFAULT_RAM = 32768
WORKING_HEAP = 16384
"""Left free beside a job's block, for objects that are small or short-lived."""

_CTRL_C = 3
_MPREMOTE_GREETING = 0x0D030D
"""Return, Ctrl-C and return. The Ctrl-A that follows is left for the REPL."""
_QUIET_MS = 300


class Line:
    """A device on a stream such as a UART, or else on the console. Use it in a `with` block.

    Frames may hold any byte, so the console's own Ctrl-C is off inside the block. `poll` raises KeyboardInterrupt
    instead, for one that comes outside a frame.
    """

    def __init__(self, device: Device, stream: "Any" = None) -> None:
        self._device, self._console = device, stream is None
        self._input, self._output = (sys.stdin.buffer, sys.stdout.buffer) if stream is None else (stream, stream)
        self._poller: Any = select.poll()
        self._poller.register(sys.stdin if stream is None else stream, select.POLLIN)
        self._readable(0)  # the first call allocates
        self._byte = bytearray(1)
        self._in_frame, self._typed, self._heard = False, 0, time.ticks_ms()
        self.open = True
        """False once the input has ended."""

    def __enter__(self) -> "Line":
        self._interrupt_on(-1)
        return self

    def __exit__(self, *_: object) -> None:
        self._interrupt_on(_CTRL_C)

    def _interrupt_on(self, character: int) -> None:
        if self._console:
            import micropython

            micropython.kbd_intr(character)

    def poll(self, wait_ms: int = 0) -> None:
        """Take the bytes that have arrived, and answer at most one request. Allocates nothing if there are none."""
        if not self._readable(wait_ms):
            if time.ticks_diff(time.ticks_ms(), self._heard) >= _QUIET_MS:
                typed, self._in_frame, self._typed = self._typed, False, 0
                if typed & 0xFF == _CTRL_C:
                    raise KeyboardInterrupt
            return
        # Endless noise must not hold up the caller either.
        for _ in range(2 * DEFAULT_FRAME):
            self.open = self._input.readinto(self._byte) != 0
            if not self.open or self._take(self._byte[0]) or not self._readable(0):
                break
        self._heard = time.ticks_ms()

    def _readable(self, wait_ms: int) -> bool:
        for _ in self._poller.ipoll(wait_ms):
            return True
        return False

    def _take(self, byte: int) -> bool:
        """True if the byte ended a request."""
        replies = self._device.feed(byte)
        if not byte:
            self._in_frame, self._typed = replies is None, 0
        elif self._console and not self._in_frame:
            self._typed = (self._typed & 0xFFFF) << 8 | byte
            if self._typed == _MPREMOTE_GREETING:
                raise KeyboardInterrupt
        if replies is None:
            return False
        for reply in replies:
            self._output.write(reply)
        return True


def show(selector: "Selector", stream: "Any" = None) -> Line:
    """A line on which `nibblemi watch` can read `selector`, whenever your loop calls `poll`."""
    return Line(load("live").LiveDevice(selector, DEFAULT_FRAME), stream)


def serve(ram: "int | None" = None, frame: int = DEFAULT_FRAME, stream: "Any" = None) -> None:
    """Run the host's jobs in `ram` bytes until Ctrl-C. By default that is 32 KB, or what a small heap can spare."""
    with Line(_device(ram, frame), stream) as line:
        try:
            while line.open:
                line.poll(_QUIET_MS)
        except KeyboardInterrupt:
            pass


def _device(ram: "int | None", frame: int) -> Device:
    # A host may ask for any layout, and once the block is taken there may be no room to compile one.
    for layout in LAYOUTS.values():
        load(layout.modules + " " + layout.fitted_modules)
    return load("description unpacking stream hosted").HostedDevice(_room(ram, frame), frame)


def _room(ram: "int | None", frame: int) -> memoryview:
    gc.collect()
    spare = gc.mem_free() - frame - WORKING_HEAP
    size = min(DEFAULT_RAM, spare) if ram is None else ram
    while 0 < size <= spare:
        try:
            return memoryview(bytearray(size))
        except MemoryError:
            # The free heap may be in pieces.
            size = size * 7 // 8 if ram is None else 0
    raise MemoryError(f"the heap has {max(spare, 0)} bytes to spare, and cannot give a block of {ram or 'any size'}")
