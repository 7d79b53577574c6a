"""What the serial line costs: time under faults, on the virtual clock, and the host's own work, as ratios."""

import sys
import timeit
import warnings
from functools import partial
from pathlib import Path

import nibblemi
from nibblemi.fewbit.layout import fit
from nibblemi.link.stream import rows_of
from nibblemi.ranking import shape_of

sys.path.insert(0, str(Path(__file__).resolve().parent.parent / "tests"))

from bad_lines import sensor_rows

FAULTS = ("", "latency=0.016", "flip=0.0001", "flip=0.001", "flip=0.01")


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


def best_seconds(function) -> float:
    return min(timeit.repeat(function, number=1, repeat=5))


def on_sim(X, y) -> None:
    with nibblemi.connect("sim://") as device:
        device.rank(X, y)


def packing_rate(rows: int, features: int) -> float:
    options = nibblemi.Options(bits=16)
    prepared = rows_of(*sensor_rows(rows, features), options, "codes")
    job = fit(shape_of(prepared.coded), options)
    return job.pass_bytes / best_seconds(lambda: list(prepared.packed(job)))


def main() -> None:
    warnings.simplefilter("ignore", nibblemi.NibblemiWarning)
    print("5,000 rows of 24 features at 115,200 baud, mean of 10 seeds")
    for faults in FAULTS:
        print(f"  {faults or 'clean':14} {sum(line_seconds(faults, seed) for seed in range(10)) / 10:6.1f} s")
    print(f"example:digits in 8 KB, k=40, threshold=0.3: {early_stop({'k': 40, 'threshold': 0.3})}", flush=True)
    for shape in ((5000, 24), (200_000, 40), (500, 3000)):
        X, y = sensor_rows(*shape)
        sim = best_seconds(partial(on_sim, X, y))
        same_job = best_seconds(partial(nibblemi.rank, X, y, bits=16))
        print(
            f"{shape[0]:,} x {shape[1]:,}: sim:// takes {1000 * sim:.0f} ms, {sim / same_job:.1f} times rank(bits=16); "
            f"rows are packed {packing_rate(*shape) / 11_520:,.0f} times as fast as 115,200 baud carries them"
        )


if __name__ == "__main__":
    main()
