"""Whole data sets on the emulated boards: the runs that take too long for the tests. Needs NIBBLEMI_DATA."""

import sys
from collections.abc import Iterator

import click
import numpy as np
from suites import public_set

import nibblemi
from nibblemi.boards import BOARDS
from nibblemi.traits import OVERFLOW_RULES

TOP_TENS = [
    ("wall_robot", "qemu://stm32f405"),
    ("musk2", "qemu://stm32f405"),
    ("madelon", "sim://?ram=32K"),
    ("wall_robot", "simavr://uno"),
    ("wall_robot", "micropython://"),
]
EMULATORS = [board.emulator for board in BOARDS.values() if board.emulator]


def top_tens() -> Iterator[tuple[str, bool]]:
    for name, url in TOP_TENS:
        X, y = public_set(name)
        with nibblemi.connect(url) as device:
            ranking = device.rank(X, y)
        how = f"{ranking.layout} {ranking.capacity}, {ranking.ram_bytes:,} bytes, passes: {ranking.passes}"
        yield f"{name} on {url} ({how}) against the 64-bit top 10", ranking.indices == nibblemi.rank(X, y).indices


def full_counters(url: str) -> Iterator[tuple[str, bool]]:
    """The widths whose counters the conformance suite never fills."""
    X, y = public_set("eeg_eye_state")
    with nibblemi.connect(url) as device:
        for overflow in OVERFLOW_RULES:
            same = True
            for bits in range(9, 17):
                rows = np.arange(4 * 2**bits + 45) % len(y)
                data = X.to_numpy()[rows, :2], y[rows]
                options = {"bits": bits, "overflow": overflow, "bins": 2, "layout": "pairs", "counters": True}
                ranking = device.rank(*data, **options)
                same &= vars(ranking) == vars(nibblemi.rank(*data, **options)) | {"passes": 1}
                same &= sum(ranking.counters[0, 1].cells) < len(rows)
            yield f"{overflow} at 9 to 16 bits, overflowing, on {url} against this computer", same


@click.command(help=__doc__)
@click.option("--port", "ports", multiple=True, help="Fill the counters of this device only; it may be a real board.")
def main(ports: tuple[str, ...]) -> None:
    failures = 0
    for runs in ([] if ports else top_tens(), *map(full_counters, ports or EMULATORS)):
        for title, same in runs:
            click.echo(f"{'identical' if same else 'DIFFERENT'}  {title}")
            failures += not same
    sys.exit(bool(failures))


if __name__ == "__main__":
    main()
