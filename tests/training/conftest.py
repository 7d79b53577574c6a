import ctypes
import subprocess
from itertools import count

import numpy as np
import pytest

from support import FREESTANDING, STRICT

CALLS = """
#include "model.h"
void run(const void *samples, int rows, int floats, int *labels) {
    model_state state;
    for (unsigned at = 0; at < sizeof state; at++) ((volatile char *)&state)[at] = 0;
    for (int row = 0; row < rows; row++)
        labels[row] = floats ? model_push_float(&state, (const float *)samples + row * MODEL_CHANNELS)
                             : model_push(&state, (const int16_t *)samples + row * MODEL_CHANNELS);
}
const char *name(int label) { return model_class_name(label); }
"""


@pytest.fixture
def in_c(tmp_path):
    """Gives the class names that a result's header returns for some samples, by the row that completed them."""
    numbers = count()

    def classify(result, samples):
        folder = tmp_path / f"build{next(numbers)}"
        folder.mkdir()
        result.save(folder / "model.h")
        (folder / "calls.c").write_text(CALLS)
        flags = ["-std=c99", "-O1", "-Wshadow", "-Wdouble-promotion", *STRICT, *FREESTANDING]
        subprocess.run(["cc", *flags, "calls.c", "-o", "model.so"], cwd=folder, check=True)
        library = ctypes.CDLL(str(folder / "model.so"))
        library.name.restype = ctypes.c_char_p
        floats = np.asarray(samples).dtype.kind == "f"
        rows, labels = np.ascontiguousarray(samples, "f4" if floats else "i2"), np.empty(len(samples), "i4")
        library.run(rows.ctypes, len(rows), floats, labels.ctypes)
        return {row: library.name(label).decode() for row, label in enumerate(labels.tolist()) if label >= 0}

    return classify
