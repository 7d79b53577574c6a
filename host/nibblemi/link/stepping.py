"""Polls a ranking along, in requests short enough for progress and for a watchdog."""

from typing import NamedTuple

from .._core import MOST_STEPS, RESTART
from .channel import Channel
from .queries import Nonsense, fields
from .wire import Command, Status

AIM_SECONDS = 0.25


class Progress(NamedTuple):
    status: Status
    ranking_number: int
    picks: int


def most_steps(features: int, k: int) -> int:
    """A round scores each feature at most once, and plans at most a pass for each."""
    return 3 * (features + 1) * k


class Stepper:
    def __init__(self, channel: Channel, features: int, k: int, step_seconds: float) -> None:
        self._channel, self._step_seconds = channel, step_seconds
        self._steps = 8
        self._requests_left = most_steps(features, k)  # a request takes a step or more

    def step(self, restart: bool = False) -> Progress:
        self._requests_left -= 1
        if self._requests_left < 0:
            raise Nonsense("its ranking never ends")
        argument = self._steps + restart * RESTART
        reply = self._channel.ask(Command.RANK, argument, work_seconds=self._steps * self._step_seconds)
        number, picks, _ = fields(reply, "2H", Status.BUSY, Status.REPLAY)
        if self._channel.busy_seconds > 2 * AIM_SECONDS:
            self._steps = max(self._steps // 2, 1)
        elif self._channel.busy_seconds < AIM_SECONDS / 2 and reply.status == Status.BUSY:
            self._steps = min(2 * self._steps, MOST_STEPS)
        return Progress(reply.status, number, picks)
