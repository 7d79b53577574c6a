"""What a sweep holds, and the files that it can be written as."""

import csv
import io
import os
from dataclasses import asdict
from typing import Any

from ..errors import notice
from ..support.saving import save
from ..support.text import counted
from .outcome import Outcome
from .report import wording
from .report.tables import csv_rows
from .report.text import joined, sweep_blocks


class Sweep(Outcome):
    """Made by `sweep`. Printing it gives its tables, and the recommendation in words."""

    @property
    def options(self) -> dict[str, Any]:
        """Those of the recommended setting, as keywords of `rank`, `Device.rank` and `export`."""
        if not self.beats_baselines:
            notice(self.recommendation)
        return self.recommended.setting.options

    @property
    def recommendation(self) -> str:
        """In words; or why there is none."""
        return f"{wording.headline(self)} {wording.reasons(self)}"

    def __repr__(self) -> str:
        return f"<Sweep of {counted(len(self.results), 'setting')}. {wording.headline(self)}>"

    def __str__(self) -> str:
        return joined(sweep_blocks(self))

    def to_dict(self) -> dict[str, Any]:
        """The object that `nibblemi sweep --json` prints."""
        results = self.records()
        references = {
            criterion: [
                {"index": self.columns[pick["index"]]} | {key: pick[key] for key in pick if key != "index"}
                for pick in ranking.to_dict()["ranking"]
            ]
            for criterion, ranking in self.references.items()
        }
        facts = ("rows", "validated_rows", "features", "classes", "k", "balanced", "score_name", "beats_baselines")
        return {name: getattr(self, name) for name in facts} | {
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
        from .report.page import render

        save(path, render(self, title, made_by, to_run))
