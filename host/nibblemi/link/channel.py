"""Gets each request answered, over a line that may lose anything, by a device that may be slow.

Silence does not say which of the two it is. So the host sends a short HELLO after the request, and since a device
answers in order, an answer to that alone proves a loss. The request is then repeated at once, while a device that is
merely busy is given all the time that its work may take.
"""

import math
import secrets
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from difflib import SequenceMatcher

import serial

from ..errors import DeviceError, notice
from .port import PORT_ERRORS
from .wire import BITS_PER_BYTE, IS_REPLY, Command, Decoder, Reply, Request

Trace = Callable[[str], object]

MOST_LOSSES_IN_A_ROW = 64
CLEAN_RUN = 8  # requests with no loss or noise, after which a late reply means a slow device
NOTABLE_LOSSES = 20
QUIETER_LINE = "Use a shorter cable, or a lower baud rate at both ends."
FIRST_PROBE_SECONDS = 0.04  # more than a USB adapter's 16 ms each way
LONGEST_PROBE_GAP = 2.0
LONGEST_HELLO_GAP = 0.25
LONGEST_POLL_SECONDS = 1.0
USUAL_REPLY_BYTES = 64
QUOTED_BYTES = 120


class Silence(DeviceError):
    """No reply came in time."""


class Channel:
    def __init__(self, port: serial.SerialBase, timeout: float, trace: Trace | None = None) -> None:
        self.port, self.name, self.timeout, self._trace = port, port.portstr, timeout, trace
        self.seconds = 0.0
        """The clock of all time-outs. It stands still while this computer is suspended."""
        self.busy_seconds = 0.0
        """What the last reply took, beyond the line's own time."""
        # A simulated port brings its own time.
        self._clock: Callable[[], float] = getattr(port, "clock", time.monotonic)
        self._opened = self._ticked = self._clock()
        self._give_up_at = math.inf
        self._decoder = Decoder()
        self._junk = b""
        self._kept: list[Reply] | None = None
        self._sequence = self._losses = self._losses_in_a_row = self._damaged_replies = 0
        self._clean_requests = CLEAN_RUN
        self._slowest = dict.fromkeys(Command, 0.0)
        self.new_session()

    def new_session(self) -> None:
        self._session = secrets.randbits(32)

    @contextmanager
    def limited_to(self, seconds: float) -> Iterator[None]:
        """Bound the sum of all waits inside."""
        # A step that starts just before the limit must also end before it.
        self._give_up_at = self.seconds + seconds - self.timeout - LONGEST_POLL_SECONDS
        try:
            yield
        finally:
            self._give_up_at = math.inf

    @property
    def heard(self) -> str:
        """In quotes, the last of what has come since the last answer that was no reply; empty if nothing has."""
        junk = (self._junk + self._decoder.unfinished)[-QUOTED_BYTES:]
        return repr(junk).removeprefix("b") if junk else ""

    def ask(self, command: Command, argument: int = 0, extra: bytes = b"", work_seconds: float = 0.0) -> Reply:
        """`work_seconds` is the longest that the slowest device could be busy with it."""
        while not (reply := self.ask_once(command, argument, extra, work_seconds)):
            pass
        return reply

    def ask_all(self, command: Command, argument: int, work_seconds: float) -> list[Reply]:
        """For a request that may get many replies: those that arrived whole. `work_seconds` covers them all."""
        replies: list[Reply] = []
        self._kept = replies
        try:
            first = self.ask(command, argument, work_seconds=work_seconds)
            # A device answers in order, so this is answered after the last of them.
            self.ask(Command.HELLO, work_seconds=work_seconds)
        finally:
            self._kept = None
        return [reply for reply in replies if (reply.command, reply.sequence, reply.session) == first[:3]]

    def ask_once(self, command: Command, argument: int, extra: bytes, work_seconds: float) -> Reply | None:
        """None if the request or its reply was lost."""
        with self._using_port():
            reply = self._exchange(command, argument, extra, self.timeout + work_seconds)
        if reply:
            self._losses_in_a_row = 0
        else:
            self._note_loss()
        return reply

    def hello(self, seconds: float) -> Reply | None:
        """Repeat HELLO until it is answered, or for that long."""
        with self._using_port(), suppress(Silence):
            return self._exchange(Command.HELLO, 0, b"", seconds)
        return None

    def stay_silent(self, seconds: float) -> None:
        """Send nothing for that long, or until a reply comes to an earlier request."""
        with self._using_port():
            end = self._tick() + seconds
            while self.seconds < end and not self._receive():
                pass

    def raise_dtr(self) -> None:
        with self._using_port():
            self.port.dtr = self.port.rts = True

    def _note_loss(self) -> None:
        self._losses += 1
        self._losses_in_a_row += 1
        self._clean_requests = 0
        if self._losses == NOTABLE_LOSSES:
            notice(f"The line to {self.name} is noisy, which costs time but changes no result. {QUIETER_LINE}")
        if self._losses_in_a_row % MOST_LOSSES_IN_A_ROW == 0:
            raise self._too_noisy(f"{self._losses_in_a_row} requests in a row were lost")

    def _too_noisy(self, sign: str) -> DeviceError:
        return DeviceError(f"The line to {self.name} is too noisy: {sign}. {QUIETER_LINE}")

    @contextmanager
    def _using_port(self) -> Iterator[None]:
        if not self.port.is_open:
            raise DeviceError(f"The connection to {self.name} has been closed.")
        try:
            yield
        except PORT_ERRORS as error:
            raise DeviceError(f"The connection to {self.name} was lost: check the cable. ({error})") from error

    def _exchange(self, command: Command, argument: int, extra: bytes, patience: float) -> Reply | None:
        started = self._tick()
        damaged = damaged_before = self._damaged_replies
        request, line_seconds = self._send(command, argument, extra)
        due = started + line_seconds
        deadline = due + patience + 2 * self._slowest[command]
        probe_at = due + min(FIRST_PROBE_SECONDS + 1.5 * self._slowest[command], LONGEST_PROBE_GAP)
        gap, longest_gap = FIRST_PROBE_SECONDS, LONGEST_HELLO_GAP if command == Command.HELLO else LONGEST_PROBE_GAP
        probes: list[Request] = []
        while True:
            if replies := self._receive():
                # Any HELLO is as good as another.
                accepted = [request, *probes] if command == Command.HELLO else [request]
                if answer := _answer_to(accepted, replies):
                    break
                if _answer_to(probes, replies):
                    return None
            if self._damaged_replies > damaged:
                # The device is there, so a short handshake gets the whole time-out, and quick probes.
                damaged, gap = self._damaged_replies, FIRST_PROBE_SECONDS
                deadline = max(deadline, due + self.timeout)
            if self.seconds > deadline:
                if damaged > damaged_before or _is_damaged_reply(self._decoder.unfinished, self._session):
                    raise self._too_noisy("the device answers, but its replies arrive damaged")
                raise Silence(
                    f"The device on {self.name} stopped answering: nothing valid came for {self.seconds - started:.0f} "
                    "s. Check its cable and its power, and reset it."
                    + (f" It said {self.heard}." if self.heard else "")
                )
            if self.seconds >= probe_at:
                probe, probe_seconds = self._send(Command.HELLO)
                probes.append(probe)
                gap = min(1.5 * gap, longest_gap)
                probe_at = self.seconds + probe_seconds + gap
        self._note_answer(command, max(self.seconds - due, 0.0))
        # A device that is still answering probes might not keep up with the next request.
        end = self.seconds + FIRST_PROBE_SECONDS + line_seconds
        while probes and not _answer_to(probes[-1:], replies) and self.seconds < end:
            replies = self._receive()
        return answer

    def _note_answer(self, command: Command, busy_seconds: float) -> None:
        """On a bad line, a late reply may be a copy that a probe set off. To learn from it would delay the next probe,
        and so the next such reply, without end."""
        self._junk = b""
        self.busy_seconds = busy_seconds
        learnt = busy_seconds if self._clean_requests >= CLEAN_RUN and command != Command.HELLO else 0.0
        self._slowest[command] = max(min(learnt, self.timeout), 0.9 * self._slowest[command])
        self._clean_requests += 1

    def _send(self, command: Command, argument: int = 0, extra: bytes = b"") -> tuple[Request, float]:
        """Also the time that it and its reply spend on the line."""
        self._sequence = (self._sequence + 1) % 2**16
        request = Request(command, self._sequence, self._session, argument, extra)
        framed = request.framed()
        line_seconds = (len(framed) + USUAL_REPLY_BYTES) * BITS_PER_BYTE / self.port.baudrate
        self._show(">", request)
        try:
            self.port.write(framed)
        except serial.SerialTimeoutException:
            # pyserial also says this if the computer was suspended in the write. Any request may be repeated.
            self.port.write(framed)
        self._tick(line_seconds)
        return request, line_seconds

    def _receive(self) -> list[Reply]:
        received = self.port.read(self.port.in_waiting or 1)
        self._tick()
        if not received:
            return []
        replies = []
        for item in self._decoder.feed(received):
            if isinstance(item, Reply):
                self._show("<", item)
                replies.append(item)
            else:
                self._show("?", item)
                self._junk = (self._junk + item)[-QUOTED_BYTES:]
                if _is_damaged_reply(item, self._session):
                    self._damaged_replies += 1
                    self._clean_requests = 0
        if self._kept is not None:
            self._kept += replies
        return replies

    def _tick(self, line_seconds: float = 0.0) -> float:
        """Bring `seconds` up to date. If far more has passed than one read or write takes, this computer was suspended
        or busy, and the device is not to blame."""
        last, self._ticked = self._ticked, self._clock()
        self.seconds += min(self._ticked - last, line_seconds + LONGEST_POLL_SECONDS)
        if self.seconds > self._give_up_at:
            raise self._too_noisy("the job has reached its time limit")
        return self.seconds

    def _show(self, direction: str, item: object) -> None:
        if self._trace:
            self._trace(f"{self._clock() - self._opened:8.3f} {direction} {item}")


def _answer_to(requests: list[Request], replies: list[Reply]) -> Reply | None:
    for reply in replies:
        if any(map(reply.answers, requests)):
            return reply
    return None


def _is_damaged_reply(junk: bytes, session: int) -> bool:
    """It starts with most of the marks of a reply to HELLO, in order, and is no echo of the request."""
    marks = bytes([Command.HELLO | IS_REPLY]) + session.to_bytes(4, "little")
    found = sum(block.size for block in SequenceMatcher(None, marks, junk[:9]).get_matching_blocks())
    return found >= 3 and junk[1] != Command.HELLO
