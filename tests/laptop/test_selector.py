import pickle
import subprocess
import sys
from dataclasses import fields

import numpy as np
import pandas as pd
import polars as pl
import pytest
from scipy import sparse
from sklearn.datasets import load_diabetes, load_wine
from sklearn.model_selection import GridSearchCV
from sklearn.naive_bayes import GaussianNB
from sklearn.pipeline import make_pipeline
from sklearn.utils import estimator_checks as checks

from nibblemi import MISelector, NibblemiWarning, Options, rank

X, y = load_wine(return_X_y=True, as_frame=True)


@pytest.mark.filterwarnings("ignore")
@checks.parametrize_with_checks([MISelector(), MISelector(k=1, bits=8, criterion="jmi")])
def test_scikit_learns_estimator_checks(estimator, check, monkeypatch):
    monkeypatch.setenv("SCIPY_ARRAY_API", "1")
    check(estimator)


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize(
    "check",
    [
        checks.check_set_output_transform,
        checks.check_set_output_transform_pandas,
        checks.check_set_output_transform_polars,
        checks.check_global_output_transform_pandas,
        checks.check_global_set_output_transform_polars,
        checks.check_transformer_get_feature_names_out,
        checks.check_transformer_get_feature_names_out_pandas,
        checks.check_dataframe_column_names_consistency,
        checks.check_get_feature_names_out_error,
    ],
)
def test_scikit_learns_output_and_name_checks(check):
    check("MISelector", MISelector(k=2))


def test_its_parameters_are_the_options_of_rank():
    assert MISelector().get_params() == {option.name: option.default for option in fields(Options)}


def test_picks_are_in_order_and_columns_stay_in_theirs():
    selector = pickle.loads(pickle.dumps(MISelector(4, criterion="jmi", drop="flav*").fit(X, y)))
    ranking = rank(X, y, k=4, criterion="jmi", drop="flav*")
    assert (selector.order_.tolist(), selector.scores_.tolist()) == (ranking.indices, ranking.scores)
    assert ranking.indices != sorted(ranking.indices)
    assert selector.set_output(transform="pandas").transform(X).equals(X.iloc[:, sorted(ranking.indices)])


def test_grid_search_finds_that_more_features_help():
    grid = {"miselector__k": [1, 5], "miselector__bits": [8, 64]}
    search = GridSearchCV(make_pipeline(MISelector(), GaussianNB()), grid).fit(X, y)
    assert search.best_params_["miselector__k"] == 5
    assert search.best_score_ > 0.93


@pytest.mark.parametrize("library", [pd, pl])
def test_text_gaps_and_infinities_pass_through(library):
    frame = library.DataFrame({"a": ["u", "v", None, "v"], "b": [1.0, 1.0, 1.0, 1.0], "c": [np.inf, 0.0, np.inf, 0.0]})
    selector = MISelector(2).fit(frame, [0, 1, 0, 1])
    assert selector.transform(frame).shape == (4, 2)
    assert list(selector.set_output(transform=library.__name__).transform(frame)["c"]) == list(frame["c"])


def test_sparse_stays_sparse():
    selected = MISelector(3).fit_transform(sparse.csr_array(X.to_numpy()), y)
    assert np.array_equal(selected.toarray(), MISelector(3).fit_transform(X, y))


def test_a_regression_target_and_a_threshold():
    with pytest.warns(NibblemiWarning, match="continuous"):
        selector = MISelector(criterion="mim", threshold=0.2).fit(*load_diabetes(return_X_y=True, as_frame=True))
    assert selector.get_feature_names_out().tolist() == ["bmi", "s5"]


@pytest.mark.parametrize(
    "program",
    [
        "import nibblemi; nibblemi.rank([[0.5], [1.5]], [0, 1]); nibblemi.rank([[0], [1]], [1, 5], bits=8)",
        "from nibblemi.cli.main import main; main(['--help'], standalone_mode=False)",
    ],
)
@pytest.mark.slow
def test_heavy_libraries_are_not_loaded(program):
    check = "; import sys; assert not {'sklearn', 'matplotlib', 'pandas', 'scipy'} & set(sys.modules)"
    subprocess.run([sys.executable, "-c", program + check], check=True, capture_output=True)
