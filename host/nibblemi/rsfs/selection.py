"""RSFS from start to end, free of scikit-learn. `RSFS` is the estimator over it."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from joblib import Parallel
from numpy.typing import NDArray

from ..errors import DataError, OptionError, notice
from ..evaluation.folds import splits
from ..options import DEFAULT_FOLDS, Columns, Options
from ..quantiser.columns import Table
from ..quantiser.encoding import choose_columns
from ..quantiser.target import encode_target
from ..support.checks import require_choice, require_count, require_positive
from ..support.text import listed
from . import defaults, search
from .drift import drifting
from .pool import standardise
from .scoring import Scorer
from .shortlist import MORE_ROWS, shortlist

MAX_FEATURES = 100_000


@dataclass(frozen=True)
class Settings:
    """The parameters of `RSFS`, checked."""

    estimator: Any = None
    method: str = defaults.METHODS[0]
    n_neighbors: int = defaults.NEIGHBOURS
    cv: Any = DEFAULT_FOLDS
    shuffle: bool = False
    max_rows: int | None = defaults.MAX_ROWS
    n_dummies: int = defaults.DUMMIES
    draws: int = defaults.DRAWS
    cutoff: float = defaults.CUTOFF
    tol: float = defaults.TOL
    max_iter: int = defaults.MAX_ITER
    only: Columns = None
    drop: Columns = None
    n_jobs: int | None = None
    seed: int = 0

    def __post_init__(self) -> None:
        require_choice("method", self.method, defaults.METHODS)
        require_count("n_neighbors", self.n_neighbors, 1, 1000)
        require_count("n_dummies", self.n_dummies, search.FEWEST_DUMMIES, MAX_FEATURES)
        require_count("draws", self.draws, 1)
        require_count("max_iter", self.max_iter, 1)
        if self.max_rows is not None:
            require_count("max_rows", self.max_rows, 20)
        require_positive("cutoff", self.cutoff, 0.999999)
        require_positive("tol", self.tol)
        Options(n_jobs=self.n_jobs, seed=self.seed)
        if self.estimator is not None and not hasattr(self.estimator, "predict"):
            raise OptionError(f"estimator must be a scikit-learn classifier or None, not {self.estimator!r}.")
        if self.estimator is not None and self.n_neighbors != defaults.NEIGHBOURS:
            raise OptionError("n_neighbors applies to the built-in kNN, so it has no effect with an estimator.")
        unused = ("draws",) if self.method == "paper" else ("cutoff", "tol", "max_iter")
        for name in unused:
            if getattr(self, name) != getattr(Settings, name):
                raise OptionError(f"{name} has no effect on the method {self.method!r}: leave it out.")


@dataclass(frozen=True, eq=False)
class Selection:
    """`RSFS` describes the fields, as its attributes."""

    columns: NDArray[np.intp]
    relevance: NDArray[np.float64]
    threshold: float
    agreement: NDArray[np.float64] | None
    shortlist: NDArray[np.intp]
    scores: dict[int, float]
    history: list[search.Checkpoint]
    n_iter: int
    n_folds: int


def select(whole: Table, y: Any, groups: Any, settings: Settings) -> Selection:
    chosen, _ = choose_columns(whole.names(), Options.of(only=settings.only, drop=settings.drop))
    table, columns = whole.take(chosen), np.array(chosen)
    if table.width > MAX_FEATURES:
        raise DataError(f"RSFS takes up to {MAX_FEATURES:,} features, not {table.width:,}: thin them with rank().")
    codes, classes = encode_target(y, table.rows, Options.bins)
    labels = codes.astype(np.int32)
    folds = splits(np.array(classes)[labels], settings.cv, groups, settings.shuffle, settings.seed)[: settings.draws]
    pool, varying = standardise(table)
    if not len(varying):
        raise DataError("Every feature is constant, so none can predict the class.")

    def scorers(max_rows: int | None) -> list[Scorer]:
        return [Scorer(labels, fold, max_rows, settings.estimator, settings.n_neighbors) for fold in folds]

    def per_column(values: NDArray, if_constant: float) -> NDArray[np.float64]:
        result = np.full(whole.width, if_constant)
        result[columns[varying]] = values
        return result

    rng, paper = np.random.default_rng(settings.seed), settings.method == "paper"
    # The built-in kNN releases the interpreter lock; another classifier may not.
    prefer = "threads" if settings.estimator is None else None
    with Parallel(settings.n_jobs, prefer=prefer, return_as="generator") as jobs:
        by_fold, dummies = scorers(settings.max_rows), settings.n_dummies
        if paper:
            found = search.paper(pool, by_fold[0], rng, jobs, dummies, settings.cutoff, settings.tol, settings.max_iter)
        else:
            found = search.calibrated(pool, by_fold, rng, jobs, dummies, settings.draws, groups is not None)
            if groups is None and not settings.shuffle:
                found = _without_drift(found, drifting(pool, labels), np.array(table.names())[varying])
        kept = leaders(found.relevance, np.flatnonzero(found.relevance > found.threshold))
        more_rows = settings.max_rows and MORE_ROWS * settings.max_rows
        length, scores = shortlist(pool, kept, scorers(more_rows), rng, jobs)
    return Selection(
        columns=columns,
        relevance=per_column(found.relevance, min(found.relevance.min(), found.threshold)),
        threshold=found.threshold,
        agreement=None if found.agreement is None else per_column(found.agreement, 0.0),
        shortlist=columns[varying[kept[:length]]],
        scores=scores,
        history=found.history,
        n_iter=found.history[-1].iterations,
        n_folds=1 if paper else len(folds),
    )


def leaders(relevance: NDArray[np.float64], columns: NDArray[np.intp]) -> NDArray[np.intp]:
    """The columns, the most relevant first."""
    return columns[np.argsort(-relevance[columns], kind="stable")]


def _without_drift(found: search.Outcome, drifts: NDArray[np.bool_], names: NDArray) -> search.Outcome:
    refused = drifts & (found.relevance > found.threshold)
    if refused.any():
        notice(
            "The labels come in long runs, like recordings. These features change between the runs of one class about "
            f"as much as between classes, so they are not kept: {listed(names[refused])}."
        )
    return replace(found, relevance=np.where(refused, found.threshold, found.relevance))
