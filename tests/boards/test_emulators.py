"""Emulated boards: what they advertise, how they are built, and that they always stop."""

import os
import re
import signal
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pytest
from board_sizes import measure

import nibblemi
from nibblemi.boards import BOARDS
from nibblemi.link.port import open_port
from nibblemi_sim.images import image
from support import need, run

pytestmark = pytest.mark.slow

PILL = ("arm-none-eabi-gcc", "renode")
ARM, AVR = ("arm-none-eabi-gcc", "qemu-system-arm"), ("avr-gcc", "simavr")
TOOLS = {
    "stm32f405": ARM,
    "stm32f100": ARM,
    "uno": AVR,
    "mega": AVR,
    "rv32": ("riscv64-unknown-elf-gcc", "qemu-system-riscv32"),
    "micropython": ("micropython",),
    "bluepill": PILL,
    "blackpill": PILL,
    "blackpill_f401": PILL,
    "esp32_bare": ("xtensa-lx106-elf-gcc", "renode"),
    "esp32c3_bare": ("riscv64-unknown-elf-gcc", "renode"),
}


def is_running(pid):
    try:
        return Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()[0] != "Z"
    except OSError:
        return False


@pytest.mark.parametrize("name", [name for name, board in BOARDS.items() if board.emulator])
def test_it_advertises_what_the_table_says_and_ranks(name, ranks_right):
    need(*TOOLS[name])
    board = BOARDS[name]
    info = ranks_right(board.emulator)
    assert (info.board, info.ram, info.frame) == (name, board.ram, board.frame)


def test_micropython_ignores_a_folder_called_nibblemi_and_takes_ram(tmp_path, monkeypatch):
    need("micropython")
    (tmp_path / "nibblemi").mkdir()
    monkeypatch.chdir(tmp_path)
    with nibblemi.connect("micropython://?ram=8K") as device:
        assert device.info.ram == 8192


@pytest.mark.parametrize("name", ["stm32f100", "rv32"])
def test_reset_reboots_the_machine_and_keeps_the_line(name, tmp_path):
    need(*TOOLS[name])
    (tmp_path / "count.c").write_text(
        '#include "port.h"\n'
        "static uint8_t count;\n"
        "int main(void) { port_init(); port_write('!'); for (;;) { port_read(); port_write(++count); } }"
    )
    with open_port(f"{BOARDS[name].emulator}?image={image(name, [tmp_path / 'count.c'])}", 115200, 30) as port:
        port.timeout = 30
        for _ in range(3):
            assert port.read(1) == b"!"
            port.write(bytes(range(255)))
            assert port.read(255) == bytes(range(1, 256))
            port.reset()


def test_closing_stops_the_emulator_and_leaks_no_file():
    need(*ARM)
    image("stm32f100")
    files = len(os.listdir("/proc/self/fd"))
    with nibblemi.connect("qemu://stm32f100") as device:
        assert is_running(device.port.process.pid)
    assert not is_running(device.port.process.pid)
    assert len(os.listdir("/proc/self/fd")) == files


def test_killing_the_parent_stops_the_emulator():
    need(*ARM)
    script = "import nibblemi; d = nibblemi.connect('qemu://stm32f100'); print(d.port.process.pid, flush=True); input()"
    with subprocess.Popen([sys.executable, "-c", script], stdin=subprocess.PIPE, stdout=subprocess.PIPE) as parent:
        emulator = int(parent.stdout.readline())
        assert is_running(emulator)
        parent.kill()
    for _ in range(3000):
        if not is_running(emulator):
            return
        time.sleep(0.01)
    os.kill(emulator, signal.SIGKILL)
    pytest.fail("the emulator outlived its parent")


def test_the_unos_stack_stays_within_the_static_bound():
    need(*AVR)
    X = np.random.default_rng(0).integers(0, 3, (200, 4))
    with nibblemi.connect("simavr://uno") as device:
        for layout in ("pairs", "replay", "sample"):
            device.rank(X, X[:, 0] // 2, k=3, bits=4, layout=layout, criterion="miq")
        device.port._socket.shutdown(1)
        device.port.process.wait()
        deepest = int(re.findall(r"stack: (\d+)", device.port.last_words())[0])
    bound = measure(BOARDS["uno"], image("uno")).stack
    assert 0.7 * bound <= deepest <= bound


def test_a_stack_overflow_is_reported(tmp_path):
    need(*AVR)
    sketch = tmp_path / "deep.ino"
    sketch.write_text(
        "#include <Arduino.h>\nvolatile char held[1200];\nvoid setup() {}\n"
        "void loop() { volatile char local[1000]; for (int i = 0; i < 1000; i++) local[i] = held[i]; }"
    )
    with pytest.raises(nibblemi.DeviceError, match="the stack overflowed"):
        nibblemi.connect(f"simavr://uno?image={image('uno', [sketch])}")


def test_images_are_cached_by_content_and_may_be_built_at_once(tmp_path, monkeypatch):
    need(*ARM)
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "my cache"))
    source, header = tmp_path / "main.c", tmp_path / "answer.h"
    source.write_text('#include "answer.h"\nint main(void) { return ANSWER; }')
    header.write_text("#define ANSWER 1")
    with ThreadPoolExecutor() as pool:
        (first,) = set(pool.map(image, ["stm32f100"] * 2, [[source]] * 2))
    built = first.stat().st_mtime_ns
    kept = set(first.parent.iterdir())
    assert sorted(path.name.rpartition("-")[2] for path in kept) == ["library.a", "stm32f100.elf"]
    header.touch()
    assert image("stm32f100", [source]).stat().st_mtime_ns == built
    header.write_text("#define ANSWER missing_name")
    with pytest.raises(nibblemi.DeviceError, match="missing_name"):
        image("stm32f100", [source])
    assert set(first.parent.iterdir()) == kept


@pytest.mark.parametrize("damage", [b"", b"\x7fELF", None], ids=["empty", "cut", "one bit"])
def test_a_damaged_cached_image_is_built_again(tmp_path, monkeypatch, damage):
    need(*ARM)
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path))
    (tmp_path / "main.c").write_text("int main(void) { return 0; }")
    path = image("stm32f100", [tmp_path / "main.c"])
    whole = path.read_bytes()
    path.write_bytes(whole[:-1] + bytes([whole[-1] ^ 1]) if damage is None else damage)
    assert image("stm32f100", [tmp_path / "main.c"]).read_bytes() == whole


def test_a_failing_micropython_script_is_quoted(tmp_path):
    need("micropython")
    (tmp_path / "main.py").write_text("def run():\n    import absent\nrun()")
    said = run("watch", "--once", "--port", f"micropython://?image={tmp_path}/main.py", status=1).stderr
    assert "line 2" in said and "no module named 'absent'" in said
    assert "Traceback" not in said and "cable" not in said


def test_an_stm32_keeps_its_debug_clock_while_it_sleeps(tmp_path):
    need(*PILL)
    (tmp_path / "debug.c").write_text(
        '#include "port.h"\n'
        "int main(void) { port_init(); for (;;) { port_read(); port_write(*(volatile uint32_t *)0xE0042004); } }"
    )
    with open_port(f"renode://bluepill?image={image('bluepill', [tmp_path / 'debug.c'])}", 115200, 30) as port:
        port.timeout = 1
        assert next(filter(None, (port.write(b"?") and port.read(1) for _ in range(30)))) == b"\1"
    listing = subprocess.run(["arm-none-eabi-objdump", "-d", image("bluepill")], capture_output=True, text=True)
    assert re.findall(r"\twfi\n.*\t.*\t(\w+)\t", listing.stdout) == ["isb"]


@pytest.mark.parametrize(
    ("url", "command"),
    [
        ("qemu://stm32f405", "apt-get install --no-install-recommends qemu-system-arm gcc-arm-none-eabi"),
        ("qemu://rv32", "qemu-system-misc gcc-riscv64-unknown-elf"),
        ("simavr://uno", "gcc-avr avr-libc"),
        ("micropython://", "conda install"),
        ("renode://esp32", "conda install -c conda-forge renode-cli"),
    ],
)
def test_a_missing_tool_gives_the_command_that_installs_it(url, command, tmp_path, monkeypatch):
    monkeypatch.setenv("PATH", str(tmp_path))
    with pytest.raises(nibblemi.DeviceError, match=command):
        nibblemi.connect(url)


@pytest.mark.parametrize(
    ("url", "message"),
    [
        ("qemu://uno", "not an emulated board.*simavr://uno"),
        ("qemu://stm32f405?ram=8K", "takes image, not ram"),
        ("qemu://stm32f405?image=absent.elf", "not a file"),
        (f"qemu://stm32f405?image={sys.executable}", "not an ELF image for this board"),
    ],
)
def test_a_wrong_url_is_explained(url, message):
    need(*ARM)
    with pytest.raises(nibblemi.NibblemiError, match=message):
        nibblemi.connect(url)


@pytest.mark.parametrize("name", ["sim", "stm32f100"])
def test_emulate_serves_one_client_after_another_on_loopback(name, ranks_right):
    need(*TOOLS.get(name, ()))
    with subprocess.Popen(
        [sys.executable, "-m", "nibblemi", "emulate", name], stdout=subprocess.PIPE, text=True
    ) as board:
        try:
            url = board.stdout.readline().strip()
            assert re.fullmatch(r"socket://127\.0\.0\.1:\d+", url)
            assert ranks_right(url) == ranks_right(url)
        finally:
            board.terminate()


def test_emulate_takes_only_emulated_boards():
    assert "cannot be emulated" in run("emulate", "esp32dev", status=2).stderr
