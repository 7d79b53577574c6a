"""The configurations that fit a budget, and the best of them."""

from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import replace
from functools import partial
from itertools import chain
from typing import Any, Unpack

from numpy.typing import ArrayLike

from .. import _core
from ..boards import DEFAULT_BAUD, find_board
from ..errors import OptionError
from ..fewbit import fixed
from ..fewbit.job import Shape, edge_bytes
from ..fewbit.layout import DoesNotFit
from ..link import transfer_seconds
from ..options import COUNTER_WIDTHS, DEFAULT_FOLDS, MAX_LEVELS, Options, parse_size, shows_options
from ..quantiser.encoding import Coded
from ..ranking import shape_of
from ..support.checks import require_count
from ..support.text import byte_size, counted
from .defaults import DEFAULT_BITS, DEFAULT_CLASSES, DEFAULT_ESTIMATOR, DEFAULT_ROWS, PLANNED_RULES, RULES, StudyOptions
from .groups import without_drift
from .measurement import measure, method_of
from .plan_result import Candidate, Plan
from .problem import default_k, prepare_problem, reference_options
from .report.description import describe_method
from .setting import REPLAY, Setting
from .validation import reference_of

# What a board that is known only by its RAM is taken to have.
DEFAULT_FRAME = 1024


@shows_options()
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
    k: int | None = None,
    criterion: str = Options.criterion,
    groups: ArrayLike | None = None,
    seeds: int | None = None,
    estimator: Any = DEFAULT_ESTIMATOR,
    balanced: bool | None = None,
    cv: Any = DEFAULT_FOLDS,
    shuffle: bool = False,
    max_rows: int | None = None,
    n_jobs: int | None = None,
    **options: Unpack[StudyOptions],
) -> Plan:
    """List the configurations that fit `ram` or a `board`, best first. With `X` and `y`, each is measured on them.

    Parameters
    ----------
    ram : what the library may use, such as "16K".
    board : one that runs nibblemi's firmware. It sets the RAM, the frame size and the baud rate.
    passes : the most times that the rows can be read; 1 for a live sensor, whose `ram` must then hold the edges too.
    baud : for the transfer time.
    features, classes, rows : in place of data. By default there are 2 classes and 10,000 rows.
    k : features to pick. By default 10, or half of them if that is fewer.
    criterion : one of those that run on devices.
    groups, seeds, estimator, balanced, cv, shuffle, max_rows, n_jobs : with data, as for `sweep`.

    Examples
    --------
    >>> plan(features=561, classes=6, ram="64K", passes=1).best.setting.job.layout
    'sample'
    """
    if ram is None and board is None:
        raise OptionError("A plan needs a budget: give ram, such as 16K, or a board.")
    device = None if board is None else find_board(board)
    budget = None if ram is None else parse_size(ram)
    if device and budget and budget > device.ram:
        raise OptionError(
            f"ram is {budget:,} bytes, but {device.name} has only {device.ram:,} for a job. Give less, or leave it out."
        )
    most_passes = None if passes is None else require_count("passes", passes, 1, 2**32)
    usual_baud = device.baud if device else DEFAULT_BAUD
    rate = require_count("baud", usual_baud if baud is None else baud)
    reference = reference_options(k, criterion, options)

    def costed(settings: dict[Setting, int]) -> list[Candidate]:
        """`settings` gives the passes of each."""
        frame = device.frame if device else DEFAULT_FRAME
        allowed = {one: count for one, count in settings.items() if count <= (most_passes or count)}
        if not allowed:
            raise DoesNotFit(_too_many_passes(shape, reference, most_passes or 1, min(settings.values())))
        return [Candidate(one, count, transfer_seconds(one.job, count, frame, rate)) for one, count in allowed.items()]

    made = partial(Plan, ram=budget, board=device.name if device else None, baud=rate)
    fitting = partial(_fitting, ram=budget, device_ram=device.ram if device else None)
    if X is None:
        _refuse_without_data(
            y=y is not None,
            groups=groups is not None,
            seeds=seeds is not None,
            estimator=estimator != DEFAULT_ESTIMATOR,
            balanced=balanced is not None,
            cv=cv != DEFAULT_FOLDS,
            shuffle=shuffle,
            max_rows=max_rows is not None,
            binning=options.get("binning") is not None,
            keep=bool(reference.keep),
            only=bool(reference.only),
            drop=bool(reference.drop),
        )
        shape = _shape(features, classes, rows, reference)
        candidates = costed({one: one.job.most_passes for one in fitting(shape, reference)})
        candidates.sort(key=_shortcomings)
        return made(candidates=candidates, job=candidates[0].setting.job)

    if (features, classes, rows) != (None, None, None):
        raise OptionError("features, classes and rows stand in for data: give either them or the data.")
    problem = prepare_problem(X, y, reference, groups, cv, shuffle, max_rows)
    method = method_of(problem, estimator, balanced, seeds, max_rows, n_jobs)
    problem, group_study = without_drift(problem, reference.criterion, method)
    shape = shape_of(problem.whole)
    if most_passes == 1 and (room := budget or (device and device.ram)):
        # A live job holds its edges too.
        fitting = partial(fitting, ram=max(room - edge_bytes(shape.levels, "float32"), 1))
    settings = fitting(shape, problem.options)
    replays = [one for one in settings if not one.one_pass and most_passes != 1]
    counts = method.run("Counting passes", [partial(_passes, one, problem.coded) for one in replays])
    candidates = costed({one: one.job.most_passes for one in settings} | dict(zip(replays, counts, strict=True)))
    results, baselines = measure(problem, [one.setting for one in candidates], method)
    candidates = [replace(one, measured=result) for one, result in zip(candidates, results, strict=True)]
    candidates.sort(key=_shortcomings)
    return made(
        candidates=candidates,
        job=candidates[0].setting.job.with_commonest(problem.whole),
        baselines=baselines,
        score_name=method.score_name,
        ranking=reference_of(problem.whole, reference.criterion),
        groups=group_study,
        method=describe_method(problem, method, cv, shuffle),
    )


def _refuse_without_data(**given: bool) -> None:
    if name := next((name for name, is_given in given.items() if is_given), None):
        raise OptionError(f"{name} has no effect on a plan without data: give the data, or leave it out.")


def _shape(features: int | None, classes: int | None, rows: int | None, reference: Options) -> Shape:
    if features is None:
        raise OptionError("A plan needs data, or else the number of features.")
    width = require_count("features", features, 1, _core.MAX_FEATURES)
    return Shape(
        rows=require_count("rows", DEFAULT_ROWS if rows is None else rows, 1, _core.MAX_ROWS),
        levels=bytes([reference.bins]) * width,
        classes=require_count("classes", DEFAULT_CLASSES if classes is None else classes, 2, MAX_LEVELS),
        k=min(reference.k, width) if isinstance(reference.k, int) else default_k(width),
    )


def _fitting(shape: Shape, reference: Options, ram: int | None, device_ram: int | None) -> list[Setting]:
    fitted = partial(Setting.fitted, shape, reference, device_ram=device_ram, ram=ram)

    def those_that_fit(rule: str, widths: Iterable[int], **options: Any) -> Iterator[Setting]:
        for bits in widths:
            with suppress(DoesNotFit):
                # At 16 bits the two rules are one.
                yield fitted("rescale" if (rule, bits) == ("rescale+16", 16) else rule, bits=bits, **options)

    settings = []
    for rules in PLANNED_RULES:
        by_rule = (
            list(those_that_fit(rule, [16] if RULES[rule].by_ram else COUNTER_WIDTHS))
            for rule in rules
            if RULES[rule].supports(reference.criterion)
        )
        fits = next(filter(None, by_rule), [])
        settings += [one for one in fits if one is fits[-1] or one.job.bits in DEFAULT_BITS]
    settings += those_that_fit("rescale+16", [16, 8], layout=REPLAY)
    # If nothing has fitted, the smallest job of all either does, or says how much it needs.
    return settings or [fitted("rescale", bits=4, layout=REPLAY)]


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
    """The width at which pairs with 16-bit class tables do about as well: see docs/measurements/fidelity.md."""
    job = setting.job
    if setting.exact_counts:
        return 16
    if job.reservoir:
        return job.reservoir.bit_length() - 3.5
    return job.bits if job.relevance_bits == 16 else job.bits - 2


def _too_many_passes(shape: Shape, reference: Options, most: int, fewest: int) -> str:
    needs = []
    for rule in chain(*PLANNED_RULES):
        with suppress(DoesNotFit, OptionError):
            job = Setting.fitted(shape, reference, rule, bits=16 if RULES[rule].by_ram else COUNTER_WIDTHS[0]).job
            needs.append(replace(job, reservoir=min(job.reservoir, _core.BLOCK_ROWS)).device_bytes)
    return (
        f"Nothing fits in {counted(most, 'pass')}: a single pass needs about {byte_size(min(needs))}. "
        f"Use more RAM, or fewer features or bins, or allow {counted(fewest, 'pass')}."
    )
