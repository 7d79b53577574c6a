"""The library on its own, outside Python: under sanitizers in exactly ram_bytes, and on other kinds of CPU."""

import subprocess
from dataclasses import replace
from itertools import cycle, islice
from pathlib import Path

import numpy as np
import pytest

import chips
import nibblemi
from nibblemi import _core
from nibblemi.fewbit import fixed
from nibblemi.fewbit.layout import fit
from nibblemi.fewbit.logtable import fraction_bits
from nibblemi.quantiser.encoding import encode
from nibblemi.ranking import shape_of
from nibblemi.traits import DEVICE_CRITERIA, LAYOUTS, OVERFLOW_RULES
from support import SANITIZE, compile_c, need

SOURCES = [Path(__file__).with_name("run_jobs.c"), *chips.LIBRARY.glob("*.c")]
C_TYPES = {"codes": "uint8_t", "int16": "int16_t", "float32": "float"}


def array(kind, name, values):
    items = ",".join(float(value).hex() + "f" if kind == "float" else str(value) for value in values)
    return f"static {kind} {name}[] = {{{items}}};\n".replace("nanf", "0.0f/0.0f")


def write_jobs(folder, count, rows, most_features, most_bins):
    """Writes jobs.h, and returns what the extension module makes of the same jobs."""
    random, source, entries, expected, most_ram = np.random.default_rng(count), "", [], [], 0
    kinds = zip(cycle(LAYOUTS), cycle(DEVICE_CRITERIA), cycle(("int16", "codes", "float32")))
    for number, (layout, criterion, samples) in enumerate(islice(kinds, count)):
        features = random.integers(2, most_features + 1)
        y = np.sort(np.arange(rows - number % 32) % random.integers(2, 4))
        X = random.integers(-1, random.integers(0, 2 * most_bins, features), (len(y), features)) + y[:, None] * (
            number % 2
        )
        X[:, 0] = y + random.integers(2, size=len(y))
        if samples == "float32":
            X = np.where(random.random(X.shape) < 0.05, np.nan, X * -0.37).astype(np.float32)
        reduced = LAYOUTS[layout].reduced
        options = nibblemi.Options(
            bits=random.choice([4, 5, random.integers(4, 17)]),
            relevance_bits=random.choice([16, random.integers(4, 17)]),
            log_bits=random.choice([32, random.integers(4, 33)]),
            overflow=list(OVERFLOW_RULES)[0 if reduced else random.choice([0, 0, 1, 2])],
            criterion="mrmr" if reduced and DEVICE_CRITERIA[criterion].by_class else criterion,
            layout=layout,
            bins=random.integers(2, most_bins + 1),
            keep=[features - 1] * (number % 7 == 0),
            seed=random.integers(2**32),
        )
        coded = encode(X, y, options)
        edges = b"" if samples == "codes" else coded.quantiser.device_edges(samples).tobytes()
        log_table = nibblemi.mantissa_table(3) if number % 5 == 1 else ()
        job = fit(shape_of(coded), options, log_table=log_table, samples=samples, edges=edges)
        job = replace(job.with_commonest(coded), live=True)
        if layout == "replay":
            job = replace(job, tile=int(random.choice([features, 1, 2])), partners=int(random.integers(1, 3)))
        if layout == "sample":
            job = replace(job, reservoir=32 * int(random.integers(1, rows // 24)))

        block = fixed.run(coded, job)
        picks, unit = block.picks(), 2 ** fraction_bits(job.log_bits)
        checksum = sum(cell**2 << table.exponent for table in block.tables().values() for cell in table.cells) % 2**32
        scored = [
            value
            for pick in zip(picks.positions, np.multiply(picks.scores, unit), picks.by_chance, strict=True)
            for value in pick
        ]
        label, margin, field = np.zeros(1, np.uint8), np.zeros(1, np.uint32), [-1, 0]
        if LAYOUTS[layout].one_pass:
            _core.predict(block.memory, bytes(int(features)), label, margin)
            field = [int(label[0]) + 256 * int(margin[0]), int.from_bytes(_core.save(block.memory, 0)[-4:], "little")]
        expected.append([job.ram_bytes, checksum, *scored, *field])
        most_ram = max(most_ram, job.ram_bytes)

        values = coded.codes if samples == "codes" else X
        source += array(C_TYPES[samples], f"rows{number}", values.ravel().tolist())
        source += array("uint8_t", f"labels{number}", coded.labels)
        source += array("uint8_t __attribute__((aligned(4)))", f"description{number}", job.description)
        entries.append(f"{{(void *)description{number}, {len(job.description)}, rows{number}, labels{number}}}")
    limits = f"#define MOST_RAM {most_ram}\n#define MOST_FEATURES {most_features}\n"
    (folder / "jobs.h").write_text(limits + source + array("const job", "jobs", entries))
    return expected


def numbers(output):
    return [list(map(int, line.split())) for line in output.splitlines()]


@pytest.mark.slow
def test_the_library_runs_in_exactly_ram_bytes_under_sanitizers(tmp_path):
    expected = write_jobs(tmp_path, 180, rows=400, most_features=7, most_bins=12)
    flags = ["-O1", *SANITIZE]
    compile_c(tmp_path / "jobs", *flags, f"-I{tmp_path}", f"-I{chips.HARNESS}", *SOURCES)
    assert numbers(subprocess.check_output([tmp_path / "jobs"], text=True)) == expected


@pytest.mark.slow
@pytest.mark.parametrize("cpu", ["xtensa", "armeb", "stm32f405"])
def test_other_cpus_give_the_same_bits(cpu, tmp_path):
    need(*chips.tools(cpu))
    expected = write_jobs(tmp_path, 30, rows=300, most_features=5, most_bins=6)
    assert numbers(chips.run_on(cpu, SOURCES, [tmp_path], ["-Os"])) == expected


@pytest.mark.slow
def test_a_16_bit_int_gives_the_same_bits(tmp_path):
    need(*chips.tools("avr"))
    expected = write_jobs(tmp_path, 6, rows=110, most_features=3, most_bins=3)
    assert numbers(chips.run_on("avr", SOURCES, [tmp_path], ["-Os"])) == expected
