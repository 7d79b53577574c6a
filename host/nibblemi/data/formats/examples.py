"""The small data sets that scikit-learn ships."""

from importlib.util import find_spec
from pathlib import Path

import numpy as np

from ...errors import OptionError
from ..batch import Batch

EXAMPLES = ("digits", "iris", "wine", "breast_cancer", "diabetes")


def read_example(name: str) -> Batch:
    name = name.lower().replace("-", "_")
    if name not in EXAMPLES:
        raise OptionError(f"There is no example:{name}. Try {', '.join(EXAMPLES)}.")
    if name == "digits" and (path := _digits_file()):
        # The first thing that anyone runs: importing scikit-learn would take longer than all the rest.
        pixels = [f"pixel_{row}_{column}" for row in range(8) for column in range(8)]
        return Batch.of([*pixels, "target"], np.loadtxt(path, delimiter=",").T)
    from sklearn import datasets

    bunch = getattr(datasets, f"load_{name}")()
    labels = bunch.target_names[bunch.target] if "target_names" in bunch else bunch.target
    return Batch.of([*bunch.feature_names, "target"], [*bunch.data.T, labels])


def _digits_file() -> Path | None:
    package = find_spec("sklearn")
    path = Path(package.origin).parent / "datasets/data/digits.csv.gz" if package and package.origin else None
    return path if path and path.is_file() else None
