"""One way to run a few-bit ranking."""

from dataclasses import dataclass, replace
from typing import Any

from ..fewbit import fixed
from ..fewbit.job import Job, Shape
from ..fewbit.layout import fit
from ..options import Options
from ..quantiser.encoding import Coded
from ..ranking import ranking_of, shape_of
from ..result import Ranking
from .defaults import RULES


@dataclass(frozen=True)
class Setting:
    """A rule, and the job that it gives for the whole of the data."""

    rule: str
    job: Job
    posed: Options
    """The columns, the bins and the seed."""

    @classmethod
    def fitted(
        cls, shape: Shape, posed: Options, rule: str, device_ram: int | None = None, **options: Any
    ) -> "Setting":
        """Raises DoesNotFit if no job with those options does."""
        return cls(rule, fit(shape, replace(posed, **(options | RULES[rule])), device_ram), posed)

    @property
    def name(self) -> str:
        """Such as `8-bit rescale`."""
        if self.job.layout == "sample":
            return f"{self.job.reservoir:,}-row sample"
        return f"{self.job.bits}-bit {self.rule}" + (" (replay)" if self.job.layout == "replay" else "")

    @property
    def phrase(self) -> str:
        """The name, as the object of a sentence."""
        job = self.job
        if job.layout == "sample":
            return f"the sample layout, keeping {job.reservoir:,} rows"
        rule = {"rescale": "", "rescale+16": " and 16-bit class tables"}.get(self.rule, f" and the {self.rule} rule")
        return f"the {job.layout} layout with {job.bits}-bit counters{rule}"

    @property
    def options(self) -> dict[str, Any]:
        """The keywords of `rank` that give this job."""
        job, usual = self.job, vars(Options())
        options = {name: value for name, value in vars(self.posed).items() if value != usual[name]}
        options |= {"k": job.shape.k, "bits": job.bits, "layout": job.layout}
        return options | RULES[self.rule] | ({} if job.layout == "pairs" else {"ram": job.ram_bytes})

    @property
    def exact_counts(self) -> bool:
        """No counter can overflow, and no row is left out."""
        job = self.job
        if job.layout == "sample":
            return job.shape.rows <= job.reservoir
        return job.shape.rows < 2 ** min(job.bits, job.relevance_bits)

    def seeds(self, count: int) -> list[int]:
        """One is enough where nothing is left to chance."""
        by_chance = self.job.overflow == "rescale" and not self.exact_counts
        return [(self.job.seed + step) % 2**32 for step in range(count if by_chance else 1)]

    def job_for(self, coded: Coded, seed: int) -> Job:
        """The same counters and capacity, for other rows."""
        return replace(self.job, shape=shape_of(coded), seed=seed)

    def rank(self, coded: Coded, seed: int) -> Ranking:
        job = self.job_for(coded, seed)
        if job.layout == "pairs":
            # The same picks, with no tables for the pairs that are never looked at.
            job = replace(job, layout="replay", tile=len(coded.levels), partners=1)
        return ranking_of(coded, Options.of(**self.options | {"seed": seed}), fixed.select(coded, job), job)

    def to_dict(self) -> dict[str, Any]:
        job = self.job
        return {
            "name": self.name,
            "criterion": job.criterion,
            "rule": self.rule,
            "bits": job.bits,
            "relevance_bits": job.relevance_bits,
            "layout": job.layout,
            "capacity": job.capacity,
            "ram_bytes": job.ram_bytes,
            "options": self.options,
        }
