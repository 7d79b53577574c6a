"""One way to run a few-bit ranking."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

from ..fewbit import fixed
from ..fewbit.job import Job, Shape
from ..fewbit.layout import fit
from ..options import Options
from ..quantiser.encoding import Coded
from ..ranking import ranking_of, shape_of
from ..result import Picks, Ranking
from ..traits import LAYOUTS
from .defaults import RULES

# The layout that gives the answer of every table in the least RAM, by reading the rows again.
REPLAY = next(name for name, layout in LAYOUTS.items() if not layout.one_pass)


@dataclass(frozen=True)
class Setting:
    """A rule, and the job that it gives for the whole of the data."""

    rule: str
    job: Job
    reference: Options
    """Those of the 64-bit ranking: the criterion, the columns, the bins and the seed."""

    @classmethod
    def fitted(
        cls, shape: Shape, reference: Options, rule: str, device_ram: int | None = None, *, bits: int, **options: Any
    ) -> "Setting":
        """Raises DoesNotFit if no job with those options does. They may name another layout than the rule's."""
        return cls(rule, fit(shape, replace(reference, **RULES[rule].keywords(bits) | options), device_ram), reference)

    @property
    def one_pass(self) -> bool:
        return LAYOUTS[self.job.layout].one_pass

    @property
    def name(self) -> str:
        """Such as `8-bit rescale`."""
        if self.job.reservoir:
            return f"{self.job.reservoir:,}-row {self.rule}"
        return f"{self.job.bits}-bit {self.rule}" + ("" if self.one_pass else f" ({self.job.layout})")

    @property
    def phrase(self) -> str:
        """The name, as the object of a sentence."""
        job = self.job
        if job.reservoir:
            return f"the {job.layout} layout, keeping {job.reservoir:,} rows"
        return f"the {job.layout} layout with {job.bits}-bit counters{RULES[self.rule].phrase}"

    @property
    def options(self) -> dict[str, Any]:
        """The keywords of `rank` that give this job."""
        job = self.job
        usual = vars(Options(preset=self.reference.preset)) | {"preset": None}
        options = {name: value for name, value in vars(self.reference).items() if value != usual[name]}
        options |= {"k": job.shape.k} | RULES[self.rule].keywords(job.bits) | {"layout": job.layout}
        return options | ({"ram": job.ram_bytes} if job.capacity else {})

    @property
    def exact_counts(self) -> bool:
        """No counter can overflow, and no row is left out."""
        job = self.job
        if job.reservoir:
            return job.shape.rows <= job.reservoir
        return job.shape.rows < 2 ** min(job.bits, job.relevance_bits)

    def seeds(self, count: int) -> list[int]:
        """One is enough where nothing is random."""
        random = self.job.overflow == "rescale" and not self.exact_counts
        return [(self.job.seed + step) % 2**32 for step in range(count if random else 1)]

    def job_for(self, coded: Coded, seed: int) -> Job:
        """The same counters and capacity, for other rows."""
        return replace(self.job, shape=shape_of(coded), seed=seed)

    def picks(self, coded: Coded, seed: int) -> Picks:
        job = self.job_for(coded, seed)
        if LAYOUTS[job.layout].every_table:
            # The same picks, with no tables for the pairs that are never looked at.
            job = replace(job, layout=REPLAY, tile=len(coded.levels), partners=1)
        return fixed.select(coded, job)

    def rank(self, coded: Coded, seed: int) -> Ranking:
        return ranking_of(coded, self._rank_options, self.picks(coded, seed))

    @cached_property
    def _rank_options(self) -> Options:
        return Options.of(**self.options)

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
