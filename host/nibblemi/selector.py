"""`rank` as a scikit-learn selector."""

import inspect
from collections.abc import Sequence
from typing import Any, Literal, Self

import numpy as np
from numpy.typing import NDArray
from sklearn.base import BaseEstimator
from sklearn.utils import Tags
from sklearn.utils.validation import check_is_fitted

from .evaluation.fitting import ColumnSelector, checked_table, require_labels, supervised_tags
from .options import Options, described
from .ranking import rank


class MISelector(ColumnSelector, BaseEstimator):
    """Keeps the features that `rank` picks. The parameters are the fields of `Options`.

    `transform` gives the columns in their original order, and unbinned.

    Attributes
    ----------
    order_ : the indices of the picks, best first.
    scores_, relevance_, redundancy_ : of each pick, in that order.
    ranking_ : the whole `Ranking`.

    Examples
    --------
    >>> X = np.random.default_rng(0).normal(size=(200, 8))
    >>> MISelector(k=2).fit(X, 2 * X[:, 5] + X[:, 1] > 0).order_
    array([5, 1])
    """

    __doc__ = f"{inspect.cleandoc(__doc__ or '')}\n\n{described(vars(Options()))}"

    def __init__(
        self,
        k: int | Literal["auto", "all"] | None = None,
        *,
        criterion: str = Options.criterion,
        beta: float = Options.beta,
        bins: int = Options.bins,
        binning: str | None = None,
        keep: Sequence[str | int] | str = (),
        only: Sequence[str | int] | str = (),
        drop: Sequence[str | int] | str = (),
        threshold: float | None = None,
        noise_floor: bool = False,
        bits: int = Options.bits,
        relevance_bits: int | None = None,
        log_bits: int | None = None,
        overflow: str | None = None,
        preset: str | None = None,
        layout: str = Options.layout,
        ram: int | str | None = None,
        seed: int = Options.seed,
        n_jobs: int | None = None,
    ) -> None:
        self.k = k
        self.criterion = criterion
        self.beta = beta
        self.bins = bins
        self.binning = binning
        self.keep = keep
        self.only = only
        self.drop = drop
        self.threshold = threshold
        self.noise_floor = noise_floor
        self.bits = bits
        self.relevance_bits = relevance_bits
        self.log_bits = log_bits
        self.overflow = overflow
        self.preset = preset
        self.layout = layout
        self.ram = ram
        self.seed = seed
        self.n_jobs = n_jobs

    def fit(self, X: Any, y: Any, sample_weight: Any = None) -> Self:
        """A weight is a whole number: how many times its row counts."""
        require_labels(self, y)
        table = checked_table(self, X, fitting=True)
        self.ranking_ = rank(table.data, y, sample_weight=sample_weight, **self.get_params())
        self.order_ = np.array(self.ranking_.indices, np.intp)
        self.scores_ = np.array(self.ranking_.scores)
        self.relevance_ = np.array(self.ranking_.relevance)
        self.redundancy_ = np.array(self.ranking_.redundancy)
        return self

    def _get_support_mask(self) -> NDArray[np.bool_]:
        check_is_fitted(self)
        return self.ranking_.support

    def __sklearn_tags__(self) -> Tags:
        return supervised_tags(super().__sklearn_tags__())
