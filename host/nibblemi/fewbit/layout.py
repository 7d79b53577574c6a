"""Chooses a layout and its capacity for the RAM that there is, or says what would fit."""

import math
from bisect import bisect_left
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace

import numpy as np

from .. import _core
from ..errors import DataError, DeviceError, OptionError
from ..options import COUNTER_WIDTHS, Options
from ..support.text import byte_size
from ..traits import CRITERIA, LAYOUTS
from .job import Job, Shape, edge_bytes, padded

Fits = Callable[[Job], bool]

# With narrower counters than these, a sample in the same RAM is closer to the exact ranking.
FEWEST_ONE_PASS_BITS = 7


class DoesNotFit(DeviceError):
    """The job needs more RAM than there is."""


def fit(
    shape: Shape,
    options: Options,
    device_ram: int | None = None,
    *,
    log_table: Sequence[int] = (),
    samples: str = "codes",
    edges: bytes = b"",
    live: bool = False,
    calibration_rows: int = 0,
) -> Job:
    """The job for `options.ram` and for a device's advertised RAM; with neither, for rows held on this computer.

    A `live` job sees each row once, and has no last row.
    """
    layout = options.layout
    if live and layout == "auto":
        layout = "one-pass" if options.ram else "pairs"
    pairs = Job(
        shape,
        bits=options.bits,
        relevance_bits=options.relevance_bits or options.bits,
        log_bits=options.log_width,
        overflow=options.rule,
        criterion=options.criterion,
        seed=options.seed,
        layout="pairs",
        log_table=tuple(np.ravel(log_table).tolist()),
        samples=samples,
        edges=edges,
        chance_last=options.chance_last,
        calibration_rows=calibration_rows,
        live=live,
    )
    _check(pairs, layout)
    budget = min(options.ram or _core.MAX_RAM, _core.MAX_RAM)

    def fits(job: Job) -> bool:
        return job.ram_bytes <= budget and (device_ram is None or job.device_bytes <= device_ram)

    wide = replace(pairs, relevance_bits=options.relevance_bits or 16)
    if layout == "one-pass":
        job = _best_in_one_pass(wide, fits)
    elif layout in ("auto", "replay") and device_ram is None and options.ram is None:
        job = _widest_replay(pairs, fits, most_partners=1)
    elif layout == "auto":
        job = next(filter(fits, _exact_in_one_pass(pairs, fits)), None) or _widest_replay(pairs, fits)
    else:
        job = _LARGEST[layout](wide if LAYOUTS[layout].wide_class_tables else pairs, fits)
    if fits(job):
        return job

    if device_ram is not None and job.device_bytes > device_ram:
        needed, room = job.device_bytes, f"the device has {device_ram:,}"
    else:
        needed, room = job.ram_bytes, f"{'ram' if options.ram else 'the limit'} is {budget:,}"
    size = f"{needed:,} bytes" if job.ram_bytes <= _core.MAX_RAM else f"more than {byte_size(_core.MAX_RAM)}"
    least = "at least " if job.capacity and job.ram_bytes <= _core.MAX_RAM else ""
    advice = _advice(job, pairs, fits)
    raise DoesNotFit(f"The job does not fit: the {job.layout} layout needs {least}{size}, and {room}. {advice}")


def _check(pairs: Job, layout: str) -> None:
    shape = pairs.shape
    if len(shape.levels) > _core.MAX_FEATURES:
        raise DataError(
            f"Few-bit counters take at most {_core.MAX_FEATURES:,} features, not {len(shape.levels):,}: "
            "narrow them down with bits=64 first."
        )
    if shape.rows > _core.MAX_ROWS:
        raise DataError(f"Few-bit counters take at most {_core.MAX_ROWS:,} rows, not {shape.rows:,}.")
    if layout in LAYOUTS and pairs.live and not LAYOUTS[layout].one_pass:
        raise OptionError(f"A live sensor cannot give its rows again, as {layout} needs: use the one-pass layout.")
    if layout in LAYOUTS and LAYOUTS[layout].reduced and not _can_be_reduced(pairs):
        conflict = pairs.criterion if pairs.depth > 1 else f"the {pairs.overflow} rule"
        raise OptionError(f"The {layout} layout does not work with {conflict}: use pairs, sample or one-pass.")
    sides = [*sorted(shape.levels)[-2:], pairs.depth] if pairs.depth > 1 else []
    cells = math.prod(map(padded, sides) if layout == "sample" else sides)
    if cells > _core.MAX_CELLS:
        raise DataError(
            f"{pairs.criterion} would need a table of {cells:,} cells, and few-bit counters allow "
            f"{_core.MAX_CELLS:,}: use fewer bins or classes, or mrmr."
        )


def _can_be_reduced(job: Job) -> bool:
    return job.overflow == "rescale" and job.depth == 1


def _largest(most: int, make: Callable[[int], Job], fits: Fits) -> Job:
    """The largest of make(1) to make(most) that fits, or else make(1)."""
    if fits(whole := make(most)):
        return whole
    return make(max(1, bisect_left(range(1, most), True, key=lambda size: not fits(make(size)))))


def _largest_sample(pairs: Job, fits: Fits) -> Job:
    shape = pairs.shape
    cells_by_class = math.prod(map(padded, [*sorted(shape.levels)[-2:], shape.classes]))
    has_margins = pairs.relevance_bits == 16 and pairs.overflow == "rescale"
    sample = replace(pairs, layout="sample", fit_margins=has_margins and cells_by_class <= _core.MAX_CELLS)
    blocks = math.ceil(min(shape.rows, _core.MAX_RESERVOIR) / _core.BLOCK_ROWS)
    return _largest(blocks, lambda count: replace(sample, reservoir=count * _core.BLOCK_ROWS), fits)


def _widest_replay(pairs: Job, fits: Fits, most_partners: int = _core.MAX_FEATURES) -> Job:
    features = len(pairs.shape.levels)
    job = _largest(features, lambda tile: replace(pairs, layout="replay", tile=tile, partners=1), fits)
    # Guesses pay only if they stay in RAM from one pick to the next, and only from the third pick on.
    if job.tile < features or pairs.shape.k <= 2 or not CRITERIA[pairs.criterion].paired:
        return job
    return _largest(min(features, most_partners), lambda partners: replace(job, partners=partners), fits)


# For each layout: the job with the most capacity that fits, or else with the least.
_LARGEST: dict[str, Callable[[Job, Fits], Job]] = {
    "pairs": lambda pairs, fits: pairs,
    "replay": _widest_replay,
    "sample": _largest_sample,
    "compact": lambda pairs, fits: replace(pairs, layout="compact"),
}


def _exact_in_one_pass(pairs: Job, fits: Fits) -> Iterator[Job]:
    """Jobs with the answer of `pairs`. The others have it as long as none of its counters could have overflowed."""
    yield pairs
    rows = pairs.shape.rows
    if rows < 2**pairs.bits and (sample := _largest_sample(pairs, fits)).reservoir >= rows:
        yield sample
    if rows < 2 ** min(pairs.bits, pairs.relevance_bits) and _can_be_reduced(pairs):
        yield replace(pairs, layout="compact")


def _best_in_one_pass(pairs: Job, fits: Fits) -> Job:
    tables = replace(pairs, layout="compact") if _can_be_reduced(pairs) else pairs
    widths = range(pairs.bits, FEWEST_ONE_PASS_BITS - 1, -1)
    widest = next(filter(fits, (replace(tables, bits=bits) for bits in widths)), None)
    sample, rows = _largest_sample(pairs, fits), pairs.shape.rows
    sample_is_exact = fits(sample) and sample.reservoir >= rows and not pairs.live
    return sample if widest is None or (sample_is_exact and rows >= 2**widest.bits) else widest


def _advice(job: Job, pairs: Job, fits: Fits) -> str:
    remedies = []
    if not pairs.live and fits(replay := _widest_replay(pairs, fits)):
        remedies.append(f"the replay layout (the same answer, in at most {replay.most_passes:,} passes)")
    wide = replace(pairs, relevance_bits=16)
    if (best := _best_in_one_pass(wide, fits)).layout not in ("sample", job.layout):
        remedies.append(f"the one-pass layout ({best.layout} tables of {best.bits} bits)")
    if fits(sample := _largest_sample(wide, fits)):
        remedies.append(f"the sample layout (one pass, keeping {sample.reservoir:,} rows)")
    wide_classes = LAYOUTS[job.layout].wide_class_tables
    narrower = (
        replace(job, bits=bits, relevance_bits=job.relevance_bits if wide_classes else bits)
        for bits in reversed(COUNTER_WIDTHS)
        if bits < job.bits
    )
    if narrow := next(filter(fits, narrower), None):
        remedies.append(f"{narrow.bits} bits")
    if fits(fewer := _largest(len(job.shape.levels), lambda count: _first_features(job, count), fits)):
        remedies.append(f"about {len(fewer.shape.levels):,} of the {len(job.shape.levels):,} features")
    return (
        f"What would fit: {'; or '.join(remedies)}."
        if remedies
        else "Use fewer features, bins, classes or bits, or more RAM."
    )


def _first_features(job: Job, count: int) -> Job:
    shape = job.shape._replace(levels=job.shape.levels[:count], k=min(job.shape.k, count), keep=())
    edges = job.edges[: edge_bytes(shape.levels, job.samples)]
    return replace(job, shape=shape, edges=edges, tile=min(job.tile, count))
