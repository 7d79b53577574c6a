"""What the serial line costs under faults, on the virtual clock."""

import sys
import warnings
from pathlib import Path
from statistics import fmean

from suites import markdown

import nibblemi

sys.path.insert(0, str(Path(__file__).resolve().parent.parent / "tests"))

from bad_lines import sensor_rows

LINES = {
    "clean": "",
    "a USB adapter that adds 16 ms to each round trip": "latency=0.016",
    "one byte in 10,000 corrupted, each way": "flip=0.0001",
    "one in 1,000": "flip=0.001",
    "one in 100": "flip=0.01",
}


def line_seconds(faults: str, seed: int) -> float:
    with nibblemi.connect(f"faulty://sim://?seed={seed}&{faults}") as device:
        device.rank(*sensor_rows(5000, 24))
        return device.port.clock()


def early_stop(cut: dict[str, object]) -> str:
    """Against the same job made to the end, as `counters` asks for."""
    data, passes = nibblemi.read("example:digits"), []
    for counters in (False, True):
        with nibblemi.connect("sim://?ram=8K") as device:
            ranking = device.rank(data.X, data.y, layout="replay", counters=counters, **cut)
        passes.append(ranking.passes)
    return f"{len(ranking)} picks in {passes[0]} passes, and {passes[1]} without the early stop"


def main() -> None:
    warnings.simplefilter("ignore", nibblemi.NibblemiWarning)
    rows = ([name, f"{fmean(line_seconds(faults, seed) for seed in range(10)):.1f}"] for name, faults in LINES.items())
    markdown(["line", "seconds"], rows)
    print(f"example:digits in 8 KB, k=40, threshold=0.3: {early_stop({'k': 40, 'threshold': 0.3})}")


if __name__ == "__main__":
    main()
