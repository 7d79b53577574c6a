"""The MicroPython module in the real interpreter: viper against bytecode, and the heap that it takes."""

import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

from suites import markdown

sys.path.insert(0, str(Path(__file__).parent.parent / "tests"))
import oracle

JOBS = {
    "pairs, 16 bits": {},
    "pairs, 4 bits": {"bits": 4},
    "pairs, 4 bits, halve": {"bits": 4, "overflow": "halve"},
    "pairs, 8 bits, jmi": {"bits": 8, "criterion": "jmi"},
    "sample": {"layout": "sample"},
    "fitted sample": {"layout": "sample", "fit_margins": True},
    "compact, 8 bits": {"layout": "compact", "bits": 8},
}
ROWS = 768

# 32 features of 4 levels and 4 classes, k = 10. The best of nine runs, in microseconds.
SCRIPT = """
import random, time
from array import array
from nibblemi import Selector

random.seed(1)
rows = [(bytes(random.getrandbits(2) for _ in range(32)), random.getrandbits(2)) for _ in range({rows})]
raw = [(array("f", list(codes)), label) for codes, label in rows]

def timed(work, *arguments):
    start = time.ticks_us()
    work(*arguments)
    return time.ticks_diff(time.ticks_us(), start)

def push_all(push, rows):
    for values, label in rows:
        push(values, label)

def run():
    first, second = (Selector([4] * 32, 4, edges=array("f", [0.5, 1.5, 2.5] * 32), **{settings}) for _ in range(2))
    pushes = timed(push_all, first.push, rows), timed(push_all, second.push_samples, raw)
    return pushes + (timed(first.rank), timed(first.predict, raw[0][0]))

print(*map(min, zip(*(run() for _ in range(9)))))
"""

IMPORTS = {
    "import nibblemi": "import nibblemi",
    "a Selector": "from nibblemi import Selector; Selector([2], 2)",
    "a compact one that calibrates, saves and predicts": """
from array import array
from nibblemi import Selector
selector = Selector([2], 2, edges=array("h", [0]), layout="compact", calibration_rows=1)
selector.calibrate([1]); selector.end_calibration(); selector.push([0], 0); selector.predict([1]); selector.save()
""",
    "serve": "from nibblemi.device import serve; serve(ram=8, stream=open('/dev/null', 'r+b'))",
}


def heap_kb(script: str) -> str:
    """On the 32-bit interpreter, which keeps machine code elsewhere."""
    command = oracle.interpreter_command("micropython32", f"{script}\nimport gc; gc.collect(); print(gc.mem_alloc())")
    return f"{int(subprocess.check_output(command)) / 1024:.0f}"


def microseconds(settings: object, folder: Path) -> list[int]:
    command = oracle.interpreter_command("micropython", SCRIPT.format(rows=ROWS, settings=settings), folder)
    return [int(word) for word in subprocess.check_output(command).split()]


def main() -> None:
    lines = []
    with TemporaryDirectory() as folder:
        plain = oracle.copy_without_emitter(Path(folder))
        for name, settings in JOBS.items():
            viper, bytecode = microseconds(settings, oracle.FOLDER), microseconds(settings, plain)
            ratios = [f"{slow / fast:.1f}" for slow, fast in zip(bytecode, viper, strict=True)]
            lines.append([name, *ratios])
    markdown(["times as fast in viper", "`push`", "`push_samples`", "`rank`", "`predict`"], lines)
    markdown(["after", "KB"], [[name, heap_kb(script)] for name, script in IMPORTS.items()])


if __name__ == "__main__":
    main()
