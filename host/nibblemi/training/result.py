"""What `train` returns."""

import os
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from ..errors import OptionError
from ..quantiser.columns import Table
from ..support.checks import require_count
from ..support.saving import save
from ..support.sheets import Sheet
from ..support.templates import c_prefix
from ..support.text import spreadsheet_cell
from . import wording
from .findings import Findings
from .problem import Recordings
from .raw import raw_dataset, run_bounds
from .sampling import Windows
from .verification import Verification, verify


@dataclass(frozen=True, eq=False, repr=False)
class Training(Findings):
    """A model fitted to all the data, and how well its search did on folds that it never saw. `print` shows it."""

    recordings: Recordings
    starts: NDArray[np.intp]
    """The first row of each window of the data."""
    labels: NDArray[np.uint8]
    window_kind: str | None
    """`@take` or `@file`, if a run has one window."""

    @property
    def cautions(self) -> list[str]:
        """What to know before trusting the model."""
        return wording.cautions(self)

    def predict(self, X: Any, *, takes: Any = None) -> NDArray[Any]:
        """The class of each window of samples, or each row of a table, as the header gives it.

        X has the training data's columns. An array or frame is one unbroken run, unless `takes` divides it. What `read`
        returns is divided as in training."""
        return self.recordings.class_values[self.model.classifier.predict(self._inputs(X, takes))]

    def transform(self, X: Any, *, takes: Any = None) -> pd.DataFrame:
        """The chosen features, as the int16 values that the header's `push_features` gives. X is as for `predict`."""
        return pd.DataFrame(self._inputs(X, takes), columns=self.features)

    def _inputs(self, X: Any, takes: Any) -> NDArray[np.int16]:
        data, sampling = raw_dataset(X, None, None, takes), self.model.sampling
        if data.window and isinstance(sampling, Windows):
            raise OptionError("This model takes raw samples: read the data without a window.")
        if not (rows := Table(data.X).rows):
            return np.empty((0, len(self.features)), np.int16)
        bounds = run_bounds(rows, data.runs.get(self.window_kind), data.y, data.groups)
        one_a_run = self.window_kind and data.runs
        starts = bounds[:-1][np.diff(bounds) >= sampling.length] if one_a_run else sampling.starts(bounds)
        return self.model.inputs(self.model.samples(data.X, bounds), starts)

    def to_c(self, prefix: str = "model") -> str:
        """A header for C99 and C++ that needs no other file."""
        return self.model.to_c(c_prefix(prefix), wording.header_remarks(self))

    def save(self, path: str | os.PathLike[str], prefix: str | None = None) -> None:
        """Write the header. Its names start with `prefix`, or else with the file's name."""
        save(path, self.to_c(header_prefix(Path(path), prefix)))

    def save_features(self, path: str | os.PathLike[str]) -> None:
        """Write the training data's chosen features as CSV, with `group` if there is one and then `label`."""
        recordings = self.recordings
        columns = [spreadsheet_cell(name) for name in self.features]
        frame = pd.DataFrame(self.model.inputs(recordings.samples, self.starts), columns=columns)
        texts = {} if recordings.groups is None else {"group": recordings.groups[self.starts]}
        for name, values in (texts | {"label": recordings.class_values[self.labels]}).items():
            cells = [spreadsheet_cell(cell) if isinstance(cell, str) else cell for cell in values.tolist()]
            frame.insert(frame.shape[1], name, cells, allow_duplicates=True)
        save(path, frame.to_csv(index=False, lineterminator="\n"))

    def verify(self, port: str, most: int | None = None) -> Verification:
        """Run the model on an emulated board, such as `qemu://stm32f405` or `simavr://uno`, and measure it.

        It replays up to `most` windows or rows of the training data; by default as many as take some seconds."""
        most = None if most is None else require_count("most", most)
        return verify(self.model, self.recordings.samples, self.recordings.bounds, port, most)

    def plot(self) -> Any:
        """A matplotlib figure of accuracy against instructions, RAM and flash."""
        from .plots import figure

        return figure(self)

    def save_report(
        self,
        path: str | os.PathLike[str],
        title: str = "",
        verification: Verification | None = None,
        *,
        made_by: str = "",
    ) -> None:
        """Write one HTML file. `made_by` is a command to show in it."""
        from ..support.pages import render_page
        from .plots import report_plots

        values = {"result": self, "title": title, "verification": verification, "plots": report_plots(self)}
        save(path, render_page(__file__, "report.html.jinja", command=made_by, wording=wording, **values))

    def to_dict(self) -> dict[str, Any]:
        """What `--json` prints."""
        return self.chosen.to_dict() | {
            "accuracy": self.accuracy,
            "standard_error": self.scores.error,
            "at_chance": self.at_chance,
            "classes": self.classes,
            "recalls": self.recalls,
            "confusion": self.confusion.tolist(),
            "examples": len(self.starts),
            "folds": self.folds,
            "tolerance": self.tolerance,
            "cpu": self.budget.cpu,
            "budget": self.budget.limits,
            "alternatives": [one.to_dict() | {"chosen": one.chosen} for one in self.alternatives],
            "cautions": self.cautions,
        }

    def sections(self) -> list[str | Sheet]:
        """The lines and tables that `print` shows."""
        return wording.sections(self)

    def __str__(self) -> str:
        return "\n".join(map(str, self.sections()))

    def __repr__(self) -> str:
        return f"<Training: {wording.description(self)}; balanced accuracy {self.balanced_accuracy:.3f}>"


def header_prefix(path: Path, prefix: str | None) -> str:
    """Also checks the file's name."""
    if path.suffix.lower() != ".h":
        raise OptionError(f"The file must end in .h, and {path.name!r} does not.")
    return c_prefix(prefix, path)
