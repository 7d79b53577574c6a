"""How well the default picks classify, against the textbook algorithm's and a random forest's.

Usage: python tools/bench_defaults.py [--seeds N] [METHOD ...], with the public data sets in NIBBLEMI_DATA.
It prints each task's scores, and then the table of docs/measurements/defaults.md."""

import argparse
import warnings
from collections.abc import Callable, Iterator
from functools import cache
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from sklearn import datasets
from sklearn.ensemble import RandomForestClassifier
from sklearn.metrics import balanced_accuracy_score
from sklearn.model_selection import StratifiedKFold
from sklearn.neighbors import KNeighborsClassifier
from sklearn.preprocessing import StandardScaler
from suites import SETS, markdown, public_set

import nibblemi

RARE = ("wall_robot", "landsat", "spambase", "splice", "musk2", "optdigits", "waveform", "kr_vs_kp")
OTHERS = ("eeg_eye_state", "shuttle", "peng_colon", "wine", "breast_cancer", "digits")
GROUPS = {"fidelity": SETS, "rare": RARE, "other": OTHERS}
PICKS = (3, 5, 10)
MOST_ROWS = 3000
RARE_ROWS = 75
GAP = 0.01

Picker = Callable[[pd.DataFrame, NDArray], list[int]]


def ranked(**options: Any) -> Picker:
    return lambda X, y: nibblemi.rank(X, y, k=min(PICKS[-1], X.shape[1]), **options).indices


def by_forest(X: pd.DataFrame, y: NDArray) -> list[int]:
    inputs, owners = as_numbers(X, X)
    importances = RandomForestClassifier(random_state=0).fit(inputs, y).feature_importances_
    return np.argsort(-np.bincount(owners, importances, X.shape[1]), kind="stable")[: PICKS[-1]].tolist()


METHODS = {
    "textbook": ranked(preset="textbook"),
    "balanced alone": ranked(preset="textbook", binning="balanced"),
    "chance last alone": ranked(binning="frequency"),
    "default": ranked(),
    "forest": by_forest,
    "cmim": ranked(criterion="cmim"),
}


@cache
def load(name: str) -> tuple[pd.DataFrame, NDArray]:
    if hasattr(datasets, f"load_{name}"):
        X, y = getattr(datasets, f"load_{name}")(return_X_y=True, as_frame=True)
        return X, y.to_numpy()
    X, y = public_set(name)
    return X, pd.factorize(y, sort=True)[0]


def task(group: str, name: str, seed: int) -> tuple[pd.DataFrame, NDArray]:
    """A rare task is a few rows of the second commonest class against all the other classes."""
    X, y = load(name)
    rows = np.random.default_rng(seed).permutation(len(y))
    if group == "rare":
        y = y == np.argsort(-np.bincount(y), kind="stable")[1]
        rows = np.concatenate([rows[y[rows]][:RARE_ROWS], rows[~y[rows]][:MOST_ROWS]])
    else:
        rows = rows[:MOST_ROWS]
        rows = rows[np.bincount(y[rows])[y[rows]] >= 3]  # a class needs a row in each fold
    return X.iloc[rows], y[rows]


def as_numbers(X: pd.DataFrame, training: pd.DataFrame) -> tuple[NDArray, NDArray]:
    """Text is one-hot, and a gap is the median. Also gives the column that each input comes from."""
    inputs, owners = [], []
    for position, name in enumerate(X):
        if pd.api.types.is_numeric_dtype(X[name]):
            made = [X[name].fillna(training[name].median()).fillna(0)]
        else:
            made = [X[name] == category for category in training[name].dropna().unique()]
        inputs += made
        owners += [position] * len(made)
    return np.array(inputs, float).T, np.array(owners)


class Fold:
    def __init__(self, X: pd.DataFrame, y: NDArray, training: NDArray, test: NDArray) -> None:
        self.X, self.y, self.training, self.test = X, y, training, test
        inputs, self.owners = as_numbers(X, X.iloc[training])
        self.inputs = StandardScaler().fit(inputs[training]).transform(inputs)
        self.accuracy = cache(self._accuracy)

    def score(self, picker: Picker) -> float:
        picks = picker(self.X.iloc[self.training], self.y[self.training])
        return np.mean([self.accuracy(frozenset(picks[:k])) for k in PICKS])

    def _accuracy(self, picks: frozenset[int]) -> float:
        inputs = self.inputs[:, np.isin(self.owners, list(picks))]
        models = KNeighborsClassifier(3), RandomForestClassifier(15, random_state=0)
        guesses = (
            model.fit(inputs[self.training], self.y[self.training]).predict(inputs[self.test]) for model in models
        )
        return np.mean([balanced_accuracy_score(self.y[self.test], guess) for guess in guesses])


def folds(group: str, name: str, seeds: int) -> Iterator[Fold]:
    for seed in range(seeds):
        X, y = task(group, name, seed)
        for training, test in StratifiedKFold(3, shuffle=True, random_state=seed).split(X, y):
            yield Fold(X, y, training, test)


def scores(methods: dict[str, Picker], seeds: int) -> pd.DataFrame:
    """Tasks by methods."""
    rows = {
        (group, name): np.mean([[*map(fold.score, methods.values())] for fold in folds(group, name, seeds)], axis=0)
        for group, names in GROUPS.items()
        for name in names
    }
    return pd.DataFrame(rows, index=list(methods)).T


def summary(table: pd.DataFrame) -> Iterator[list[str]]:
    """A row for each method: its mean in each group of tasks, and how it compares with the textbook."""
    for method, scores in table.items():
        gains = scores - table["textbook"]
        means = scores.groupby(level=0, sort=False).mean()
        record = f"{(gains > GAP).sum()} / {(gains < -GAP).sum()}"
        yield [str(method), *(f"{mean:.3f}" for mean in means), record, f"{abs(gains.min()):.3f}"]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("methods", nargs="*", default=METHODS, metavar="METHOD", help=", ".join(METHODS))
    parser.add_argument("--seeds", type=int, default=3, help="Draws of the rows and the folds.")
    arguments = parser.parse_args()
    warnings.simplefilter("ignore", nibblemi.NibblemiWarning)
    table = scores({name: METHODS[name] for name in ("textbook", *arguments.methods)}, arguments.seeds)
    markdown(["task", *table], ([" ".join(name), *row.map("{:.3f}".format)] for name, row in table.iterrows()))
    markdown(["picks", *GROUPS, "won / lost", "largest loss"], summary(table))


if __name__ == "__main__":
    main()
