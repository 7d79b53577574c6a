"""What a sweep measured. The report puts it into words, and `Sweep` offers both."""

from dataclasses import dataclass
from typing import Any

from ..result import Ranking
from .advice import ACCURACY_SLACK, beats_baselines, faithful
from .features import Curve, Part
from .groups import GroupStudy
from .measurement import Baselines, Measured
from .setting import Setting
from .validation import BALANCED_ACCURACY


@dataclass(frozen=True, repr=False)
class Outcome:
    rows: int
    validated_rows: int
    """Those on which accuracy was measured."""
    features: int
    """Those that `only` and `drop` leave, and that do not drift."""
    classes: int
    k: int
    score_name: str
    """What every `accuracy` in the study is: "accuracy", "balanced accuracy" or "R²"."""
    results: list[Measured]
    baselines: Baselines
    references: dict[str, Ranking]
    """At 64 bits, by criterion. Their indices count the used features."""
    columns: list[int]
    """Where each used feature is in X."""
    recommended: Measured
    """The cheapest setting that is as good as 64 bits, or else the nearest. Check `beats_baselines` first."""
    replay: Setting
    """The 16-bit job that takes a pass for each pick."""
    curve: Curve
    parts: list[Part]
    groups: GroupStudy | None
    drift_warning: str | None
    method: dict[str, str]

    @property
    def criterion(self) -> str:
        """That of `recommended`."""
        return self.recommended.setting.job.criterion

    @property
    def beats_baselines(self) -> bool:
        """Whether the 64-bit picks score better than random features, and than no features."""
        return beats_baselines(self.criterion, self.baselines)

    @property
    def balanced(self) -> bool:
        return self.score_name == BALANCED_ACCURACY

    @property
    def best_score(self) -> float:
        """At 64 bits, over the criteria and the numbers of features."""
        return max(map(max, self.curve.picked.values()))

    @property
    def enough_features(self) -> int:
        """The fewest 64-bit picks that are about as accurate as any number tried."""
        scores = self.curve.picked[self.criterion]
        return next(k for k, score in zip(self.curve.k, scores, strict=True) if score >= max(scores) - ACCURACY_SLACK)

    def records(self) -> list[dict[str, Any]]:
        """One for each setting."""
        return [result.to_dict() | {"faithful": faithful(result, self.baselines)} for result in self.results]
