"""The bit-depth study."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from typing import Any, Unpack

from numpy.typing import ArrayLike

from ..errors import DataError, OptionError, notice
from ..fewbit.job import Job, Shape
from ..fewbit.layout import DoesNotFit
from ..options import DEFAULT_FOLDS, Columns, Options, parse_size, shows_options
from ..quantiser.columns import Table
from ..ranking import shape_of
from ..recordings import drift_warning
from ..traits import LAYOUTS
from .advice import cheapest_faithful
from .defaults import DEFAULT_BITS, DEFAULT_CRITERIA, DEFAULT_ESTIMATOR, DEFAULT_RULES, RESERVOIRS, RULES, StudyOptions
from .features import curve_of, find_parts, study_parts
from .groups import without_drift
from .measurement import measure, method_of
from .problem import prepare_problem, reference_options
from .report.description import describe_method
from .setting import REPLAY, Setting
from .sweep_result import Sweep
from .validation import reference_of


@shows_options()
def sweep(
    X: Any,
    y: Any,
    *,
    k: int | None = None,
    bits: int | Iterable[int] = DEFAULT_BITS,
    rule: str | Iterable[str] = DEFAULT_RULES,
    criterion: str | Iterable[str] = DEFAULT_CRITERIA,
    ram: int | str | Iterable[int | str] = (),
    sensors: Mapping[str, Columns] | None = None,
    groups: ArrayLike | None = None,
    seeds: int | None = None,
    estimator: Any = DEFAULT_ESTIMATOR,
    balanced: bool | None = None,
    cv: Any = DEFAULT_FOLDS,
    shuffle: bool = False,
    max_rows: int | None = None,
    n_jobs: int | None = None,
    **options: Unpack[StudyOptions],
) -> Sweep:
    """Measure what each counter width, rule and criterion costs and loses on this data, and recommend one.

    Parameters
    ----------
    k : features to pick. By default 10, or half of them if that is fewer.
    bits, rule, criterion : one value or several. docs/study.md describes the rules.
    ram : the sizes at which the rule "sample" is tried, such as "4K".
    sensors : maps the name of each part of the board to its columns, to show what is lost without it.
    groups : a name for each row's recording. Folds then hold out whole groups, and features that drift are left out.
    seeds : runs to average. By default 5, or fewer for large data.
    estimator : what scores the picks: "knn", "tree", "forest", "logistic", or a scikit-learn estimator.
    balanced : whether the score is balanced accuracy. By default it is if the classes are unequal.
    cv : a number of folds, a scikit-learn splitter, or (train, test) pairs.
    shuffle : whether rows may be shuffled into folds. Leave it off for recordings.
    max_rows : rows to cross-validate on; 0 for all. By default up to 100,000.
    n_jobs : threads, or workers of joblib's backend. The result does not depend on it.

    Examples
    --------
    >>> from nibblemi import read
    >>> digits = read("example:digits")
    >>> sweep(digits.X, digits.y, bits=[4, 16], rule="rescale").recommended.setting.name
    '16-bit rescale'
    """
    criteria = [reference_options(k, name, options).criterion for name in _several("criterion", criterion)]
    rules, widths, budgets = _checked_ranges(rule, bits, ram, criteria)
    problem = prepare_problem(X, y, reference_options(k, criteria[0], options), groups, cv, shuffle, max_rows)
    method = method_of(problem, estimator, balanced, seeds, max_rows, n_jobs)
    parts = find_parts(sensors, Table(X).names(), problem.columns) if sensors else {}
    problem, group_study = without_drift(problem, criteria[0], method)
    whole, shape = problem.whole, shape_of(problem.whole)

    settings: list[Setting] = []
    for name in criteria:
        try:
            settings += _settings(shape, replace(problem.options, criterion=name), rules, widths, budgets)
        except (DataError, DoesNotFit, OptionError) as error:
            if criterion is not DEFAULT_CRITERIA or not settings:
                raise
            notice(f"{name} was left out. {error}")
    results, baselines = measure(problem, settings, method)
    criteria = list(baselines.exact)
    recommended = cheapest_faithful(results, baselines)
    return Sweep(
        rows=shape.rows,
        validated_rows=problem.table.rows,
        features=len(whole.names),
        classes=len(whole.classes),
        k=whole.k,
        score_name=method.score_name,
        results=results,
        baselines=baselines,
        references={name: reference_of(whole, name) for name in criteria},
        columns=problem.columns,
        recommended=recommended,
        replay=Setting.fitted(shape, recommended.setting.reference, "rescale", bits=16, layout=REPLAY),
        curve=curve_of(problem, criteria, method),
        parts=study_parts(problem, parts, criteria, recommended.setting.job.criterion, method),
        groups=group_study,
        drift_warning=drift_warning(whole.labels, groups),
        method=describe_method(problem, method, cv, shuffle),
    )


def _checked_ranges(rule: Any, bits: Any, ram: Any, criteria: list[str]) -> tuple[list[str], list[int], list[int]]:
    rules = _several("rule", rule)
    if unknown := [name for name in rules if name not in RULES]:
        raise OptionError(f"There is no rule {unknown[0]!r}. The rules are {', '.join(RULES)}.")
    for name in () if rule is DEFAULT_RULES else rules:
        if not any(map(RULES[name].supports, criteria)):
            raise OptionError(f"The rule {name} does not work with {criteria[0]}: add mrmr, or leave the rule out.")
    widths = sorted(Options(bits=width).bits for width in _several("bits", bits))
    if 64 in widths:
        raise OptionError("bits must be from 4 to 16: every sweep is compared with 64 bits.")
    budgets = sorted(parse_size(size) for size in _several("ram", ram, required=False))
    by_ram = [RULES[name].by_ram for name in rules]
    if budgets and not any(by_ram):
        raise OptionError("ram gives the sizes at which the sample rule is tried: add that rule, or use plan.")
    if bits is not DEFAULT_BITS and all(by_ram):
        raise OptionError(f"bits has no effect on the {rules[0]} rule, whose size is set by ram.")
    return rules, widths, budgets


def _several(name: str, value: Any, required: bool = True) -> list[Any]:
    if value is None:
        value = ()
    values = list(dict.fromkeys(value)) if isinstance(value, Iterable) and not isinstance(value, str) else [value]
    if required and not values:
        raise OptionError(f"{name} needs at least one value.")
    return values


def _settings(
    shape: Shape, reference: Options, rules: Sequence[str], widths: list[int], budgets: list[int]
) -> list[Setting]:
    """Of one criterion. Two rules may give the same job, as rescale and rescale+16 do at 16 bits: the first stays."""
    by_job: dict[Job, Setting] = {}
    for rule in rules:
        if RULES[rule].by_ram:
            sized = _by_ram(shape, reference, rule, budgets)
        else:
            sized = _by_bits(shape, reference, rule, widths) if RULES[rule].supports(reference.criterion) else []
        for setting in sized:
            by_job.setdefault(setting.job, setting)
    if not by_job:
        raise OptionError(f"The rule {rules[0]} cannot run {reference.criterion} on this data: add another rule.")
    return list(by_job.values())


def _by_bits(shape: Shape, reference: Options, rule: str, widths: list[int]) -> list[Setting]:
    try:
        return [Setting.fitted(shape, reference, rule, bits=bits) for bits in widths]
    except DoesNotFit:
        if LAYOUTS[RULES[rule].layout].every_table:
            # It gives the same answers, without holding all pairs.
            return [Setting.fitted(shape, reference, rule, bits=bits, layout=REPLAY) for bits in widths]
        notice(f"The rule {rule} was left out: the library cannot hold a table for each pair of so many features.")
        return []


def _by_ram(shape: Shape, reference: Options, rule: str, budgets: list[int]) -> list[Setting]:
    if budgets:
        return [Setting.fitted(shape, reference, rule, bits=16, ram=budget) for budget in budgets]
    largest = Setting.fitted(shape, reference, rule, bits=16)
    jobs = [replace(largest.job, reservoir=min(rows, largest.job.reservoir)) for rows in RESERVOIRS]
    return [replace(largest, job=job) for job in jobs]
