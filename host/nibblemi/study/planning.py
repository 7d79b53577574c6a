"""The configurations that fit a budget, and the best of them."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from functools import partial
from typing import Any

from .. import _core
from ..boards import DEFAULT_BAUD, find_board
from ..errors import OptionError
from ..fewbit import fixed
from ..fewbit.job import Shape
from ..fewbit.layout import DoesNotFit
from ..link import transfer_seconds
from ..options import COUNTER_WIDTHS, DEFAULT_FOLDS, MAX_LEVELS, Options, parse_size
from ..quantiser.encoding import Coded
from ..ranking import shape_of
from ..support.checks import require_count
from ..support.text import byte_size, counted
from .defaults import DEFAULT_CLASSES, DEFAULT_ESTIMATOR, DEFAULT_ROWS
from .groups import study_groups
from .measurement import Measured, measure, method_of
from .plan_result import Candidate, Plan
from .problem import default_k, posing_options, prepare_problem
from .report.description import describe_method
from .setting import Setting
from .validation import reference_of

# What a board that is known only by its RAM is taken to have.
DEFAULT_FRAME = 1024


def plan(
    X: Any = None,
    y: Any = None,
    *,
    ram: int | str | None = None,
    board: str | None = None,
    passes: int | None = None,
    baud: int | None = None,
    features: int | None = None,
    classes: int | None = None,
    rows: int | None = None,
    seeds: int | None = None,
    estimator: Any = DEFAULT_ESTIMATOR,
    balanced: bool = False,
    cv: Any = DEFAULT_FOLDS,
    shuffle: bool = False,
    groups: Any = None,
    max_rows: int | None = None,
    n_jobs: int | None = None,
    **options: Any,
) -> Plan:
    """List the configurations that fit `ram` or a `board` in at most `passes`, best first.

    With `X` and `y` each is measured, as in `sweep`. Without, give `features`, and `classes` and `rows` if known.
    `options` are `k`, `criterion`, `bins`, `binning`, `keep`, `only`, `drop` and `seed`, as for `rank`.

    >>> plan(features=561, classes=6, ram="64K", passes=1).best.setting.job.layout
    'sample'
    """
    if ram is None and board is None:
        raise OptionError("A plan needs a budget: give ram, such as 16K, or a board.")
    device = None if board is None else find_board(board)
    budget = None if ram is None else parse_size(ram)
    most_passes = None if passes is None else require_count("passes", passes, 1, 2**32)
    rate = require_count("baud", (device.baud if device else DEFAULT_BAUD) if baud is None else baud)
    posed = posing_options(options)
    if X is not None and (features, classes, rows) != (None, None, None):
        raise OptionError("features, classes and rows stand in for data: give either them or the data.")
    problem = None if X is None else prepare_problem(X, y, posed, groups, cv, shuffle, max_rows)
    shape = shape_of(problem.whole) if problem else _shape(features, classes, rows, posed)
    method = method_of(shape, estimator, balanced, seeds if problem else 1, max_rows, n_jobs)

    settings = _fitting(shape, posed, budget, device.ram if device else None)
    replays = [one for one in settings if one.job.layout == "replay" and most_passes != 1]
    taken = {one: 1 for one in settings if one.job.layout != "replay"} | {one: one.job.most_passes for one in replays}
    if problem:
        tasks = [partial(_passes, one, problem.coded) for one in replays]
        taken |= zip(replays, method.run("Counting passes", tasks), strict=True)
    settings = [one for one, count in taken.items() if count <= (most_passes or count)]
    if not settings:
        raise DoesNotFit(_too_many_passes(shape, posed, most_passes or 1, min(taken.values(), default=None)))

    results, baselines = measure(problem, settings, method) if problem else ([], None)
    measured: dict[Setting, Measured] = {result.setting: result for result in results}
    frame = device.frame if device else DEFAULT_FRAME
    candidates = [
        Candidate(one, taken[one], transfer_seconds(one.job, taken[one], frame, rate), measured.get(one))
        for one in settings
    ]
    return Plan(
        ram=budget,
        board=device.name if device else None,
        baud=rate,
        candidates=sorted(candidates, key=_shortcomings),
        baselines=baselines,
        reference=reference_of(problem.whole, posed.criterion).names if problem else [],
        groups=study_groups(problem, posed.criterion, method) if problem and groups is not None else None,
        method=describe_method(problem, method, cv, shuffle) if problem else {},
    )


def _shape(features: int | None, classes: int | None, rows: int | None, posed: Options) -> Shape:
    if features is None:
        raise OptionError("A plan needs data, or else the number of features.")
    if posed.keep or posed.only or posed.drop:
        raise OptionError("keep, only and drop name columns, so they need data.")
    width = require_count("features", features, 1, _core.MAX_FEATURES)
    return Shape(
        rows=require_count("rows", DEFAULT_ROWS if rows is None else rows, 1, _core.MAX_ROWS),
        levels=bytes([posed.bins]) * width,
        classes=require_count("classes", DEFAULT_CLASSES if classes is None else classes, 2, MAX_LEVELS),
        k=min(posed.k, width) if isinstance(posed.k, int) else default_k(width),
    )


def _fitting(shape: Shape, posed: Options, ram: int | None, device_ram: int | None) -> list[Setting]:
    fitted = partial(Setting.fitted, shape, posed, device_ram=device_ram, ram=ram)

    def widths(rule: str, layout: str, choices: Any) -> Iterator[Setting]:
        for bits in choices:
            with suppress(DoesNotFit):
                yield fitted("rescale" if bits == 16 and rule == "rescale+16" else rule, bits=bits, layout=layout)

    # Plain rescale is of use only where 16-bit class tables do not fit.
    pairs = [*widths("rescale+16", "pairs", COUNTER_WIDTHS)] or [*widths("rescale", "pairs", COUNTER_WIDTHS)]
    settings = [one for one in pairs if one is pairs[-1] or one.job.bits in (4, 6, 8, 12)]
    settings += [*widths("sample", "sample", [16]), *widths("rescale+16", "replay", [16, 8])]
    # If nothing has fitted, the smallest job of all either does, or says how much it needs.
    return settings or [fitted("rescale", bits=4, layout="replay")]


def _passes(setting: Setting, coded: Coded) -> int:
    return fixed.run(coded, setting.job_for(coded, setting.job.seed)).passes


def _shortcomings(candidate: Candidate) -> tuple[float, ...]:
    """Less is better. Nearness to 64 bits comes first, as measured or else as expected; then passes; then RAM."""
    job, measured = candidate.setting.job, candidate.measured
    if measured:
        distance = [-round(measured.agreement.overlap, 6), measured.agreement.order_agreement < 1]
    else:
        distance = [-_expected_bits(candidate.setting)]
    return (*distance, candidate.passes, -_expected_bits(candidate.setting), job.ram_bytes)


def _expected_bits(setting: Setting) -> float:
    """The width at which pairs with 16-bit class tables do about as well: see docs/fidelity.md."""
    job = setting.job
    if setting.exact_counts:
        return 16
    if job.layout == "sample":
        return job.reservoir.bit_length() - 3.5
    return job.bits if job.relevance_bits == 16 else job.bits - 2


def _too_many_passes(shape: Shape, posed: Options, most: int, fewest: int | None) -> str:
    sample = Setting.fitted(shape, posed, "sample", bits=16).job
    needs = [replace(sample, reservoir=_core.BLOCK_ROWS).device_bytes]
    with suppress(DoesNotFit):
        needs.append(Setting.fitted(shape, posed, "rescale", bits=4, layout="pairs").job.device_bytes)
    more = f"allow {counted(fewest, 'pass')}" if fewest else "allow more passes"
    return (
        f"Nothing fits in {counted(most, 'pass')}: a single pass needs about {byte_size(min(needs))}. "
        f"Use more RAM, or fewer features or bins, or {more}."
    )
