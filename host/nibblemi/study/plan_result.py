"""What a plan holds."""

from dataclasses import asdict, dataclass
from typing import Any

from ..exporting import c_config
from ..support.sheets import Sheet
from ..support.templates import render_source
from ..support.text import byte_size, counted, printable
from .advice import faithful
from .groups import GroupStudy, dropping_drift
from .measurement import Baselines, Measured
from .report.wording import group_cautions, group_findings
from .setting import Setting


@dataclass(frozen=True)
class Candidate:
    setting: Setting
    passes: int
    """As counted on the data; without data, the most that it can take."""
    transfer_seconds: float
    """On a clean line. The device's own work comes on top."""
    measured: Measured | None

    def to_dict(self) -> dict[str, Any]:
        costs = {"passes": self.passes, "transfer_seconds": self.transfer_seconds}
        return (self.measured or self.setting).to_dict() | costs


@dataclass(frozen=True, repr=False)
class Plan:
    """Made by `plan`. Printing it gives the recommendation in words."""

    ram: int | None
    board: str | None
    baud: int
    candidates: list[Candidate]
    """Best first."""
    baselines: Baselines | None
    """This and the rest are empty without data."""
    reference: list[str]
    """The 64-bit picks."""
    groups: GroupStudy | None
    method: dict[str, str]

    @property
    def best(self) -> Candidate:
        return self.candidates[0]

    @property
    def options(self) -> dict[str, Any]:
        """Those of the best, as keywords of `rank`, `Device.rank` and `export`."""
        return dropping_drift(self.best.setting.options, self.groups)

    @property
    def c_config(self) -> str:
        """The best, as C for nmi_init."""
        job = self.best.setting.job
        return render_source(__file__, "job.h.jinja", levels=list(job.shape.levels), config=c_config(job, "job"))

    @property
    def recommendation(self) -> str:
        best, base = self.best, self.baselines
        job = best.setting.job
        text = f"Use {self._costs(best)}."
        if best.measured and base:
            text += (
                f" It finds {best.measured.agreement.overlap * job.shape.k:.1f} of the {job.shape.k} features that 64 "
                f"bits pick, with accuracy {best.measured.accuracy:.3f} against {base.exact[job.criterion]:.3f}."
            )
            if not faithful(best.measured, base):
                text += " That is a real loss: more RAM, more passes or fewer features would mend it."
        elif best.setting.exact_counts:
            text += f" Its counts are exact for {job.shape.rows:,} rows."
        else:
            text += " How near it comes to 64 bits depends on the data: give some to have that measured."
        live = next((one for one in self.candidates if one.setting.job.layout != "replay"), None)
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
        lines = [*group_findings(self.groups), *group_cautions(self.groups), self.recommendation]
        return "\n".join(map(printable, lines))

    def sheet(self) -> Sheet:
        rows = []
        for one in self.candidates:
            size, seconds = byte_size(one.setting.job.ram_bytes), one.transfer_seconds
            time = f"{seconds:.1f} s" if seconds < 100 else f"{seconds / 60:,.0f} min"
            rows.append([one.setting.name, size, f"{one.passes:,}", time])
            if measured := one.measured:
                agreement = measured.agreement
                rows[-1] += [f"{agreement.overlap:.2f}", f"{agreement.order_agreement:.2f}", f"{measured.accuracy:.3f}"]
        if self.baselines is None:
            return Sheet(["setting", "RAM", "most passes", "transfer"], rows, ("setting",))
        criterion = self.best.setting.job.criterion
        rows.append(["64 bits", "", "", "", "1.00", "1.00", f"{self.baselines.exact[criterion]:.3f}"])
        rows.append(["64 bits, resampled", "", "", "", f"{self.baselines.floor[criterion]:.2f}", "", ""])
        return Sheet(["setting", "RAM", "passes", "transfer", "overlap", "order", "accuracy"], rows, ("setting",))

    def to_dict(self) -> dict[str, Any]:
        """The object that `nibblemi plan --json` prints."""
        shape = self.best.setting.job.shape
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
            "reference": self.reference,
            "groups": self.groups and asdict(self.groups),
            "method": self.method,
        }
