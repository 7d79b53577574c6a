"""`train`: checks the options, runs the search, and gathers its result."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from numbers import Real
from typing import Any

from ..boards import find_board
from ..data.windows import WindowSpec
from ..errors import DataError, OptionError, notice
from ..options import DEFAULT_FOLDS, Options, parse_size
from ..recordings import drift_warning
from ..support.checks import require_count
from .costs import Budget
from .defaults import TOLERANCE
from .findings import Alternative
from .problem import prepare
from .raw import raw_dataset
from .result import Training
from .scores import held_out_scores
from .search import EVERYTHING, best_for, choose, frontier, search
from .wording import chance_warning


def train(
    X: Any,
    y: Any = None,
    *,
    window: str | int | Sequence[str | int] | None = None,
    features: str | Iterable[str] | None = None,
    groups: Any = None,
    takes: Any = None,
    sensors: Mapping[str, str | Sequence[str | int]] | None = None,
    only: str | Sequence[str | int] = (),
    drop: str | Sequence[str | int] = (),
    tolerance: float = TOLERANCE,
    board: str | None = None,
    ram: int | str | None = None,
    flash: int | str | None = None,
    instructions: int | None = None,
    cv: int = DEFAULT_FOLDS,
    shuffle: bool = False,
    seed: int = 0,
    n_jobs: int | None = None,
) -> Training:
    """Find the cheapest classifier that is nearly as accurate as the best, for a microcontroller.

    Parameters
    ----------
    X, y
        Samples in time order, a row each, and their labels; without `window`, a table of features. X may instead be
        what `read` returns when given no window: it then brings its labels, groups, and the ends of files and takes.
    window
        `N` or `"N:STEP"` samples, `"@take"` or `"@file"`. Given several lengths, it tries each, and lower sample rates.
    features
        The families of window features to choose among; by default all.
    groups
        For each row, its recording, person or room. Folds hold groups out whole.
    takes
        For each row, a value that changes where the recording breaks. No window spans two takes, labels or groups.
    sensors
        Channels that come as one part, by its name: `{"gyro": "g*"}`. Any other channel is a sensor of its own.
    only, drop
        Channels or features to use or to leave out: names or globs.
    tolerance
        The balanced accuracy that may be given up for a cheaper model.
    board, ram, flash, instructions
        What the model must fit. Sizes are bytes, or text such as `"2K"`. Instructions are for one window or row.
    cv, shuffle
        The most folds, and whether a table's rows are shuffled into them.
    seed
        For shuffling, and for sampling the rows of large data.
    n_jobs
        Cores to use, as joblib counts them.

    >>> from nibblemi import read
    >>> digits = read("example:digits")
    >>> result = train(digits.X[:300], digits.y[:300], flash="1K", cv=3)
    >>> result.cost.flash <= 1024, len(result.predict(digits.X))
    (True, 1797)
    """
    specs = _window_specs(window, features)
    if isinstance(tolerance, bool) or not isinstance(tolerance, Real) or not 0 <= tolerance <= 1:
        raise OptionError(f"tolerance must be a number from 0 to 1, such as 0.01, not {tolerance!r}.")
    if shuffle and specs:
        raise OptionError("shuffle is for tables: neighbouring windows are alike, so shuffling them would leak.")
    if sensors is not None and not isinstance(sensors, Mapping):
        raise OptionError(f'sensors must map names to channels, as in {{"gyro": "g*"}}, not {sensors!r}.')
    common = Options(only=only, drop=drop, seed=seed, n_jobs=n_jobs)
    budget = Budget.of(
        None if board is None else find_board(str(board)),
        None if instructions is None else require_count("instructions", instructions),
        _size("ram", ram),
        _size("flash", flash),
    )
    data = raw_dataset(X, y, groups, takes)
    if data.y is None:
        raise DataError("Training needs labels: give y, or a Dataset from `read` that has them.")
    if specs and data.window:
        raise OptionError("This data is already window features. Read it without a window, and give that to train.")
    if takes is not None and not specs:
        raise OptionError("takes says where windows end, so it needs a window.")

    folds = require_count("cv", cv, 2, 100)
    problem, recordings = prepare(data, specs, sensors or {}, common.only, common.drop, folds, shuffle, common.seed)
    by_fold = search(problem, budget, common.seed, n_jobs)
    candidates = by_fold.pop(EVERYTHING)
    chosen = choose(candidates, float(tolerance))
    scores = held_out_scores(
        problem, {fold: choose(own, float(tolerance)) if own else None for fold, own in by_fold.items()}
    )
    if scores.at_chance:
        notice(chance_warning(scores))
    alternatives = []
    for one in frontier(candidates, chosen):
        picks = {fold: best_for(own, one) if own else None for fold, own in by_fold.items()}
        score = (scores if one is chosen else held_out_scores(problem, picks)).balanced_accuracy
        alternatives.append(Alternative(one.model, one.sensors, one.cost, score, one is chosen))
    examples = chosen.examples
    return Training(
        model=chosen.model,
        scores=scores,
        alternatives=alternatives,
        budget=budget,
        tolerance=float(tolerance),
        folds=problem.folds.description,
        all_sensors=problem.sensors,
        drift=drift_warning(examples.labels, None if data.groups is None else data.groups[examples.starts]),
        recordings=replace(recordings, samples={c: recordings.samples[c] for c in chosen.model.used}),
        starts=examples.starts,
        labels=examples.labels,
        window_kind=specs[0].whole if specs else None,
    )


def _window_specs(window: Any, features: str | Iterable[str] | None) -> list[WindowSpec]:
    if window is None:
        if features is not None:
            raise OptionError("features chooses among the features of windows, so it needs a window.")
        return []
    given = list(window) if isinstance(window, Iterable) and not isinstance(window, str) else [window]
    words = [word for item in given for word in str(item).split(",")] or [""]
    specs = list(dict.fromkeys(WindowSpec.parse(word, "all" if features is None else features) for word in words))
    if len(specs) > 1 and any(spec.whole for spec in specs):
        raise OptionError("@take and @file do not go in a list of windows.")
    return specs


def _size(name: str, size: int | str | None) -> int | None:
    try:
        return None if size is None else parse_size(size)
    except OptionError:
        raise OptionError(f"{name} must be a size such as 2048, 16K or 1M, not {size!r}.") from None
