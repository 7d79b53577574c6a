"""The public data sets, the sample files and the examples."""

import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
from scipy.io import arff
from sklearn import datasets

import nibblemi
from support import data_folder, data_path, public_set

pytestmark = pytest.mark.filterwarnings("ignore::nibblemi.NibblemiWarning")

SHAPES = {
    "wall_robot": (5456, 24, 4), "landsat": (6435, 36, 6), "sonar": (208, 60, 2), "spambase": (4601, 57, 2),
    "splice": (3190, 60, 3), "musk2": (6598, 166, 2), "kr_vs_kp": (3196, 36, 2), "connect4": (67557, 42, 3),
    "optdigits": (5620, 64, 10), "waveform": (5000, 40, 3), "madelon": (2600, 500, 2), "hypothyroid": (3772, 29, 4),
    "eeg_eye_state": (14980, 14, 2), "shuttle": (58000, 9, 7), "peng_colon": (62, 2000, 2),
}  # fmt: skip


def sample(name):
    return data_folder().parent / "files" / name


@pytest.mark.slow
@pytest.mark.filterwarnings("error::nibblemi.NibblemiWarning")
@pytest.mark.parametrize("name", SHAPES)
def test_a_public_set_is_read_whole_and_without_notices(name):
    data = nibblemi.read(data_path(name))
    X, y = public_set(name)
    assert (*data.X.shape, len(set(data.y))) == SHAPES[name]
    assert data.y.tolist() == y.tolist()
    pd.testing.assert_frame_equal(data.X.astype(X.dtypes), X)


def test_row_names_under_a_shorter_header():
    data = nibblemi.read(sample("occupancy_datatest.txt"))
    assert (data.X.shape, data.target) == ((2665, 5), "Occupancy")
    assert data.X.iloc[0, :4].to_dict() == {"Temperature": 23.7, "Humidity": 26.272, "Light": 585.2, "CO2": 749.2}


def test_spaces_and_no_header():
    data = nibblemi.read(sample("horse-colic.data"), target=24)
    cells = np.genfromtxt(sample("horse-colic.data"), missing_values="?")
    assert cells.shape == (300, 28)
    np.testing.assert_array_equal(data.X, np.delete(cells, 23, axis=1))
    np.testing.assert_array_equal(data.y, cells[:, 23])


def test_arff_agrees_with_scipy():
    data = nibblemi.read(sample("credit.g.arff"))
    rows, _ = arff.loadarff(sample("credit.g.arff"))
    assert data.X.shape == (1000, 20)
    for name in data.X:
        assert list(data.X[name]) == [v.decode().strip("'") if isinstance(v, bytes) else v for v in rows[name]]


def test_a_workbook_agrees_with_openpyxl():
    data = nibblemi.read(sample("Raisin_Dataset.xlsx"))
    assert data.X.shape == (900, 7)
    np.testing.assert_array_equal(data.X, pd.read_excel(sample("Raisin_Dataset.xlsx"), engine="openpyxl").iloc[:, :7])


@pytest.mark.parametrize(
    ("name", "classes"),
    [
        ("gestures", {"shake", "twist"}),
        ("windows", {"idle", "pump"}),
        ("serial_monitor.txt", {"rest", "walk"}),
        ("spreadsheet_eu.csv", {"gut", "defekt"}),
    ],
)
def test_captures(name, classes):
    data = nibblemi.read(sample(name))
    assert (len(data.y), data.names, set(data.y)) == (60, ["aX", "aY", "aZ", "gX"], classes)
    assert nibblemi.rank(data.X, data.y, k=1).names == ["aZ"]


@pytest.mark.parametrize("name", ["digits", "iris", "wine", "breast_cancer", "diabetes"])
def test_examples_are_those_of_scikit_learn(name):
    data, bunch = nibblemi.read(f"example:{name}"), getattr(datasets, f"load_{name}")()
    np.testing.assert_array_equal(data.X, bunch.data)
    assert data.names == list(bunch.feature_names)
    assert list(data.y) == list(bunch.target_names[bunch.target] if "target_names" in bunch else bunch.target)


@pytest.mark.slow
def test_digits_needs_no_slow_import():
    script = "import sys, nibblemi; nibblemi.read('example:digits'); print({'sklearn', 'scipy'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", script], text=True).strip() == "set()"
