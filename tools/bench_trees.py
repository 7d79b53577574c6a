"""The figures of docs/shrink.md, as Markdown tables.

    NIBBLEMI_DATA=FOLDER python tools/bench_trees.py [j48] [defaults] [methods] [scaling]

j48 needs Debian's weka, and methods needs arm-none-eabi-gcc. The exit status is 1 if a stated bound is missed.
"""

import subprocess
import sys
import time
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
from sklearn.model_selection import cross_validate

sys.path.insert(0, str(Path(__file__).parent.parent / "tests"))
from bench_commands import recording
from suites import markdown, run_suites

import nibblemi
from j48 import side_by_side
from nibblemi import RSFS, C45Classifier, MISelector, ValueSelector
from nibblemi.evaluation.folds import splits
from nibblemi.trees.defaults import MIN_AR
from support import data_path, public_set

SETS = ("landsat", "wall_robot", "spambase", "splice", "waveform", "kr_vs_kp")
SEEDS = range(5)
ROWS = (25_000, 50_000, 100_000, 200_000, 400_000)
HARDER = [{"confidence": c, "min_rows": m} for c in (0.25, 0.03, 0.001) for m in (2, 4, 8, 16, 32)]


def j48() -> bool:
    rows, met = [], True
    for name in SETS:
        rows.append([name])
        for missing in (0, 0.2):
            (accuracy, leaves), (peer_accuracy, peer_leaves) = side_by_side(*public_set(name), missing, folds=5)
            met &= abs(accuracy - peer_accuracy) <= 0.02 and abs(leaves / peer_leaves - 1) <= 0.15
            rows[-1] += [f"{accuracy:.4f} / {peer_accuracy:.4f}", f"{leaves:.1f} / {peer_leaves:.1f}"]
    markdown(["set", "accuracy, ours / J48", "leaves", "accuracy, 20% missing", "leaves, 20% missing"], rows)
    return met


def defaults() -> bool:
    def ratios(name: str, seed: int, shuffle: bool) -> tuple[float, float]:
        result = nibblemi.shrink(*public_set(name), seed=seed, shuffle=shuffle)
        return result.mr, result.ar

    plain = np.array([[ratios(name, seed, False) for name in SETS] for seed in SEEDS])
    shuffled = np.array([ratios(name, 0, True) for name in SETS])
    cells = np.hstack([plain[0], plain.mean(axis=0), shuffled])
    lines = zip([*SETS, "mean"], [*cells, cells.mean(axis=0)], strict=True)
    headings = [f"{ratio}{how}" for how in ("", f", {len(SEEDS)} seeds", ", `--shuffle`") for ratio in ("MR", "AR")]
    markdown(["set", *headings], [[name, *(f"{value:.3f}" for value in values)] for name, values in lines])
    (mr, ar), lowest = plain.mean(axis=1).min(axis=0), plain[..., 1].min()
    print(f"Worst of the seeds: mean MR {mr:.3f}, mean AR {ar:.3f}, AR of one set {lowest:.3f}.")

    start = time.perf_counter()
    subprocess.run([sys.executable, "-m", "nibblemi", "shrink", data_path("landsat")], check=True, capture_output=True)
    seconds = time.perf_counter() - start
    print(f"nibblemi shrink on landsat: {seconds:.1f} s.\n")
    return mr >= 0.55 and ar >= 0.96 and lowest >= 0.93 and seconds < 20


def flash_bytes(model: C45Classifier) -> int:
    """Code and tables of model_predict_complete, for a Cortex-M4 at -Os."""
    with TemporaryDirectory() as folder:
        source = model.to_c() + "int predict(const float *samples) { return model_predict_complete(samples); }\n"
        Path(folder, "tree.c").write_text(source)
        subprocess.run(["arm-none-eabi-gcc", "-mcpu=cortex-m4", "-ffreestanding", "-Os", "-c", "tree.c"], cwd=folder)
        return int(subprocess.check_output(["arm-none-eabi-size", "tree.o"], cwd=folder).split()[6])


def pruned_harder(X, y) -> C45Classifier:
    """Chosen by the rule that ValueSelector chooses eps by."""
    trials = [cross_validate(C45Classifier(**how), X, y, cv=splits(y), return_estimator=True) for how in HARDER]
    good = [trial for trial in trials if trial["test_score"].mean() >= MIN_AR * trials[0]["test_score"].mean()]
    smallest = min(good, key=lambda trial: sum(model.n_leaves_ for model in trial["estimator"]))
    return smallest["estimator"][0].fit(X, y)


def small_trees(X, y) -> dict[str, C45Classifier]:
    """Each is fitted on a frame, and so knows the names of its columns."""
    by_mrmr = X.loc[:, MISelector(k=10).fit(X, y).get_support()]
    by_values = ValueSelector().fit_resample(X, y)
    sample = np.random.default_rng(0).choice(len(y), len(by_values[1]), replace=False)
    data = {
        "whole tree": (X, y),
        "mRMR, k = 10": (by_mrmr, y),
        "RSFS": (X.loc[:, RSFS().fit(X, y).get_support()], y),
        "PVS": ValueSelector(method="pvs").fit_resample(X, y),
        "P+VS": by_values,
        "mRMR, then P+VS": ValueSelector().fit_resample(by_mrmr, y),
        "random rows": (X.iloc[sample], y[sample]),
    }
    return {name: C45Classifier().fit(*pair) for name, pair in data.items()} | {"pruned harder": pruned_harder(X, y)}


def methods() -> bool:
    results: dict[str, dict[str, list]] = {}
    for name in SETS:
        X, y = public_set(name)
        for train, test in splits(y):
            for method, model in small_trees(X.iloc[train], y[train]).items():
                accuracy = model.score(X.iloc[test][model.feature_names_in_], y[test])
                results.setdefault(method, {}).setdefault(name, []).append(
                    [accuracy, model.n_leaves_, flash_bytes(model)]
                )
    means = {method: np.mean(list(sets.values()), axis=1) for method, sets in results.items()}
    ratios = {method: (values / means["whole tree"]).mean(axis=0) for method, values in means.items()}
    markdown(
        ["method", "mean AR", "mean MR", "flash saved"],
        [
            [method, f"{ar:.3f}", f"{1 - leaves:.2f}", f"{1 - flash:.0%}"]
            for method, (ar, leaves, flash) in ratios.items()
        ],
    )
    markdown(
        ["accuracy / leaves / bytes", *SETS],
        [[method, *(f"{a:.3f} / {n:.0f} / {size:,.0f}" for a, n, size in values)] for method, values in means.items()],
    )
    return True


def scaling() -> bool:
    all_X, all_y = recording(ROWS[-1], 120)

    def line(rows: int) -> list[str]:
        X, y = all_X[:rows], all_y[:rows]
        times = []
        for work in (C45Classifier().fit, ValueSelector(n_jobs=-1).fit_resample, partial(nibblemi.shrink, n_jobs=-1)):
            start = time.perf_counter()
            work(X, y)
            times.append(f"{time.perf_counter() - start:.2f}")
        return [f"{rows:,}", *times]

    headings = ["rows", "`C45Classifier.fit`", "`ValueSelector.fit_resample`", "`shrink`"]
    markdown(headings, map(line, ROWS))
    return True


if __name__ == "__main__":
    run_suites(__doc__, j48, defaults, methods, scaling)
