"""The bit-depth study."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from itertools import product
from typing import Any

from ..errors import OptionError
from ..fewbit.job import Shape
from ..fewbit.layout import DoesNotFit
from ..options import DEFAULT_FOLDS, Options, parse_size
from ..ranking import shape_of
from ..recordings import drift_warning
from .advice import cheapest_faithful
from .defaults import DEFAULT_BITS, DEFAULT_ESTIMATOR, DEFAULT_RULES, RESERVOIRS, RULES
from .features import curve_of, find_parts, study_parts
from .groups import study_groups
from .measurement import measure, method_of
from .problem import posing_options, prepare_problem
from .report.description import describe_method
from .setting import Setting
from .sweep_result import Sweep
from .validation import reference_of


def sweep(
    X: Any,
    y: Any,
    *,
    bits: int | Iterable[int] = DEFAULT_BITS,
    rule: str | Iterable[str] = DEFAULT_RULES,
    criterion: str | Iterable[str] = Options.criterion,
    ram: int | str | Iterable[int | str] = (),
    seeds: int | None = None,
    estimator: Any = DEFAULT_ESTIMATOR,
    balanced: bool = False,
    cv: Any = DEFAULT_FOLDS,
    shuffle: bool = False,
    groups: Any = None,
    sensors: Mapping[str, Any] | None = None,
    max_rows: int | None = None,
    n_jobs: int | None = None,
    **options: Any,
) -> Sweep:
    """Measure what each counter width, rule and criterion costs and loses on this data, and recommend one.

    `ram` gives the budgets at which the `sample` rule is tried. `sensors` maps the name of a part to its columns.
    `options` are `k`, `bins`, `binning`, `keep`, `only`, `drop` and `seed`, as for `rank`. docs/study.md has the rest.

    >>> from nibblemi import read
    >>> digits = read("example:digits")
    >>> sweep(digits.X, digits.y, bits=[4, 8], rule="rescale").recommended.setting.name
    '8-bit rescale'
    """
    criteria = [posing_options(options | {"criterion": name}).criterion for name in _several("criterion", criterion)]
    widths = sorted(Options(bits=width).bits for width in _several("bits", bits))
    if 64 in widths:
        raise OptionError("bits must be from 4 to 16: every sweep is held against 64 bits.")
    rules = _several("rule", rule)
    if strangers := [name for name in rules if name not in RULES]:
        raise OptionError(f"There is no rule {strangers[0]!r}. The rules are {', '.join(RULES)}.")
    budgets = [parse_size(size) for size in _several("ram", ram, required=False)]
    if budgets and "sample" not in rules:
        raise OptionError("ram gives the sizes at which the sample rule is tried: add that rule, or use plan.")
    posed = posing_options(options | {"criterion": criteria[0]})
    problem = prepare_problem(X, y, posed, groups, cv, shuffle, max_rows)
    whole, shape = problem.whole, shape_of(problem.whole)
    method = method_of(shape, estimator, balanced, seeds, max_rows, n_jobs)
    parts = find_parts(sensors or {}, whole.names)

    settings = []
    for name, way in product(criteria, rules):
        base = replace(problem.options, criterion=name)
        settings += _samples(shape, base, budgets) if way == "sample" else _tables(shape, base, way, widths, rules)
    results, baselines = measure(problem, settings, method)
    recommended = cheapest_faithful(results, baselines)
    lead = recommended.setting.job.criterion
    return Sweep(
        rows=shape.rows,
        validated_rows=problem.table.rows,
        features=len(whole.names),
        classes=len(whole.classes),
        k=whole.k,
        balanced=balanced,
        results=results,
        baselines=baselines,
        references={name: reference_of(whole, name) for name in criteria},
        columns=problem.columns,
        recommended=recommended,
        replay=Setting.fitted(shape, replace(problem.options, criterion=lead), "rescale", bits=16, layout="replay"),
        curve=curve_of(problem, criteria, method),
        parts=study_parts(problem, parts, lead, method) if parts else [],
        groups=None if groups is None else study_groups(problem, lead, method),
        drift_warning=drift_warning(whole.labels, groups),
        method=describe_method(problem, method, cv, shuffle),
    )


def _several(name: str, value: Any, required: bool = True) -> list[Any]:
    if value is None:
        value = ()
    values = list(dict.fromkeys(value)) if isinstance(value, Iterable) and not isinstance(value, str) else [value]
    if required and not values:
        raise OptionError(f"{name} needs at least one value.")
    return values


def _tables(shape: Shape, posed: Options, rule: str, widths: list[int], rules: Sequence[str]) -> list[Setting]:
    if rule == "rescale+16" and "rescale" in rules:
        # At 16 bits the two are one.
        widths = [bits for bits in widths if bits < 16]
    try:
        return [Setting.fitted(shape, posed, rule, bits=bits, layout="pairs") for bits in widths]
    except DoesNotFit:
        # Too many features for the library to hold all pairs; replay gives the same answers.
        return [Setting.fitted(shape, posed, rule, bits=bits, layout="replay") for bits in widths]


def _samples(shape: Shape, posed: Options, budgets: list[int]) -> list[Setting]:
    if budgets:
        jobs = [Setting.fitted(shape, posed, "sample", bits=16, ram=budget).job for budget in sorted(budgets)]
    else:
        largest = Setting.fitted(shape, posed, "sample", bits=16).job
        jobs = [replace(largest, reservoir=min(rows, largest.reservoir)) for rows in RESERVOIRS]
    return [Setting("sample", job, posed) for job in dict.fromkeys(jobs)]
