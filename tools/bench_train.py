"""Measures `train` on the public signals, beside a forest on all the features that emlearn converts.

    NIBBLEMI_DATA=FOLDER python tools/bench_train.py [accuracy] [cost] [forest] [shuffled] [features]

It prints the tables of docs/measurements/train.md.
"""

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
from suites import data_folder, markdown, run_suites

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


@cache
def signals(name):
    return nibblemi.read(data_folder() / "signals" / name, groups="@folder")


@cache
def trained(name, tolerance):
    """The result, and the CPU seconds that it took in one process."""
    data, start = signals(name), time.process_time()
    return nibblemi.train(data, window=WINDOWS[name], tolerance=tolerance), time.process_time() - start


def accuracy():
    rows = []
    for name, tolerance in RUNS:
        result, seconds = trained(name, tolerance)
        model = f"{result.model.classifier}, {len(result.features)} features"
        rows.append([name, tolerance, model, ", ".join(result.sensors), f"{result.accuracy:.3f}", f"{seconds:.1f}"])
    markdown(["set", "tolerance", "model", "sensors", "accuracy", "CPU seconds"], rows)


def cost():
    rows = []
    for name, tolerance in RUNS:
        for port in (M4, "simavr://uno" if name == "fan" else "simavr://mega"):
            found = trained(name, tolerance)[0].verify(port)
            costs = map("{:,} ({:,})".format, found.measured, found.estimated)
            rows.append([name, tolerance, f"`{port}`", f"{found.agreed:,} of {found.replayed:,}", *costs])
    markdown(["set", "tolerance", "port", "same class", "instructions", "RAM", "flash"], rows)


def forest_flash(learner):
    """On a Cortex-M4, without the code for its features."""
    with TemporaryDirectory() as folder:
        call = f"int classify(const int16_t *x) {{ return forest_predict(x, {learner.n_features_in_}); }}\n"
        Path(folder, "forest.c").write_text(int16_forest_to_c(learner, "forest") + call)
        compiler = "arm-none-eabi-gcc -mcpu=cortex-m4 -mthumb -Os -ffreestanding -c forest.c"
        subprocess.run([*compiler.split(), f"-I{emlearn.includedir}"], cwd=folder, check=True)
        return int(subprocess.check_output(["arm-none-eabi-size", "forest.o"], cwd=folder).splitlines()[1].split()[0])


def forest():
    rows = []
    for name, length in WINDOWS.items():
        problem, _ = prepare(signals(name), [WindowSpec.parse(length, "all")], {}, (), (), 5, False, 0)
        examples, right = problem.examples[0], 0
        learner = RandomForestClassifier(TREES, random_state=0)
        for train, test in map(examples.split, problem.folds.outer):
            learner.fit(examples.inputs[train], examples.labels[train])
            right += np.count_nonzero(learner.predict(examples.inputs[test]) == examples.labels[test])
        theirs = forest_flash(learner.fit(examples.inputs, examples.labels))
        result = trained(name, 0.01)[0]
        ours = result.verify(M4, 10).measured.flash
        accuracies = f"{result.accuracy:.3f}", f"{right / len(examples.labels):.3f}"
        rows.append([name, *accuracies, ours, theirs, f"1/{theirs / ours:.0f}"])
    markdown(["set", "accuracy: `train`", "forest", "flash: `train`", "forest", "ratio"], rows)


def shuffled():
    rows = []
    for name, length in WINDOWS.items():
        data = signals(name)
        firsts = data.runs["@file"]
        labels = np.random.default_rng(0).permutation(data.y[firsts])
        result = nibblemi.train(replace(data, y=labels.repeat(np.diff(firsts, append=len(data.y)))), window=length)
        guessing, says_chance = 1 / len(result.classes), "yes" if result.at_chance else "no"
        rows.append([name, f"{result.balanced_accuracy:.3f}", f"{guessing:.3f}", says_chance])
    markdown(["set", "balanced accuracy", "guessing", "says chance"], rows)


def features():
    rows = []
    choices = {name: [name] for name, statistic in STATISTICS.items() if statistic.i == 0}
    choices["all 16 bands"] = [f"band{band}" for band in range(16)]
    for title, names in choices.items():
        own = {name: (0, name, 1) if name == "corr" else (0, name) for name in names}
        narrowing = Narrowing(np.zeros(len(names), np.int32), np.zeros(len(names), np.uint8))
        # One test of each feature, so that the compiler can drop none.
        tests = [[j, 0, -1, j + 1 if j + 1 < len(names) else -2] for j in range(len(names))]
        tree = TreeModel(np.array(tests, np.int16), 1)
        model = Model((Channel("a"), Channel("b")), Windows(128, 128), own, narrowing, tree, ["no", "yes"])
        rows.append([f"`{title}`" if len(names) == 1 else title, *replay(model, M4).measured])
    markdown(["feature", "instructions", "RAM", "flash"], rows)


if __name__ == "__main__":
    warnings.simplefilter("ignore", nibblemi.NibblemiWarning)
    run_suites(__doc__, accuracy, cost, forest, shuffled, features)
