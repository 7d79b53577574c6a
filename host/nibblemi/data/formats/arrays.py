"""Typed binary formats: MATLAB, NumPy, WAV and Parquet. None of them is ever unpickled."""

import io
import math
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from importlib.util import find_spec
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from ...errors import DataError, NibblemiError
from ...support.text import quoted
from ..batch import Batch
from ..decisions import Log
from ..dialect import Dialect
from ..files import open_zip, require_size
from ..spelling import LABEL_NAMES

MOST_CHANNELS = 16
"""A matrix with so few rows, each much longer, has a row for each channel."""

_LABELS = ("y", *LABEL_NAMES, "labels", "targets", "gnd")
_FEATURES = ("x", "data", "features", "fea")
_NAMES = ("feature_names", "featurenames", "names", "columns")


@contextmanager
def _parsing(what: str) -> Iterator[None]:
    """On a damaged file, these libraries raise errors of nearly every type."""
    try:
        with warnings.catch_warnings(action="ignore"):
            yield
    except (NibblemiError, MemoryError):
        raise
    except Exception as error:
        raise DataError(f"it is not a readable {what} ({error}).") from error


def read_mat(content: bytes, dialect: Dialect, log: Log) -> Batch:
    from scipy.io import loadmat, whosmat
    from scipy.sparse import issparse

    if content.startswith(b"MATLAB 7.3"):
        raise DataError("it is in MATLAB's 7.3 format. Save it with -v7.")
    with _parsing("MATLAB file"):
        require_size(sum(8 * math.prod(shape) for _, shape, _ in whosmat(io.BytesIO(content))))
        variables = loadmat(io.BytesIO(content), simplify_cells=True)
        arrays = {}
        for name, value in variables.items():
            for field, item in value.items() if isinstance(value, dict) else [(name, value)]:
                if not field.startswith("__"):
                    arrays[f"{name}.{field}" if field in arrays else field] = item.toarray() if issparse(item) else item
        return _from_arrays({name: np.asarray(value) for name, value in arrays.items()}, dialect, log)


def read_numpy(content: bytes, dialect: Dialect, log: Log) -> Batch:
    with _parsing("NumPy file"):
        if not content.startswith(b"PK"):
            return _from_arrays({"": _npy(content)}, dialect, log)
        with open_zip(io.BytesIO(content), "NumPy file") as archive:
            arrays = {name.removesuffix(".npy"): _npy(archive.read(name)) for name in archive.namelist()}
        return _from_arrays(arrays, dialect, log)


def _npy(content: bytes) -> NDArray[Any]:
    stream = io.BytesIO(content)
    is_first_version = np.lib.format.read_magic(stream) == (1, 0)
    shape, _, dtype = (
        np.lib.format.read_array_header_1_0 if is_first_version else np.lib.format.read_array_header_2_0
    )(stream)
    if dtype.hasobject:
        raise DataError("it holds a pickle, which could run code, and is never read. Save text with .astype(str).")
    require_size(math.prod(shape) * max(1, dtype.itemsize))
    return np.load(io.BytesIO(content), allow_pickle=False)


def _from_arrays(arrays: dict[str, NDArray[Any]], dialect: Dialect, log: Log) -> Batch:
    """The table is `X`, or else the largest array, and all others that have as many rows. `y` is the label."""

    def called(names: tuple[str, ...]) -> str | None:
        return next((name for wanted in names for name in arrays if name.lower() == wanted), None)

    given = [str(name).strip() for name in _flat(arrays.pop(key))] if (key := called(_NAMES)) else []
    arrays = {
        name: array.ravel() if array.size == max(array.shape, default=0) else array for name, array in arrays.items()
    }
    label = called(_LABELS) if any(array.ndim > 1 for array in arrays.values()) else None
    named = called(_FEATURES) if label else None
    main = named or max(arrays, key=lambda name: arrays[name].size, default=None)
    if main is None or not arrays[main].ndim:
        raise DataError("it holds no array.")
    if arrays[main].ndim > 2:
        raise DataError(
            f"an array has the shape {arrays[main].shape}. Save it as X.reshape(len(X), -1), and for windows of "
            "samples by channels give --window @row --channels N."
        )
    if label and len(arrays[label]) != len(arrays[main]):
        if arrays[main].shape[-1] != len(arrays[label]):
            raise DataError(
                f"{label!r} has {len(arrays[label]):,} rows, and {main!r} has the shape {arrays[main].shape}."
            )
        arrays[main] = arrays[main].T
        log.warn("format", f"{main!r} has a column for each label, so its columns are read as rows.")
    rows = len(arrays[main])
    if not (label or dialect.windows_in_rows) and rows <= MOST_CHANNELS and arrays[main].size >= 20 * rows**2:
        arrays[main] = arrays[main].T
        log.warn("format", f"its {rows} long rows are read as channels.", "--channels")
    if label and arrays[label].ndim > 1:
        raise DataError(f"{label!r} has several columns. Save one label for each row, such as y.argmax(axis=1).")

    used = [name for name in arrays if name != label and arrays[name].shape[:1] == arrays[main].shape[:1]]
    used = [main, *(name for name in used if name != main and arrays[name].ndim == 1)] if label else used
    used = [name for name in used if arrays[name].ndim <= 2]
    if skipped := [name for name in arrays if name not in (*used, label)]:
        log.warn("format", f"skipped the arrays {quoted(skipped)}, which are not part of the table.")
    names: list[str] = []
    columns: list[NDArray[Any]] = []
    for name in used:
        array = arrays[name]
        parts = [array[field] for field in array.dtype.names] if array.dtype.names else list(np.atleast_2d(array.T))
        if name == main and given and len(given) != len(parts):
            raise DataError(f"it has {len(given):,} feature names for {len(parts):,} columns.")
        numbered = ["" if name == main else f"{name}.{j}" for j in range(len(parts))]
        names += (given if name == main else []) or array.dtype.names or ([name] if array.ndim == 1 else numbered)
        columns += parts
    if label:
        log.note("format", f"the features are {quoted(used)}, and the column 'label' is {label!r}.")
        names, columns = [*names, "label"], [*columns, arrays[label]]
    return Batch.of(names, map(_plain, columns))


def _flat(array: NDArray[Any]) -> list[Any]:
    return _plain(array.ravel()).tolist()


def _plain(column: NDArray[Any]) -> NDArray[Any]:
    if column.dtype.kind in "cV" or column.ndim > 1:
        raise DataError("it holds complex numbers or records. Give each value a column of its own.")
    if column.dtype.kind in "SMO":
        return column.astype(str)
    return column.astype(np.float64) if column.dtype.kind in "me" else column.astype(column.dtype.newbyteorder("="))


def read_wav(content: bytes, dialect: Dialect, log: Log) -> Batch:
    """The samples as they are stored, which is how firmware gets them; but 8-bit ones are centred on 0."""
    from scipy.io import wavfile

    with _parsing("WAV file"):
        rate, samples = wavfile.read(io.BytesIO(content))
    log.note("format", f"it is sound, at {rate:,} samples a second, as {samples.dtype}.")
    channels = np.atleast_2d((samples.astype(np.int16) - 128 if samples.dtype == np.uint8 else samples).T)
    return Batch.of([f"channel{c + 1}" for c in range(len(channels))], map(_plain, channels), rate=rate)


def read_parquet(content: bytes, dialect: Dialect, log: Log) -> Batch:
    if not find_spec("pyarrow"):
        raise DataError('Parquet needs pyarrow: pip install "nibblemi[parquet]".')
    import pyarrow.parquet

    with _parsing("Parquet file"):
        size = pyarrow.parquet.read_metadata(io.BytesIO(content))
        require_size(8 * size.num_rows * size.num_columns)
        frame = pd.read_parquet(io.BytesIO(content))
    frame = frame.reset_index([name for name in frame.index.names if name is not None and name not in frame])
    declared = {str(name) for name, kind in frame.dtypes.items() if isinstance(kind, pd.CategoricalDtype)}
    return Batch.of(frame.columns, (_parquet_cells(column) for _, column in frame.items()), declared=declared)


def _parquet_cells(column: pd.Series) -> Any:
    if column.dtype.kind in "iuf":
        return column.to_numpy(dtype=np.float64, na_value=np.nan) if column.hasnans else column.to_numpy()
    if column.dtype.kind == "m":
        return column.dt.total_seconds().to_numpy()
    if column.dtype == object and column.dropna().head(1).map(pd.api.types.is_list_like).any():
        raise DataError(f"column {column.name!r} holds lists or records. Give each value a column of its own.")
    return column.astype(str).where(column.notna()) if column.dtype.kind == "M" else column
