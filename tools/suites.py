"""What the benchmarks share: the public data sets, Markdown tables, and named suites."""

import argparse
import os
import sys
from collections.abc import Callable, Iterable, Sequence
from functools import cache
from itertools import chain
from pathlib import Path

import pandas as pd
from numpy.typing import NDArray

SETS = (
    *("wall_robot", "landsat", "sonar", "spambase", "splice", "musk2", "kr_vs_kp", "connect4"),
    *("optdigits", "waveform", "madelon", "hypothyroid"),
)


def data_folder() -> Path:
    if not os.environ.get("NIBBLEMI_DATA"):
        sys.exit("Set NIBBLEMI_DATA to the folder of public data sets: docs/measurements/fidelity.md lists them.")
    return Path(os.environ["NIBBLEMI_DATA"])


@cache
def public_set(name: str) -> tuple[pd.DataFrame, NDArray]:
    """(X, y), read without the product's reader. Shared between callers: do not modify."""
    frame = pd.read_csv(data_folder() / f"{name}.csv.gz", na_values="?")
    return frame.iloc[:, :-1], frame.iloc[:, -1].to_numpy()


def markdown(headings: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """Each row is printed as soon as it is made."""
    for row in chain([headings, ["---"] * len(headings)], rows):
        print("|", " | ".join(f"{cell:,}" if type(cell) is int else str(cell) for cell in row), "|", flush=True)
    print()


def run_suites(description: str, *suites: Callable[[], bool | None]) -> None:
    """Runs those named on the command line, or all. One that has bounds returns whether it met them."""
    known = {suite.__name__: suite for suite in suites}
    parser = argparse.ArgumentParser(description=description, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("suite", nargs="*", help=", ".join(known))
    names = parser.parse_args().suite or list(known)
    if unknown := set(names) - set(known):
        parser.error(f"there is no suite {min(unknown)}")
    missed = [name for name in names if known[name]() is False]
    sys.exit(f"A bound was missed in: {', '.join(missed)}" if missed else 0)
