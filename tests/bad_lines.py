"""Seeded jobs over seeded faulty lines, for the tests and for tools/faulty_jobs.py."""

import warnings
from functools import cache
from random import Random
from typing import NamedTuple
from unittest.mock import patch
from urllib.parse import urlencode

import numpy as np

import nibblemi
from nibblemi.link.port import open_port
from nibblemi.link.transfer import Transfer

HANDSHAKE_LIMIT = 30

JOBS = [
    {"layout": "pairs", "bits": 5},
    {"layout": "pairs", "bits": 4, "criterion": "jmi", "overflow": "halve"},
    {"layout": "replay", "bits": 6, "ram": 700},
    {"layout": "replay", "bits": 16, "criterion": "cmim", "ram": 2400},
    {"layout": "sample", "bits": 8, "ram": 1100},
    {"layout": "sample", "bits": 16, "criterion": "miq", "ram": 1300},
]


@cache
def sensor_rows(rows=500, features=8):
    """Every feature follows the class a little, so that one row more or less changes the scores."""
    rng = np.random.default_rng(0)
    y = rng.integers(3, size=rows)
    return (rng.normal(size=(rows, features)) + y[:, None] * rng.random(features)).astype(np.float32), y


@cache
def clean_result(job):
    return nibblemi.rank(*sensor_rows(), k=4, counters=True, **JOBS[job])


def outcome_of(ranking):
    return ranking.indices, ranking.scores, ranking.relevance, ranking.redundancy, ranking.counters


def every_fault(seed):
    """A mixture, from harmless to hopeless."""
    rng = Random(seed)
    choices = {
        "drop": [1e-4, 1e-3, 5e-3],
        "flip": [1e-4, 1e-3, 5e-3, 0.1],
        "repeat": [1e-4, 1e-3, 5e-3],
        "lose": [0.02, 0.3],
        "stale": [0.05, 0.5],
        "delay": [0.02, 0.2],
        "split": [0.5, 0.9],
        "latency": [0.016, 0.1],
        "boot": [0.3, 2],
        "reboot": range(100, 6000),
        "reboots": [2, 3, 100],
    }
    faults = {name: rng.choice(values) for name, values in choices.items() if rng.random() < 0.4}
    return faults | ({"unplug": rng.randrange(1, 4000)} if rng.random() < 0.05 else {})


def hopeless_faults(seed):
    """Lines that are only just alive, where waits could add up."""
    rng = Random(seed)
    noise = {rng.choice(["flip", "drop", "repeat"]): rng.choice([0.01, 0.02, 0.03, 0.05, 0.2])}
    return noise | {name: rng.choice([0, 0.5, 0.9 if name == "lose" else 1]) for name in ("stale", "delay", "lose")}


class Trial(NamedTuple):
    finished: bool
    wrong: bool
    seconds: float
    reboots: int
    limit: float
    """The seconds that docs/devices.md allows the handshake and the job."""
    error: str


def trial(seed, faults, port=None):
    """One job. Anything but a ranking or a DeviceError is raised."""
    rng, job = Random(seed), seed % len(JOBS)
    port = port or f"sim://?frame={rng.choice([64, 256, 1024])}"
    line = open_port(f"faulty://{port}{'&' if '?' in port else '?'}{urlencode(faults | {'seed': seed})}", 115200, 10)
    started, ranking, error, limits = line.clock(), None, "", [HANDSHAKE_LIMIT]

    def noted_limit(transfer, counters, time_limit=Transfer.time_limit):
        limits.append(time_limit(transfer, counters))
        return limits[-1]

    with (
        patch("secrets.randbits", Random(seed).getrandbits),
        patch.object(Transfer, "time_limit", noted_limit),
        warnings.catch_warnings(action="ignore"),
    ):
        try:
            with nibblemi.connect(line) as device:
                samples = rng.choice(["codes", "codes", "float32"])
                ranking = device.rank(*sensor_rows(), k=4, counters=True, samples=samples, **JOBS[job])
        except nibblemi.DeviceError as failure:
            error = str(failure)
    wrong = ranking is not None and outcome_of(ranking) != outcome_of(clean_result(job))
    return Trial(ranking is not None, wrong, line.clock() - started, line.reboots, sum(limits), error)
