import numpy as np
import pytest
from sklearn.model_selection import LeaveOneGroupOut, StratifiedKFold

from nibblemi import DataError, NibblemiWarning, OptionError
from nibblemi.evaluation.folds import splits

Y = np.repeat(["walk", "run", "walk", "run"], 10)
TAKES = np.repeat(["a", "b", "c", "d"], 10)


def test_a_fold_is_one_stretch_of_each_class():
    folds = splits(Y, 4)
    assert folds[0][1].tolist() == [0, 1, 2, 3, 4, 10, 11, 12, 13, 14]
    assert sorted(np.concatenate([test for _, test in folds])) == list(range(40))
    assert all(sorted([*train, *test]) == list(range(40)) for train, test in folds)


@pytest.mark.filterwarnings("ignore:The least populated class")
@pytest.mark.parametrize("seed", [None, 1, 2])
def test_the_folds_are_scikit_learns(seed):
    y = np.random.default_rng(seed or 0).choice(4, 103, p=[0.1, 0.6, 0.02, 0.28])
    peer = StratifiedKFold(5, shuffle=bool(seed), random_state=seed).split(y, y)
    ours = splits(y, 5, shuffle=bool(seed), seed=seed)
    assert [test.tolist() for _, test in ours] == [test.tolist() for _, test in peer]


def test_groups_of_unequal_size_are_spread_evenly():
    sizes = [40, 10, 10, 20, 30, 10, 25, 25, 5, 15, 20]
    groups = np.repeat(np.arange(len(sizes)), sizes)
    y = (groups >= 6).astype(int)
    assert [np.bincount(y[test]).tolist() for _, test in splits(y, 2, groups)] == [[60, 45], [60, 45]]


def test_shuffled_folds_follow_the_seed():
    first, again, other = (splits(Y, shuffle=True, seed=seed)[0][1].tolist() for seed in (1, 1, 2))
    assert first == again != other


@pytest.mark.parametrize("cv", [2, 5, LeaveOneGroupOut()])
def test_groups_are_held_out_whole(cv):
    folds = splits(Y, cv, TAKES)
    assert len(folds) == (2 if cv == 2 else 4)
    for train, test in folds:
        assert not set(TAKES[train]) & set(TAKES[test])
        assert set(Y[train]) == {"walk", "run"}


def test_a_class_in_one_group_is_named():
    with pytest.warns(NibblemiWarning, match="held out: run"):
        splits(Y, 2, np.repeat(["a", "b", "c", "b"], 10))


@pytest.mark.parametrize(
    ("arguments", "error", "message"),
    [
        ((Y, 1), OptionError, "at least 2 folds"),
        ((Y, "five"), OptionError, "number of folds"),
        ((Y, 5, None, "no"), OptionError, "True or False"),
        ((Y, 21), DataError, "largest class has 20"),
        (([], 2), DataError, "Too few rows"),
        ((Y, 5, np.zeros(40)), DataError, "at least 2 groups"),
        ((Y, 5, Y), DataError, "drift cannot be told from class"),
        ((Y, 5, TAKES[1:]), DataError, "39 group names"),
        ((Y, LeaveOneGroupOut()), DataError, "groups"),
        ((Y, [([0, 1], [99])]), DataError, "cannot split"),
    ],
)
def test_impossible_folds_are_explained(arguments, error, message):
    with pytest.raises(error, match=message):
        splits(*arguments)
