"""faulty://PORT?flip=0.001&seed=1, a seeded bad cable to any other port. `Faults` lists the options."""

import errno
import time
from urllib.parse import unquote

from serial import SerialBase

from nibblemi.errors import OptionError
from nibblemi.link.port import open_port

from .faults import NAMES, Faults, Wire
from .plain import PlainSerial

BOOT_TEXT = b"\xff\x00\xfe\r\nrst:0x1 (POWERON_RESET)\r\nloading the application\r\n\x00starting"


class Serial(PlainSerial):
    """It keeps the time of the port behind it, so on sim:// nothing waits."""

    def open(self) -> None:
        url, _, query = self.portstr.partition("://")[2].partition("?")
        options = dict(item.partition("=")[::2] for item in query.split("&") if item)
        self._faults = Faults.parse({name: unquote(options.pop(name)) for name in NAMES if name in options})
        if not url or (options and "://" not in url):
            raise OptionError(f"faulty:// takes a port and then {', '.join(NAMES)}, as in faulty://sim://?flip=0.001.")
        if options:
            url += "?" + "&".join(map("=".join, options.items()))
        self.inner: SerialBase = open_port(url, self.baudrate, self.write_timeout)
        if self._faults.reboot and not hasattr(self.inner, "reset"):
            self.inner.close()
            raise OptionError(f"faulty:// can reboot sim:// and qemu://, but not {url}.")
        self.clock = getattr(self.inner, "clock", time.monotonic)
        self._down = Wire(self._faults, "down", self.clock)
        self._up = Wire(self._faults, "up", self.clock)
        self.sent = self.reboots = 0
        self._unplugged = False
        self._arrived = b""
        self._boot()
        self.is_open = True

    def close(self) -> None:
        if self.is_open:
            self.is_open = False
            self.inner.close()

    @property
    def in_waiting(self) -> int:
        self._carry(wait=False)
        return len(self._arrived)

    def write(self, data: bytes) -> int:
        self.sent += len(data)
        faults = self._faults
        self._unplugged = 0 < faults.unplug <= self.sent
        if faults.reboot and self.reboots < min(faults.reboots, self.sent // faults.reboot):
            self.reboots += 1
            self.inner.reset()
            self._boot()
        if self.clock() >= self._deaf_until:
            self._down.put(bytes(data))
        self._carry(wait=False)
        return len(data)

    def read(self, size: int = 1) -> bytes:
        """Unlike pyserial's own, it waits only for a moment, and only if there is nothing at all."""
        self._carry(wait=True)
        data, self._arrived = self._arrived[:size], self._arrived[size:]
        return data

    def _boot(self) -> None:
        self._deaf_until = self.clock() + self._faults.boot
        if self._faults.boot:
            self._up.put(BOOT_TEXT)

    def _carry(self, wait: bool) -> None:
        """Move what is due, in both directions."""
        if self._unplugged:
            raise OSError(errno.EIO, "Input/output error")
        while piece := self._down.take():
            self.inner.write(piece)
        self._arrived = self._arrived or self._up.take()
        size = self.inner.in_waiting
        if wait and not size and not self._arrived:
            size = 1
        if size and (burst := self.inner.read(size)):
            self._up.put(burst)
            self._arrived = self._arrived or self._up.take()
