"""The times of docs/measurements/study.md: sweep, plan, shrink, RSFS and the estimators, on made-up data.

    python tools/bench_advice.py [OTHER_PYTHON]

With the Python of another installation, each job also runs there, in turn, and the ratio is given. Times are CPU
seconds of one thread, the best of several, without imports.
"""

import json
import subprocess
import sys
import time
import warnings
from collections.abc import Callable

import numpy as np
from suites import markdown

import nibblemi

SHAPES = {"150 x 4": (150, 4), "50,000 x 40": (50_000, 40), "300 x 1,500": (300, 1_500)}
# The settings that every release can sweep.
SHARED = {"criterion": "mrmr", "rule": ["rescale", "rescale+16", "sample", "halve"]}
JOBS: dict[str, Callable] = {
    "`sweep`, mRMR without `compact`": lambda X, y: nibblemi.sweep(X, y, **SHARED),
    "`sweep`": lambda X, y: nibblemi.sweep(X, y),
    "`plan`, 256 KB": lambda X, y: nibblemi.plan(X, y, ram="256K"),
    "`shrink`": lambda X, y: nibblemi.shrink(X, y),
    "`RSFS`": lambda X, y: nibblemi.RSFS().fit(X, y),
    "`ValueSelector`": lambda X, y: nibblemi.ValueSelector().fit_resample(X, y),
    "`C45Classifier`": lambda X, y: nibblemi.C45Classifier().fit(X, y).predict(X),
}
ENOUGH_SECONDS = 1


def data(rows: int, features: int) -> tuple[np.ndarray, np.ndarray]:
    """Four classes. Up to 20 features tell something, and all share some noise."""
    rng = np.random.default_rng(rows)
    y, X = rng.integers(4, size=rows), rng.normal(size=(rows, features)) + 0.5 * rng.normal(size=(rows, 1))
    useful = min(20, features)
    X[:, :useful] += 0.8 * rng.normal(size=(4, useful))[y]
    return X, y


def seconds(job: str, shape: str) -> float:
    X, y = data(*SHAPES[shape])
    times: list[float] = []
    while sum(times) < ENOUGH_SECONDS and len(times) < 5:
        start = time.process_time()
        JOBS[job](X, y)
        times.append(time.process_time() - start)
    return min(times)


def row(job: str, pythons: list[str]) -> list[str]:
    ours, *others = (json.loads(subprocess.check_output([python, __file__, job])) for python in pythons)
    ratios = ["".join(f" ({own / other[at]:.2f})" for other in others) for at, own in enumerate(ours)]
    return [job, *(f"{own:.2g}{ratio}" for own, ratio in zip(ours, ratios, strict=True))]


if __name__ == "__main__":
    if sys.argv[-1] in JOBS:
        warnings.simplefilter("ignore")
        JOBS[sys.argv[-1]](*data(60, 4))
        print([seconds(sys.argv[-1], shape) for shape in SHAPES])
    else:
        markdown(["seconds", *SHAPES], (row(job, [sys.executable, *sys.argv[1:]]) for job in JOBS))
