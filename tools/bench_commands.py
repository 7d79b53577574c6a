"""Times the commands as whole processes, and the public functions, on a tiny, a long and a wide table.

Times are by the clock, so it needs an idle machine."""

import subprocess
import sys
import time
import warnings
from collections.abc import Callable
from contextlib import chdir
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd
from suites import markdown, run_suites

import nibblemi

SHAPES = ((300, 5), (100_000, 120), (400, 1_500))
HEADINGS = [f"{rows:,} x {features:,}" for rows, features in SHAPES]
WITHOUT_DATA = ("--help", "ports", "plan --features 561 --classes 6 --rows 10000 --board stm32f405")
ON_DATA = (
    "inspect",
    "rank",
    "rank --bits 4",
    "rank -k auto",
    "compare",
    "export -o job.h",
    "plan --ram 256K",
    "sweep",
    "rsfs",
    "shrink",
    "train -o model.h",
)


def on_sim(X: pd.DataFrame, y: np.ndarray) -> None:
    with nibblemi.connect("sim://") as device:
        device.rank(X, y)


def node(X: pd.DataFrame, y: np.ndarray) -> nibblemi.Node:
    return nibblemi.Node.from_data(X, y, layout="one-pass", ram="256K").push(X, y)


FUNCTIONS: dict[str, Callable[[pd.DataFrame, np.ndarray], object]] = {
    "`read`": lambda X, y: nibblemi.read(file_name(X.shape)),
    "`rank`": nibblemi.rank,
    "`rank`, 4 bits": partial(nibblemi.rank, bits=4),
    '`rank`, `k="auto"`': partial(nibblemi.rank, k="auto"),
    "`rank`, `mdl` bins": partial(nibblemi.rank, binning="mdl"),
    "`Device.rank` on `sim://`": on_sim,
    "`mutual_information`": nibblemi.mutual_information,
    "`window_features` of 20 rows": partial(nibblemi.window_features, window=20),
    "`export`": partial(nibblemi.export, path="job.h"),
    "`Node`: make, push, predict": lambda X, y: node(X, y).predict(X),
    "`merge` of 20 such nodes": lambda X, y: nibblemi.merge([node(X, y)] * 20).rank(),
    "`MISelector.fit`": lambda X, y: nibblemi.MISelector().fit(X, y),
    "`C45Classifier.fit`": lambda X, y: nibblemi.C45Classifier().fit(X, y),
    "`ValueSelector.fit_resample`": lambda X, y: nibblemi.ValueSelector().fit_resample(X, y),
    "`RSFS.fit`": lambda X, y: nibblemi.RSFS().fit(X, y),
    "`plan` for 256 KB": partial(nibblemi.plan, ram="256K"),
    "`sweep`": nibblemi.sweep,
    "`shrink`": nibblemi.shrink,
    "`train`": nibblemi.train,
}


def recording(rows: int, features: int) -> tuple[pd.DataFrame, np.ndarray]:
    """Five activities in runs of 20 rows, seen through correlated, noisy sensors."""
    random = np.random.default_rng(rows)
    y = np.repeat(random.permutation(rows // 20) % 5, 20)
    hidden = random.normal(size=(5, 6))[y] + random.normal(size=(rows, 6))
    mixing = random.normal(size=(6, features)) * (random.random((6, features)) < 0.2)
    X = hidden @ mixing + random.normal(size=(rows, features))
    return pd.DataFrame(X.round(3)).add_prefix("s"), y


def file_name(shape: tuple[int, ...]) -> str:
    return "data{}x{}.csv".format(*shape)


def saved_recordings() -> list[tuple[pd.DataFrame, np.ndarray]]:
    recordings = [recording(*shape) for shape in SHAPES]
    for X, y in recordings:
        X.assign(label=y).to_csv(file_name(X.shape), index=False)
    return recordings


def seconds(work: Callable[..., object], *arguments: object) -> str:
    """The best of three, or one run if that takes over three seconds."""
    times: list[float] = []
    while len(times) < 3 and min(times, default=0) < 3:
        start = time.perf_counter()
        work(*arguments)
        times.append(time.perf_counter() - start)
    return np.format_float_positional(min(times), precision=2, fractional=False, trim="-")


def command(*arguments: str) -> None:
    subprocess.run([Path(sys.executable).with_name("nibblemi"), *arguments], check=True, capture_output=True)


def commands() -> None:
    markdown(["command", "seconds"], ([f"`{line}`", seconds(command, *line.split())] for line in WITHOUT_DATA))
    files = [file_name(X.shape) for X, _ in saved_recordings()]
    rows = ([f"`{line}`", *(seconds(command, *line.split(), file) for file in files)] for line in ON_DATA)
    markdown(["command", *HEADINGS], rows)


def functions() -> None:
    warnings.simplefilter("ignore", nibblemi.NibblemiWarning)
    recordings = saved_recordings()
    rows = ([name, *(seconds(function, X, y) for X, y in recordings)] for name, function in FUNCTIONS.items())
    markdown(["function", *HEADINGS], rows)


if __name__ == "__main__":
    with TemporaryDirectory() as folder, chdir(folder):
        run_suites(__doc__, commands, functions)
