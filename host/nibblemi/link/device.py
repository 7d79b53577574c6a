"""A device at the far end of a serial line."""

import math
import os
import sys
import threading
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from functools import partial
from numbers import Real
from typing import Any, Self, Unpack

import serial

from .. import boards
from ..errors import DeviceError, OptionError, notice
from ..fewbit.layout import fit
from ..options import DEVICE_BITS, Options, RankOptions, shows_options
from ..ranking import Cut, ranking_of, shape_of
from ..result import Ranking
from ..support.checks import require_count
from .channel import Channel, Silence, Trace
from .handshake import HELD_BOOT_LOADER_SECONDS, DeviceInfo, boot_seconds, identify
from .live import read_ranking
from .port import POLL_SECONDS, PORT_ERRORS, open_port
from .pulling import read_state
from .queries import JobLost
from .stream import rows_of
from .transfer import Transfer

MOST_ATTEMPTS = 5
SHORTEST_BOOT_SECONDS = 0.3


class Device:
    """Made by `connect`. Close it, or use it in a `with` statement. Calls from several threads take turns."""

    def __init__(self, channel: Channel, may_raise_dtr: bool = False) -> None:
        self._channel = channel
        self._turn = threading.RLock()
        started = channel.seconds
        self.info: DeviceInfo = identify(channel, may_raise_dtr)
        slow = channel.seconds - started > SHORTEST_BOOT_SECONDS
        if self.info.live and isinstance(self.port, serial.Serial) and slow:
            notice(
                "The board was slow to answer, so opening the port may have reset it, and its counts with it. "
                "Connect before it starts counting, or disable its automatic reset."
            )

    @property
    def port(self) -> serial.SerialBase:
        return self._channel.port

    @shows_options(bits=DEVICE_BITS)
    def rank(
        self,
        X: Any,
        y: Any,
        *,
        samples: str = "codes",
        sample_weight: Any = None,
        log_table: Sequence[int] = (),
        counters: bool = False,
        batch: int | None = None,
        **options: Unpack[RankOptions],
    ) -> Ranking:
        """Like `nibblemi.rank`, with the counting and the selection done by the device, at 16 bits by default.

        `samples` is "codes" to bin on this computer, or "int16" or "float32" to have the device do it. `batch` limits
        the bytes of rows in one request. If the device restarts, so does the job.
        """
        if options.setdefault("bits", DEVICE_BITS) == 64:
            raise OptionError("A device counts with 4 to 16 bits. For 64 bits, rank on this computer, without a port.")
        settings = Options.of(**options)
        if batch is not None:
            require_count("batch", batch)
        if self.info.live:
            raise DeviceError(
                f"The device on {self._channel.name} counts its own samples, and takes no jobs. `nibblemi watch` shows "
                "its ranking; `nibblemi flash` replaces its firmware."
            )
        rows = rows_of(X, y, settings, samples, sample_weight)
        cut = Cut(rows.coded, settings)
        # The counters are those of the whole job.
        may_stop_early = (settings.k == "auto" or settings.threshold is not None) and not counters

        def new_transfer() -> Transfer:
            shape = shape_of(rows.coded)
            job = fit(shape, settings, self.info.ram, log_table=log_table, samples=samples, edges=rows.edges)
            return Transfer(self._channel, job.with_commonest(rows.coded), self.info.frame, batch)

        with self._turn, self._channel.limited_to((transfer := new_transfer()).time_limit(counters)):
            for attempt in range(MOST_ATTEMPTS):
                if attempt:
                    notice("The device restarted, so the job starts again.")
                    self.info = identify(self._channel)
                    transfer = new_transfer()
                with suppress(JobLost), self._waiting_out_a_boot_loader():
                    picks = transfer.run(rows, cut.is_known if may_stop_early else None)
                    tables = transfer.tables() if counters else None
                    job, passes = transfer.job, transfer.passes
                    return ranking_of(rows.coded, settings, picks, job, passes=passes, tables=tables, cut=cut)
        raise DeviceError(
            f"The device on {self._channel.name} keeps restarting: it lost the job {MOST_ATTEMPTS} times. "
            "Check its power supply and its watchdog."
        )

    @contextmanager
    def _waiting_out_a_boot_loader(self) -> Iterator[None]:
        """If a Mega resets in a job, the host's own probes hold it in its boot loader."""
        try:
            yield
        except Silence as silence:
            board = boards.BOARDS.get(self.info.board)
            if board and board.boot_seconds:
                self._channel.stay_silent(HELD_BOOT_LOADER_SECONDS)
                if self._channel.hello(self._channel.timeout):
                    raise JobLost("The device restarted.") from silence
            raise

    def ranking(self) -> Ranking:
        """A live device's ranking of the rows that it has counted so far. The counts stay as they are."""
        self._require_live()
        with self._turn:
            return read_ranking(self._channel)

    def state(self) -> bytes:
        """A live device's saved state, for `Node.load` or `nibblemi merge`."""
        self._require_live()
        with self._turn:
            return read_state(self._channel)

    def _require_live(self) -> None:
        if not self.info.live:
            raise DeviceError(
                f"The device on {self._channel.name} counts no samples of its own: it runs jobs for `nibblemi rank "
                "--port`. Firmware shows its own ranking with nmi_device_show."
            )

    def close(self) -> None:
        """Free the port, once any call in another thread has ended."""
        with self._turn:
            _close(self.port)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def __repr__(self) -> str:
        return f"<Device {self.info.board} on {self._channel.name}>"


def connect(
    url: str | os.PathLike[str] | serial.SerialBase,
    baud: int = boards.DEFAULT_BAUD,
    trace: bool | Trace = False,
    timeout: float = 10.0,
    *,
    dtr: bool | None = None,
    rts: bool | None = None,
) -> Device:
    """Open a port, and wait for the device on it to answer the handshake.

    `url` is a port's name, "auto" for the only USB port, "sim://", an emulated board such as "qemu://stm32f405", any
    pyserial URL, or an open pyserial port, which keeps its own rate. `trace` is True to print the frames on stderr,
    or a function that takes each line. A device has `timeout` seconds to answer, on top of what its work may take.
    `dtr` and `rts` hold those signals high (True) or low (False); by default they are set to suit the board.

    >>> with connect("sim://") as device:
    ...     device.rank([[0, 1], [0, 0], [1, 1], [1, 0]], ["off", "off", "on", "on"], k=1).indices
    [0]
    """
    require_count("baud", baud)
    if not (isinstance(timeout, Real) and 0 < timeout < math.inf):
        raise OptionError(f"timeout must be a number of seconds above 0, not {timeout!r}.")
    for name, level in {"dtr": dtr, "rts": rts}.items():
        if level not in (None, True, False):
            raise OptionError(f"{name} must be True, False or None, not {level!r}.")
        if level is not None and isinstance(url, serial.SerialBase):
            raise OptionError(f"An open port keeps its own signals: set its {name} before you open it.")
    if isinstance(url, serial.SerialBase):
        port = url
        port.timeout = POLL_SECONDS
    elif isinstance(url, str | os.PathLike):
        port = open_port(boards.find_port() if url == "auto" else os.fspath(url), baud, timeout, dtr, rts)
    else:
        raise OptionError(f"A port is a name or a URL, such as /dev/ttyUSB0 or sim://, not {url!r}.")
    show = trace if callable(trace) else partial(print, file=sys.stderr) if trace else None
    with ExitStack() as on_failure:
        on_failure.callback(_close, port)
        channel = Channel(port, timeout, show)
        likely = boards.boards_on(channel.name)
        if likely is not None and port.dtr:
            channel.stay_silent(boot_seconds(likely))  # the rise of DTR may have reset it
        # DTR would reset most known boards, and is already up for the others.
        device = Device(channel, may_raise_dtr=dtr is None and rts is None and not likely)
        on_failure.pop_all()
    return device


def _close(port: serial.SerialBase) -> None:
    with suppress(*PORT_ERRORS):  # a port that has vanished cannot even be closed
        port.close()
