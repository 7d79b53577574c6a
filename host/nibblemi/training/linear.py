"""Linear discriminant analysis, with forward selection, as a model in integers."""

import math
from dataclasses import dataclass
from typing import ClassVar

import numpy as np
from numpy.typing import NDArray
from scipy.special import ndtr

from .. import _windows

# A class's covariance counts fully from this many rows, so that a few rows cannot distort the pooled one.
TRUSTED_ROWS = 100
# Added to each variance within classes, as a share of the whole variance.
RIDGE = 1e-4
# Selection looks at this many of the pairs of classes that are hardest to tell apart.
MOST_PAIRS = 128
LARGEST_BIAS = 2**30


@dataclass(frozen=True, eq=False)
class LinearModel:
    """The tables of `nmi_model_linear`."""

    kind: ClassVar[str] = "linear"
    weights: NDArray[np.int16]
    """Classes by inputs."""
    biases: NDArray[np.int32]

    def predict(self, inputs: NDArray[np.int16]) -> NDArray[np.uint8]:
        labels = np.empty(len(inputs), np.uint8)
        _windows.linear(np.ascontiguousarray(inputs), inputs.shape[1], self.weights, self.biases, labels)
        return labels

    def __str__(self) -> str:
        return self.kind


class Discriminant:
    """The classes' means and pooled covariance, from which the model of any subset of the columns follows at once.

    Every class has the same prior, so a rare one is not given up."""

    def __init__(self, inputs: NDArray[np.int16], labels: NDArray[np.uint8], classes: int) -> None:
        """The rows must be in order of class, and no column may be constant."""
        self.classes = classes
        self.present, firsts, sizes = np.unique(labels, return_index=True, return_counts=True)
        trust = np.minimum(sizes, TRUSTED_ROWS)
        means = np.empty((len(sizes), inputs.shape[1]))
        pooled, squares = np.zeros((inputs.shape[1],) * 2), np.zeros(inputs.shape[1])
        for mean, rows, share in zip(means, np.split(inputs, firsts[1:]), trust / trust.sum(), strict=True):
            residuals = rows.astype(np.float64)
            mean[:] = residuals.sum(axis=0) / len(rows)
            residuals -= mean
            scatter = residuals.T @ residuals
            pooled += share / len(rows) * scatter
            squares += scatter.diagonal()
        self.centre = sizes @ means / len(inputs)
        self.spread = np.sqrt((squares + sizes @ (means - self.centre) ** 2) / len(inputs))
        self.means = (means - self.centre) / self.spread
        self.covariance = pooled / np.outer(self.spread, self.spread)
        # Few rows for each column overstate the correlations.
        shrinkage = inputs.shape[1] / len(inputs) / 2
        self.covariance += np.diag(RIDGE + shrinkage * self.covariance.diagonal())

    def forward_selection(self, most: int) -> list[int]:
        """Each pick most lowers the model's expected confusion, summed over pairs of classes.

        Picks are regressed out of the other columns, which is a step of Cholesky's method and needs no rows."""
        steps = min(most, len(self.covariance))
        first, second = np.triu_indices(len(self.means), 1)
        last = min(MOST_PAIRS, len(first)) - 1
        # What the picks so far leave unexplained:
        means, variances = self.means.copy(), self.covariance.diagonal().copy()
        distances = np.zeros(len(first))  # Mahalanobis, squared
        cholesky = np.empty((steps, len(variances)))
        is_picked = np.zeros(len(variances), bool)
        picks: list[int] = []
        for step in range(steps):
            closest = (distances <= np.partition(distances, last)[last]).nonzero()[0][:MOST_PAIRS]
            gains = (means[first[closest]] - means[second[closest]]) ** 2 / np.maximum(variances, RIDGE)
            confusion = ndtr(np.sqrt(distances[closest, None] + gains) / -2).sum(axis=0)
            confusion[is_picked] = np.inf
            pick = int(confusion.argmin())
            picks.append(pick)
            is_picked[pick] = True
            deviation = math.sqrt(variances[pick])
            scores = means[:, pick] / deviation
            distances += (scores[first] - scores[second]) ** 2
            cholesky[step] = (self.covariance[pick] - cholesky[:step, pick] @ cholesky[:step]) / deviation
            means -= scores[:, None] * cholesky[step]
            variances -= cholesky[step] ** 2
        return picks

    def models(self, columns: list[int], sizes: list[int]) -> list[LinearModel]:
        """For each size, the model of that many of the first columns. The arrays are sizes by classes by columns."""
        means, centre = self.means[:, columns], self.centre[columns]
        # It is triangular, so its top left corner whitens the first columns.
        whitening = np.tril(np.linalg.inv(np.linalg.cholesky(self.covariance[columns][:, columns])))
        is_used = np.arange(len(columns)) < np.array(sizes)[:, None, None]
        weights = (means @ whitening.T * is_used) @ whitening
        scores_at_centre = -(weights * means).sum(axis=2) / 2
        # What all classes have in common decides nothing, and would take up bits.
        weights = (weights - weights.mean(axis=1, keepdims=True)) / self.spread[columns]
        scores_at_centre -= scores_at_centre.mean(axis=1, keepdims=True)

        largest_biases = (abs(scores_at_centre) + abs(weights) @ abs(centre)).max(axis=1) / 256
        units = np.maximum(abs(weights).max(axis=(1, 2)) / 32767, 2 * largest_biases / LARGEST_BIAS).clip(1e-30)
        weights = np.rint(weights / units[:, None, None])
        whole_weights = np.zeros((len(sizes), self.classes, len(columns)), np.int16)
        whole_weights[:, self.present] = weights
        biases = np.full((len(sizes), self.classes), -LARGEST_BIAS, np.int32)
        biases[:, self.present] = np.rint((scores_at_centre / units[:, None] - weights @ centre) / 256)
        return [LinearModel(whole_weights[at, :, :size].copy(), biases[at]) for at, size in enumerate(sizes)]
