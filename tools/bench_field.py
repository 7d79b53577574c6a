"""The tables of docs/measurements/field.md. NIBBLEMI_DATA names the folder of public data sets."""

import copy
import warnings
from dataclasses import replace
from functools import cache
from statistics import fmean

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from sklearn.model_selection import StratifiedKFold
from sklearn.neighbors import KNeighborsClassifier
from sklearn.preprocessing import StandardScaler
from suites import SETS, markdown, public_set

import nibblemi
from nibblemi import Node, Options
from nibblemi.fewbit import fixed
from nibblemi.fewbit.layout import DoesNotFit, fit
from nibblemi.quantiser.encoding import Coded, encode
from nibblemi.ranking import rank_coded, shape_of

TEXTBOOK = Options(k=10, preset="textbook")
SEEDS = 20
MOST_TEST_ROWS = 2000
FLEET_JOBS = {
    "`pairs`, 8 bits": {"bits": 8},
    "`compact`, 7 bits": {"bits": 7, "layout": "compact"},
    "`sample`, 16 KB": {"layout": "sample", "ram": "16K"},
}


@cache
def coded(name: str) -> Coded:
    return encode(*public_set(name), TEXTBOOK)


def overlap(name: str, picks: list[int]) -> float:
    return len(set(picks) & set(rank_coded(coded(name), TEXTBOOK).indices)) / TEXTBOOK.k


def pairs_ram(name: str) -> int:
    return fit(shape_of(coded(name)), replace(TEXTBOOK, bits=4, layout="pairs")).ram_bytes


def one_pass(name: str, ram: int, seeds: int = SEEDS) -> tuple[str, float] | None:
    """What the layout resolves to, and its mean overlap; None if nothing fits."""
    try:
        job = fit(shape_of(coded(name)), replace(TEXTBOOK, bits=16, layout="one-pass", ram=ram))
    except DoesNotFit:
        return None
    picks = (fixed.select(coded(name), replace(job, seed=seed)).positions for seed in range(seeds))
    return f"{job.reservoir:,} rows" if job.reservoir else f"{job.bits} bits", fmean(overlap(name, p) for p in picks)


def dealt(name: str, nodes: int, seed: int, **options: object) -> float:
    """The overlap when the rows are dealt out like cards, and the nodes merged."""
    X, y = public_set(name)
    empty = Node.from_data(X, y, preset="textbook", seed=seed, **options)
    fleet = [copy.copy(empty).push(X.iloc[first::nodes], y[first::nodes]) for first in range(nodes)]
    return overlap(name, nibblemi.merge(fleet).rank().indices)


def folds(y: NDArray) -> list[tuple[NDArray, NDArray]]:
    """Each holds out one unbroken stretch of each class."""
    return list(StratifiedKFold(5).split(y, y))


def prediction(name: str, bins: int) -> float:
    X, y = public_set(name)

    def accuracy(train: NDArray, test: NDArray) -> float:
        node = Node.from_data(X.iloc[train], y[train], bins=bins, layout="sample").push(X.iloc[train], y[train])
        return float(np.mean(node.predict(X.iloc[test]) == y[test]))

    return fmean(accuracy(*fold) for fold in folds(y))


def calibration(name: str) -> list[float]:
    """3-NN accuracy of the picks: with the laptop's edges, and with edges learned in file order and sorted by class."""
    frame, y = public_set(name)
    numbers = frame.apply(lambda column: column if column.dtype.kind in "biuf" else pd.factorize(column)[0])
    X, scores = numbers.fillna(numbers.median()).fillna(0).to_numpy(np.float32), []
    for train, test in folds(y):
        test = test[:: -(-len(test) // MOST_TEST_ROWS)]
        scaled, names = StandardScaler().fit(X[train]).transform(X), [f"x{j}" for j in range(X.shape[1])]
        on_site = [
            Node.from_names(names, np.unique(y), layout="sample", ram="1M").calibrate(X[order])
            for order in (train, train[np.argsort(y[train], kind="stable")])
        ]
        for node in (Node.from_data(X[train], y[train], layout="sample"), *on_site):
            picked = scaled[:, node.push(X[train], y[train]).rank().indices]
            scores.append(KNeighborsClassifier(3).fit(picked[train], y[train]).score(picked[test], y[test]))
    return np.reshape(scores, (-1, 3)).mean(axis=0).tolist()


def print_with_mean(headings: list[str], rows: dict[str, list[float]]) -> None:
    rows["mean"] = np.mean(list(rows.values()), axis=0).tolist()
    markdown(["set", *headings], ([name, *(f"{value:.3f}" for value in row)] for name, row in rows.items()))


def main() -> None:
    warnings.simplefilter("ignore")
    found = {
        name: [one_pass(name, ram) for ram in (2048, 4096, 8192, pairs_ram(name), pairs_ram(name) * 5 // 4)]
        for name in SETS
    }
    rows = [[name, *(f"{one[1]:.2f} ({one[0]})" if one else "" for one in row)] for name, row in found.items()]
    means = [f"{fmean(one[1] for one in column if one):.3f}" for column in zip(*found.values(), strict=True)]
    markdown(["set", "2 KB", "4 KB", "8 KB", "RAM of 4-bit `pairs`", "1.25 times that"], [*rows, ["mean", *means]])

    print_with_mean(["4 levels", "8 levels"], {name: [prediction(name, bins) for bins in (4, 8)] for name in SETS})
    print_with_mean(["laptop's edges", "on site", "on site, by class"], {name: calibration(name) for name in SETS})
    narrow = [name for name in SETS if len(coded(name).levels) <= 64]
    pooled = (
        [title, *(f"{fmean(dealt(name, nodes, 0, **options) for name in narrow):.3f}" for nodes in (1, 10, 50))]
        for title, options in FLEET_JOBS.items()
    )
    markdown(["job", "1 node", "10 nodes", "50 nodes"], pooled)


if __name__ == "__main__":
    main()
