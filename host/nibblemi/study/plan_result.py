"""What a plan holds."""

from dataclasses import asdict, dataclass, field
from typing import Any

from ..exporting import c_config
from ..fewbit.job import Job, edge_bytes
from ..result import Ranking
from ..support.sheets import Sheet
from ..support.templates import render_source
from ..support.text import byte_size, counted
from .advice import faithful
from .groups import GroupStudy
from .measurement import Baselines, Measured
from .report import wording
from .report.text import group_blocks, joined, sizes
from .setting import Setting
from .validation import ACCURACY


@dataclass(frozen=True)
class Candidate:
    setting: Setting
    passes: int
    """As counted on the data; without data, the most that it can take."""
    transfer_seconds: float
    """On a serial connection without errors. The device's own work comes on top."""
    measured: Measured | None = None

    def to_dict(self) -> dict[str, Any]:
        costs = {"passes": self.passes, "transfer_seconds": self.transfer_seconds}
        return (self.measured or self.setting).to_dict() | costs


@dataclass(frozen=True, repr=False)
class Plan:
    """Made by `plan`. Printing it gives its table, and the recommendation in words."""

    ram: int | None
    board: str | None
    baud: int
    candidates: list[Candidate]
    """Best first."""
    job: Job
    """That of the best, with what its layout takes from the data."""
    baselines: Baselines | None = None
    """This and the rest are empty without data."""
    score_name: str = ACCURACY
    ranking: Ranking | None = None
    """At 64 bits."""
    groups: GroupStudy | None = None
    method: dict[str, str] = field(default_factory=dict)

    @property
    def reference(self) -> list[str]:
        """The names of the 64-bit picks."""
        return self.ranking.names if self.ranking else []

    @property
    def cautions(self) -> list[str]:
        lines = [*wording.group_cautions(self.groups), *wording.chance_cautions(self.ranking)]
        criterion = self.job.criterion
        failure = self.baselines and wording.baseline_failure(criterion, self.baselines, self.score_name)
        return [*lines, f"The picks do not beat the baselines. {failure}"] if failure else lines

    @property
    def best(self) -> Candidate:
        return self.candidates[0]

    @property
    def options(self) -> dict[str, Any]:
        """Those of the best, as keywords of `rank`, `Device.rank` and `export`."""
        return self.best.setting.options

    @property
    def live_options(self) -> dict[str, Any]:
        """`options` for `export(live=True)`, whose RAM also holds the edges."""
        options = self.options
        if "ram" in options:
            options["ram"] += edge_bytes(self.job.shape.levels, "float32")
        return options

    @property
    def c_config(self) -> str:
        """The best, as C for nmi_init."""
        job = self.job
        return render_source(__file__, "job.h.jinja", levels=list(job.shape.levels), config=c_config(job, "job"))

    @property
    def recommendation(self) -> str:
        best, base = self.best, self.baselines
        job = best.setting.job
        text = f"Use {self._costs(best)}."
        if best.measured and base:
            text += (
                f" It finds {best.measured.agreement.overlap * job.shape.k:.1f} of the {job.shape.k} features that 64 "
                f"bits pick, with {self.score_name} {best.measured.accuracy:.3f} against "
                f"{base.exact[job.criterion]:.3f}."
            )
            if not faithful(best.measured, base):
                text += " That is clearly worse than 64 bits: allow more RAM or passes, or use fewer features."
        elif best.setting.exact_counts:
            text += f" Its counts are exact for {job.shape.rows:,} rows."
        else:
            text += " How close it is to 64 bits depends on the data. Give data to measure that."
        live = next((one for one in self.candidates if one.setting.one_pass), None)
        if live and live is not best:
            overlap = f", with overlap {live.measured.agreement.overlap:.2f}" if live.measured else ""
            text += f" For a live sensor, use {self._costs(live)}{overlap}."
        return text

    def _costs(self, candidate: Candidate) -> str:
        setting, passes = candidate.setting, counted(candidate.passes, "pass")
        bound = "at most " if candidate.passes > 1 and not candidate.measured else ""
        return f"{setting.phrase}: {byte_size(setting.job.ram_bytes)} of RAM, in {bound}{passes}"

    def __repr__(self) -> str:
        return f"<Plan of {counted(len(self.candidates), 'configuration')}. Use {self._costs(self.best)}.>"

    def __str__(self) -> str:
        job = self.job
        size = sizes(job.shape.rows, len(job.shape.levels), job.shape.classes)
        title = f"{size}, {job.criterion}, k = {job.shape.k}. Transfer is at {self.baud:,} baud."
        words = [*wording.group_findings(self.groups), *self.cautions, self.recommendation]
        return joined([[title, self._sheet()], *group_blocks(self.groups), [*words]])

    def _sheet(self) -> Sheet:
        rows = []
        for one in self.candidates:
            size, seconds = byte_size(one.setting.job.ram_bytes), one.transfer_seconds
            time = f"{seconds:.1f} s" if seconds < 100 else f"{seconds / 60:,.0f} min"
            rows.append([one.setting.name, size, f"{one.passes:,}", time])
            if measured := one.measured:
                rows[-1] += [f"{measured.agreement.overlap:.2f}", f"{measured.agreement.order_agreement:.2f}"]
                rows[-1] += [f"{measured.accuracy:.3f}", f"{measured.spread:.3f}"]
        if (base := self.baselines) is None:
            return Sheet(["setting", "RAM", "most passes", "transfer"], rows, ("setting",))
        criterion = self.job.criterion
        exact = [f"{base.exact[criterion]:.3f}", f"{base.spread[criterion]:.3f}"]
        rows.append(["64 bits", "", "", "", "1.00", "1.00", *exact])
        rows.append(["64 bits, resampled", "", "", "", f"{base.floor[criterion]:.2f}", "", "", ""])
        headings = ["setting", "RAM", "passes", "transfer", "overlap", "order", self.score_name, "spread"]
        return Sheet(headings, rows, ("setting",))

    def to_dict(self) -> dict[str, Any]:
        """The object that `nibblemi plan --json` prints."""
        shape = self.job.shape
        return {
            "rows": shape.rows,
            "features": len(shape.levels),
            "classes": shape.classes,
            "k": shape.k,
            "ram": self.ram,
            "board": self.board,
            "baud": self.baud,
            "recommendation": self.recommendation,
            "best": self.best.to_dict(),
            "c_config": self.c_config,
            "candidates": [candidate.to_dict() for candidate in self.candidates],
            "baselines": self.baselines and asdict(self.baselines),
            "score_name": self.score_name,
            "reference": self.reference,
            "by_chance": self.ranking.by_chance if self.ranking else [],
            "cautions": self.cautions,
            "groups": self.groups and asdict(self.groups),
            "method": self.method,
        }
