"""LIBSVM's sparse text."""

import io
import re
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from ...errors import DataError
from ..decisions import Log

MAX_COLUMNS = 10_000_000
DENSE_CELLS = 20_000_000
"""Data with more cells than this stays sparse."""
FEW_COLUMNS = 20_000
"""Up to this many, or one for each value in the files, a column is kept although no row names it."""

_LINE = re.compile(r"[-+]?[\d.]+(?:[ \t]+(?:qid|\d+):[-+.\deE]+)+\s*(?:#.*)?")


def is_libsvm(lines: list[str]) -> bool:
    """The public LIBSVM sets have no extension, so they are known by their first row."""
    rows = (line.strip() for line in lines if not line.startswith("#"))
    return bool(_LINE.fullmatch(next((row for row in rows if len(row.split(None, 1)) > 1), "")))


def read_libsvm(contents: list[bytes], log: Log) -> tuple[Any, NDArray[np.float64], list[int]]:
    """The features and the labels of all the files, and the rows in each."""
    from scipy.sparse import csr_matrix, vstack
    from sklearn.datasets import load_svmlight_files

    try:
        parts = load_svmlight_files([io.BytesIO(content) for content in contents])
    except (ValueError, OverflowError) as error:
        raise DataError(f"it is not valid LIBSVM ({error}).") from error
    if (width := parts[0].shape[1]) > MAX_COLUMNS:
        raise DataError(f"it has {width:,} columns, and the limit is {MAX_COLUMNS:,}.")
    X = vstack(parts[::2], format="csr")
    columns: Any = range(width)
    if width > max(FEW_COLUMNS, X.nnz):
        used, places = np.unique(X.indices, return_inverse=True)
        if X.shape[0] * len(used) <= DENSE_CELLS:
            log.warn("columns", f"Left out {width - len(used):,} of the {width:,} columns, which no row names.")
            X, columns = csr_matrix((X.data, places, X.indptr), (X.shape[0], len(used))), used
    if X.shape[0] * X.shape[1] <= DENSE_CELLS:
        X = pd.DataFrame(X.toarray(), columns=[f"x{j}" for j in columns], copy=False)
    return X, np.concatenate(parts[1::2]), list(map(len, parts[1::2]))
