"""The 64-bit ranking against the textbook formulas, scikit-learn and published answers."""

import signal
import threading
from dataclasses import replace
from functools import cache, partial

import numpy as np
import pytest
from scipy import sparse
from scipy.stats import chi2, entropy
from sklearn.metrics import mutual_info_score

import nibblemi
from nibblemi import _kernels
from nibblemi.traits import CRITERIA, DEVICE_CRITERIA
from support import public_set

pytestmark = pytest.mark.filterwarnings("error")


rank_textbook = partial(nibblemi.rank, preset="textbook")


def made_up(rows, levels, classes, seed=0):
    """Skewed columns of the given level counts, which lean on the class and on their left neighbours."""
    rng = np.random.default_rng(seed)
    y = np.arange(rows) % classes
    rng.shuffle(y)
    columns = [y]
    for count in levels:
        skewed = (rng.random(rows) ** 2 * count).astype(int)
        columns.append(np.choose(rng.choice(3, rows, p=rng.dirichlet([4, 1, 1])), [skewed, y, columns[-1]]) % count)
    return np.column_stack(columns[1:]).astype(np.uint8), y


def textbook(X, y, criterion, k, keep=(), beta=1.0, last=()):
    """Scores every feature afresh at every step; those in `last` wait for the others. Gives picks and scores."""
    columns = [*X.T.astype(np.int64), y]
    Y = -1

    @cache
    def H(*which):
        return entropy(
            np.unique(sum(columns[j] << 8 * at for at, j in enumerate(which)), return_counts=True)[1], base=2
        )

    def score(x, picks):
        relevance = H(x) + H(Y) - H(x, Y)
        if not picks or criterion == "mim":
            return relevance
        shared = np.array([H(x) + H(w) - H(x, w) for w in picks])
        in_class = np.array([H(x, Y) + H(w, Y) - H(x, w, Y) - H(Y) for w in picks])
        together = np.array([H(x, w) + H(Y) - H(x, w, Y) for w in picks])
        added = np.array([H(x, w) + H(w, Y) - H(x, w, Y) - H(w) for w in picks])
        symmetric = together / [H(x, w, Y) for w in picks]
        return {
            "mrmr": relevance - shared.mean(),
            "miq": relevance / (shared.mean() + 1e-4),
            "jmi": together.sum(),
            "cmim": min(relevance, added.min()),
            "disr": symmetric.sum(),
            "jmim": together.min(),
            "njmim": symmetric.min(),
            "icap": relevance - np.maximum(shared - in_class, 0).sum(),
            "cife": relevance - (shared - in_class).sum(),
            "mifs": relevance - beta * shared.sum(),
        }[criterion]

    picks, scores = [], []
    for step in range(k):
        left = set(range(X.shape[1])) - set(picks)
        found = {x: score(x, picks) for x in (left if step < len(keep) else left - set(last) or left)}
        picks.append(
            keep[step] if step < len(keep) else min(x for x in found if found[x] > max(found.values()) - 1e-12)
        )
        scores.append(found[picks[-1]])
    return picks, scores


def assert_textbook(ranking, *arguments, **options):
    picks, scores = textbook(*arguments, **options)
    assert ranking.indices == picks
    assert ranking.scores == pytest.approx(scores, abs=1e-10, rel=1e-9)


@pytest.mark.parametrize("keep", [(), (7, 2)])
@pytest.mark.parametrize("criterion", CRITERIA)
def test_each_criterion_follows_its_formula(criterion, keep):
    X, y = made_up(700, [2, 3, 4, 5, 8, 3, 2, 4, 6, 7, 4, 4, 3, 9], 3)
    ranking = rank_textbook(X, y, k=12, bins=9, criterion=criterion, keep=keep)
    assert_textbook(ranking, X, y, criterion, 12, keep)


def test_the_table_of_criteria_in_c_is_that_of_the_traits():
    assert _kernels.criteria() == [(name, row.number, row.paired, row.by_class) for name, row in CRITERIA.items()]


def test_the_chance_limit_is_chi_squared_at_one_percent():
    freedoms = [*range(1, 2000), 254 * 254]
    statistics = [2 * np.log(2) * _kernels.chance_limit(df) / 256 for df in freedoms]
    assert statistics == pytest.approx(chi2.isf(0.01, freedoms), rel=0.005)


def fails_g_test(column, y):
    df = (len(set(column)) - 1) * (len(set(y)) - 1)
    return bool(2 * len(y) * mutual_info_score(column, y) <= chi2.isf(0.01, df))


@pytest.mark.parametrize("keep", [(), (1, 6)])
@pytest.mark.parametrize("criterion", CRITERIA)
def test_features_that_are_no_better_than_chance_are_marked_and_may_come_last(criterion, keep):
    good, y = made_up(400, [4, 4, 3, 2, 9, 4], 3)
    noise = np.random.default_rng(0).integers([2, 9, 3, 4], size=(400, 4), dtype=np.uint8)
    X = np.column_stack([noise, good, good[:, :2]])
    failing = [j for j in range(12) if fails_g_test(X[:, j], y)]
    assert 4 <= len(failing) <= 8
    ranking = nibblemi.rank(np.column_stack([X, 0 * y]), y, k=13, bins=9, criterion=criterion, keep=keep)
    picks, scores = textbook(X, y, criterion, 12, keep, last=failing if CRITERIA[criterion].chance_last else ())
    assert ranking.indices == [*picks, 12]
    assert ranking.scores == pytest.approx([*scores, 0], abs=1e-10)
    assert ranking.by_chance == [j in failing for j in picks] + [True]


@pytest.mark.parametrize("beta", [-0.5, 0, 0.3])
def test_mifs_weighs_redundancy_by_beta(beta):
    X, y = made_up(300, [4] * 12, 2)
    assert_textbook(rank_textbook(X, y, k=8, criterion="mifs", beta=beta), X, y, "mifs", 8, beta=beta)


@pytest.mark.slow
@pytest.mark.parametrize("criterion", ["mrmr", "jmi"])
@pytest.mark.parametrize(
    ("rows", "classes"), [(7, 2), (64, 3), (65, 16), (513, 2), (2049, 50), (4100, 255), (15_873, 2), (40_000, 5)]
)
def test_kernels_count_any_mix_of_levels_rows_and_classes(instruction_set, rows, classes, criterion):
    X, y = made_up(rows, [2, 3, 4, 5, 6, 9, 16, 17, 32, 33, 200], classes)
    X = X[:, np.ptp(X, axis=0) > 0]
    k = X.shape[1] if rows < 5000 else 5
    assert_textbook(rank_textbook(X, y, k=k, bins=200, criterion=criterion), X, y, criterion, k)


@pytest.mark.parametrize("criterion", ["mrmr", "jmi", "cmim"])
@pytest.mark.parametrize(
    "form", [np.asfortranarray, sparse.csr_array, sparse.csc_matrix, lambda X: X[::-1][::-1] * 1.0]
)
def test_the_form_of_the_array_changes_nothing(form, criterion):
    X, y = made_up(900, [2, 3, 4, 9, 30, 4, 4, 3, 2, 5, 6], 4)
    assert nibblemi.rank(form(X), y, criterion=criterion) == nibblemi.rank(X, y, criterion=criterion)


@pytest.mark.slow
@pytest.mark.parametrize("options", [{}, {"criterion": "jmi"}, {"criterion": "cmim"}, {"bits": 16}, {"bits": 6}])
@pytest.mark.parametrize("dtype", [np.uint8, np.float32])
def test_threads_change_nothing(dtype, options):
    """It takes this many features to keep three threads busy."""
    X, y = made_up(20_000, [4, 7, 3] * 50, 3)
    X = np.hstack([X, X, 9 - X]).astype(dtype)
    alone, shared = (nibblemi.rank(X, y, k=8, bins=6, n_jobs=n_jobs, **options) for n_jobs in (1, 3))
    assert (alone.indices, alone.scores) == (shared.indices, shared.scores)
    assert alone.indices[0] < 150


@pytest.mark.slow
def test_threads_that_count_ahead_for_each_other_change_nothing():
    random = np.random.default_rng(0)
    X, y = random.integers(9, size=(140_000, 70), dtype=np.uint8), random.integers(2, size=140_000)
    alone, shared = (nibblemi.rank(X, y, k=48, bins=9, n_jobs=n_jobs) for n_jobs in (1, 2))
    assert (alone.indices, alone.scores) == (shared.indices, shared.scores)


def test_relevance_is_scikit_learns_mutual_information():
    X, y = public_set("splice")
    ranking = rank_textbook(X, y, k=60, criterion="mim", bins=8)
    expected = [mutual_info_score(X[name], y) / np.log(2) for name in ranking.names]
    assert ranking.relevance == pytest.approx(expected, abs=1e-13)


def test_mrmr_gives_the_published_set_on_colon():
    names = rank_textbook(*public_set("peng_colon")).names
    assert set(names) == {f"v{n}" for n in (513, 765, 1325, 1381, 1412, 1423, 1582, 1671, 1672, 1972)}


def test_miq_gives_pengs_order_on_colon():
    ranking = rank_textbook(*public_set("peng_colon"), criterion="miq")
    assert ranking.names == [f"v{n}" for n in (765, 1123, 1772, 286, 467, 377, 513, 1325, 1972, 1412)]
    assert ranking.relevance[0] == pytest.approx(0.375, abs=5e-4)


@pytest.mark.parametrize("criterion", ["jmi", "disr", "jmim", "njmim", "cife"])
def test_the_partner_of_a_kept_xor_input_is_found(criterion):
    X = np.random.default_rng(0).integers(2, size=(400, 30))
    assert nibblemi.rank(X, X[:, 3] ^ X[:, 17], k=2, keep=3, criterion=criterion).indices == [3, 17]


@pytest.mark.parametrize("criterion", ["mrmr", "miq", "jmi", "cmim", "mim"])
def test_redundancy_is_what_the_criterion_took_off(criterion):
    X, y = made_up(500, [4] * 6, 2)
    ranking = nibblemi.rank(X, y, k=2, criterion=criterion)
    w, x = X[:, ranking.indices].T
    shared = mutual_info_score(x, w) / np.log(2)
    lost = ranking.relevance[1] - (mutual_info_score(x * 4 + w, y) - mutual_info_score(w, y)) / np.log(2)
    expected = {"mrmr": shared, "miq": shared, "jmi": lost, "cmim": max(lost, 0), "mim": 0}[criterion]
    assert ranking.redundancy == pytest.approx([0, expected], abs=1e-12)


@pytest.mark.parametrize("form", [np.asarray, sparse.csr_array])
@pytest.mark.parametrize(
    "options",
    [
        {},
        {"criterion": "jmi"},
        {"binning": "mdl"},
        {"binning": "width", "bins": 40},
        {"bits": 6},
        {"noise_floor": True},
    ],
)
def test_a_weight_is_a_repeated_row(options, form):
    X, y = made_up(400, [2, 4, 30, 100, 7, 50], 3)
    X, weights = X - 3.0, np.random.default_rng(1).integers(5, size=len(y))
    repeated = nibblemi.rank(X.repeat(weights, axis=0), y.repeat(weights), **options)
    assert nibblemi.rank(form(X), y, sample_weight=weights, **options) == repeated


def test_huge_weights_take_no_memory():
    X, y = made_up(400, [4] * 6, 3)
    ranking = nibblemi.rank(X, y, sample_weight=np.full(400, 10**7))
    assert ranking.rows == 4 * 10**9
    assert ranking.scores == pytest.approx(nibblemi.rank(X, y).scores, abs=1e-12)
    with pytest.raises(nibblemi.DataError, match="too many"):
        nibblemi.rank(X, y, sample_weight=np.full(400, 10**7), bits=8)


@pytest.mark.parametrize("weights", [[1, 1, 0.5, 1], [1, -1, 1, 1], [0] * 4, [1] * 3, [1, np.nan, 1, 1], [2**31] * 4])
def test_bad_weights_are_refused(weights):
    with pytest.raises(nibblemi.DataError, match="sample_weight"):
        nibblemi.rank([[0], [1], [0], [1]], [0, 1, 0, 1], sample_weight=weights)


@pytest.mark.parametrize("criterion", DEVICE_CRITERIA)
@pytest.mark.parametrize("options", [{"bits": 16}, {"bits": 9}, {"bits": 7, "preset": "paper"}, {"bits": 4, "keep": 3}])
def test_few_bits_through_the_kernels_are_those_of_pushing_rows(options, criterion):
    X, y = made_up(3000, [2, 3, 4, 5, 1, 9, 16, 33, 4, 4, 2], 3)
    quick, pushed = (
        nibblemi.rank(X, y, bins=40, criterion=criterion, counters=ask, **options) for ask in (False, True)
    )
    assert quick == replace(pushed, counters=None)


@pytest.mark.slow
@pytest.mark.parametrize("options", [{}, {"n_jobs": 2}, {"bits": 5, "overflow": "halve", "n_jobs": 2}])
def test_ctrl_c_stops_a_ranking_and_its_threads(options, request):
    """Left alone, this would take far longer than a test may."""
    # A shell starts a background job with SIGINT ignored.
    inherited = signal.signal(signal.SIGINT, signal.default_int_handler)
    request.addfinalizer(lambda: signal.signal(signal.SIGINT, inherited))
    X = np.random.default_rng(0).integers(4, size=(100, 60_000), dtype=np.uint8)
    before = threading.active_count()
    ctrl_c = threading.Timer(0.3, signal.raise_signal, [signal.SIGINT])
    with pytest.raises(KeyboardInterrupt):
        ctrl_c.start()
        nibblemi.rank(X, np.arange(100) % 20, k=60_000, criterion="jmi", **options)
    ctrl_c.join()
    assert threading.active_count() == before
