"""The trees and linear models of a search, against scikit-learn's."""

import numpy as np
import pytest
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.tree import DecisionTreeClassifier

from nibblemi.training.linear import Discriminant
from nibblemi.training.tree import GrownTree


def blobs(sizes, step=1):
    """Overlapping classes, in order, on correlated columns. Class 0 is absent."""
    random = np.random.default_rng(0)
    labels = np.repeat(np.arange(1, len(sizes) + 1), sizes).astype(np.uint8)
    values = random.normal(size=(len(labels), 5)) + random.normal(size=(len(sizes) + 1, 5))[labels]
    return (values @ random.normal(0, 1000, (5, 5)) // step).astype(np.int16), labels


@pytest.mark.parametrize("step", [1, 500])
@pytest.mark.parametrize("leaves", [2, 3, 7, 20])
def test_a_grown_tree_holds_carts_tree_of_each_size(leaves, step):
    inputs, labels = blobs([1501, 703, 97], step)
    theirs = DecisionTreeClassifier(max_leaf_nodes=leaves, min_samples_leaf=2, class_weight="balanced", random_state=0)
    columns, tree = GrownTree(inputs, labels, 64).model(leaves)
    assert tree.predict(inputs[:, columns]).tolist() == theirs.fit(inputs, labels).predict(inputs).tolist()
    assert (tree.tests[:, 2] != tree.tests[:, 3]).all()


def test_a_tree_splits_halfway_and_looks_past_a_test_that_gains_nothing():
    inputs = np.array([[-32767, 0], [-32767, 9], [32767, 0], [32767, 9]] * 2, np.int16)
    labels = np.array([0, 1, 1, 0] * 2, np.uint8)
    grown = GrownTree(inputs, labels, 8)
    assert grown.model(2) is None
    assert grown.model(8)[1].tests.tolist() == [[0, 0, 1, 2], [1, 4, -1, -2], [1, 4, -2, -1]]
    assert GrownTree(inputs * 0, labels, 8).model(8) is None


def test_each_linear_model_is_the_discriminant_of_its_first_columns():
    inputs, labels = blobs([3000] * 4)
    discriminant = Discriminant(inputs, labels, 5)
    picks, sizes = discriminant.forward_selection(5), [1, 2, 3]
    assert sorted(picks) == [0, 1, 2, 3, 4]
    for size, model in zip(sizes, discriminant.models(picks, sizes), strict=True):
        own = inputs[:, picks[:size]]
        assert np.mean(model.predict(own) == LinearDiscriminantAnalysis().fit(own, labels).predict(own)) > 0.995
