"""The times of docs/measurements/study.md: sweep, plan, shrink, RSFS and the estimators, on made-up data.

    python tools/bench_advice.py [OTHER_PYTHON]

With the Python of another installation, each job also runs there, in turn, and the ratio is given. Times are CPU
seconds of one thread, the best of several, without imports.
"""

import subprocess
import sys
import time
import warnings
from collections.abc import Callable

import numpy as np
from suites import markdown

import nibblemi

SHAPES = {"150 x 4": (150, 4), "5,000 x 60": (5_000, 60), "100,000 x 40": (100_000, 40), "300 x 3,000": (300, 3_000)}
# The settings that every release can sweep.
SHARED = {"criterion": "mrmr", "rule": ["rescale", "rescale+16", "sample", "halve"]}
JOBS: dict[str, Callable] = {
    "`sweep`, mRMR without `compact`": lambda X, y: nibblemi.sweep(X, y, **SHARED),
    "`sweep`": lambda X, y: nibblemi.sweep(X, y),
    "`plan`, 256 KB": lambda X, y: nibblemi.plan(X, y, ram="256K"),
    "`shrink`": lambda X, y: nibblemi.shrink(X, y),
    "`shrink`, P+VS": lambda X, y: nibblemi.shrink(X, y, method="p+vs"),
    "`RSFS`": lambda X, y: nibblemi.RSFS().fit(X, y),
    "`ValueSelector`": lambda X, y: nibblemi.ValueSelector().fit_resample(X, y),
    "`C45Classifier`": lambda X, y: nibblemi.C45Classifier().fit(X, y).predict(X),
}
ENOUGH_SECONDS = 2


def data(rows: int, features: int) -> tuple[np.ndarray, np.ndarray]:
    """Four classes. Up to 20 features tell something, and all share some noise."""
    rng = np.random.default_rng(rows)
    y, X = rng.integers(4, size=rows), rng.normal(size=(rows, features)) + 0.5 * rng.normal(size=(rows, 1))
    useful = min(20, features)
    X[:, :useful] += 0.8 * rng.normal(size=(4, useful))[y]
    return X, y


def seconds(job: str, shape: str) -> float:
    warnings.simplefilter("ignore")
    JOBS[job](*data(60, 4))
    X, y = data(*SHAPES[shape])
    times: list[float] = []
    while sum(times) < ENOUGH_SECONDS and len(times) < 5:
        start = time.process_time()
        JOBS[job](X, y)
        times.append(time.process_time() - start)
    return min(times)


def cell(job: str, shape: str, pythons: list[str]) -> str:
    ours, *others = (float(subprocess.check_output([python, __file__, job, shape])) for python in pythons)
    return f"{ours:.3g}" + "".join(f" ({ours / other:.2f})" for other in others)


if __name__ == "__main__":
    if len(sys.argv) == 3:
        print(seconds(*sys.argv[1:]))
    else:
        pythons = [sys.executable, *sys.argv[1:]]
        markdown(["seconds", *SHAPES], ([job, *(cell(job, shape, pythons) for shape in SHAPES)] for job in JOBS))
