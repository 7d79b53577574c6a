"""Scores the candidates on folds, and chooses the cheapest that is good enough."""

import operator
import time
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from typing import NamedTuple

import numpy as np
from joblib import Parallel, delayed
from numpy.typing import NDArray
from threadpoolctl import threadpool_limits

from ..errors import DataError, DeviceError, without_notices
from ..evaluation.scores import accuracy
from ..support import progress
from .candidates import Candidates, Fitted, Recipe
from .channels import Channel
from .costs import CPUS, Budget, Cost, estimate
from .folds import Parts
from .model import Model
from .problem import Examples, Problem

# However wide the tolerance, each class keeps this share of the recall that the best model gives it.
KEPT_RECALL = 0.5
MOST_SHOWN = 12
# Seconds. Threads wait for each other in Python code, but processes take a second to start.
WORTH_PROCESSES = 5

EVERYTHING: Parts = frozenset()

Task = tuple[Parts, int]
"""The parts to hold out, and the number of the examples to fit."""


class _Fit(NamedTuple):
    correct: dict[Recipe, NDArray[np.intp]]
    """Parts by classes: the examples held out that each recipe's model got right."""
    models: dict[Recipe, tuple[Model, Cost]]
    """Empty for an inner fold."""


@dataclass(frozen=True, eq=False)
class Candidate:
    examples: Examples
    model: Model
    cost: Cost
    sensors: list[str]
    score: float
    """Balanced accuracy on the search's own folds. The highest of many is too high, so it is never shown."""
    recalls: NDArray[np.float64]
    price: tuple[bool, int, int]
    """What is saved first comes first: a dependence on offsets, then sensors, and then the chip's resources."""

    def no_dearer_than(self, other: "Candidate") -> bool:
        return all(map(operator.le, self.price, other.price))


def search(problem: Problem, budget: Budget, seed: int, n_jobs: int | None) -> dict[Parts, list[Candidate]]:
    """The candidates that fit the budget: from all the data, and from the data without each outer fold."""
    folds = problem.folds
    searches = [EVERYTHING, *folds.outer]
    held_out = dict.fromkeys([*searches, *(outer | inner for outer in folds.outer for inner in folds.inner(outer))])
    first, *others = ([(parts, at) for at in range(len(problem.examples))] for parts in held_out)
    settings = (problem.channels, problem.sensor_of, problem.classes, folds.part_count, seed)
    fits: dict[Task, _Fit] = {}

    def run(tasks: list[Task], parallel: Parallel) -> None:
        jobs = (
            delayed(_fit)(problem.examples[at], parts, budget.cpu if parts in searches else None, *settings)
            for parts, at in tasks
        )
        for task, fit in zip(tasks, parallel(jobs), strict=True):
            fits[task] = fit
            advance(1)

    with progress.task("Searching", len(held_out) * len(first)) as advance, threadpool_limits(1):
        started = time.thread_time()
        run(first, Parallel(1, return_as="generator"))
        _check_budget([priced for fit in fits.values() for priced in fit.models.values()], budget)
        is_long = (time.thread_time() - started) * len(others) > WORTH_PROCESSES
        parallel = Parallel(n_jobs, prefer="processes" if is_long else "threads", return_as="generator")
        run([task for tasks in others for task in tasks], parallel)
    return {parts: _affordable(_scored(problem, fits, parts), budget) for parts in searches}


def _fit(
    examples: Examples,
    held_out: Parts,
    cpu: str | None,
    channels: tuple[Channel, ...],
    sensor_of: list[int],
    classes: list[str],
    part_count: int,
    seed: int,
) -> _Fit:
    train, test = examples.split(held_out)
    with without_notices():
        found = Candidates(examples, train, sensor_of, len(classes), seed).fit()
    inputs, labels = examples.inputs_at(test), examples.labels[test]
    cells, features = examples.parts[test] * len(classes) + labels, list(examples.features.items())

    @cache
    def correct(fitted: Fitted) -> NDArray[np.intp]:
        is_right = fitted.classifier.predict(inputs[:, fitted.columns]) == labels
        return np.bincount(cells[is_right], minlength=part_count * len(classes)).reshape(part_count, -1)

    @cache
    def priced(fitted: Fitted) -> tuple[Model, Cost]:
        own, narrowing = dict(features[j] for j in fitted.columns), examples.narrowing.take(fitted.columns)
        model = Model(channels, examples.sampling, own, narrowing, fitted.classifier, classes)
        return model, estimate(model, str(cpu))

    return _Fit(
        {recipe: correct(fitted) for recipe, fitted in found.items()},
        {recipe: priced(fitted) for recipe, fitted in found.items()} if cpu else {},
    )


def _check_budget(models: Sequence[tuple[Model, Cost]], budget: Budget) -> None:
    if not models:
        raise DataError("Every feature is constant, so there is nothing to learn from.")
    model, cost = min(models, key=lambda priced: (budget.load(priced[1]), priced[1].size))
    if over := budget.exceeded(cost):
        raise DeviceError(
            f"No model fits {over}. The smallest ({model.classifier}, on {', '.join(model.features)}) takes "
            f"{cost.instructions:,} instructions, {cost.ram:,} bytes of RAM and {cost.flash:,} bytes of flash "
            f"on {CPUS[budget.cpu].title}."
        )


def _scored(problem: Problem, fits: dict[Task, _Fit], held_out: Parts) -> list[Candidate]:
    """The models fitted without `held_out`, scored without it too."""
    candidates = []
    inner = problem.folds.inner(held_out)
    for at, examples in enumerate(problem.examples):
        tested = np.bincount(examples.labels[~np.isin(examples.parts, list(held_out))], minlength=len(problem.classes))
        models = fits[held_out, at].models
        correct, none = np.zeros((len(models), len(tested))), np.zeros((problem.folds.part_count, len(tested)))
        for fold in inner if models else ():
            by_recipe = fits[held_out | fold, at].correct
            correct += np.array([by_recipe.get(recipe, none) for recipe in models])[:, list(fold)].sum(axis=1)
        scores, recalls = accuracy(correct, tested, balanced=True).tolist(), correct / np.maximum(tested, 1)
        for (model, cost), score, own_recalls in zip(models.values(), scores, recalls, strict=True):
            sensors = [problem.sensors[sensor] for sensor in sorted({problem.sensor_of[c] for c in model.used})]
            price = bool(model.offset_features), len(sensors), cost.size
            candidates.append(Candidate(examples, model, cost, sensors, score, own_recalls, price))
    return candidates


def _affordable(candidates: list[Candidate], budget: Budget) -> list[Candidate]:
    """A fold's smallest model may be a little larger than that of all the data, and then stands in for it."""
    most = max(1.0, min((budget.load(candidate.cost) for candidate in candidates), default=1.0))
    return [candidate for candidate in candidates if budget.load(candidate.cost) <= most]


def choose(candidates: Sequence[Candidate], tolerance: float) -> Candidate:
    """The cheapest within the tolerance of the best, that gives up no class."""
    best = max(candidates, key=lambda candidate: candidate.score)
    good = [
        candidate
        for candidate in candidates
        if candidate.score >= best.score - tolerance - 1e-9 and (candidate.recalls >= KEPT_RECALL * best.recalls).all()
    ]
    return min(good, key=lambda candidate: (candidate.price, -candidate.score))


def best_for(candidates: Sequence[Candidate], other: Candidate) -> Candidate:
    """The best that costs no more than another, or else the smallest."""
    affordable = [candidate for candidate in candidates if candidate.no_dearer_than(other)]
    if not affordable:
        return min(candidates, key=lambda candidate: candidate.cost.size)
    return max(affordable, key=lambda candidate: (candidate.score, -candidate.cost.size))


def frontier(candidates: Sequence[Candidate], chosen: Candidate) -> list[Candidate]:
    """The chosen one, and a few that clearly beat all cheaper ones, from the smallest up."""
    by_size = sorted(candidates, key=lambda candidate: (candidate.cost.size, -candidate.score))
    margin = 0.002
    while True:
        shown: list[Candidate] = []
        for candidate in by_size:
            beaten = any(one.score > candidate.score - margin and one.no_dearer_than(candidate) for one in shown)
            if candidate is chosen or not beaten:
                shown.append(candidate)
        if len(shown) <= MOST_SHOWN or margin > 1:
            return shown
        margin *= 1.5
        by_size = shown
