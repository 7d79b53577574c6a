"""The figures of docs/measurements/shrink.md, as Markdown tables.

    NIBBLEMI_DATA=FOLDER python tools/bench_trees.py [methods] [fresh] [flash] [j48]

j48 and fresh need Debian's weka, and flash needs arm-none-eabi-gcc. The exit status is 1 if a stated bound is missed.
"""

import subprocess
import sys
import warnings
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd
from scipy.io.arff import loadarff
from sklearn.model_selection import cross_val_score, train_test_split
from sklearn.tree import DecisionTreeClassifier

sys.path.insert(0, str(Path(__file__).parent.parent / "tests"))
from suites import markdown, public_set, run_suites

import nibblemi
from j48 import side_by_side
from nibblemi import C45Classifier
from nibblemi.evaluation.folds import splits
from nibblemi.trees.defaults import MIN_AR
from nibblemi.trees.recipes import LEAF_STEP

SETS = ("landsat", "wall_robot", "spambase", "splice", "waveform", "kr_vs_kp")
SEEDS = range(10)
FEW_ROWS = 240
IONOSPHERE = "/usr/share/doc/weka/examples/ionosphere.arff"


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


def limited_cart(X, y) -> DecisionTreeClassifier:
    """scikit-learn's tree, with the smallest leaf limit that keeps MIN_AR of the whole tree's accuracy in folds."""
    folds, numbers = splits(y), pd.get_dummies(X)
    needed = MIN_AR * cross_val_score(C45Classifier(), X, y, cv=folds).mean()
    for limit in sorted({round(2 * LEAF_STEP**step) for step in range(45)}):
        model = DecisionTreeClassifier(max_leaf_nodes=limit, random_state=0)
        if cross_val_score(model, numbers, y, cv=folds).mean() >= needed:
            break
    return model.fit(numbers, y)


def cart_ratios(X, y) -> tuple[float, float]:
    """MR and AR on the folds of `shrink`, with the limit chosen inside each."""
    small, whole, numbers = [], [], pd.get_dummies(X)
    for train, test in splits(y):
        cart, c45 = limited_cart(X.iloc[train], y[train]), C45Classifier().fit(X.iloc[train], y[train])
        held_out = numbers.iloc[test][cart.feature_names_in_]
        small.append([cart.get_n_leaves(), cart.score(held_out, y[test]) * len(test)])
        whole.append([c45.n_leaves_, c45.score(X.iloc[test], y[test]) * len(test)])
    leaves, accuracy = np.sum(small, axis=0) / np.sum(whole, axis=0)
    return 1 - leaves, accuracy


def methods() -> bool:
    def ratios(X, y, **options) -> tuple[float, float]:
        result = nibblemi.shrink(X, y, **options)
        return result.mr, result.ar

    ways = {"default": ratios} | {f"`{method}`": partial(ratios, method=method) for method in ("prune", "p+vs")}
    ways["scikit-learn"] = cart_ratios
    results = {way: np.array([measure(*public_set(name)) for name in SETS]) for way, measure in ways.items()}
    rows = ([way, *(f"{mr:.3f} / {ar:.3f}" for mr, ar in [*cells, cells.mean(0)])] for way, cells in results.items())
    markdown(["MR / AR", *SETS, "mean"], rows)
    mr, ar = results["default"].mean(axis=0)
    return mr >= 0.78 and ar >= MIN_AR


def fresh() -> bool:
    """The AR that `shrink` reports from few rows, against that of its model on the other rows."""
    ionosphere = pd.DataFrame(loadarff(IONOSPHERE)[0])
    sets = {"ionosphere": (ionosphere.iloc[:, :-1], ionosphere.iloc[:, -1].str.decode("ascii").to_numpy())}
    sets |= {name: public_set(name) for name in SETS}

    def ratios(X, y, method: str, seed: int) -> tuple[float, float]:
        X_few, X_rest, y_few, y_rest = train_test_split(X, y, train_size=FEW_ROWS, stratify=y, random_state=seed)
        result, whole = nibblemi.shrink(X_few, y_few, method=method), C45Classifier().fit(X_few, y_few)
        return result.ar, result.model.score(X_rest, y_rest) / whole.score(X_rest, y_rest)

    rows, met = [], True
    for way, method in {"default": "auto", "`p+vs`": "p+vs"}.items():
        cells = np.array([np.mean([ratios(*data, method, seed) for seed in SEEDS], axis=0) for data in sets.values()])
        rows.append([way, *(f"{said:.3f} / {got:.3f}" for said, got in [*cells, cells.mean(axis=0)])])
        met &= np.subtract(*cells.mean(axis=0)) <= 0.01
    markdown(["AR reported / on fresh rows", *sets, "mean"], rows)
    return met


def flash_bytes(model: C45Classifier) -> int:
    """Code and tables of model_predict_complete, for a Cortex-M4 at -Os."""
    with TemporaryDirectory() as folder:
        source = model.to_c() + "int predict(const float *samples) { return model_predict_complete(samples); }\n"
        Path(folder, "tree.c").write_text(source)
        flags = ["-mcpu=cortex-m4", "-ffreestanding", "-Os"]
        subprocess.run(["arm-none-eabi-gcc", *flags, "-c", "tree.c"], cwd=folder, check=True)
        return int(subprocess.check_output(["arm-none-eabi-size", "tree.o"], cwd=folder).split()[6])


def flash() -> bool:
    models = [(C45Classifier().fit(X, y), nibblemi.shrink(X, y).model) for X, y in map(public_set, SETS)]
    rows = (
        [name, *(f"{model.n_leaves_:,} / {flash_bytes(model):,}" for model in own)]
        for name, own in zip(("whole tree", "default"), zip(*models, strict=True), strict=True)
    )
    markdown(["leaves / bytes", *SETS], rows)
    return True


if __name__ == "__main__":
    warnings.simplefilter("ignore", nibblemi.NibblemiWarning)
    run_suites(__doc__, methods, fresh, flash, j48)
