"""From raw captures to a compiled forest.  Usage: python from_captures.py CAPTURES FOLDER [DROP...]

nibblemi chooses the features and computes them in C, and emlearn converts a forest that was trained on them. Both
learn from all subfolders of CAPTURES but the last, whose raw samples then go through the compiled program.
"""

import subprocess
import sys
from pathlib import Path

import numpy as np
from sklearn.ensemble import RandomForestClassifier
from tree_to_c import int16_forest_to_c

import nibblemi

WINDOW = 50

*sessions, held_out = sorted(path for path in Path(sys.argv[1]).iterdir() if path.is_dir())
folder = Path(sys.argv[2])
folder.mkdir(parents=True, exist_ok=True)

result = nibblemi.train(nibblemi.read(sessions, groups="@folder"), window=WINDOW, drop=sys.argv[3:], tolerance=0)
result.save(folder / "sensor.h")
result.save_features(folder / "features.csv")
table = nibblemi.read(folder / "features.csv", "label", groups="group", include="*")
forest = RandomForestClassifier(15, random_state=0).fit(table.X.to_numpy(), table.y)
(folder / "forest.h").write_text(int16_forest_to_c(forest, "forest"))

program = folder.resolve() / "classify"
subprocess.run(["cc", f"-I{folder}", Path(__file__).with_name("classify_windows.c"), "-o", program], check=True)

in_c, in_python, truth = [], [], []
for capture in sorted(held_out.iterdir()):
    test = nibblemi.read([capture], target="@file")
    in_c += forest.classes_[list(subprocess.check_output([program], input=test.X.to_numpy("f4").tobytes()))].tolist()
    in_python += forest.predict(result.transform(test.X).to_numpy()).tolist()
    truth += [test.y[0]] * (len(test.y) // WINDOW)

same = np.sum(np.array(in_c) == in_python)
print(f"Chose {', '.join(result.features)}. C and Python agree on {same} of {len(truth)} windows.")
print(f"Accuracy on {held_out.name}: {np.mean(np.array(in_c) == truth):.2f}")
sys.exit(int(same != len(truth)))
