import inspect
import pydoc
import warnings
from dataclasses import fields

import numpy as np
import pytest
from sklearn.naive_bayes import GaussianNB
from sklearn.pipeline import make_pipeline

import nibblemi
from nibblemi import MISelector, OptionError, Options, rank
from nibblemi.options import RankOptions

DEFAULTS = {option.name: option.default for option in fields(Options)}
X = np.random.default_rng(0).normal(size=(60, 4))
y = X[:, 2] > 0


def test_type_checkers_see_every_option():
    assert RankOptions.__annotations__.keys() == DEFAULTS.keys()


@pytest.mark.parametrize("public", [rank, MISelector])
def test_help_shows_every_option_with_its_default_and_description(public):
    parameters, page = inspect.signature(public).parameters, pydoc.render_doc(public)
    assert {name: parameters[name].default for name in DEFAULTS} == DEFAULTS
    assert all(option.metadata["help"] in page for option in fields(Options))
    assert all(parameter.kind != parameter.VAR_KEYWORD for parameter in parameters.values())


def test_the_defaults_that_help_shows_are_those_in_force():
    assert rank(X, y, **DEFAULTS) == rank(X, y) == rank(X, y, binning="balanced")


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"beta": 0.5}, "beta applies to mifs"),
        ({"beta": 0, "criterion": "jmi", "bits": 8}, "beta applies to mifs"),
        ({"preset": "paper"}, "paper.* few-bit"),
        ({"layout": "one-pass"}, "layout .* few-bit"),
        ({"ram": "2K", "preset": "textbook"}, "ram .* few-bit"),
        ({"preset": "paper", "bits": 8, "overflow": "rescale"}, "sets overflow"),
    ],
)
def test_an_option_that_would_be_ignored_is_an_error(options, cause):
    with pytest.raises(OptionError, match=cause):
        rank(X, y, **options)


def test_a_preset_sets_the_binning_unless_one_is_given():
    assert Options().binning == "balanced"
    assert Options(preset="textbook").binning == Options(preset="paper", bits=4).binning == "frequency"
    assert Options(preset="textbook", binning="balanced").binning == "balanced"


def test_textbook_changes_the_order_and_leaves_the_arithmetic():
    textbook, paper = Options(preset="textbook", bits=6), Options(preset="paper", bits=6)
    assert (textbook.rule, textbook.log_width, paper.rule, paper.log_width) == ("rescale", 32, "halve", 6)
    assert paper.at_64_bits() == textbook.at_64_bits() == Options(preset="textbook")
    assert Options().chance_last
    assert not any(options.chance_last for options in (textbook, paper, Options(criterion="jmi")))


@pytest.mark.parametrize(
    "call",
    [
        lambda: rank(X, y, k=9),
        lambda: rank(X, X[:, 0], k=1),
        lambda: nibblemi.mutual_information(X, X[:, 0]),
        lambda: MISelector(k=9).fit_transform(X, y),
        lambda: make_pipeline(MISelector(k=9), GaussianNB()).fit(X, y),
    ],
)
def test_a_warning_points_at_the_callers_line(call):
    with warnings.catch_warnings(record=True, action="always") as caught:
        call()
    assert [(warning.filename, warning.lineno) for warning in caught] == [(__file__, call.__code__.co_firstlineno)]


def test_compare_names_what_is_not_a_ranking():
    with pytest.raises(nibblemi.DataError, match="not a MISelector"):
        nibblemi.compare(MISelector().fit(X, y), rank(X, y))
