"""The figures of docs/measurements/rsfs.md, as Markdown tables.

    NIBBLEMI_DATA=FOLDER python tools/bench_rsfs.py [calibration] [drift] [real] [speed]

speed times PyPI's rsfs 0.1, whose licence is non-commercial: install it in an environment of its own, and name that
environment's Python in RSFS_PYTHON. The exit status is 1 if a stated bound is missed.
"""

import os
import subprocess
import sys
import time
import warnings
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
from sklearn.metrics import balanced_accuracy_score
from sklearn.model_selection import train_test_split
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

sys.path.insert(0, str(Path(__file__).parent.parent / "tests"))
from suites import markdown, public_set, run_suites

from nibblemi import RSFS, NibblemiWarning
from nibblemi.evaluation.folds import splits
from nibblemi.rsfs.defaults import METHODS
from planted import drifting, noise, planted

PEER = """
import sys, time, numpy, rsfs

def seconds(iterations):
    settings = {"Classifier": "KNN", "Classifier Properties": {"n_neighbors": 3}, "Dummy feats": 100, "delta": 0.05,
                "maxiters": iterations, "fn": "sqrt", "cutoff": 0.99, "Threshold": 1000}
    data = list(numpy.load(sys.argv[1]).values())
    start = time.process_time()
    try:
        rsfs.RSFS(*data, {"RSFS": settings, "Verbose": 0})
    except IndexError as error:  # It fails on reaching its cap, after the work is done.
        assert f"index {iterations} " in str(error)
    return time.process_time() - start

count = int(sys.argv[2])
seconds(2)
print((seconds(2 * count) - seconds(count)) / count)
"""


def calibration() -> bool:
    rows, met = [], True
    for method in METHODS:

        def kept(make, seeds: int, method: str = method) -> np.ndarray:
            fits = (RSFS(method=method, random_state=seed).fit(*make(seed)) for seed in range(100, 100 + seeds))
            return np.array([fit.get_support() for fit in fits])

        found = kept(planted, 100)
        shares = [
            kept(lambda seed, f=f: noise(seed, f), seeds).mean() for f, seeds in ((10, 100), (100, 30), (1000, 10))
        ]
        whole = int(found[:, :5].all(axis=1).sum())
        rows.append([method, f"{whole} of 100", *(f"{share:.1%}" for share in (found[:, 5:].mean(), *shares))])
        met &= method == "paper" or (whole >= 90 and max(shares) <= 0.02)
    markdown(["method", "all five found", "of the other 95", "pure noise, F = 10", "F = 100", "F = 1,000"], rows)
    return met


def drift() -> bool:
    rows, sets = [], [drifting(seed, recordings=4) for seed in range(100, 120)]
    for way, grouped in {"without groups": False, "with groups": True}.items():
        kept = np.array([RSFS().fit(X, y, groups if grouped else None).get_support() for X, y, groups in sets])
        rows.append([way, f"{kept[:, 0].mean():.0%}", f"{kept[:, 1:6].mean():.0%}"])
    markdown(["", "the true channel", "those that drift"], rows)
    return True


def held_out_recall(X: np.ndarray, y: np.ndarray, train: np.ndarray, test: np.ndarray) -> float:
    if not X.shape[1]:
        return 1 / len(set(y))
    model = make_pipeline(StandardScaler(), KNeighborsClassifier(3)).fit(X[train], y[train])
    return balanced_accuracy_score(y[test], model.predict(X[test]))


def real() -> bool:
    def row(name: str) -> list[str]:
        X, y = public_set(name)
        X, results = X.to_numpy(float), []
        for train, test in splits(y, 3):
            fit = RSFS().fit(X[train], y[train])
            choices = np.arange(X.shape[1]), fit.get_support(indices=True), np.sort(fit.shortlist_)
            results.append([(len(columns), held_out_recall(X[:, columns], y, train, test)) for columns in choices])
        return [name, *(f"{count:,.0f}: {recall:.3f}" for count, recall in np.mean(results, axis=0))]

    sets = ("sonar", "wall_robot", "waveform", "optdigits", "musk2", "peng_colon")
    markdown(["set", "all features", "kept", "shortlist"], map(row, sets))
    return True


def speed() -> bool:
    rows, met = [], True
    for name, count in (("sonar", 400), ("optdigits", 40)):
        X, y = public_set(name)
        X, y = X.to_numpy(float), np.unique(y, return_inverse=True)[1] + 1
        train, test = train_test_split(np.arange(len(y)), test_size=1 / 3, stratify=y, random_state=0)
        scaled = StandardScaler().fit_transform(X)
        with TemporaryDirectory() as folder:
            np.savez(Path(folder, "set.npz"), scaled[train], scaled[test], y[train], y[test])
            command = [os.environ["RSFS_PYTHON"], "-W", "ignore", "-c", PEER, "set.npz", str(count)]
            peer = float(subprocess.check_output(command, cwd=folder, text=True).split()[-1])
        same_rows = {"cv": [(train, test)], "max_rows": None}
        rows.append([name, f"{peer * 1e6:,.0f}"])
        for how in (same_rows | {"method": "paper", "max_iter": 10 * count}, same_rows | {"draws": count}, {}):
            start = time.process_time()
            iterations = RSFS(**how).fit(X, y).n_iter_
            ours = (time.process_time() - start) / iterations
            rows[-1].append(f"{ours * 1e6:,.0f} ({peer / ours:.0f}x)")
            met &= peer >= 10 * ours
    markdown(["µs an iteration", "rsfs 0.1", "paper, same rows", "calibrated, same rows", "defaults"], rows)
    return met


if __name__ == "__main__":
    warnings.simplefilter("ignore", NibblemiWarning)
    run_suites(__doc__, calibration, drift, real, speed)
