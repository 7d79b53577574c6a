"""A laptop counts single tables from columns, by short cuts. Pushing the rows through the library is the judge."""

from dataclasses import replace

import numpy as np
import pytest
from scipy import sparse

import nibblemi
from nibblemi.fewbit import fixed
from nibblemi.fewbit.layout import fit
from nibblemi.quantiser.encoding import encode
from nibblemi.ranking import shape_of

SETTINGS = [
    *({"overflow": rule, "criterion": name} for rule in ("rescale", "halve", "halve-cell") for name in ("miq", "jmi")),
    {"layout": "compact"},
    *({"layout": "sample", "criterion": name} for name in ("mim", "mrmr", "cmim")),
    *({"layout": "sample", "criterion": name, "relevance_bits": 5} for name in ("mrmr", "jmi")),
]


def assert_as_pushed(X, y, reservoir=0, **options):
    settings = nibblemi.Options.of(**options)
    coded = encode(X, y, settings)
    job = fit(shape_of(coded), settings)
    job = replace(job, reservoir=reservoir) if job.sampled else job
    assert fixed.select(coded, job) == fixed.run(coded, job).picks()


@pytest.mark.parametrize("container", [np.asarray, sparse.csc_array])
@pytest.mark.parametrize("settings", SETTINGS, ids=lambda settings: "-".join(map(str, settings.values())))
def test_every_rule_and_layout_gives_the_picks_of_pushing_rows(settings, container):
    for seed, rows in enumerate([31, 700, 2048, 9001]):
        random = np.random.default_rng(seed)
        y = np.sort(random.integers(2 + seed, size=rows))
        X = (random.integers(-1, [1, 2, 3, 3, 9, 20, 30], (rows, 7)) + y[:, None] % 2) * 1.0
        X *= random.random(X.shape) < random.permutation([0.01, 0.1, 0.1, 0.5, 1, 1, 1])
        assert_as_pushed(container(X), y, reservoir=704, bits=7 - seed, bins=32, seed=seed, **settings)


@pytest.mark.parametrize("container", [np.asarray, sparse.csc_array])
@pytest.mark.parametrize("bits", [4, 11, 16])
def test_a_long_stream_that_skips_blocks_or_overflows_wide_counters(bits, container):
    random = np.random.default_rng(bits)
    X = random.random((300_000, 3)) < [0.02, 0.1, 0.5]
    assert_as_pushed(container(X * 1.0), X[:, 0] | (random.random(len(X)) < 0.01), bits=bits)
