"""Generated headers under sanitizers and on other CPUs, and what `verify` measures."""

import subprocess
from dataclasses import replace
from functools import cache

import numpy as np
import pytest
from random_models import random_model, replay

import chips
from nibblemi import OptionError
from nibblemi.data.windows import FAMILIES
from nibblemi.training.channels import Channel
from nibblemi.training.linear import LinearModel
from nibblemi.training.model import Model, Narrowing
from nibblemi.training.sampling import Windows
from nibblemi.training.verification import MACHINES, emulated_board
from support import SANITIZE, compile_c, need

pytestmark = pytest.mark.slow

# Bytes. In the smallest models, which registers the compiler saves is much of the RAM.
STACK_SLACK = 12
ROUNDED_FRAMES = pytest.mark.xfail(
    strict=True, reason="RISC-V rounds its stack up to 16 bytes: 68 of RAM, for an estimate of 44."
)

# Prints every feature and the class, for each pair of extreme signals.
EXTREMES = """
#include "harness.h"
#include "model.h"
static model_state state;
static int16_t extreme(int kind, uint32_t at) {
    static const uint32_t half_periods[] = {1, 2, 7, MODEL_WINDOW_LENGTH / 2};
    if (kind < 4) return at / half_periods[kind] % 2 ? 32767 : -32767 - 1;
    return kind == 4 || (kind == 6 && at > 0) ? -32767 - 1 : 32767;
}
int main(void) {
    for (int kind = 0; kind < 7; kind++) {
        for (uint32_t at = 0; at < MODEL_WINDOW_LENGTH; at++) {
            int16_t sample[2], features[MODEL_FEATURES];
            sample[0] = extreme(kind, at);
            sample[1] = extreme(kind / 2 * 2, at);
            if (!model_push_features(&state, sample, features)) continue;
            for (int j = 0; j < MODEL_FEATURES; j++) put_number(features[j]);
            put_number(model_predict(features));
        }
    }
    return 0;
}
"""
ON_HOST = '#include <stdio.h>\nvoid put_number(int64_t number) { printf("%d ", (int)number); }\n'


def write_extremes(folder, length, tail=""):
    """A model of every feature, with the largest weights. Returns what the program should print."""
    at, windows, channels = np.arange(length), Windows(length, length), (Channel("a"), Channel("b"))
    signals = [at // half % 2 for half in (1, 2, 7, length // 2)] + [at < 0, at >= 0, at == 0]
    first = np.where(signals, 32767, -32768).astype(np.int16)
    samples = {0: first.ravel(), 1: first[np.arange(7) // 2 * 2].ravel()}
    features = {name: feature for name, feature in windows.features(channels, FAMILIES).items() if name[0] == "a"}
    starts = np.arange(7) * length
    narrowing = Narrowing.fit(windows.values(samples, starts, list(features.values())))
    weights = np.random.default_rng(0).choice([-32767, 32767], (3, len(features))).astype(np.int16)
    classifier = LinearModel(weights, np.array([2**30, 2**30, -(2**30)], np.int32))
    model = Model(channels, windows, features, narrowing, classifier, list("abc"))
    (folder / "model.h").write_text(model.to_c("model", []))
    (folder / "extremes.c").write_text(EXTREMES + tail)
    inputs = model.inputs(samples, starts)
    return np.c_[inputs, classifier.predict(inputs)].ravel().tolist()


@pytest.mark.parametrize("length", [2, 200, 512, 65535])
def test_full_scale_and_constant_signals_overflow_nothing(tmp_path, length):
    expected = write_extremes(tmp_path, length, ON_HOST)
    flags = [*SANITIZE, f"-I{chips.HARNESS}"]
    program = compile_c(tmp_path / "extremes", *flags, tmp_path / "extremes.c")
    assert list(map(int, subprocess.check_output([program]).split())) == expected


@pytest.mark.parametrize(("cpu", "length"), [("avr", 200), ("avr", 1030), ("armeb", 600), ("xtensa", 100)])
def test_other_cpus_give_the_same_features(tmp_path, cpu, length):
    need(*chips.tools(cpu))
    expected = write_extremes(tmp_path, length)
    assert list(map(int, chips.run_on(cpu, [tmp_path / "extremes.c"], flags=["-Os"]).split())) == expected


def test_two_models_and_the_library_share_one_cpp_file(tmp_path):
    need("clang++")
    for seed, name in enumerate(("left", "right")):
        model = random_model(np.random.default_rng(seed), Windows(64, 16 + 64 * seed, 2))
        (tmp_path / f"{name}.h").write_text(model.to_c(name, []))
    (tmp_path / "both.cpp").write_text('#include "left.h"\n#include <nibblemi_window.h>\n#include "right.h"\n')
    flags = ["-Wall", "-Wextra", "-Wconversion", "-Werror", "-fsyntax-only", f"-I{chips.LIBRARY}"]
    assert subprocess.run(["clang++", *flags, tmp_path / "both.cpp"]).returncode == 0


@cache
def replays(name):
    machine = MACHINES[name]
    need(machine.compiler.split()[0], (machine.emulator or "simavr").split()[0])
    randoms = {length: np.random.default_rng([seed, *name.encode()]) for seed, length in enumerate((64, 100))}
    return [replay(random_model(random, Windows(length, length)), name) for length, random in randoms.items()]


@pytest.mark.parametrize("name", MACHINES)
def test_emulated_boards_agree(name):
    assert [(found.agreed, found.replayed) for found in replays(name)] == [(8, 8)] * 2


@pytest.mark.parametrize("cost", ["instructions", "ram", "flash"])
@pytest.mark.parametrize("model", [0, 1])
@pytest.mark.parametrize("name", MACHINES)
def test_emulated_boards_cost_about_what_was_estimated(name, model, cost, request):
    if (name, model, cost) == ("rv32", 1, "ram"):
        request.applymarker(ROUNDED_FRAMES)
    found = replays(name)[model]
    assert getattr(found.estimated, cost) == pytest.approx(getattr(found.measured, cost), rel=0.25, abs=STACK_SLACK)


def test_verify_notices_a_header_that_differs_from_python():
    need("arm-none-eabi-gcc", "qemu-system-arm")

    class Late(Model):
        def to_c(self, prefix, remarks):
            return Model(**vars(replace(self, sampling=Windows(33, 33)))).to_c(prefix, remarks)

    random = np.random.default_rng(0)
    assert replay(Late(**vars(random_model(random, Windows(32, 32)))), "stm32f405").agreed == 0


@pytest.mark.parametrize(
    ("port", "advice"),
    [
        ("/dev/ttyUSB0", "emulated board, not '/dev/ttyUSB0': qemu://stm32f405"),
        ("renode://esp32", "--board esp32_bare --verify qemu://rv32"),
        ("pico", "--board pico --verify qemu://stm32f405"),
    ],
)
def test_a_port_that_cannot_measure_says_what_to_use(port, advice):
    with pytest.raises(OptionError, match=advice):
        emulated_board(port)


def test_instructions_are_those_that_a_timer_counts(tmp_path):
    need(*chips.tools("stm32f405"))
    channels, windows = (Channel("a"),), Windows(256, 256)
    narrowing = Narrowing(np.zeros(1, np.int32), np.zeros(1, np.uint8))
    classifier = LinearModel(np.ones((2, 1), np.int16), np.zeros(2, np.int32))
    model = Model(channels, windows, {"a.band3": (0, "band3")}, narrowing, classifier, list("ab"))
    (tmp_path / "model.h").write_text(model.to_c("model", []))
    (tmp_path / "timed.c").write_text("""
        #include "harness.h"
        #include "model.h"
        model_state state;
        __attribute__((noinline)) int classify(const int16_t *sample) { return model_push(&state, sample); }
        int main(void) {
            uint32_t start = instructions();
            for (int16_t sample = 0; classify(&sample) < 0;) sample = (int16_t)(sample * 5 + 77);
            put_number(instructions() - start);
            return 0;
        }""")
    counted = int(chips.run_on("stm32f405", [tmp_path / "timed.c"], flags=["-Os"]))
    assert replay(model, "stm32f405").measured.instructions == pytest.approx(counted, rel=0.06)
