"""Measures `train` on the public signals, beside a forest on all the features that emlearn converts.

    NIBBLEMI_DATA=FOLDER python tools/bench_train.py [train] [forest] [shuffled] [features]

It prints the tables of docs/measurements/train.md.
"""

import os
import subprocess
import sys
import time
import warnings
from dataclasses import replace
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory

import emlearn
import numpy as np
from random_models import replay
from sklearn.ensemble import RandomForestClassifier

import nibblemi
from nibblemi.data.windows import WindowSpec
from nibblemi.data.windows.catalogue import STATISTICS
from nibblemi.training.channels import Channel
from nibblemi.training.model import Model, Narrowing
from nibblemi.training.problem import prepare
from nibblemi.training.sampling import Windows
from nibblemi.training.tree import TreeModel

sys.path.append(str(Path(__file__).parents[1] / "examples/emlearn"))
from tree_to_c import int16_forest_to_c

WINDOWS = {"bearings": 512, "activities": 64, "fan": 200}
RUNS = [("bearings", 0.01), ("bearings", 0.04), ("activities", 0.01), ("fan", 0.01)]
TREES = 50
M4 = "qemu://stm32f405"


def row(*cells):
    print("| " + " | ".join(f"{cell:,}" if isinstance(cell, int) else str(cell) for cell in cells) + " |", flush=True)


def heading(*cells):
    print()
    row(*cells)
    print("|---" * len(cells) + "|")


@cache
def signals(name):
    return nibblemi.read(Path(os.environ["NIBBLEMI_DATA"], "signals", name), groups="@folder")


@cache
def trained(name, tolerance, board=None):
    """The result, and the CPU seconds that it took in one process."""
    data, start = signals(name), time.process_time()
    return nibblemi.train(data, window=WINDOWS[name], tolerance=tolerance, board=board), time.process_time() - start


def bench_train():
    heading("set", "tolerance", "model", "sensors", "accuracy", "CPU seconds")
    for name, tolerance in RUNS:
        result, seconds = trained(name, tolerance)
        model = f"{result.model.classifier}, {len(result.features)} features"
        row(name, tolerance, model, ", ".join(result.sensors), f"{result.accuracy:.3f}", round(seconds))
    heading("set", "tolerance", "port", "same class", "instructions", "RAM", "flash")
    for name, tolerance in RUNS:
        for port in (M4, "simavr://uno" if name == "fan" else "simavr://mega"):
            found = trained(name, tolerance)[0].verify(port)
            costs = (
                f"{measured:,} ({guess:,})" for measured, guess in zip(found.measured, found.estimated, strict=True)
            )
            row(name, tolerance, f"`{port}`", f"{found.agreed:,} of {found.replayed:,}", *costs)


def forest_flash(forest):
    """On a Cortex-M4, without the code for its features."""
    with TemporaryDirectory() as folder:
        call = f"int classify(const int16_t *x) {{ return forest_predict(x, {forest.n_features_in_}); }}\n"
        Path(folder, "forest.c").write_text(int16_forest_to_c(forest, "forest") + call)
        compiler = "arm-none-eabi-gcc -mcpu=cortex-m4 -mthumb -Os -ffreestanding -c forest.c"
        subprocess.run([*compiler.split(), f"-I{emlearn.includedir}"], cwd=folder, check=True)
        return int(subprocess.check_output(["arm-none-eabi-size", "forest.o"], cwd=folder).splitlines()[1].split()[0])


def bench_forest():
    heading("set", "accuracy: `train`", "forest", "flash: `train`", "forest", "ratio")
    for name, length in WINDOWS.items():
        problem, _ = prepare(signals(name), [WindowSpec.parse(length, "all")], {}, (), (), 5, False, 0)
        examples, right = problem.examples[0], 0
        forest = RandomForestClassifier(TREES, random_state=0)
        for train, test in map(examples.split, problem.folds.outer):
            forest.fit(examples.inputs[train], examples.labels[train])
            right += np.count_nonzero(forest.predict(examples.inputs[test]) == examples.labels[test])
        theirs = forest_flash(forest.fit(examples.inputs, examples.labels))
        result = trained(name, 0.01)[0]
        ours = result.verify(M4, 10).measured.flash
        row(
            name,
            f"{result.accuracy:.3f}",
            f"{right / len(examples.labels):.3f}",
            ours,
            theirs,
            f"1/{theirs / ours:.0f}",
        )


def bench_shuffled():
    heading("set", "balanced accuracy", "guessing", "says chance")
    for name, length in WINDOWS.items():
        data = signals(name)
        firsts = data.runs["@file"]
        labels = np.random.default_rng(0).permutation(data.y[firsts])
        result = nibblemi.train(replace(data, y=labels.repeat(np.diff(firsts, append=len(data.y)))), window=length)
        row(
            name,
            f"{result.balanced_accuracy:.3f}",
            f"{1 / len(result.classes):.3f}",
            "yes" if result.at_chance else "no",
        )


def bench_features():
    heading("feature", "instructions", "RAM", "flash")
    choices = {name: [name] for name, statistic in STATISTICS.items() if statistic.i == 0}
    choices["all 16 bands"] = [f"band{band}" for band in range(16)]
    for title, names in choices.items():
        features = {name: (0, name, 1) if name == "corr" else (0, name) for name in names}
        narrowing = Narrowing(np.zeros(len(names), np.int32), np.zeros(len(names), np.uint8))
        # One test of each feature, so that the compiler can drop none.
        tests = [[j, 0, -1, j + 1 if j + 1 < len(names) else -2] for j in range(len(names))]
        tree = TreeModel(np.array(tests, np.int16), 1)
        model = Model((Channel("a"), Channel("b")), Windows(128, 128), features, narrowing, tree, ["no", "yes"])
        row(f"`{title}`" if len(names) == 1 else title, *replay(model, M4).measured)


if __name__ == "__main__":
    warnings.simplefilter("ignore", nibblemi.NibblemiWarning)
    benches = {"train": bench_train, "forest": bench_forest, "shuffled": bench_shuffled, "features": bench_features}
    for wanted in sys.argv[1:] or benches:
        benches[wanted]()
