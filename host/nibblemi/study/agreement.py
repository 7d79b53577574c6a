"""How closely few-bit rankings follow the 64-bit one, and how closely that follows itself."""

from dataclasses import dataclass, replace
from functools import partial
from statistics import fmean, median_high
from typing import Any

import numpy as np

from ..quantiser.encoding import Coded
from ..result import Comparison, Ranking, compare
from .setting import Setting
from .validation import Method, reference_of

RESAMPLES = 10


@dataclass(frozen=True)
class Agreement:
    """With the 64-bit ranking of the same rows: means over the seeds, unless said otherwise."""

    overlap: float
    """The share of the k picks that both have."""
    least_overlap: float
    """That of the worst seed."""
    order_agreement: float
    """The share of the k positions at which both have the same feature."""
    relevance_error: float
    """Of a pick's I(feature; class), in bits."""
    redundancy_error: float
    """Of a pick's redundancy with the same earlier picks, in bits."""
    ranks: list[int | None]
    """The median rank, from 1, of each of the 64-bit picks; None if it is not picked."""


def agreement_of(setting: Setting, coded: Coded, reference: Ranking, seeds: int) -> Agreement:
    rankings = [setting.rank(coded, seed) for seed in setting.seeds(seeds)]
    comparisons = [compare(ranking, reference) for ranking in rankings]
    relevance_error, redundancy_error = np.mean([_errors(coded, comparison) for comparison in comparisons], axis=0)
    places = [{feature: at + 1 for at, feature in enumerate(ranking.indices)} for ranking in rankings]
    ranks = [median_high(place.get(feature, coded.k + 1) for place in places) for feature in reference.indices]
    return Agreement(
        overlap=fmean(comparison.overlap for comparison in comparisons),
        least_overlap=min(comparison.overlap for comparison in comparisons),
        order_agreement=fmean(comparison.order_agreement for comparison in comparisons),
        relevance_error=float(relevance_error),
        redundancy_error=float(redundancy_error),
        ranks=[rank if rank <= coded.k else None for rank in ranks],
    )


def _errors(coded: Coded, comparison: Comparison) -> list[float]:
    """Mean absolute errors of relevance and redundancy, against 64 bits made to take the same picks."""
    ours, exact = comparison.device, comparison.reference
    if not comparison.identical:
        forced = replace(coded, keep=[coded.columns.index(column) for column in ours.indices])
        exact = reference_of(forced, exact.options.criterion)
    pairs = ((ours.relevance, exact.relevance), (ours.redundancy, exact.redundancy))
    return [float(np.abs(np.subtract(values, truth)).mean()) for values, truth in pairs]


def floors(coded: Coded, references: dict[str, Ranking], seed: int, method: Method) -> dict[str, float]:
    """The mean overlap of the 64-bit picks with those made from resampled rows."""
    tasks = [partial(_resampled, coded, list(references.values()), [seed, draw]) for draw in range(RESAMPLES)]
    return dict(zip(references, np.mean(method.run("Resampling", tasks), axis=0).tolist(), strict=True))


def _resampled(coded: Coded, references: list[Ranking], seed: list[int]) -> list[float]:
    count = len(coded.labels)
    rows = np.sort(np.random.default_rng(seed).integers(count, size=count))
    if isinstance(coded.codes, np.ndarray):
        codes: Any = coded.codes.T.take(rows, axis=1).T
    else:
        codes = replace(coded.codes, listed=coded.codes.listed[rows])
    drawn = replace(coded, codes=codes, labels=coded.labels[rows])
    return [compare(reference_of(drawn, whole.options.criterion), whole).overlap for whole in references]
