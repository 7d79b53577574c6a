"""What a selection returns, what a ranking holds, and how far two rankings agree."""

from dataclasses import dataclass, field, replace
from itertools import pairwise, zip_longest
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .errors import DataError
from .options import Options
from .traits import CRITERIA


@dataclass(frozen=True)
class Picks:
    """Parallel lists in pick order. Positions count the used features; information is in bits."""

    positions: list[int]
    scores: list[float]
    relevance: list[float]
    redundancy: list[float]
    stuck: list[int] = field(default_factory=list)
    """Positions of all the features that show one code, picked or not."""
    by_chance: list[bool] = field(default_factory=list)
    """For each pick, whether its relevance fails the chance test."""

    def at(self, places: list[int]) -> "Picks":
        """Only the picks at those places."""
        if len(places) == len(self.positions):
            return self
        lists = {name: values for name, values in vars(self).items() if name != "stuck" and values}
        return replace(self, **{name: [values[at] for at in places] for name, values in lists.items()})


@dataclass(frozen=True)
class Counters:
    """One table as the ranking saw it. A cell stands for 2**exponent rows."""

    cells: list[int]
    exponent: int


@dataclass(frozen=True)
class Ranking:
    """The picks in order. Information is in bits; the lists are parallel."""

    indices: list[int]
    """From 0, among all the feature columns, dropped ones included."""
    names: list[str]
    scores: list[float]
    relevance: list[float]
    """I(feature; class)."""
    redundancy: list[float]
    """What the criterion took off for overlap with earlier picks."""
    rows: int
    features: int
    """Feature columns in the data, dropped ones included."""
    options: Options
    layout: str = "replay"
    ram_bytes: int | None = None
    """All of the C library's working memory; None at 64 bits."""
    capacity: dict[str, int] = field(default_factory=dict)
    """`tile` and `partners` for replay, `reservoir` for sample."""
    passes: int | None = None
    """Times that a device was sent the rows."""
    class_rows: dict[str, int] = field(default_factory=dict)
    stuck: list[str] = field(default_factory=list)
    """Features that stayed in one bin; in the field, for nearly every row."""
    noise_floor: float | None = None
    """The highest relevance that any feature reaches by chance, if asked for."""
    ranked: list[str] = field(default_factory=list, repr=False, compare=False)
    """The names of all the columns that took part, in order."""
    counters: dict[tuple[int, int | None], Counters] | None = field(default=None, repr=False)
    """If asked for: the tables held at the end, by (feature, later feature), or (feature, None) against the class."""
    by_chance: list[bool] = field(default_factory=list)
    """For each pick, whether it is, taken alone, no better than chance: its relevance fails a G-test at p = 0.01."""
    noise_floors: list[float] | None = None
    """Each pick's own floor. It is below `noise_floor` where other features drift more, or have more levels."""
    crowded: list[str] = field(default_factory=list)
    """In the field: features with most of their rows in one bin, so that their edges may not suit the site."""

    def __post_init__(self) -> None:
        vars(self)["by_chance"] = vars(self).get("by_chance") or [False] * len(self.indices)

    def __setstate__(self, state: dict[str, Any]) -> None:
        """A ranking that was stored before these checks existed has nothing marked."""
        vars(self).update({"crowded": []} | state)
        self.__post_init__()

    def __len__(self) -> int:
        return len(self.indices)

    @property
    def support(self) -> NDArray[np.bool_]:
        """A mask over the feature columns."""
        return np.isin(np.arange(self.features), self.indices)

    @property
    def below_noise_floor(self) -> list[bool] | None:
        """For each pick, whether its relevance is no more than its own floor; None if that was not asked for."""
        if self.noise_floor is None:
            return None
        floors = self.noise_floors or [self.noise_floor] * len(self)
        return [relevance <= floor for relevance, floor in zip(self.relevance, floors, strict=True)]

    @property
    def notes(self) -> list[str]:
        """What the marks and the order of the scores mean, where that needs saying."""
        notes = []
        if any(self.by_chance):
            meaning = "such features come last, whatever their score"
            if not self.options.chance_last:
                paired = CRITERIA[self.options.criterion].by_class
                meaning = "the pick may still help beside another" if paired else "the pick may be noise"
            notes.append(f"No better than chance: alone, it fails a G-test against the class (p = 0.01); {meaning}.")
        if any(later > earlier for earlier, later in pairwise(self.scores)):
            notes.append(
                "Scores need not fall in order: each is measured against the picks before it, so it compares only "
                "the candidates for that place."
            )
        return notes

    def to_dict(self) -> dict[str, Any]:
        """The object that `nibblemi rank --json` prints."""
        keys = ("index", "name", "score", "relevance", "redundancy", "by_chance")
        columns = (self.indices, self.names, self.scores, self.relevance, self.redundancy, self.by_chance)
        picks = [dict(zip(keys, pick, strict=True)) for pick in zip(*columns, strict=True)]
        for at, below in enumerate(self.below_noise_floor or ()):
            floor = self.noise_floors[at] if self.noise_floors else self.noise_floor
            picks[at] |= {"noise_floor": floor, "below_noise_floor": below}
        return {
            "rows": self.rows,
            "features": self.features,
            "bits": self.options.bits,
            "criterion": self.options.criterion,
            "preset": self.options.preset,
            "layout": self.layout,
            "ram_bytes": self.ram_bytes,
            "capacity": self.capacity,
            "passes": self.passes,
            "class_rows": self.class_rows,
            "stuck": self.stuck,
            "crowded": self.crowded,
            "noise_floor": self.noise_floor,
            "ranking": picks,
            "notes": self.notes,
        }


@dataclass(frozen=True)
class Comparison:
    """Made by `compare`. Printing it gives the verdict in words."""

    device: Ranking
    reference: Ranking

    @property
    def identical(self) -> bool:
        """The same features in the same order."""
        return self.parts_at is None

    @property
    def overlap(self) -> float:
        """The share of the picks that both have, in any order."""
        return self._share(self._shared)

    @property
    def order_agreement(self) -> float:
        """The share of the positions at which both have the same feature."""
        return self._share(sum(self._agreements))

    @property
    def parts_at(self) -> int | None:
        """The first position, from 0, at which they differ."""
        return next((position for position, same in enumerate(self._agreements) if not same), None)

    @property
    def score_gap(self) -> float | None:
        """Where they first differ: the reference's score for its pick, less the device's for its own."""
        at = self.parts_at
        if at is None or at >= min(len(self.device), len(self.reference)):
            return None
        return self.reference.scores[at] - self.device.scores[at]

    @property
    def score_error(self) -> float | None:
        """The largest difference in score before they first differ."""
        pairs = list(zip(self.device.scores, self.reference.scores, strict=False))[: self.parts_at]
        return max((abs(ours - theirs) for ours, theirs in pairs), default=None)

    @property
    def _agreements(self) -> list[bool]:
        return [ours == theirs for ours, theirs in zip_longest(self.device.indices, self.reference.indices)]

    @property
    def _shared(self) -> int:
        return len(set(self.device.indices) & set(self.reference.indices))

    def _share(self, count: int) -> float:
        return count / len(self._agreements) if self._agreements else 1.0

    def __str__(self) -> str:
        at = self.parts_at
        if not self._agreements:
            return "Neither ranking picked a feature."
        if at is None:
            return f"The rankings are identical. Scores differ by at most {self.score_error or 0:.1e}."
        ours, theirs = (
            f"{ranking.names[at]} (score {ranking.scores[at]:.6f})" if at < len(ranking) else "nothing more"
            for ranking in (self.device, self.reference)
        )
        gap = "" if self.score_gap is None else f", {abs(self.score_gap):.2g} apart"
        return (
            f"The rankings first differ at pick {at + 1}: the device takes {ours} and the reference {theirs}{gap}. "
            f"They share {self._shared} of {len(self._agreements)} features (overlap {self.overlap:.2f})."
        )

    def to_dict(self) -> dict[str, Any]:
        """The object that `nibblemi compare --json` prints."""
        measures = ("identical", "overlap", "order_agreement", "parts_at", "score_gap", "score_error")
        rankings = {"device": self.device.to_dict(), "reference": self.reference.to_dict()}
        return rankings | {name: getattr(self, name) for name in measures}


def compare(device: Ranking, reference: Ranking) -> Comparison:
    """Compare a ranking, such as a device's, with a reference, such as `rank(X, y)`."""
    for given in (device, reference):
        if not isinstance(given, Ranking):
            raise DataError(f"compare takes two results of rank, not a {type(given).__name__}.")
    if device.features != reference.features:
        raise DataError(
            f"These rankings are of different data: {device.features:,} features against {reference.features:,}."
        )
    if device.ranked != reference.ranked and sorted(device.ranked) == sorted(reference.ranked):
        raise DataError("These rankings are of the same columns in different orders, so their indices do not match.")
    return Comparison(device, reference)
