"""What a search found: the figures that every form of its result shows."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .costs import Budget, Cost
from .model import Model
from .sampling import Windows
from .scores import Scores


@dataclass(frozen=True, eq=False)
class Alternative:
    """A model on the curve of accuracy against cost."""

    model: Model
    sensors: list[str]
    cost: Cost
    balanced_accuracy: float
    """Held out: that of the best model at no higher cost, in searches that never saw the rows tested."""
    chosen: bool

    def to_dict(self) -> dict[str, Any]:
        sampling = self.model.sampling
        return {
            "model": self.model.classifier.kind,
            "features": list(self.model.features),
            "offset_features": self.model.offset_features,
            "sensors": self.sensors,
            "channels": [self.model.channels[c].name for c in self.model.used],
            "window": dict(vars(sampling)) if isinstance(sampling, Windows) else None,
            "cost": self.cost._asdict(),
            "balanced_accuracy": self.balanced_accuracy,
        }


@dataclass(frozen=True, eq=False, repr=False)
class Findings:
    model: Model
    scores: Scores
    alternatives: list[Alternative]
    """From the smallest up, with the chosen one among them."""
    budget: Budget
    tolerance: float
    folds: str
    all_sensors: list[str]
    drift: str | None
    """A warning, if each class was recorded only once."""

    @property
    def chosen(self) -> Alternative:
        return next(one for one in self.alternatives if one.chosen)

    @property
    def accuracy(self) -> float:
        """The share of held-out windows or rows that were right."""
        return self.scores.accuracy

    @property
    def balanced_accuracy(self) -> float:
        """The mean of the held-out recalls. The search goes by this."""
        return self.scores.balanced_accuracy

    @property
    def recalls(self) -> dict[str, float]:
        return dict(zip(self.classes, self.scores.recalls.tolist(), strict=True))

    @property
    def confusion(self) -> NDArray[np.intp]:
        """Held-out counts, with a row for each true class and a column for each predicted one."""
        return self.scores.confusion

    @property
    def at_chance(self) -> bool:
        """Whether the accuracy is not clearly above that of guessing."""
        return self.scores.at_chance

    @property
    def classes(self) -> list[str]:
        """In the order of the header's labels."""
        return self.model.classes

    @property
    def features(self) -> list[str]:
        return list(self.model.features)

    @property
    def sensors(self) -> list[str]:
        """Those that the model reads."""
        return self.chosen.sensors

    @property
    def cost(self) -> Cost:
        """Estimated. `verify` measures it."""
        return self.chosen.cost
