"""A pyserial port whose far end is a child process, which cannot outlive it."""

import os
import socket
import subprocess
import sys
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from tempfile import TemporaryFile
from urllib.parse import parse_qsl, urlsplit

from serial import SerialException, SerialTimeoutException
from serial.urlhandler import protocol_socket

from nibblemi.boards import BOARDS, Board
from nibblemi.errors import DeviceError, OptionError

from .cache import Command

# The CPUs' numbers in an ELF header.
ARM, AVR, XTENSA, RISC_V = 40, 83, 94, 243

QUOTED_BYTES = 2000


class EmulatedSerial(protocol_socket.Serial):
    """The line is a private socket pair, one end of which is the child's stdin and stdout."""

    is_open: bool
    url_options: tuple[str, ...] = ("image",)

    def command(self, board: Board, options: Mapping[str, str]) -> Command:
        """What to run. `options` come from the URL's query."""
        raise NotImplementedError

    def wait_until_started(self) -> None:
        """For an emulator that is slow to start, so that it takes no time from the handshake."""

    def open(self) -> None:
        if self.is_open:
            raise SerialException("Port is already open.")
        if sys.platform == "win32":
            raise DeviceError("Emulated boards need Linux, macOS or WSL. sim:// works everywhere.")
        with ExitStack() as self._resources:
            self._child_sockets: list[socket.socket] = []
            command = self.command(*self._parse_url())
            self._socket, line = self.socket_to_child()
            self._socket.setblocking(False)
            self._log = self._resources.enter_context(TemporaryFile())
            self.process = self._start(command, line.fileno())
            self._last_received = b""
            self.logger = None
            self.is_open = True
            self._resources.callback(setattr, self, "is_open", False)
            self.wait_until_started()
            self._resources = self._resources.pop_all()

    def close(self) -> None:
        if self.is_open:
            self._resources.close()

    def socket_to_child(self) -> tuple[socket.socket, socket.socket]:
        """Our end, and one that the child inherits."""
        ours, theirs = map(self._resources.enter_context, socket.socketpair())
        self._child_sockets.append(theirs)
        return ours, theirs

    @property
    def in_waiting(self) -> int:
        try:
            # At the end of the stream, 1 sends the caller to read(), which reports it.
            return len(self._socket.recv(4096, socket.MSG_PEEK)) or 1
        except BlockingIOError:
            return 0
        except ConnectionError:
            return 1

    def read(self, size: int = 1) -> bytes:
        with self._explaining_the_end():
            received = super().read(size)
        self._last_received = (self._last_received + received)[-QUOTED_BYTES:]
        return received

    def write(self, data: bytes) -> int:
        with self._explaining_the_end():
            return super().write(data)

    def last_words(self) -> str:
        """The end of what the child has written to stderr."""
        log = self._log.fileno()
        start = max(os.fstat(log).st_size - QUOTED_BYTES, 0)
        return os.pread(log, QUOTED_BYTES, start).decode(errors="replace").strip()

    @contextmanager
    def _explaining_the_end(self) -> Iterator[None]:
        try:
            yield
        except SerialException as error:
            if isinstance(error, SerialTimeoutException) or not self.is_open:
                raise
            with suppress(OSError):
                self._last_received += self._socket.recv(QUOTED_BYTES)
            # MicroPython prints a traceback on the line itself. Its last two lines say where and what.
            traceback = self._last_received.decode(errors="replace").partition("Traceback (most recent call last):")[2]
            words = ": ".join(line.strip() for line in traceback.strip().splitlines()[-2:]) or self.last_words()
            said = f" It said: {words}" if words else ""
            raise DeviceError(f"The program in {self.portstr} has stopped.{said}") from error

    def _parse_url(self) -> tuple[Board, dict[str, str]]:
        url = urlsplit(self.portstr)
        known = {board.emulator: board for board in BOARDS.values() if board.emulator}
        board = known.get(f"{url.scheme}://{url.netloc.lower()}{url.path.rstrip('/')}")
        if board is None:
            raise OptionError(f"{self.portstr} is not an emulated board. These are: {', '.join(known)}.")
        options = dict(parse_qsl(url.query.replace("+", "%2B"), keep_blank_values=True))
        if unknown := set(options) - set(self.url_options):
            raise OptionError(f"{board.emulator} takes {' and '.join(self.url_options)}, not {', '.join(unknown)}.")
        if "image" in options:
            path = Path(options["image"]).expanduser().resolve()
            if not path.is_file():
                raise DeviceError(f"The image {options['image']!r} is not a file.")
            options["image"] = str(path)
        return board, options

    def _start(self, command: Command, line: int) -> subprocess.Popen[bytes]:
        # The guard kills its process group when its stdin closes, which happens however this process ends.
        guard = subprocess.Popen(["/bin/sh", "-c", "read _; kill -KILL 0"], stdin=subprocess.PIPE, process_group=0)
        self._resources.enter_context(guard)
        self._resources.callback(guard.kill)
        inherited = [end.fileno() for end in self._child_sockets]
        child = subprocess.Popen(
            command, stdin=line, stdout=line, stderr=self._log, pass_fds=inherited, process_group=guard.pid
        )
        self._resources.enter_context(child)
        self._resources.callback(child.kill)
        for end in self._child_sockets:
            end.close()
        return child


def elf_file(path: str, machine: int) -> str:
    """`path`, if it is an ELF file for that `e_machine`. An emulator would run anything else as code, silently."""
    with open(path, "rb") as file:
        header = file.read(20)
    if header[:4] != b"\x7fELF" or int.from_bytes(header[18:], "little") != machine:
        raise DeviceError(f"{path} is not an ELF image for this board's CPU; `pio run` names it firmware.elf.")
    return path
