"""What an export holds, whatever its format."""

from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from ..fewbit.job import Job
from ..fewbit.logtable import fraction_bits
from ..quantiser.encoding import Coded
from ..result import Ranking

if TYPE_CHECKING:
    from ..data import Windowing


@dataclass(frozen=True)
class Contents:
    coded: Coded
    ranking: Ranking
    job: Job | None
    """None at 64 bits."""
    live: bool
    samples: str
    log_table: list[int]
    paper_table: list[list[int]] | None
    window: "Windowing | None"

    @property
    def gathered(self) -> list[tuple[int, str]]:
        """The picks in column order, which is that of `MISelector.transform`."""
        return sorted(zip(self.ranking.indices, self.ranking.names, strict=True))

    @property
    def paper_point(self) -> int:
        """Fraction bits of the paper's table."""
        return fraction_bits(self.ranking.options.log_width)

    @property
    def edges(self) -> NDArray:
        """Zeros, if the chip learns them."""
        edges = self.coded.quantiser.numbered.device_edges(self.samples)
        return np.zeros_like(edges) if self.job and self.job.calibration_rows else edges

    @property
    def edges_by_feature(self) -> list[NDArray]:
        return np.split(self.edges, np.cumsum(self.coded.levels[:-1].astype(int) - 1))
