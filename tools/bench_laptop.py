"""Times nibblemi.rank against praznik on the same data, checks that the picks are equal, and prints the tables of
docs/measurements/speed.md.

    python tools/bench_laptop.py [TABLE ...]

Needs Rscript on PATH with the praznik package (conda-forge: r-praznik). The two take turns, and each time is the best
of several, in CPU time, so other work on the machine matters little. Only the table `threads` needs an idle machine.
praznik's time leaves out reading the data, and it gets codes as factors, its fastest input.
"""

import argparse
import os
import subprocess
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import partial
from itertools import chain, product
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy import sparse
from suites import markdown

import nibblemi
from nibblemi import _kernels

K = 50
TEXTBOOK = {"preset": "textbook"}
CRITERIA = ("mrmr", "jmi", "cmim")
Row = dict[str, str]


@dataclass(frozen=True)
class Case:
    rows: int
    features: int
    levels: int
    classes: int = 2
    skewed: bool = False
    signal: bool = False

    @property
    def shape(self) -> str:
        return f"{self.rows:,} x {self.features:,}"

    def __str__(self) -> str:
        notes = [f"{self.classes} classes"] * (self.classes > 2) + ["skewed"] * self.skewed + ["signal"] * self.signal
        return ", ".join([self.shape, f"{self.levels} levels", *notes])

    def data(self) -> tuple[NDArray, NDArray]:
        """Without `signal` it is all noise, where the least work can be skipped."""
        rng = np.random.default_rng(0)
        y = rng.integers(self.classes, size=self.rows, dtype=np.uint8)
        values = rng.random((self.rows, self.features), np.float32)
        if self.signal:
            lean = (0.3 * rng.random(self.features) ** 4).astype(np.float32)
            values = values * (1 - lean) + lean * y[:, None] / self.classes
        return (values ** (6 if self.skewed else 1) * self.levels).astype(np.uint8), y


LARGE = [Case(10_000, 561, 10), Case(6000, 5000, 8), Case(500_000, 50, 8)]


def best_time(call: Callable[[], object], clock: Callable[[], float] = time.process_time) -> float:
    """Of at least two calls, and as many as fit in 0.15 s."""
    times: list[float] = []
    while len(times) < 2 or sum(times) < 0.15:
        started = clock()
        call()
        times.append(clock() - started)
    return min(times)


def milliseconds(seconds: float) -> str:
    return f"{float(f'{seconds * 1000:.3g}'):,g} ms"


class Race:
    """praznik in a process of its own, which holds one data set."""

    def __init__(self, peer: subprocess.Popen, X: NDArray, y: NDArray, rounds: int) -> None:
        self.peer, self.X, self.y, self.rounds = peer, X, y, rounds

    def run(self, entries: dict[str, dict[str, Any]], criterion: str = "mrmr", threads: int = 1) -> Row:
        """For each entry, our time and how many times as fast that is. An entry holds options of `rank`, and may hold
        another `X` or `y`, and the `kernels` to use."""
        k = min(K, self.X.shape[1])
        common = {"X": self.X, "y": self.y, "k": k, "criterion": criterion, "n_jobs": threads}
        clock = time.process_time if threads == 1 else time.perf_counter
        theirs, ours = np.inf, dict.fromkeys(entries, np.inf)
        for _ in range(self.rounds):
            seconds, picks = self._ask(criterion, k, threads)
            theirs = min(theirs, seconds)
            for name, entry in entries.items():
                ours[name] = min(ours[name], best_time(partial(rank, **common | entry), clock))
        row = {"praznik": milliseconds(theirs)}
        for name, entry in entries.items():
            comparable = self.X.dtype == np.uint8 and entry.get("preset") and "bits" not in entry
            note = difference(picks, common | entry) if comparable else ""
            row[name] = f"{milliseconds(ours[name])}: {theirs / ours[name]:.{1 if theirs > ours[name] else 2}f}{note}"
        return row

    def _ask(self, criterion: str, k: int, threads: int) -> tuple[float, list[int]]:
        assert self.peer.stdin and self.peer.stdout
        print(criterion.upper(), k, threads, file=self.peer.stdin, flush=True)
        cpu, wall, *picks = self.peer.stdout.readline().split()
        return float(cpu if threads == 1 else wall), [int(pick) - 1 for pick in picks]


@contextmanager
def race(X: NDArray, y: NDArray, rounds: int = 3, threads: int = 1) -> Iterator[Race]:
    with tempfile.TemporaryDirectory() as folder:
        X.T.tofile(Path(folder, "X"))
        y.tofile(Path(folder, "y"))
        command = ["Rscript", str(Path(__file__).with_suffix(".R")), folder, *map(str, (*X.shape, X.itemsize))]
        environment = os.environ | {"OMP_NUM_THREADS": str(threads)}
        with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, env=environment, text=True) as r:
            yield Race(r, X, y, rounds)


SETS = _kernels.instruction_sets()
# What most laptops have, even where the machine has more.
USUAL_SET = "avx2" if "avx2" in SETS else SETS[0]


def rank(kernels: str = USUAL_SET, **arguments: Any) -> nibblemi.Ranking:
    _kernels.instruction_sets(kernels)
    return nibblemi.rank(**arguments)


def difference(picks: list[int], arguments: dict[str, Any]) -> str:
    """A note if praznik's picks are not ours. Its CMIM stops early once scores reach 0."""
    if rank(**arguments).indices[: len(picks)] == picks:
        return ""
    # praznik lets rounding errors settle ties. Each of its picks must still score as well as our best at that step.
    theirs = rank(**arguments | {"k": len(picks), "keep": picks}).scores
    best = [rank(**arguments | {"k": at + 1, "keep": picks[:at]}).scores[-1] for at in range(len(picks))]
    return " (ties)" if np.allclose(theirs, best, rtol=0, atol=1e-9) else " (PICKS DIFFER)"


def floats() -> Iterator[Row]:
    """praznik cuts floats into 10 bins by a rule of its own, so only the times are compared."""
    for case in LARGE:
        rng = np.random.default_rng(0)
        X, y = rng.standard_normal((case.rows, case.features)), case.data()[1]
        entries: dict[str, dict[str, Any]] = {
            "default": {},
            "textbook": TEXTBOOK,
            "classes 4 to 1": {"y": rng.random(case.rows) < 0.2},
            "classes 50 to 1": {"y": rng.random(case.rows) < 0.02},
            "float32": {"X": X.astype(np.float32)},
        }
        with race(X, y) as against:
            yield {"data": case.shape} | against.run({name: {"bins": 10} | entry for name, entry in entries.items()})


def codes() -> Iterator[Row]:
    for case in LARGE:
        textbook = TEXTBOOK | {"bins": case.levels}
        entries = {f"textbook, {name}": textbook | {"kernels": name} for name in SETS}
        with race(*case.data()) as against:
            yield {"data": str(case)} | against.run(entries | {"default": {"bins": case.levels}})


def each_criterion(case: Case, criteria: tuple[str, ...], rounds: int) -> Row:
    row, entries = {"data": str(case)}, {"ours": TEXTBOOK | {"bins": case.levels}}
    with race(*case.data(), rounds) as against:
        return row | {name: against.run(entries, name)["ours"] for name in criteria}


def criteria() -> Iterator[Row]:
    for case in LARGE:
        yield each_criterion(case, CRITERIA[1:], 2)


def variants() -> Iterator[Row]:
    base = Case(10_000, 561, 4)
    cases = [base, replace(base, levels=2), replace(base, levels=32), replace(base, levels=10, signal=True)]
    cases += [replace(base, levels=8, classes=10), replace(base, levels=8, skewed=True)]
    cases += [Case(62, 2000, 3), Case(200, 2000, 32, 50), Case(10**6, 4, 4), Case(150, 4, 4, 3)]
    for case in cases:
        yield each_criterion(case, CRITERIA, 2)


def threads() -> Iterator[Row]:
    """Wall-clock time, with two threads on both sides."""
    for case in LARGE:
        with race(*case.data(), rounds=2, threads=2) as against:
            yield {"data": str(case)} | against.run({"textbook": TEXTBOOK | {"bins": case.levels}}, threads=2)


def bits() -> Iterator[Row]:
    for case in (Case(10_000, 561, 4), LARGE[0]):
        textbook = TEXTBOOK | {"bins": case.levels}
        entries = {f"{width} bits": textbook | {"bits": width} for width in (16, 6, 4)}
        entries["4 bits, halve"] = textbook | {"bits": 4, "overflow": "halve"}
        with race(*case.data(), rounds=1) as against:
            yield {"data": str(case)} | against.run(entries)


def others() -> Iterator[Row]:
    """With default options. praznik has nothing like most of these."""
    rng = np.random.default_rng(0)
    X, y = rng.standard_normal((10_000, 561)), rng.integers(6, size=10_000)
    words = sparse.random_array((10_000, 50_000), density=0.002, format="csc", rng=rng)
    few_values, clusters = rng.integers(20, size=X.shape) * 1.0, 100 * rng.integers(4, size=X.shape) + X / 100
    rare = rng.random(len(X)) < 0.02
    calls = {
        "`rank`, 10,000 x 561 floats, 6 classes": partial(nibblemi.rank, X, y),
        "the same with `noise_floor=True`": partial(nibblemi.rank, X, y, noise_floor=True),
        "the same with 20 distinct values in each column": partial(nibblemi.rank, few_values, y),
        "the same with four tight clusters, far apart": partial(nibblemi.rank, clusters, y),
        'the same with `binning="mdl"`': partial(nibblemi.rank, X, y, binning="mdl"),
        "`rank`, with a class of 2% that shifts every column": partial(nibblemi.rank, X + rare[:, None], rare),
        "`mutual_information(X, y)`": partial(nibblemi.mutual_information, X, y),
        "`mutual_information(X)`: every pair": partial(nibblemi.mutual_information, X),
        "`rank`, sparse 10,000 x 50,000 with a million values": partial(nibblemi.rank, words, y),
    }
    _kernels.instruction_sets(USUAL_SET)
    for name, call in calls.items():
        yield {"call": name, "time": milliseconds(best_time(call))}


def memory() -> Iterator[Row]:
    """Growth of the peak resident size during one call, in bytes a value. Linux with glibc only."""
    import ctypes

    def resident(field: str) -> int:
        return 1024 * int(Path("/proc/self/status").read_text().partition(field)[2].split()[0])

    for case in LARGE:
        (values, y), row = case.data(), {"data": str(case)}
        for dtype, criterion in product(("uint8", "float64"), ("mrmr", "cmim")):
            X = values.astype(dtype)
            rank(X=X[:1000], y=y[:1000], k=2)
            ctypes.CDLL(None).malloc_trim(0)
            Path("/proc/self/clear_refs").write_text("5")
            before = resident("VmRSS:")
            rank(X=X, y=y, k=K, bins=case.levels, criterion=criterion, **TEXTBOOK)
            row[f"{dtype}, {criterion}"] = f"{(resident('VmHWM:') - before) / X.size:.1f}"
        yield row


def main() -> None:
    tables = {table.__name__: table for table in (floats, codes, criteria, variants, threads, bits, others, memory)}
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("table", nargs="*", choices=[*tables, "all"], default="all")
    chosen = parser.parse_args().table
    for name in tables if "all" in chosen else chosen:
        print(f"\n{name}\n")
        rows = tables[name]()
        first = next(rows)
        markdown(list(first), (row.values() for row in chain([first], rows)))


if __name__ == "__main__":
    main()
