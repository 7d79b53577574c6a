"""The C library with the members of the MicroPython `Selector`, and seeded cases for `life` to run on both."""

import struct
import zlib
from dataclasses import replace

import numpy as np

from nibblemi import _core
from nibblemi.fewbit.fixed import Block
from nibblemi.fewbit.job import Job, Shape
from nibblemi.traits import LAYOUTS
from node_life import settings_of
from random_jobs import AWKWARD, FITTED, KINDS, random_rows, with_layout

LIVE_KINDS = [number for number, kind in enumerate(KINDS) if kind[0] == FITTED or LAYOUTS[kind[0]].one_pass]
TYPECODES = {"codes": "B", "int16": "h", "float32": "f"}
ROWS_AT = 20
"""In saved state."""


class Twin:
    def __init__(self, levels, classes, k, keep=(), edges=None, commonest=(), log_table=(), **settings):
        samples = "codes" if edges is None else {"h": "int16", "f": "float32"}[edges.typecode]
        arrays = {"edges": bytes(edges or ()), "commonest": bytes(commonest), "log_table": tuple(log_table)}
        self.job = Job(
            Shape(1, bytes(levels), classes, k, tuple(keep)), samples=samples, live=True, **arrays, **settings
        )
        self.block = Block(self.job)
        self.memory = self.block.memory

    def _expect_ok(self, status):
        if status != _core.OK:
            raise (OverflowError if status == _core.FULL else ValueError)(status)

    def _codes(self, samples):
        codes = np.empty(len(samples), np.uint8)
        self._expect_ok(_core.quantise(self.memory, samples, codes))
        return codes

    def push(self, codes, label):
        self._expect_ok(_core.push(self.memory, bytes(codes), bytes([label])))

    def push_samples(self, samples, label):
        self.push(self._codes(samples), label)

    def calibrate(self, samples):
        self._expect_ok(_core.calibrate_push(self.memory, samples))

    def end_calibration(self):
        self._expect_ok(_core.calibrate_end(self.memory))

    def rank(self):
        self.block.rank()
        picks = [_core.pick(self.memory, position) for position in range(self.job.shape.k)]
        self.by_chance = [pick[0] for pick in picks if pick[4]]
        return picks

    def predict_codes(self, codes):
        labels, margins = np.empty(1, np.uint8), np.empty(1, np.uint32)
        self._expect_ok(_core.predict(self.memory, bytes(codes), labels, margins))
        return int(labels[0]), int(margins[0]) / _core.MARGIN_UNIT

    def predict(self, samples):
        return self.predict_codes(self._codes(samples))

    def crowding(self, feature):
        return _core.crowding(self.memory, feature)

    def counts(self, feature, partner=None):
        found = _core.counts(self.memory, feature, _core.CLASS if partner is None else partner)
        return found and (memoryview(found[2]).cast("H").tolist(), found[1])

    @property
    def class_rows(self):
        return [_core.class_rows(self.memory, label) for label in range(self.job.shape.classes)]

    def save(self, number=0):
        return _core.save(self.memory, number)

    def load(self, saved):
        self._expect_ok(_core.resume(self.memory, bytes(saved)))
        return struct.unpack_from("<I", saved, 8)[0]


def sealed(saved):
    """With its CRC made right."""
    return bytes(saved[:-4]) + struct.pack("<I", zlib.crc32(saved[:-4]))


def random_case(kind, turn, most_rows=300):
    """`kind` is one of LIVE_KINDS. Odd turns learn their edges."""
    seed = kind + turn * len(KINDS)
    job, values, labels = random_rows(seed, most_rows)
    random, unlabelled = np.random.default_rng([seed, 1]), 0
    if turn % 2:
        samples = str(random.choice(list(AWKWARD)))
        unlabelled = int(random.integers(1, len(labels) + 1))
        zeros = np.zeros(sum(max(count - 1, 0) for count in job.shape.levels), samples)
        rows_kept = int(random.choice([1, 2, 7, 32, 128, 255]))
        job = replace(job, samples=samples, edges=zeros.tobytes(), calibration_rows=rows_kept)
        values = _readings(random, samples, labels, len(job.shape.levels))
    elif job.samples == "codes":
        values = values.astype(np.uint8)
    cuts = random.integers(len(labels), size=3).tolist()
    return case_of(job, values, labels, unlabelled=unlabelled, cuts=[*cuts, unlabelled // 2, unlabelled])


def _readings(random, samples, labels, features):
    """Columns that are spread out, have a few values, are mostly one value, or are awkward. Row 0 has no NaN."""
    noise = random.normal(labels[:, None], size=(len(labels), features))
    awkward = random.choice(AWKWARD[samples], noise.shape)
    awkward[np.isnan(awkward) & (random.random(noise.shape) < 0.9)] = 0
    awkward[0] = 1
    choices = [noise * 3000, np.round(noise), np.where(noise > 2, noise * 100, -7), awkward]
    values = np.choose(random.integers(len(choices), size=features), choices)
    return (values.clip(-32768, 32767) if samples == "int16" else values).astype(samples)


def case_of(job, values, labels, unlabelled=0, cuts=()):
    plain = "bits relevance_bits log_bits overflow criterion layout seed reservoir chance_last fit_margins log_table"
    settings = {name: getattr(job, name) for name in [*plain.split(), "calibration_rows"]}
    settings |= {"classes": job.shape.classes, "k": job.shape.k, "keep": job.shape.keep}
    return {
        "settings": settings | {"levels": list(job.shape.levels), "commonest": list(job.commonest)},
        "typecode": TYPECODES[job.samples],
        "edges": job.edges.hex(),
        "rows": [row.tobytes().hex() for row in values],
        "labels": labels.tolist(),
        "unlabelled": unlabelled,
        "cuts": list(cuts),
        "start": "",
    }


def far_case(layout, rows):
    """A case that starts from a saved state which claims `rows` rows of class 0, since no test can wait for them."""
    job = Job(Shape(1, b"\3\2\4", 2, 2), 4, 4, 32, "rescale", "mrmr", 0xFEDCBA98, "pairs", reservoir=2048)
    numbers = np.arange(640)
    codes = np.column_stack([numbers % 3, numbers % 2, numbers % 7 % 4]).astype(np.uint8)
    case = case_of(with_layout(job, layout), codes, numbers % 5 % 2, cuts=[99])
    node = Twin(**settings_of(case))
    saved, features = bytearray(node.save()), len(node.job.shape.levels)
    struct.pack_into("<I", saved, ROWS_AT, rows)
    struct.pack_into("<I", saved, ROWS_AT + len(node.job.description) + features, rows)
    return case | {"start": sealed(saved).hex()}


def nearly_full_case(exponent):
    """A fitted sample whose class 0 has that exponent, a total about to halve, and 9001 at each stored level."""
    case = far_case(FITTED, 65530 << min(exponent, 15))
    saved, total = bytearray.fromhex(case["start"]), 65535 if exponent > 5 else 65530
    counts_and_exponents = struct.pack("<14H2B", total, 0, *[9001, 0] * 6, exponent, 0)
    saved[-4 - len(counts_and_exponents) : -4] = counts_and_exponents
    return case | {"start": sealed(saved).hex()}
