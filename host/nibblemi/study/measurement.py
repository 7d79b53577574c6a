"""What `sweep` and `plan` both measure."""

import math
from collections.abc import Sequence
from dataclasses import asdict, dataclass
from functools import partial
from statistics import fmean
from typing import Any

from ..errors import OptionError, notice
from ..evaluation.scores import unequal
from ..options import Options
from ..support.checks import require_count
from .agreement import Agreement, agreement_of, floors
from .classifier import regresses
from .defaults import DEFAULT_SEEDS
from .problem import Problem
from .setting import Setting
from .validation import Method, Trial, at_random, few_bit, first_picks, given, reference_of

# Values that one setting may count over all its default seeds. Scoring a table costs as much as counting so many rows.
MOST_WORK = 120_000_000
ROWS_PER_TABLE = 4_000
# Beyond this many features, no classifier is trained on all of them.
MOST_FEATURES_AT_ONCE = 10_000


@dataclass(frozen=True)
class Measured:
    """A setting's results. `accuracy` is the study's score for its picks: plain or balanced accuracy, or R²."""

    setting: Setting
    agreement: Agreement
    accuracy: float
    least_accuracy: float
    """That of the worst seed."""
    spread: float
    """The standard deviation of `fold_accuracies`."""
    fold_accuracies: list[float]

    def to_dict(self) -> dict[str, Any]:
        scores = ("accuracy", "least_accuracy", "spread", "fold_accuracies")
        return self.setting.to_dict() | asdict(self.agreement) | {name: getattr(self, name) for name in scores}


@dataclass(frozen=True)
class Baselines:
    """What the settings are compared with."""

    floor: dict[str, float]
    """By criterion: the overlap of 64 bits with themselves on resampled rows."""
    exact: dict[str, float]
    """By criterion: the accuracy of the 64-bit picks."""
    all_features: float | None
    random_features: float
    commonest_class: float
    """With no features. For a measured target, the mean is predicted."""
    spread: dict[str, float]
    """The standard deviation over the folds: by criterion, and by the names of the three fields above."""
    uncertainty: float
    """Two standard errors of a score near one half, on this many rows."""
    has_choice: bool
    """Whether some features are left unpicked, and some picks are not given by `keep`."""


def method_of(
    problem: Problem, estimator: Any, balanced: bool | None, seeds: int | None, max_rows: int | None, n_jobs: int | None
) -> Method:
    regression = regresses(estimator, problem.values is not None)
    if balanced not in (None, True, False):
        raise OptionError(f"balanced must be True, False or None, not {balanced!r}.")
    if regression and balanced:
        raise OptionError("balanced applies to classes, but the target is a measurement, which is scored by R².")
    if balanced is None:
        balanced = not regression and unequal(problem.whole.class_rows)
    if seeds is None:
        work = problem.table.width * (problem.whole_table.rows + ROWS_PER_TABLE)
        seeds = max(1, min(DEFAULT_SEEDS, MOST_WORK // work))
        if seeds < DEFAULT_SEEDS:
            notice(f"The data is large, so seeds is {seeds}, not {DEFAULT_SEEDS}. Set it for steadier means.")
    seeds = require_count("seeds", seeds, 1, 1000)
    return Method(estimator, bool(balanced), seeds, max_rows != 0, Options(n_jobs=n_jobs).n_jobs, regression)


def measure(problem: Problem, settings: Sequence[Setting], method: Method) -> tuple[list[Measured], Baselines]:
    k, width = problem.coded.k, problem.table.width
    criteria = list(dict.fromkeys(setting.job.criterion for setting in settings))
    references = {criterion: reference_of(problem.whole, criterion) for criterion in criteria}
    tasks = [partial(agreement_of, one, problem.whole, references[one.job.criterion], method.seeds) for one in settings]
    agreements = method.run("Ranking", tasks)
    baselines: dict[str, Trial] = {criterion: partial(first_picks, criterion, [k]) for criterion in criteria}
    baselines |= {"random_features": partial(at_random, k, method.draws), "commonest_class": partial(given, [[]])}
    if width <= MOST_FEATURES_AT_ONCE:
        baselines["all_features"] = partial(given, [range(width)])
    trials: dict[int | str, Trial] = {at: partial(few_bit, one, method.seeds) for at, one in enumerate(settings)}
    scores = method.scores(problem, trials | baselines)
    means = {key: fmean(score.pooled) for key, score in scores.items()}
    measured = [
        Measured(setting, agreements[at], means[at], min(scores[at].pooled), scores[at].spread, scores[at].by_fold)
        for at, setting in enumerate(settings)
    ]
    return measured, Baselines(
        floor=floors(problem.whole, references, problem.options.seed, method),
        exact={criterion: means[criterion] for criterion in criteria},
        all_features=means.get("all_features"),
        random_features=means["random_features"],
        commonest_class=means["commonest_class"],
        spread={name: scores[name].spread for name in baselines},
        uncertainty=_uncertainty(problem.coded.class_rows, method.balanced),
        has_choice=len(problem.coded.keep) < k < width,
    )


def _uncertainty(class_rows: list[int], balanced: bool) -> float:
    sizes = [rows for rows in class_rows if rows] if balanced else [sum(class_rows)]
    return math.sqrt(sum(1 / rows for rows in sizes)) / len(sizes)
