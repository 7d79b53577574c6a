"""Models of every shape that `train` can write, with random features and tables, for measuring and testing."""

import numpy as np

from nibblemi.data.windows.catalogue import FAMILIES, STATISTICS
from nibblemi.training.channels import Channel
from nibblemi.training.linear import Discriminant
from nibblemi.training.model import Model, Narrowing
from nibblemi.training.sampling import Rows, Windows
from nibblemi.training.tree import GrownTree
from nibblemi.training.verification import verify

EXAMPLES = 120


def random_sampling(random):
    if random.random() < 0.25:
        return Rows()
    length = int(random.choice([16, 24, 32, 50, 64, 100, 128, 200, 256, 400, 512, 1000]))
    step = length
    if length <= 256 and random.random() < 0.2:
        step = int(random.choice([length // 4, length // 2, 2 * length]))
    windows = Windows(length, step)
    return random.choice([windows] * 6 + windows.slower())


def random_samples(channels, rows):
    """Noise and a tone, whose sizes and offsets wander. The same for every model, so a tree meets what it learnt."""
    time = np.arange(rows)
    samples = {}
    for c, channel in enumerate(channels):
        random = np.random.default_rng(c)
        size = 2 ** (8 + 3 * np.sin(time / random.uniform(100, 900)))
        tone = np.sin(time * random.uniform(0.1, 3)) + np.sin(time / 700)
        samples[c] = (random.uniform(-4000, 4000) + size * (random.normal(size=rows) + tone)).astype(np.int16)
        if channel.categories:
            samples[c] %= len(channel.categories)
    return samples


def random_model(random, sampling=None):
    sampling = sampling or random_sampling(random)
    is_table = isinstance(sampling, Rows)
    channels = tuple(Channel(f"c{c}") for c in range(64 if is_table else random.choice([1, 1, 2, 3, 3, 6])))
    if is_table:
        share = random.choice([0, 0, 0.2, 1])
        channels = tuple(
            Channel(one.name, categories=("a", "b")) if random.random() < share else one for one in channels
        )
    features = sampling.features(channels, FAMILIES)
    names, weights = list(features), np.ones(len(features))
    if not is_table:
        # Searches favour few kinds of feature, and a buffer for each of six channels would not fit an AVR.
        kinds = [STATISTICS[features[name][1]].kind for name in names]
        liking = {kind: random.random() ** 6 / kinds.count(kind) ** 0.7 for kind in sorted(set(kinds))}
        buffered = [kind in ("band", "peak") and features[name][0] > 2 for name, kind in zip(names, kinds, strict=True)]
        weights = np.array([liking[kind] for kind in kinds]) * np.where(buffered, 0, 1)
    count = min(random.choice([1, 1, 1, 2, 2, 3, 4, 6, 8, 12, 16, 24, 40]), np.count_nonzero(weights))
    names = random.choice(names, count, replace=False, p=weights / weights.sum()).tolist()

    rows = (EXAMPLES - 1) * sampling.step + sampling.length
    starts = sampling.starts(np.array([0, rows]))
    values = sampling.values(random_samples(channels, rows), starts, [features[name] for name in names])
    values += random.integers(2, size=values.shape, dtype=np.int32)  # so that none is constant
    classes = int(random.integers(2, 11))
    labels = random.permutation(np.arange(EXAMPLES) % classes).astype(np.uint8)
    narrowing = Narrowing.fit(values)
    inputs = narrowing.inputs(values)
    tree = GrownTree(inputs, labels, 64).model(int(random.choice([4, 8, 32]))) if random.random() < 0.4 else None
    every = list(range(count))
    discriminant = Discriminant(inputs[labels.argsort()], np.sort(labels), classes)
    columns, classifier = tree or (every, *discriminant.models(every, [count]))
    chosen = {names[j]: features[names[j]] for j in columns}
    return Model(channels, sampling, chosen, narrowing.take(columns), classifier, [f"k{k}" for k in range(classes)])


def replay(model, port, examples=8):
    sampling = model.sampling
    # Rows are few instructions each, and the first of overlapping windows takes more samples: more average that out.
    if isinstance(sampling, Rows) or sampling.step != sampling.length:
        examples *= 15
    rows = (examples - 1) * sampling.step + sampling.length
    return verify(model, random_samples(model.channels, rows), np.array([0, rows]), port, None)
