"""Times the reader against bare `pandas.read_csv` on made-up files, and measures what ranking a large log takes.

python tools/bench_reader.py [--log-megabytes 300] [--cap-gigabytes 3] [--only tables|files|log]
"""

import argparse
import os
import resource
import subprocess
import sys
import tempfile
import time
import warnings
from collections.abc import Callable
from pathlib import Path

import numpy as np
import pandas as pd
from suites import markdown

import nibblemi

SHAPES = ((5_000, 24), (50_000, 50), (500_000, 50), (100, 2_000), (100, 20_000))
SMALL_FILES = 5_000
CLASSES = ("rest", "walk", "run")


def best_seconds(*calls: Callable[[], object]) -> list[float]:
    """The CPU time of each, interleaved, as the best of three runs."""

    def seconds(call: Callable[[], object]) -> float:
        start = time.process_time()
        call()
        return time.process_time() - start

    return np.min([[seconds(call) for call in calls] for _ in range(3)], axis=0).tolist()


def against_pandas(title: str, source: Path, paths: list[Path]) -> list[str]:
    bare, ours = best_seconds(lambda: [pd.read_csv(path) for path in paths], lambda: nibblemi.read(source))
    size = sum(path.stat().st_size for path in paths) / 1e6
    return [title, f"{size:.1f}", f"{bare:.3f}", f"{ours:.3f}", f"{ours / bare:.2f}"]


def one_table(folder: Path, rows: int, columns: int) -> list[str]:
    random = np.random.default_rng(0)
    block = pd.DataFrame(random.normal(size=(min(rows, 50_000), columns)).round(3)).add_prefix("f")
    header, _, body = block.assign(label=random.choice(CLASSES, len(block))).to_csv(index=False).partition("\n")
    path = folder / "table.csv"
    path.write_text(f"{header}\n{body * (rows // len(block))}")
    return against_pandas(f"{rows:,} x {columns:,}", path, [path])


def small_files(folder: Path, header: bool) -> list[str]:
    random, place = np.random.default_rng(0), folder / f"takes-{header}"
    place.mkdir()
    paths = [place / f"{CLASSES[take % 3]}.{take}.csv" for take in range(SMALL_FILES)]
    for path in paths:
        rows = np.c_[np.arange(100) * 16, random.normal(size=(100, 3))]
        names = "timestamp,aX,aY,aZ" if header else ""
        np.savetxt(path, rows, ("%d", "%.3f", "%.3f", "%.3f"), ",", header=names, comments="")
    return against_pandas(f"{SMALL_FILES:,} files of 100 x 4" + ("" if header else ", no header"), place, paths)


def write_log(path: Path, megabytes: int, channels: int = 12) -> None:
    """12-bit readings, in runs of one class. One channel follows the class."""
    random, blocks = np.random.default_rng(0), []
    for number, name in enumerate(CLASSES * 4):
        readings = random.integers(0, 4096, (20_000, channels))
        readings[:, 3] += 500 * (number % len(CLASSES))
        blocks.append(pd.DataFrame(readings).assign(label=name).to_csv(header=False, index=False))
    with path.open("w") as file:
        file.write(",".join([*(f"adc{c}" for c in range(channels)), "label\n"]))
        while file.tell() < megabytes * 1e6:
            file.write(blocks[0])
            blocks.append(blocks.pop(0))


def command_cost(arguments: list[str], cap_gigabytes: float | None) -> tuple[float, float]:
    """CPU seconds and peak megabytes."""

    def limit() -> None:
        if cap_gigabytes:
            resource.setrlimit(resource.RLIMIT_AS, (int(cap_gigabytes * 1e9),) * 2)

    process = subprocess.Popen(
        [sys.executable, "-m", "nibblemi", *arguments], stdout=subprocess.DEVNULL, preexec_fn=limit
    )
    _, status, usage = os.wait4(process.pid, 0)
    if status:
        sys.exit(f"nibblemi {' '.join(arguments)} failed.")
    return usage.ru_utime + usage.ru_stime, usage.ru_maxrss * 1024 / 1e6


def large_log(folder: Path, megabytes: int, cap_gigabytes: float | None) -> None:
    path = folder / "log.csv"
    write_log(path, megabytes)
    commands = {
        "rank example:digits": ["rank", "example:digits"],
        f"rank, {megabytes:,} MB": ["rank", str(path)],
        f"rank --window 256, {megabytes:,} MB": ["rank", str(path), "--window", "256"],
    }
    costs = {title: command_cost(arguments, cap_gigabytes) for title, arguments in commands.items()}
    markdown(
        ["command", "CPU, s", "peak, MB"],
        ([title, f"{cpu:.1f}", f"{peak:.0f}"] for title, (cpu, peak) in costs.items()),
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--log-megabytes", type=int, default=300)
    parser.add_argument("--cap-gigabytes", type=float, help="Limit each command's address space.")
    parser.add_argument("--only", choices=("tables", "files", "log"))
    given = parser.parse_args()
    warnings.simplefilter("ignore", nibblemi.NibblemiWarning)
    headings = ["rows x features", "MB", "pandas, s", "read, s", "ratio"]
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        # A child's peak memory counts what its parent held when it started, so the log comes first.
        if given.only in (None, "log"):
            large_log(folder, given.log_megabytes, given.cap_gigabytes)
        if given.only in (None, "tables"):
            markdown(headings, (one_table(folder, *shape) for shape in SHAPES))
        if given.only in (None, "files"):
            markdown(headings, (small_files(folder, header) for header in (True, False)))


if __name__ == "__main__":
    main()
