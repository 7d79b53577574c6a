"""What a sweep measured. The report puts it into words, and `Sweep` offers both."""

from dataclasses import dataclass
from typing import Any

from ..result import Ranking
from .advice import ACCURACY_SLACK, faithful
from .features import Curve, Part
from .groups import GroupStudy, dropping_drift
from .measurement import Baselines, Measured
from .setting import Setting


@dataclass(frozen=True, repr=False)
class Outcome:
    rows: int
    validated_rows: int
    """Those on which accuracy was measured."""
    features: int
    """Those that `only` and `drop` leave."""
    classes: int
    k: int
    balanced: bool
    results: list[Measured]
    baselines: Baselines
    references: dict[str, Ranking]
    """At 64 bits, by criterion. Their indices count the used features."""
    columns: list[int]
    """Where each used feature is in X."""
    recommended: Measured
    replay: Setting
    """The 16-bit job that takes a pass for each pick."""
    curve: Curve
    parts: list[Part]
    groups: GroupStudy | None
    drift_warning: str | None
    method: dict[str, str]

    @property
    def criterion(self) -> str:
        """The recommended one. Parts and groups are studied with it."""
        return self.recommended.setting.job.criterion

    @property
    def options(self) -> dict[str, Any]:
        """Those of the recommended setting, as keywords of `rank`, `Device.rank` and `export`."""
        return dropping_drift(self.recommended.setting.options, self.groups)

    @property
    def score_name(self) -> str:
        return "balanced accuracy" if self.balanced else "accuracy"

    @property
    def enough_features(self) -> int:
        """The fewest 64-bit picks that are about as accurate as any number tried."""
        scores = self.curve.picked[self.criterion]
        return next(k for k, score in zip(self.curve.k, scores, strict=True) if score >= max(scores) - ACCURACY_SLACK)

    def records(self) -> list[dict[str, Any]]:
        """One for each setting."""
        return [result.to_dict() | {"faithful": faithful(result, self.baselines)} for result in self.results]
