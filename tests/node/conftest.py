import numpy as np
import pytest

JOBS = {
    "pairs": {},
    "narrow pairs": {"bits": 5},
    "pairs by class": {"criterion": "cmim", "bits": 11},
    "halving": {"bits": 6, "overflow": "halve"},
    "mim": {"criterion": "mim", "layout": "compact"},
    "compact": {"layout": "compact", "bits": 5, "samples": "int16"},
    "fitted sample": {"layout": "sample", "ram": 750},
    "plain sample": {"layout": "sample", "ram": 1100, "relevance_bits": 8, "criterion": "jmi"},
}


@pytest.fixture(params=JOBS)
def options(request):
    return dict(JOBS[request.param])


@pytest.fixture
def stream():
    """700 rows of whole numbers: six sensors, from strong to useless, and three classes."""
    random = np.random.default_rng(0)
    y = random.choice(3, 700, p=[0.6, 0.3, 0.1])
    return np.round(20 * random.normal(y[:, None] * np.linspace(1.5, 0, 6))), y
