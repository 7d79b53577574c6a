"""The exported tree, run on emulated chips."""

import subprocess

import numpy as np
import pandas as pd
import pytest
from scipy import sparse

import chips
import nibblemi
from nibblemi import C45Classifier, DataError
from support import STRICT, data_path, need, public_set, run

pytestmark = pytest.mark.slow


def on_chip(folder, rows, body="model_gather(row, samples);", cpu="stm32f405"):
    """What model_predict and model_predict_complete, of folder/model.h, say of each row."""
    need(*chips.tools(cpu))
    kind, words = ("float", rows.view(np.uint32)) if rows.dtype == np.float32 else ("int16_t", rows.view(np.uint16))
    (folder / "main.c").write_text(f"""
        #include "harness.h"
        #include "model.h"
        static const union {{ {words.dtype}_t words[{rows.size}]; {kind} values[{rows.size}]; }} data =
            {{{{ {",".join(map(hex, words.ravel()))} }}}};
        int main(void) {{
            for (const {kind} *row = data.values; row < data.values + {rows.size}; row += {rows.shape[1]}) {{
                {kind} samples[MODEL_FEATURES + 1] = {{0}};
                {body}
                put_number(model_predict(samples));
                put_number(model_predict_complete(samples));
            }}
            return 0;
        }}""")
    return np.array(chips.run_on(cpu, [folder / "main.c"], include=[folder]).split(), int).reshape(-1, 2).T


def with_gaps(rows):
    """The second half of the rows lose from none to all of their values."""
    share = np.clip(np.linspace(-1, 1, len(rows)), 0, 1)[:, None]
    return np.where(np.random.default_rng(0).random(rows.shape) < share, np.nan, rows).astype(np.float32)


@pytest.mark.parametrize(("option", "value"), [("eps", 3), ("method", "binary")])
def test_the_commands_header_predicts_as_python_does(tmp_path, option, value):
    X, y = public_set("wall_robot")
    run("shrink", data_path("wall_robot"), f"--{option}", value, "-o", tmp_path / "model.h")
    model = nibblemi.shrink(X, y, **{option: value}).model
    rng = np.random.default_rng(0)
    edges = np.column_stack([rng.choice(own, 300) for own in model.bins_.quantiser.edges]).astype(np.float32)
    odd = rng.choice([0.0, -0.0, np.inf, -np.inf, -np.nan, 1e-45], (50, X.shape[1])).astype(np.float32)
    near = [edges, np.nextafter(edges, np.inf), np.nextafter(edges, -np.inf)]
    rows = np.vstack([*near, odd, with_gaps(X.to_numpy())])
    always, if_complete = on_chip(tmp_path, rows)
    assert np.array_equal(model.classes_[always], model.predict(pd.DataFrame(rows, columns=X.columns)))
    assert ((if_complete == always) | (if_complete == -1) & np.isnan(rows).any(axis=1)).all()
    assert (if_complete == -1).sum() > 1000


@pytest.mark.parametrize("cpu", ["stm32f405", "avr"])
@pytest.mark.parametrize("samples", ["int16", "float32"])
@pytest.mark.parametrize("shape", [{"bins": 4}, {"bins": 200, "binary": True}])
def test_negative_samples_and_gaps(tmp_path, samples, cpu, shape):
    X = np.random.default_rng(0).integers(-50, 50, (900, 3))
    model = C45Classifier(**shape).fit(X, (X > 0).sum(axis=1))
    (tmp_path / "model.h").write_text(model.to_c(samples=samples))
    rows = with_gaps(X[:200])
    sent = np.nan_to_num(rows, nan=-32768).astype(np.int16) if samples == "int16" else rows
    assert np.array_equal(on_chip(tmp_path, sent, cpu=cpu)[0], model.predict(rows))


@pytest.mark.parametrize("binary", [False, True])
def test_text_columns_are_given_by_number(tmp_path, binary):
    X, y = public_set("splice")
    model = C45Classifier(binary=binary).fit(X, y)
    (tmp_path / "model.h").write_text(model.to_c())
    numbers = np.column_stack([pd.factorize(X[name], sort=True)[0] for name in X]).astype(np.float32)
    assert np.array_equal(model.classes_[on_chip(tmp_path, numbers[::4].copy())[0]], model.predict(X[::4]))


def test_a_tree_of_more_features_than_a_narrow_index_holds(tmp_path):
    random = np.random.default_rng(0)
    X = random.integers(2, size=(6000, 400)).astype(np.float32)
    model = C45Classifier(confidence=None).fit(X, random.integers(2, size=6000))
    (tmp_path / "model.h").write_text(model.to_c())
    assert len(model.used_features_) > 256
    assert np.array_equal(on_chip(tmp_path, X[:100])[0], model.predict(X[:100]))


def test_a_single_leaf(tmp_path):
    (tmp_path / "model.h").write_text(C45Classifier().fit([[0], [0], [0]], ["a", "b", "b"]).to_c())
    assert on_chip(tmp_path, np.zeros((1, 1), np.float32), body="").tolist() == [[1], [1]]


@pytest.mark.parametrize("choice", [(), ("--drop", "aX.*"), ("--only", "aY.std")])
def test_from_raw_samples_through_windows(tmp_path, choice):
    y = np.repeat(np.arange(40) % 2, 16)
    raw = (np.random.default_rng(0).normal(size=(640, 2)) * np.c_[np.ones(640), 1 + 20 * y]).astype(np.float32)
    pd.DataFrame(raw, columns=["aX", "aY"]).assign(label=y).to_csv(tmp_path / "raw.csv", index=False)
    run("shrink", tmp_path / "raw.csv", "--window", 16, "--bins", 2, *choice, "-o", tmp_path / "model.h")
    assert np.array_equal(
        on_chip(tmp_path, raw.reshape(40, 32), "model_window_features(row, 16, samples);")[0], y[::16]
    )


@pytest.mark.parametrize("compiler", [["gcc", "-std=c99"], ["clang++", "-xc++"]])
@pytest.mark.parametrize("samples", ["int16", "float32"])
@pytest.mark.parametrize("binary", [False, True])
def test_names_stay_text_and_the_header_is_clean(tmp_path, compiler, samples, binary):
    need(compiler[0])
    nasty = ['*/ #error "x" /*', "a\n#error\\", "??/", "é\x00"]
    X = pd.DataFrame({nasty[0]: nasty * 10})
    (tmp_path / "model.h").write_text(C45Classifier(binary=binary).fit(X, nasty * 10).to_c(samples=samples))
    (tmp_path / "main.c").write_text('#include "model.h"\nint main(void) { return !model_class_name(0); }\n')
    subprocess.run([*compiler, *STRICT, "-fsyntax-only", tmp_path / "main.c"], check=True)


@pytest.mark.parametrize("kind", [np.array, pd.DataFrame, sparse.csr_array])
@pytest.mark.parametrize("value", [0.5, 1e6, -32768])
def test_what_int16_samples_cannot_hold_is_refused(kind, value):
    with pytest.raises(DataError, match=f"has the value {value:.10g}, and int16"):
        C45Classifier().fit(kind([[0], [value]] * 5), [0, 1] * 5).to_c(samples="int16")
    assert "int16_t" in C45Classifier().fit(kind([[value, 0], [value, 7]] * 5), [0, 1] * 5).to_c(samples="int16")


def test_the_command_refuses_fractions_as_int16_before_the_work(tmp_path):
    # So many folds would be refused too, but only by the work.
    flags = "--folds", 10**6, "--samples", "int16", "-o", tmp_path / "model.h"
    assert "whole numbers" in run("shrink", data_path("wall_robot"), *flags, status=1).stderr
    assert not list(tmp_path.iterdir())


def test_dropped_columns_keep_their_places_in_a_row(tmp_path):
    X = np.random.default_rng(0).integers(2, size=(400, 4))
    y = X[:, 1] & X[:, 3]
    frame = pd.DataFrame(X, columns=list("abcd")).assign(a=y + 0.5, label=y)
    frame.to_csv(tmp_path / "rows.csv", index=False)
    flags = "--drop", "a", "--eps", 12, "--samples", "int16", "-o", tmp_path / "model.h"
    assert "testing 2 of 3 features" in run("shrink", tmp_path / "rows.csv", *flags).stdout
    assert "all 4 feature columns" in (tmp_path / "model.h").read_text()
    assert np.array_equal(on_chip(tmp_path, X.astype(np.int16))[0], y)


def test_bins_that_float32_cannot_tell_apart_are_refused():
    y = np.arange(300) % 2
    X = pd.DataFrame({"latitude": 48.137150 + y * 1e-6})
    with pytest.raises(DataError, match=r"'latitude' .* same float32"):
        C45Classifier().fit(X, y).to_c()
    assert "model_predict" in C45Classifier().fit(X - 48, y).to_c()
