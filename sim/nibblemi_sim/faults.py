"""What a bad cable does to the bytes going one way."""

import math
from collections import deque
from collections.abc import Callable
from dataclasses import dataclass, fields
from random import Random

from nibblemi.errors import OptionError

LONGEST_DELAY = 0.5
REMEMBERED_BURSTS = 4


@dataclass(frozen=True)
class Faults:
    """The options of a faulty:// URL. Each applies in both directions. A burst is one write, or one read."""

    seed: float = 0
    drop: float = 0
    """The chance that a byte is lost."""
    flip: float = 0
    """The chance that a byte has one bit inverted."""
    repeat: float = 0
    """The chance that a byte comes twice."""
    lose: float = 0
    """The chance that a whole burst is lost."""
    stale: float = 0
    """The chance that a burst is followed by a copy of a recent one, or of itself."""
    delay: float = 0
    """The chance that a burst, and all behind it, is held for up to LONGEST_DELAY seconds."""
    split: float = 0
    """The chance that a burst comes in pieces."""
    latency: float = 0
    """Seconds added to each round trip."""
    boot: float = 0
    """Seconds for which the device is deaf after opening and after a reboot. It prints boot text."""
    reboot: float = 0
    """The device reboots once it has been sent this many bytes."""
    reboots: float = 1
    """How many times it does so."""
    unplug: float = 0
    """The port vanishes once it has been sent this many bytes."""

    @classmethod
    def parse(cls, options: dict[str, str]) -> "Faults":
        numbers = {}
        for name, text in options.items():
            most = 1 if name in ("drop", "flip", "repeat", "lose", "stale", "delay", "split") else math.inf
            try:
                numbers[name] = float(text)
            except ValueError:
                numbers[name] = math.nan
            if not 0 <= numbers[name] <= most:
                wanted = "a chance from 0 to 1" if most == 1 else "a number, 0 or more"
                raise OptionError(f"In faulty://, {name} must be {wanted}, not {text!r}.")
        return cls(**numbers)


NAMES = tuple(field.name for field in fields(Faults))


class Wire:
    """Bursts come out in the order in which they went in."""

    def __init__(self, faults: Faults, direction: str, clock: Callable[[], float]) -> None:
        self._faults, self._clock = faults, clock
        self._random = Random(f"{faults.seed:g} {direction}")
        self._byte_chance = min(faults.drop + faults.flip + faults.repeat, 1.0)
        self._clean_bytes = self._next_gap()
        self._recent: deque[bytes] = deque(maxlen=REMEMBERED_BURSTS)
        self._on_the_way: deque[tuple[float, bytes]] = deque()

    def put(self, burst: bytes) -> None:
        faults, chance = self._faults, self._random.random
        self._recent.append(burst)
        if chance() < faults.lose:
            return
        if chance() < faults.stale:
            burst += self._random.choice(self._recent)
        burst = self._damaged(burst)
        due = self._clock() + faults.latency / 2
        if chance() < faults.delay:
            due += chance() * LONGEST_DELAY
        while burst:
            size = self._random.randint(1, len(burst)) if chance() < faults.split else len(burst)
            self._on_the_way.append((due, burst[:size]))
            burst = burst[size:]

    def take(self) -> bytes:
        """The next piece, if it has arrived."""
        if self._on_the_way and self._on_the_way[0][0] <= self._clock():
            return self._on_the_way.popleft()[1]
        return b""

    def _next_gap(self) -> float:
        """Geometric, which spares a draw for each byte."""
        if self._byte_chance in (0, 1):
            return 0 if self._byte_chance else math.inf
        return self._random.expovariate(-math.log1p(-self._byte_chance))

    def _damaged(self, burst: bytes) -> bytes:
        faults, result = self._faults, b""
        while self._clean_bytes < len(burst):
            at = int(self._clean_bytes)
            byte = burst[at]
            outcomes = (b"", bytes([byte ^ 1 << self._random.randrange(8)]), bytes([byte, byte]))
            (outcome,) = self._random.choices(outcomes, (faults.drop, faults.flip, faults.repeat))
            result += burst[:at] + outcome
            burst, self._clean_bytes = burst[at + 1 :], self._next_gap()
        self._clean_bytes -= len(burst)
        return result + burst
