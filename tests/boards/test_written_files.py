"""Files that several threads write, and headers that one firmware includes together."""

import subprocess
from concurrent.futures import ThreadPoolExecutor

import pytest

import nibblemi
from bad_lines import sensor_rows
from nibblemi.support.project import LIBRARY
from nibblemi.support.saving import save
from support import run


def test_threads_that_write_one_path_leave_one_whole_file(tmp_path):
    contents = [bytes([letter]) * (200_000 + 1000 * letter) for letter in range(8)]
    path = tmp_path / ("long" * 62 + ".h")

    def write_and_read(content):
        save(path, content)
        return path.read_bytes()

    with ThreadPoolExecutor(8) as threads:
        assert set(threads.map(write_and_read, contents * 10)) <= set(contents)
    assert list(tmp_path.iterdir()) == [path]


def compile_c_text(folder, source):
    command = ["cc", "-std=c99", "-fsyntax-only", f"-I{folder}", f"-I{LIBRARY}", "-xc", "-"]
    return subprocess.run(command, input=source, capture_output=True, encoding="utf-8")


def compile_together(folder, names, body=""):
    for k, name in enumerate(names, 1):
        nibblemi.export(*sensor_rows(100, 4), folder / name, k=k)
    return compile_c_text(folder, "".join(f'#include "{name}"\n' for name in names * 2) + body)


@pytest.mark.parametrize(
    "prefixes",
    [
        {"温度.h": "U6E29_U5EA6", "湿度.h": "U6E7F_U5EA6"},
        {"imu.h": "IMU", "imu_α.h": "IMU_U3B1", "imu_β.h": "IMU_U3B2"},  # noqa: RUF001
        {"My Sensor-2.h": "MY_SENSOR_2", "température.h": "TEMP_RATURE", "3d.h": "JOB_3D", "imu_all.h": "IMU_ALL"},
    ],
)
def test_each_header_has_names_of_its_own(tmp_path, prefixes):
    checks = [f"int check{k}[{prefix}_PICKS == {k} ? 1 : -1];" for k, prefix in enumerate(prefixes.values(), 1)]
    done = compile_together(tmp_path, list(prefixes), "".join(checks))
    assert done.returncode == 0, done.stderr


def test_two_headers_with_one_prefix_do_not_compile_in_silence(tmp_path):
    assert "export one of them again with --prefix" in compile_together(tmp_path, ["a-b.h", "a_b.h"]).stderr


@pytest.mark.slow
def test_the_window_functions_of_imu_and_imu_all_have_different_names(tmp_path):
    X, _ = sensor_rows(800, 2)
    rows = (f"{a},{b},{'ab'[row // 400]}" for row, (a, b) in enumerate(X))
    (tmp_path / "log.csv").write_text("\n".join(["ax,ay,state", *rows]))
    for name in ("imu.h", "imu_all.h"):
        run("export", tmp_path / "log.csv", "--window", 20, "--bits", 8, "-k", 2, "-o", tmp_path / name)
    functions = ("imu", "imu_all", "imu_all_picks", "imu_all_all")
    uses = "".join(
        f"void (*use_{name})(const float *, uint32_t, float *) = {name}_window_features;" for name in functions
    )
    done = compile_c_text(tmp_path, '#include "imu_all.h"\n#include "imu.h"\n' + uses)
    assert done.returncode == 0, done.stderr
