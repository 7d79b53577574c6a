"""The C library on an emulated Cortex-M4: instructions, RAM, flash and stack. Run it with no arguments."""

import re
import subprocess
import sys
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
from numpy.typing import NDArray

import nibblemi
from nibblemi.cli.output import print_table
from nibblemi.fewbit.job import Shape
from nibblemi.fewbit.layout import fit

sys.path.insert(0, str(Path(__file__).parent.parent / "tests"))
import chips

ROWS, FEATURES, LEVELS, CLASSES, PICKS = 768, 32, 4, 4, 10
PROTOCOL = ("commands.c", "framing.c", "job.c")
SOURCES = [path for path in sorted(chips.LIBRARY.glob("*.c")) if path.name not in PROTOCOL]

# For each feature, the share of rows in which it copies the class. Selection skips a feature that already trails, so
# its cost depends on the data, and "alike" is the worst case.
SIGNALS = {
    "graded": np.linspace(0.6, 0, FEATURES),
    "noise": np.zeros(FEATURES),
    "alike": np.full(FEATURES, 0.9),
}


@dataclass(frozen=True)
class Run:
    instructions: int
    ram_bytes: int
    exact: bool
    """Whether the picks are those of 64 bits."""


@dataclass(frozen=True)
class Footprint:
    flash: int
    stack: int
    static_ram: int
    imports: set[str]


def workload(signal: str, rows: int) -> NDArray[np.uint8]:
    """Codes, with the class in the last column."""
    random = np.random.default_rng(0)
    labels = random.integers(CLASSES, size=(rows, 1))
    noise = random.integers(LEVELS, size=(rows, FEATURES))
    return np.hstack([np.where(random.random(noise.shape) < SIGNALS[signal], labels, noise), labels]).astype(np.uint8)


def measure(signal: str, rows: int = ROWS, **options: object) -> Run:
    """From nmi_init to the last pick. A stream too long for the flash repeats 20,011 rows."""
    stored = workload(signal, min(rows, 20_011))
    job = fit(Shape(rows, bytes([LEVELS] * FEATURES), CLASSES, PICKS), nibblemi.Options.of(**options))
    settings = ", ".join(f".{name} = {value}" for name, value in job.config.items())
    table = ",\n".join(f"{{{','.join(map(str, row))}}}" for row in stored.tolist())
    with TemporaryDirectory() as folder:
        Path(folder, "workload.h").write_text(
            f"#define ROWS {rows}\n#define RAM_BYTES {job.ram_bytes}\n"
            f"static const uint8_t levels[] = {{{','.join(map(str, job.shape.levels))}}};\n"
            f"static const nmi_config config = {{.levels = levels, {settings}}};\n"
            f"static const uint8_t rows[][{FEATURES + 1}] = {{{table}}};\n"
        )
        output = chips.run_on("stm32f405", [Path(__file__).with_suffix(".c"), *SOURCES], [folder], ["-Os"])
    instructions, *picks = map(int, output.split())
    data = np.resize(stored, (rows, FEATURES + 1))
    if picks != nibblemi.rank(data[:, :-1], data[:, -1], **options).indices:
        raise RuntimeError("the emulated chip and this computer disagree")
    return Run(instructions, job.ram_bytes, picks == nibblemi.rank(data[:, :-1], data[:, -1]).indices)


def footprint(sources: list[Path] = SOURCES) -> Footprint:
    """Of every function in `sources`, at -Os. The stack is the deepest path in the compiler's call graph."""
    with TemporaryDirectory() as folder:

        def run(tool: str, *arguments: object) -> str:
            return subprocess.check_output([f"arm-none-eabi-{tool}", *map(str, arguments)], cwd=folder, text=True)

        flags = "-mcpu=cortex-m4 -mthumb -std=c99 -Os -ffreestanding -fcallgraph-info=su -c"
        run("gcc", *flags.split(), *sources)
        run("ld", "-r", *Path(folder).glob("*.o"), "-o", "all")
        text, data, bss = map(int, run("size", "all").split()[6:9])
        imports = set(run("nm", "--undefined-only", "--format=just-symbols", "all").split())
        graph = "".join(path.read_text() for path in Path(folder).glob("*.ci"))
    frames = dict(re.findall(r'title: "([^"]+)" label: "[^"]*?(\d+) bytes \(static\)', graph))
    calls = re.findall(r'sourcename: "([^"]+)" targetname: "([^"]+)"', graph)

    @cache
    def depth(function: str) -> int:
        callees = [depth(callee) for caller, callee in calls if caller == function]
        return int(frames.get(function, 0)) + max(callees, default=0)

    return Footprint(text + data, max(map(depth, frames)), data + bss, imports)


def main() -> None:
    rows = []
    for layout, bits in (("pairs", 16), ("pairs", 8), ("replay", 16), ("sample", 16)):
        runs = [measure(signal, layout=layout, bits=bits) for signal in SIGNALS]
        millions = [f"{run.instructions / 1e6:.2f} M" for run in runs]
        rows.append([layout, bits, *millions, f"{runs[0].ram_bytes:,}", all(run.exact for run in runs)])
    print_table(["layout", "bits", *SIGNALS, "ram_bytes", "exact"], rows)
    for signal in SIGNALS:
        stream = measure(signal, 1_000_000, layout="pairs", bits=4)
        print(f"pairs, 4 bits, a million rows, {signal}: {stream.instructions / 1e6:.0f} instructions a row")
    print("without the protocol:", footprint())
    print("with it:", footprint(sorted(chips.LIBRARY.glob("*.c"))))


if __name__ == "__main__":
    main()
