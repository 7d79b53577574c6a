"""The C library on an emulated Cortex-M4: instructions, RAM, flash and stack. Run it with no arguments."""

import re
import subprocess
import sys
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import board_sizes
import numpy as np
from numpy.typing import NDArray
from suites import markdown

import nibblemi
from nibblemi.fewbit.fixed import select
from nibblemi.fewbit.job import Shape
from nibblemi.fewbit.layout import fit
from nibblemi.quantiser.encoding import encode
from nibblemi.traits import LAYOUTS

sys.path.insert(0, str(Path(__file__).parent.parent / "tests"))
import chips

ROWS, FEATURES, LEVELS, CLASSES, PICKS = 768, 32, 4, 4, 10
SOURCES = sorted(chips.LIBRARY.glob("*.c"))
TOOLS = Path(__file__).parent
SMALLEST, NODE = TOOLS / "smallest_program.c", TOOLS.parent / "examples/field_node"
# The compiler's arguments for each program.
PROGRAMS = {
    **{name: [SMALLEST, f"-DLAYOUT=NMI_LAYOUT_{name.upper()}", "-DFIT_MARGINS=0"] for name in LAYOUTS},
    "fitted sample": [SMALLEST, "-DLAYOUT=NMI_LAYOUT_SAMPLE", "-DFIT_MARGINS=1"],
    "field node": [NODE / "node.c", TOOLS / "idle_board.c", f"-I{NODE}"],
}
# What each function calls through a pointer. Saving and resuming call only the firmware's own functions.
POINTED_TO: dict[str, set[str]] = board_sizes.POINTED_TO | {
    "nmi_predict": {"copy_table"},
    "nmi_save": set(),
    "read_saved": set(),
}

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
    prediction: int
    """Instructions to classify one row with the picks."""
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


def measure(signal: str, rows: int = ROWS, **options: Any) -> Run:
    """From nmi_init to the last pick. A stream too long for the flash repeats 20,011 rows."""
    stored = workload(signal, min(rows, 20_011))
    job = fit(Shape(rows, bytes([LEVELS] * FEATURES), CLASSES, options.get("k", PICKS)), nibblemi.Options.of(**options))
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
    instructions, prediction, *picks = map(int, output.split())
    data = np.resize(stored, (rows, FEATURES + 1))
    coded = encode(data[:, :-1], data[:, -1], nibblemi.Options.of(**options))
    exact = nibblemi.rank(data[:, :-1], data[:, -1], **vars(coded.options.at_64_bits()))
    if picks != select(coded, replace(job, commonest=bytes(FEATURES + 1) * LAYOUTS[job.layout].reduced)).positions:
        raise RuntimeError("the emulated chip and this computer disagree")
    return Run(instructions, prediction, job.ram_bytes, picks == exact.indices)


def footprints() -> dict[str, Footprint]:
    """Of each program, linked with the library at -Os, with unused sections dropped, and no start-up code."""
    found = {}
    with TemporaryDirectory() as folder:

        def run(tool: str, *arguments: object) -> str:
            return subprocess.check_output([f"arm-none-eabi-{tool}", *map(str, arguments)], cwd=folder, text=True)

        flags = ["-mcpu=cortex-m4", "-mthumb", "-std=c99", "-Os", "-ffreestanding"]
        flags += ["-ffunction-sections", "-fdata-sections"]
        run("gcc", *flags, "-fcallgraph-info=su", "-c", *SOURCES)
        library = list(Path(folder).glob("*.o"))
        run("ld", "-r", *library, "-o", "library")
        static_ram = sum(map(int, run("size", "library").split()[7:9]))
        imports = set(run("nm", "--undefined-only", "--format=just-symbols", "library").split())
        graph = "".join(path.read_text() for path in Path(folder).glob("*.ci"))
        for name, program in PROGRAMS.items():
            build = [*flags, f"-I{chips.LIBRARY}", "-nostdlib", "-Wl,--gc-sections,-e,main", *program, *library]
            run("gcc", *build, "-o", "program")
            flash = sum(map(int, run("size", "program").split()[6:8]))
            linked = set(run("nm", "--format=just-symbols", "program").split())
            found[name] = Footprint(flash, deepest_stack(graph, linked), static_ram, imports)
    return found


def deepest_stack(graph: str, linked: set[str]) -> int:
    """From any library function that is linked, by the compiler's call graph."""
    frames = dict(re.findall(r'title: "([^"]+)" label: "[^"]*?(\d+) bytes \(static\)', graph))
    calls = re.findall(r'sourcename: "([^"]+)" targetname: "([^"]+)"', graph)

    layouts = {f"layout_{name}.c" for symbol in linked for name in re.findall(r"^nmi_(\w+)_code$", symbol)}
    pointed_to = [title for title in frames if Path(title.split(":")[0]).name in layouts]
    if not pointed_to:
        raise RuntimeError("the call graph has no layout")

    def name_of(title: str) -> str:
        """The title of a static function also has its file, and perhaps a suffix of the optimiser's."""
        return title.split(":")[-1].split(".")[0]

    @cache
    def depth(function: str) -> int:
        callees = {callee for caller, callee in calls if caller == function}
        if "__indirect_call" in callees:
            callees |= {title for title in pointed_to if name_of(title) in POINTED_TO[name_of(function)]}
        return int(frames.get(function, 0)) + max(map(depth, callees), default=0)

    return max(map(depth, linked))


def main() -> None:
    rows: list[list[object]] = []
    for layout, bits in (("sample", 16), ("pairs", 16), ("pairs", 8), ("compact", 8), ("replay", 16)):
        runs = [measure(signal, layout=layout, bits=bits) for signal in SIGNALS]
        millions = [f"{run.instructions / 1e6:.2f} M" for run in runs]
        rows.append([f"`{layout}`", bits, *millions, runs[0].ram_bytes])
    markdown(["layout", "bits", *SIGNALS, "`ram_bytes`"], rows)

    stream = measure("noise", 1_000_000, layout="pairs", bits=4)
    print(f"A million rows of noise in 4-bit pairs: {stream.instructions / 1e6:.0f} instructions a row\n")

    # The most rows that a block can hold uncounted make the worst case.
    rows = [
        [f"`{layout}`", bits, measure("graded", ROWS - 1, layout=layout, bits=bits, k=4).prediction]
        for layout, bits in (("pairs", 16), ("pairs", 8), ("sample", 16), ("compact", 8))
    ]
    markdown(["layout", "bits", "instructions"], rows)
    rows = [[name, footprint.flash, footprint.stack] for name, footprint in footprints().items()]
    markdown(["program", "flash, bytes", "stack, bytes"], rows)


if __name__ == "__main__":
    main()
