"""What `shrink` gives."""

import math
from dataclasses import dataclass, field
from functools import cached_property
from typing import TYPE_CHECKING, Any

from ..support.sheets import Sheet
from ..support.text import counted
from .defaults import METHODS
from .model import Model
from .trials import harmonic_mean

if TYPE_CHECKING:
    from .classifier import C45Classifier


@dataclass(frozen=True)
class Fold:
    """One fold's whole tree, and the small one that its training rows chose."""

    eps: float
    original_leaves: int
    leaves: int
    original_accuracy: float
    accuracy: float
    training_rows: int
    """Left after value selection."""
    features: list[str]
    """Tested by the small tree."""
    method: str | None


@dataclass(frozen=True)
class Tried:
    """One setting of one method, on all folds. The best of many looks better here than it is."""

    method: str
    eps: float
    max_leaves: int | None
    leaves: float
    """The mean over the folds."""
    mr: float
    ar: float


@dataclass(frozen=True, eq=False)
class Shrinkage:
    """Made by `shrink`. Printing it gives a table of the folds, and the result in words."""

    mr: float
    """Model size reduction: 1 - leaves / leaves of the whole tree, over all folds."""
    ar: float
    """Accuracy ratio: held-out accuracy / that of the whole tree."""
    original_accuracy: float
    accuracy: float
    eps: float
    """Of `model`; infinity if no value is removed."""
    agreement: dict[str, float]
    """For each feature that `model` tests, the share of the folds' trees that test it too."""
    folds: list[Fold] = field(repr=False)
    curve: list[tuple[float, float, float]] = field(repr=False)
    """Held-out (eps, MR, AR) of value selection, at each eps that was tried."""
    method: str | None
    """The one that grew `model`; None if that is the whole tree."""
    ar_error: float
    """The standard error of `ar`."""
    min_ar: float | None
    """What the search aimed for; None if there was no search."""
    tried: list[Tried] = field(repr=False)
    _fitted: Model = field(repr=False)
    _named: bool = field(repr=False)
    _keywords: dict[str, Any] = field(repr=False)

    @cached_property
    def model(self) -> "C45Classifier":
        """Grown from all the rows."""
        # Importing scikit-learn takes longer than most searches do.
        from .classifier import classifier_of

        return classifier_of(self._fitted, self._named, self._keywords)

    @property
    def harmonic_mean(self) -> float:
        """Of MR and AR; 0 if the tree is no smaller."""
        return harmonic_mean(self.mr, self.ar)

    @property
    def misses_min_ar(self) -> bool:
        """Whether the folds' trees are smaller, and `ar`, as printed, is below what was asked for."""
        return self.min_ar is not None and self.mr > 0 and round(self.ar, 3) < self.min_ar

    def plot(self) -> Any:
        """A matplotlib Figure: AR against leaves for each method; or, for value selection alone, MR and AR by eps."""
        from .plots import against_eps, against_leaves

        if self.curve and len(self.curve) == len(self.tried):
            return against_eps(self.curve, self.eps)
        return against_leaves([(one.method, one.leaves, one.ar) for one in self.tried], self._fitted.tree.leaves)

    def __str__(self) -> str:
        tree, features = self._fitted.tree, counted(len(self._fitted.columns), "feature")
        size = "1 leaf" if tree.leaves == 1 else f"{tree.leaves:,} leaves"
        how = "No smaller tree keeps enough accuracy, so the model is the whole tree"
        if self.method:
            how = f"The model comes from {METHODS[self.method].phrase}{_at(self.eps)}"
        lines = [
            f"{self._sheet()}\n",
            f"MR {self.mr:.3f}, AR {self.ar:.3f} (standard error {self.ar_error:.3f}), harmonic mean "
            f"{self.harmonic_mean:.3f}.",
            f"Held-out accuracy is {self.original_accuracy:.3f} for the whole tree and {self.accuracy:.3f} for the "
            "small one.",
            f"{how}: {size}, testing {len(tree.tested):,} of {features}.",
        ]
        if self.misses_min_ar:
            remedy = " For a larger, more accurate tree, raise min-ar." if self.method else ""
            lines.append(
                f"AR is below the target of {self.min_ar:g}: the trees that reached it on the training rows did worse "
                f"on the held-out rows.{remedy}"
            )
        return "\n".join(lines)

    def _sheet(self) -> Sheet:
        rows = [
            [
                str(number),
                f"{fold.method or 'whole tree'}{_at(fold.eps)}",
                *(f"{count:,}" for count in (fold.training_rows, fold.original_leaves, fold.leaves)),
                *(f"{share:.3f}" for share in (fold.original_accuracy, fold.accuracy)),
            ]
            for number, fold in enumerate(self.folds, 1)
        ]
        return Sheet(
            ["fold", "method", "rows", "leaves before", "after", "accuracy before", "after"], rows, ("method",)
        )

    def to_dict(self) -> dict[str, Any]:
        """The object that `nibblemi shrink --json` prints. An eps of None removes no value."""
        figures = ("method", "mr", "ar", "ar_error", "harmonic_mean", "original_accuracy", "accuracy")
        return {
            **{name: getattr(self, name) for name in figures},
            "min_ar": self.min_ar,
            "misses_min_ar": self.misses_min_ar,
            "eps": _finite(self.eps),
            "leaves": self._fitted.tree.leaves,
            "agreement": self.agreement,
            "folds": [vars(fold) | {"eps": _finite(fold.eps)} for fold in self.folds],
            "tried": [vars(one) | {"eps": _finite(one.eps)} for one in self.tried],
            "curve": [
                {"eps": eps, "mr": mr, "ar": ar, "harmonic_mean": harmonic_mean(mr, ar)} for eps, mr, ar in self.curve
            ],
        }


def _finite(eps: float) -> float | None:
    return eps if eps < math.inf else None


def _at(eps: float) -> str:
    return f" at eps {eps:g}" if eps < math.inf else ""
