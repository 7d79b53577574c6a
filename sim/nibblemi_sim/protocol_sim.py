"""sim://, the firmware's command handler in this process. ?ram=8K sets its memory, and ?frame=64 its frame size."""

from urllib.parse import parse_qsl, urlsplit

from serial import PortNotOpenError

from nibblemi import _core
from nibblemi.errors import OptionError
from nibblemi.fewbit.fixed import Block
from nibblemi.link.wire import BITS_PER_BYTE
from nibblemi.options import parse_size

from .plain import PlainSerial

DEFAULTS = {"ram": "1M", "frame": "1024"}


class Serial(PlainSerial):
    """It never waits. Its clock is virtual: the time that its bytes, and reads that came up short, would have taken."""

    def open(self) -> None:
        url = urlsplit(self.portstr)
        options = DEFAULTS | dict(parse_qsl(url.query, keep_blank_values=True))
        if url.netloc or url.path.strip("/") or options.keys() != DEFAULTS.keys():
            raise OptionError(f"sim:// takes only ram and frame, as in sim://?ram=8K&frame=64, not {self.portstr}.")
        self._ram = parse_size(options["ram"])
        self._frame = int(options["frame"]) if options["frame"].isdecimal() else 0
        if self._ram > _core.MAX_RAM or not _core.MIN_FRAME <= self._frame < 2**16:
            raise OptionError(
                f"sim:// takes a ram of at most {_core.MAX_RAM >> 20}M, and a frame of {_core.MIN_FRAME} to 65535."
            )
        self._now = 0.0
        self._replies = bytearray()
        self.reset()
        self.is_open = True

    def close(self) -> None:
        self.is_open = False
        self._device: object = None

    def reset(self) -> None:
        """Reboot."""
        self._device = _core.device_new("sim", self._ram, self._frame)

    def show(self, block: Block, names: bytes = b"") -> None:
        """Become a live device, as with nmi_device_show. Rows pushed into `block` are its samples."""
        _core.device_show(self._device, block.memory, names)

    def clock(self) -> float:
        return self._now

    @property
    def in_waiting(self) -> int:
        return len(self._replies)

    def write(self, data: bytes) -> int:
        if not self.is_open:
            raise PortNotOpenError
        self._replies += _core.device_feed(self._device, data)
        self._now += len(data) * BITS_PER_BYTE / self._baudrate
        return len(data)

    def read(self, size: int = 1) -> bytes:
        if not self.is_open:
            raise PortNotOpenError
        data = bytes(self._replies[:size])
        del self._replies[:size]
        self._now += len(data) * BITS_PER_BYTE / self._baudrate
        if len(data) < size and self._timeout:
            self._now += self._timeout
        return data
