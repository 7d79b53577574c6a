"""What a sweep holds, and the files that it can be written as."""

import csv
import io
import os
from dataclasses import asdict, dataclass
from typing import Any

from ..result import Ranking
from ..support.saving import save
from ..support.text import counted, printable
from . import wording
from .advice import ACCURACY_SLACK, faithful
from .features import Curve, Part
from .groups import GroupStudy, dropping_drift
from .measurement import Baselines, Measured
from .setting import Setting
from .tables import csv_rows


@dataclass(frozen=True, repr=False)
class Sweep:
    """Made by `sweep`. Printing it gives the recommendation in words."""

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

    @property
    def recommendation(self) -> str:
        return f"{wording.headline(self)} {wording.reasons(self)}"

    def __repr__(self) -> str:
        return f"<Sweep of {counted(len(self.results), 'setting')}. {wording.headline(self)}>"

    def __str__(self) -> str:
        return "\n".join(map(printable, [*wording.findings(self), *wording.cautions(self), self.recommendation]))

    def to_dict(self) -> dict[str, Any]:
        """The object that `nibblemi sweep --json` prints."""
        results = [result.to_dict() | {"faithful": faithful(result, self.baselines)} for result in self.results]
        references = {
            criterion: [
                {"index": self.columns[pick["index"]]} | {key: pick[key] for key in pick if key != "index"}
                for pick in ranking.to_dict()["ranking"]
            ]
            for criterion, ranking in self.references.items()
        }
        sizes = ("rows", "validated_rows", "features", "classes", "k", "balanced")
        return {name: getattr(self, name) for name in sizes} | {
            "recommendation": self.recommendation,
            "recommended": results[self.results.index(self.recommended)],
            "findings": wording.findings(self),
            "cautions": wording.cautions(self),
            "drift_warning": self.drift_warning,
            "results": results,
            "baselines": asdict(self.baselines),
            "references": references,
            "curve": asdict(self.curve),
            "enough_features": self.enough_features,
            "sensors": [asdict(part) for part in self.parts],
            "groups": self.groups and asdict(self.groups),
            "method": self.method,
        }

    def save_csv(self, path: str | os.PathLike[str]) -> None:
        """A row for each setting and baseline."""
        text = io.StringIO()
        csv.writer(text).writerows(csv_rows(self))
        save(path, text.getvalue())

    def save_report(
        self, path: str | os.PathLike[str], title: str = "", *, made_by: str = "", to_run: str = ""
    ) -> None:
        """One HTML file that needs no other. `title` names the data.

        The command line also gives the command that made it, and the one that runs the recommended setting.
        """
        from .report import render

        save(path, render(self, title, made_by, to_run))
