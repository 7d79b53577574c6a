"""How well the models of a search did on the folds that the search never saw."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy.special import ndtri, stdtrit

from ..evaluation.scores import accuracy
from .folds import Parts
from .problem import Problem
from .search import Candidate

# How sure it must be that a model beats guessing.
CONFIDENCE = 0.99
FEWEST_TESTED = 10


@dataclass(frozen=True, eq=False)
class Scores:
    confusion: NDArray[np.intp]
    """Windows or rows, by true class and then predicted class."""
    error: float
    """The standard error of the balanced accuracy, from how groups, files or folds differ."""
    at_chance: bool

    @property
    def accuracy(self) -> float:
        return float(accuracy(self.confusion.diagonal(), self.confusion.sum(axis=1)))

    @property
    def balanced_accuracy(self) -> float:
        return float(accuracy(self.confusion.diagonal(), self.confusion.sum(axis=1), balanced=True))

    @property
    def recalls(self) -> NDArray[np.float64]:
        return self.confusion.diagonal() / np.maximum(self.confusion.sum(axis=1), 1)


def held_out_scores(problem: Problem, picks: Mapping[Parts, Candidate | None]) -> Scores:
    """Tests each pick on the fold that its search left out. With no pick, a fold is given its training rows' class."""
    outcomes = []
    for fold, pick in picks.items():
        examples = pick.examples if pick else problem.examples[0]
        train, test = examples.split(fold)
        labels, names = examples.labels[test], list(examples.features)
        if pick:
            columns = [names.index(name) for name in pick.model.features]
            predicted = pick.model.classifier.predict(examples.inputs[:, columns][test])
        else:
            predicted = np.full(len(test), np.bincount(examples.labels[train], minlength=1).argmax())
        outcomes.append(np.array([labels, predicted, examples.units[test]]))
    labels, predicted, units = np.concatenate(outcomes, axis=1).astype(np.intp)

    classes = len(problem.classes)
    confusion = np.bincount(labels * classes + predicted, minlength=classes**2).reshape(classes, classes)
    right = predicted == labels
    return Scores(confusion, _standard_error(labels, right, units)[0], not _beats_guessing(labels, right, units))


def _beats_guessing(labels: NDArray[np.intp], right: NDArray[np.bool_], units: NDArray[np.intp]) -> bool:
    """A one-sided t-test. A class of very few rows would hide the evidence of all others, so it is left out."""
    sizes = np.bincount(labels)
    if np.count_nonzero(sizes >= FEWEST_TESTED) > 1:
        kept = sizes[labels] >= FEWEST_TESTED
        labels, right, units = labels[kept], right[kept], units[kept]
    sizes = np.bincount(labels)
    score, sizes = accuracy(np.bincount(labels, right), sizes, balanced=True), sizes[sizes > 0]
    chance = 1 / len(sizes)
    # A few groups say too little of how the classes vary together, so each class counts on its own here.
    error, freedom = _standard_error(labels, right, units * (labels.max() + 1) + labels)
    error_of_guessing = np.sqrt(chance * (1 - chance) * (1 / sizes).sum()) * chance
    needed = max(stdtrit(freedom, CONFIDENCE) * error, ndtri(CONFIDENCE) * error_of_guessing)
    return bool(score - chance > needed)


def _standard_error(labels: NDArray[np.intp], right: NDArray[np.bool_], units: NDArray[np.intp]) -> tuple[float, int]:
    """With its degrees of freedom. Windows of one recording are right or wrong together, so they count as a cluster."""
    _, labels, sizes = np.unique(labels, return_inverse=True, return_counts=True)
    cells = np.unique(units * len(sizes) + labels)
    counts = np.bincount(cells % len(sizes))  # of the units that have each class
    recalls = np.bincount(labels, right) / sizes
    weights = np.sqrt(counts / np.maximum(counts - 1, 1)) / sizes / len(sizes)
    residuals = np.bincount(units, (right - recalls[labels]) * weights[labels])
    return float(np.linalg.norm(residuals)), max(int((counts - 1).sum()), 1)
