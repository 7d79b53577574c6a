"""The files here were written by release 0.1.0, from examples/pump.csv, and answers.json has what it made of them."""

import json
import pickle
import runpy
import shutil
import subprocess
from pathlib import Path

import numpy as np
import pytest
from sklearn.base import clone

import nibblemi
import oracle
from nibblemi import _core
from support import ROOT, compile_c, library

HERE = Path(__file__).parent
ANSWERS = json.loads((HERE / "answers.json").read_text())


@pytest.fixture(scope="module")
def pump():
    data = nibblemi.read(ROOT / "examples/pump.csv")
    return data.X, data.y


@pytest.mark.slow
@pytest.mark.parametrize("header", ["pump_pairs.h", "pump_sample.h"])
def test_a_header_and_its_program_compile_without_a_warning_and_print_the_same(header, tmp_path):
    shutil.copy(HERE / header, tmp_path / "pump.h")
    program = compile_c(tmp_path / "live", f"-I{tmp_path}", HERE / "live_main.c", library())
    assert subprocess.check_output([program], text=True) == ANSWERS[header]


def test_no_job_needs_more_ram():
    for description, ram_bytes in ANSWERS["ram_bytes"]:
        assert 0 < _core.ram_bytes(bytes.fromhex(description)) <= ram_bytes


def test_a_micropython_job_gives_the_same_picks(pump):
    selector = oracle.load().Selector(**runpy.run_path(HERE / "pump_job.py")["JOB"])
    for row, label in 5 * list(zip(pump[0].to_numpy().astype(int).tolist(), pump[1], strict=True)):
        selector.push_samples(row, int(label == "running"))
    assert [list(pick) for pick in selector.rank()] == ANSWERS["pump_job.py"]


@pytest.mark.filterwarnings("ignore:Trying to unpickle")
@pytest.mark.parametrize("name", ["MISelector", "MISelector at 8 bits", "RSFS", "ValueSelector", "C45Classifier"])
def test_a_pickled_estimator_gives_the_same_answers_and_can_be_fitted_again(name, pump):
    X, y = pump
    estimator = pickle.loads((HERE / "estimators.pickle").read_bytes())[name]
    if name == "ValueSelector":
        answer = estimator.fit_resample(X, y)[0]
    else:
        answer = estimator.predict_proba(X) if name == "C45Classifier" else estimator.transform(X)
    np.testing.assert_allclose(np.asarray(answer, float)[:24], np.array(ANSWERS[name], float))
    if hasattr(estimator, "ranking_"):
        assert [pick["index"] for pick in estimator.ranking_.to_dict()["ranking"]] == estimator.order_.tolist()
    if name == "C45Classifier":
        assert "model_predict" in estimator.to_c()
    assert clone(estimator).fit(X, y).n_features_in_ == 4
