"""What a sweep holds, and the files that it can be written as."""

import csv
import io
import os
from dataclasses import asdict
from typing import Any

from ..support.saving import save
from ..support.text import counted, printable
from .outcome import Outcome
from .report import wording
from .report.tables import csv_rows


class Sweep(Outcome):
    """Made by `sweep`. Printing it gives the recommendation in words."""

    @property
    def recommendation(self) -> str:
        return f"{wording.headline(self)} {wording.reasons(self)}"

    def __repr__(self) -> str:
        return f"<Sweep of {counted(len(self.results), 'setting')}. {wording.headline(self)}>"

    def __str__(self) -> str:
        return "\n".join(map(printable, [*wording.findings(self), *wording.cautions(self), self.recommendation]))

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
        from .report.page import render

        save(path, render(self, title, made_by, to_run))
