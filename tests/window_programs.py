"""Compiles and calls the C that `window_c` writes."""

import ctypes
import subprocess

import numpy as np

from nibblemi.data import window_c
from support import FREESTANDING, STRICT, need

FLAGS = ["-std=c99", "-O2", "-Wdouble-promotion", *STRICT]


def features_in_c(folder, data, names, windows, compiler="cc"):
    need(compiler)
    call = "void run(const float *s, uint32_t n, float *f) { imu_window_features(s, n, f); }\n"
    (folder / "window.c").write_text(window_c(data.window, names, "imu") + call)
    subprocess.run([compiler, *FLAGS, *FREESTANDING, "window.c", "-o", "window.so"], cwd=folder, check=True)
    run = ctypes.CDLL(str(folder / "window.so")).run
    windows, result = np.ascontiguousarray(windows, np.float32), np.empty((len(windows), len(names)), np.float32)
    for window, row in zip(windows, result, strict=True):
        run(window.ctypes, len(window), row.ctypes)
    return result
