"""Linear discriminant analysis, with forward selection, as a model in integers."""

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
        """No column may be constant."""
        values = inputs.astype(np.float64)
        self.centre, self.spread = values.mean(axis=0), values.std(axis=0)
        values = (values - self.centre) / self.spread
        self.classes = classes
        self.present, members, sizes = np.unique(labels, return_inverse=True, return_counts=True)
        self.means = np.array([values[members == member].mean(axis=0) for member in range(len(sizes))])
        trust = np.minimum(sizes, TRUSTED_ROWS)
        residuals = (values - self.means[members]) * np.sqrt(trust / sizes / trust.sum())[members, None]
        self.covariance = residuals.T @ residuals
        # Few rows for each column overstate the correlations.
        shrinkage = inputs.shape[1] / len(inputs) / 2
        self.covariance += np.diag(RIDGE + shrinkage * self.covariance.diagonal())

    def forward_selection(self, most: int) -> list[int]:
        """Each pick most lowers the model's expected confusion, summed over pairs of classes.

        Picks are regressed out of the other columns, so a step is one pass over the covariance, and none over rows."""
        covariance, means = self.covariance.copy(), self.means.copy()
        first, second = np.triu_indices(len(means), 1)
        distances = np.zeros(len(first))  # Mahalanobis, squared
        picks: list[int] = []
        for _ in range(min(most, len(covariance))):
            variances = np.maximum(covariance.diagonal(), RIDGE)
            closest = np.argsort(distances, kind="stable")[:MOST_PAIRS]
            gains = (means[first[closest]] - means[second[closest]]) ** 2 / variances
            confusion = ndtr(-np.sqrt(distances[closest, None] + gains) / 2).sum(axis=0)
            confusion[picks] = np.inf
            pick = int(confusion.argmin())
            picks.append(pick)
            distances += (means[first, pick] - means[second, pick]) ** 2 / variances[pick]
            slopes = covariance[pick] / variances[pick]
            means -= means[:, pick, None] * slopes
            covariance -= covariance[pick, :, None] * slopes
        return picks

    def model(self, columns: list[int]) -> LinearModel:
        means, centre = self.means[:, columns], self.centre[columns]
        weights = np.linalg.solve(self.covariance[np.ix_(columns, columns)], means.T).T
        scores_at_centre = -(weights * means).sum(axis=1) / 2
        # What all classes have in common decides nothing, and would take up bits.
        weights = (weights - weights.mean(axis=0)) / self.spread[columns]
        scores_at_centre -= scores_at_centre.mean()

        largest_bias = (abs(scores_at_centre) + abs(weights) @ abs(centre)).max() / 256
        scale = 1 / max(abs(weights).max() / 32767, 2 * largest_bias / LARGEST_BIAS, 1e-30)
        whole_weights = np.zeros((self.classes, len(columns)), np.int16)
        whole_weights[self.present] = np.rint(weights * scale)
        biases = np.full(self.classes, -LARGEST_BIAS, np.int32)
        biases[self.present] = np.rint((scores_at_centre * scale - whole_weights[self.present] @ centre) / 256)
        return LinearModel(whole_weights, biases)
