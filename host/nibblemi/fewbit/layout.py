"""Chooses a layout and its capacity for the RAM that there is, or says what would fit."""

import math
from bisect import bisect_left
from collections.abc import Callable, Sequence
from dataclasses import replace

from .. import _core
from ..errors import DataError, DeviceError, OptionError
from ..options import COUNTER_WIDTHS, Options
from ..support.text import byte_size
from ..traits import CRITERIA
from .job import Job, Shape, padded

Fits = Callable[[Job], bool]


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
) -> Job:
    """The job for `options.ram` and for a device's advertised RAM; with neither, for rows held on this computer.

    A `live` job sees each row once, and has no last row.
    """
    if live and options.layout == "replay":
        raise OptionError("A live sensor cannot give its rows again, as replay needs: use the pairs or sample layout.")
    _check_limits(shape, options)
    class_bits = options.relevance_bits or (16 if options.layout == "sample" else options.bits)
    pairs = Job(
        shape,
        bits=options.bits,
        relevance_bits=class_bits,
        log_bits=options.log_width,
        overflow=options.rule,
        criterion=options.criterion,
        seed=options.seed,
        layout="pairs",
        log_table=tuple(log_table),
        samples=samples,
        edges=edges,
    )
    budget = min(options.ram or _core.MAX_RAM, _core.MAX_RAM)

    def fits(job: Job) -> bool:
        return job.ram_bytes <= budget and (device_ram is None or job.device_bytes <= device_ram)

    if options.layout == "sample":
        job = _largest_sample(pairs, fits)
    elif options.layout == "pairs" or live:
        job = pairs
    elif device_ram is None and options.ram is None:
        job = _widest_replay(pairs, fits, most_partners=1)
    else:
        job = (options.layout == "auto" and _exact_in_one_pass(pairs, fits)) or _widest_replay(pairs, fits)
    if fits(job):
        return job

    if device_ram is not None and job.device_bytes > device_ram:
        needed, room = job.device_bytes, f"the device has {device_ram:,}"
    else:
        needed, room = job.ram_bytes, f"{'ram' if options.ram else 'the limit'} is {budget:,}"
    size = f"{needed:,} bytes" if job.ram_bytes <= _core.MAX_RAM else f"more than {byte_size(_core.MAX_RAM)}"
    least = "at least " if job is not pairs and job.ram_bytes <= _core.MAX_RAM else ""
    advice = _advice(job, pairs, fits, live)
    raise DoesNotFit(f"The job does not fit: the {job.layout} layout needs {least}{size}, and {room}. {advice}")


def _check_limits(shape: Shape, options: Options) -> None:
    if len(shape.levels) > _core.MAX_FEATURES:
        raise DataError(
            f"Few-bit counters take at most {_core.MAX_FEATURES:,} features, not {len(shape.levels):,}: "
            "narrow them down with bits=64 first."
        )
    if shape.rows > _core.MAX_ROWS:
        raise DataError(f"Few-bit counters take at most {_core.MAX_ROWS:,} rows, not {shape.rows:,}.")
    if CRITERIA[options.criterion].by_class:
        sides = [*sorted(shape.levels)[-2:], shape.classes]
        cells = math.prod(map(padded, sides) if options.layout == "sample" else sides)
        if cells > _core.MAX_CELLS:
            raise DataError(
                f"{options.criterion} would need a table of {cells:,} cells, and few-bit counters allow "
                f"{_core.MAX_CELLS:,}: use fewer bins or classes, or mrmr."
            )


def _largest(most: int, make: Callable[[int], Job], fits: Fits) -> Job:
    """The largest of make(1) to make(most) that fits, or else make(1)."""
    if fits(whole := make(most)):
        return whole
    return make(max(1, bisect_left(range(1, most), True, key=lambda size: not fits(make(size)))))


def _largest_sample(pairs: Job, fits: Fits) -> Job:
    blocks = math.ceil(min(pairs.shape.rows, _core.MAX_RESERVOIR) / _core.BLOCK_ROWS)
    return _largest(blocks, lambda count: replace(pairs, layout="sample", reservoir=count * _core.BLOCK_ROWS), fits)


def _exact_in_one_pass(pairs: Job, fits: Fits) -> Job | None:
    if fits(pairs):
        return pairs
    # A reservoir that holds every row gives the same counts, as long as no counter of `pairs` could have overflowed.
    sample = _largest_sample(pairs, fits)
    return sample if fits(sample) and pairs.shape.rows <= min(sample.reservoir, 2**pairs.bits - 1) else None


def _widest_replay(pairs: Job, fits: Fits, most_partners: int = _core.MAX_FEATURES) -> Job:
    features = len(pairs.shape.levels)
    job = _largest(features, lambda tile: replace(pairs, layout="replay", tile=tile, partners=1), fits)
    # Guesses pay only if they stay in RAM from one pick to the next, and only from the third pick on.
    if job.tile < features or pairs.shape.k <= 2 or pairs.criterion == "mim":
        return job
    return _largest(min(features, most_partners), lambda partners: replace(job, partners=partners), fits)


def _advice(job: Job, pairs: Job, fits: Fits, live: bool) -> str:
    remedies = []
    if not live and fits(replay := _widest_replay(pairs, fits)):
        remedies.append(f"the replay layout (the same answer, in at most {replay.most_passes:,} passes)")
    if fits(sample := _largest_sample(replace(pairs, relevance_bits=16), fits)):
        remedies.append(f"the sample layout (one pass, keeping {sample.reservoir:,} rows)")
    narrower = (bits for bits in reversed(COUNTER_WIDTHS) if bits < job.bits)
    if bits := next((bits for bits in narrower if fits(replace(job, bits=bits, relevance_bits=bits))), None):
        remedies.append(f"{bits} bits")
    if fits(fewer := _largest(len(job.shape.levels), lambda count: _first_features(job, count), fits)):
        remedies.append(f"about {len(fewer.shape.levels):,} of the {len(job.shape.levels):,} features")
    return (
        f"What would fit: {'; or '.join(remedies)}."
        if remedies
        else "Use fewer features, bins, classes or bits, or more RAM."
    )


def _first_features(job: Job, count: int) -> Job:
    shape = job.shape._replace(levels=job.shape.levels[:count], k=min(job.shape.k, count), keep=())
    edge_bytes = job.value_bits[0] // 8 * (sum(shape.levels) - count) if job.edges else 0
    return replace(job, shape=shape, edges=job.edges[:edge_bytes])
