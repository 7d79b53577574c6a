"""What `sweep` and `plan` both measure."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass
from functools import partial
from statistics import fmean
from typing import Any

from ..errors import notice
from ..fewbit.job import Shape
from ..options import Options
from ..support.checks import require_count
from .agreement import Agreement, agreement_of, floors
from .classifier import describe
from .defaults import DEFAULT_SEEDS
from .problem import Problem
from .setting import Setting
from .validation import Method, Trial, at_random, few_bit, first_picks, given

# Values that one setting may count over all its default seeds. Scoring a table costs as much as counting so many rows.
MOST_WORK = 120_000_000
ROWS_PER_TABLE = 4_000
# Beyond this many features, no classifier is trained on all of them.
MOST_FEATURES_AT_ONCE = 10_000


@dataclass(frozen=True)
class Measured:
    """A setting's results. Accuracy is that of a classifier on its picks."""

    setting: Setting
    agreement: Agreement
    accuracy: float
    least_accuracy: float
    """That of the worst seed."""

    def to_dict(self) -> dict[str, Any]:
        accuracies = {"accuracy": self.accuracy, "least_accuracy": self.least_accuracy}
        return self.setting.to_dict() | asdict(self.agreement) | accuracies


@dataclass(frozen=True)
class Baselines:
    """What the settings are held against."""

    floor: dict[str, float]
    """By criterion: the overlap of 64 bits with themselves on resampled rows."""
    exact: dict[str, float]
    """By criterion: the accuracy of the 64-bit picks."""
    all_features: float | None
    random_features: float
    commonest_class: float


def method_of(
    shape: Shape, estimator: Any, balanced: bool, seeds: int | None, max_rows: int | None, n_jobs: int | None
) -> Method:
    describe(estimator)
    if seeds is None:
        work = len(shape.levels) * (shape.rows + ROWS_PER_TABLE)
        seeds = max(1, min(DEFAULT_SEEDS, MOST_WORK // work))
        if seeds < DEFAULT_SEEDS:
            notice(f"The data is large, so seeds is {seeds}, not {DEFAULT_SEEDS}. Set it for steadier means.")
    seeds = require_count("seeds", seeds, 1, 1000)
    return Method(estimator, balanced, seeds, max_rows != 0, Options(n_jobs=n_jobs).n_jobs)


def measure(problem: Problem, settings: Sequence[Setting], method: Method) -> tuple[list[Measured], Baselines]:
    k, width = problem.coded.k, problem.table.width
    criteria = list(dict.fromkeys(setting.job.criterion for setting in settings))
    tasks = [partial(agreement_of, setting, problem.whole, method.seeds) for setting in settings]
    agreements = method.run("Ranking", tasks)
    trials: dict[int | str, Trial] = {at: partial(few_bit, one, method.seeds) for at, one in enumerate(settings)}
    trials |= {criterion: partial(first_picks, criterion, [k]) for criterion in criteria}
    trials |= {"random": partial(at_random, k, method.seeds), "none": partial(given, [[]])}
    if width <= MOST_FEATURES_AT_ONCE:
        trials["all"] = partial(given, [range(width)])
    scores = method.accuracies(problem, trials)
    measured = [
        Measured(setting, agreements[at], fmean(scores[at]), min(scores[at])) for at, setting in enumerate(settings)
    ]
    return measured, Baselines(
        floor=floors(problem.whole, criteria, problem.options.seed, method),
        exact={criterion: scores[criterion][0] for criterion in criteria},
        all_features=scores["all"][0] if "all" in scores else None,
        random_features=fmean(scores["random"]),
        commonest_class=scores["none"][0],
    )
