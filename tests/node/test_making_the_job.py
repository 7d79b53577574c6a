"""What `export --live --classes` takes for the label."""

import runpy

import pytest

from support import run


def export(tmp_path, last_column, classes, *flags, status=0):
    rows = "".join(f"{row * 7 % 11},5;{last_column[row % 2]}\n" for row in range(40))
    (tmp_path / "lab.csv").write_text(f"heat;Zustand\n{rows}")
    job = tmp_path / "job.py"
    return run("export", tmp_path / "lab.csv", "--live", "--classes", classes, *flags, "-o", job, status=status)


@pytest.mark.parametrize("labels", [("ok", "ok"), ("ok", "fault")])
def test_a_last_column_that_holds_the_classes_is_the_label(labels, tmp_path):
    assert "0 for ok, 1 for fault, 2 for hot" in export(tmp_path, labels, "ok,fault,hot").stdout
    found = runpy.run_path(tmp_path / "job.py")["JOB"]
    export(tmp_path, labels, "ok,fault,hot", "--target", "Zustand")
    assert found == runpy.run_path(tmp_path / "job.py")["JOB"]


@pytest.mark.parametrize(
    ("labels", "classes", "cause", "status"),
    [
        (("ok", "hot"), "ok,fault", "'hot' is not one of the classes", 1),
        (("ok", "fault"), "OK,Fault", "is not one of the classes", 1),
        ((0, 1), "0,1,2", "If it is the label", 1),
        (("ok", "fault"), "ok,fault,", "is empty", 2),
    ],
)
def test_labels_never_become_a_feature_unnoticed(labels, classes, cause, status, tmp_path):
    assert cause in export(tmp_path, labels, classes, status=status).stderr
    assert not (tmp_path / "job.py").exists()


@pytest.mark.parametrize("values", [(0, 1), ("open", "shut")])
def test_a_column_that_may_stand_for_the_classes_is_a_sensor_only_on_request(values, tmp_path):
    assert "--include Zustand" in export(tmp_path, values, "ok,fault", status=1).stderr
    assert "Features: heat, Zustand" in export(tmp_path, values, "ok,fault", "--include", "Zustand").stdout
