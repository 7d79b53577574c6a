"""Times every command as a whole process, and every public function, on a tiny and on a large input."""

import os
import subprocess
import sys
import time
import warnings
from collections.abc import Callable
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd

import nibblemi
from nibblemi.cli.output import print_table

SHAPES = {"5,000 x 24": (5_000, 24), "100,000 x 120": (100_000, 120)}
BARE = ("--help", "ports", "plan --features 561 --classes 6 --rows 10000 --board stm32f405")
ON_DATA = (
    "rank",
    "rank --bits 4",
    "rank -k auto",
    "inspect",
    "compare",
    "export -o job.h",
    "plan --ram 16K",
    "sweep",
    "rsfs",
    "shrink",
    "train -o model.h",
)


def on_sim(X: pd.DataFrame, y: np.ndarray) -> None:
    with nibblemi.connect("sim://") as device:
        device.rank(X, y)


FUNCTIONS: dict[str, Callable[[pd.DataFrame, np.ndarray], object]] = {
    "read": lambda X, y: nibblemi.read("data.csv"),
    "rank": nibblemi.rank,
    "rank, bits=4": lambda X, y: nibblemi.rank(X, y, bits=4),
    "rank, jmi": lambda X, y: nibblemi.rank(X, y, criterion="jmi"),
    "Device.rank on sim://": on_sim,
    "mutual_information": nibblemi.mutual_information,
    "window_features": lambda X, y: nibblemi.window_features(X, y, 20),
    "export": lambda X, y: nibblemi.export(X, y, "job.h"),
    "Node, push, rank": lambda X, y: nibblemi.Node.from_data(X, y).push(X, y).rank(),
    "Node, push, predict": lambda X, y: nibblemi.Node.from_data(X, y, layout="sample").push(X, y).predict(X),
    "merge of 50 nodes": lambda X, y: nibblemi.merge([nibblemi.Node.from_data(X, y).push(X[:99], y[:99])] * 50),
    "MISelector.fit": lambda X, y: nibblemi.MISelector().fit(X, y),
    "C45Classifier.fit": lambda X, y: nibblemi.C45Classifier().fit(X, y),
    "ValueSelector.fit_resample": lambda X, y: nibblemi.ValueSelector().fit_resample(X, y),
    "RSFS.fit": lambda X, y: nibblemi.RSFS().fit(X, y),
    "plan": lambda X, y: nibblemi.plan(X, y, ram="16K"),
    "sweep": nibblemi.sweep,
    "train": nibblemi.train,
}


def recording(rows: int, features: int) -> tuple[pd.DataFrame, np.ndarray]:
    """Five activities in runs of 100 rows, seen through correlated, noisy sensors."""
    random = np.random.default_rng(rows)
    y = np.repeat(random.integers(5, size=rows // 100), 100)
    hidden = random.normal(size=(5, 6))[y] + random.normal(size=(rows, 6))
    X = hidden @ (random.normal(size=(6, features)) * (random.random((6, features)) < 0.2)) + random.normal(
        size=(rows, features)
    )
    return pd.DataFrame(X.round(3)).add_prefix("s"), y


def seconds(work: Callable[..., object], *arguments: object) -> str:
    """The best of three, or one run if that takes over three seconds."""
    times: list[float] = []
    while len(times) < 3 and min(times, default=0) < 3:
        start = time.perf_counter()
        work(*arguments)
        times.append(time.perf_counter() - start)
    return f"{min(times):.3f}" if min(times) < 0.1 else f"{min(times):.2f}"


def process(*arguments: str) -> None:
    subprocess.run([Path(sys.executable).with_name("nibblemi"), *arguments], check=True, capture_output=True)


def main() -> None:
    warnings.simplefilter("ignore", nibblemi.NibblemiWarning)
    table = {f"nibblemi {line}": [seconds(process, *line.split()), ""] for line in BARE}
    for shape in SHAPES.values():
        X, y = recording(*shape)
        X.assign(label=y).to_csv("data.csv", index=False)
        for line in ON_DATA:
            table.setdefault(f"nibblemi {line}", []).append(seconds(process, *line.split(), "data.csv"))
        for name, function in FUNCTIONS.items():
            table.setdefault(name, []).append(seconds(function, X, y))
    print_table(["seconds", *SHAPES], ([name, *times] for name, times in table.items()), left=["seconds"])


if __name__ == "__main__":
    with TemporaryDirectory() as folder:
        os.chdir(folder)
        main()
