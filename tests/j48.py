"""Runs Weka's J48 (Debian: weka) on binned data, for the tests and tools that compare C45Classifier with it."""

import re
import subprocess
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from nibblemi import C45Classifier
from nibblemi.evaluation.folds import splits
from nibblemi.quantiser import Quantiser

JAR = "/usr/share/java/weka.jar"


def j48(X, y, train, test):
    """(accuracy, leaves) with default settings. X holds codes or NaN, and every column is declared nominal."""

    def nominal(values):
        return "{" + ",".join(f"{value:g}" for value in np.unique(values[~np.isnan(values)])) + "}"

    table = np.column_stack([X, y])
    head = ["@relation bins", *(f"@attribute a{j} {nominal(column)}" for j, column in enumerate(table[train].T))]
    with TemporaryDirectory() as folder:
        for name, rows in (("train", train), ("test", test)):
            seen = np.column_stack([np.isin(column[rows], column[train]) for column in table.T])
            lines = [",".join(f"{value:g}" for value in row) for row in np.where(seen, table[rows], np.nan)]
            Path(folder, f"{name}.arff").write_text("\n".join([*head, "@data", *lines]).replace("nan", "?"))
        command = ["java", "-cp", JAR, "weka.classifiers.trees.J48", "-v", "-t", "train.arff", "-T", "test.arff"]
        report = subprocess.run(command, cwd=folder, capture_output=True, text=True, check=True).stdout
    correct = int(re.findall(r"Correctly Classified Instances\s+(\d+)", report)[-1])
    return correct / len(test), int(re.findall(r"Number of Leaves\s*:\s*(\d+)", report)[0])


def side_by_side(X, y, missing, folds):
    """Mean (accuracy, leaves) of C45Classifier and of J48 over `folds` of 5, with a share of the cells blanked."""
    codes = Quantiser.fit(X, bins=10).transform(X).astype(float)
    codes[np.random.default_rng(0).random(codes.shape) < missing] = np.nan
    y = np.unique(y, return_inverse=True)[1]
    results = []
    for train, test in splits(y, shuffle=True)[:folds]:
        model = C45Classifier().fit(codes[train], y[train])
        results.append([(model.score(codes[test], y[test]), model.n_leaves_), j48(codes, y, train, test)])
    return np.mean(results, axis=0)
