"""Prints the table of boards for docs/boards.md, with the flash and stack that each image takes.

    python tools/board_sizes.py [PLATFORMIO_BUILD_FOLDER]

Images are built with the compilers on PATH, or taken from a folder such as .pio/build. The stack figure is a bound
from the machine code: the deepest chain of calls from the start, and the deepest interrupt on top of it. The exit
status is 1 if that does not fit.
"""

import re
import subprocess
import sys
from pathlib import Path
from typing import NamedTuple

from suites import markdown

from nibblemi.boards import BOARDS, Board
from nibblemi_sim.images import build_needs, flash_image, image

ARM_EXCEPTION_FRAME = 36
CALL = re.compile(r"\t(?:r?call|r?jmp|b\S*)\t.*?(\w+) <[^+>]+>")
# What each of the library's functions calls through a pointer.
POINTED_TO = {
    "lay_out": {"size_job"},
    "nmi_push": {"take_row"},
    "nmi_get_counts": {"copy_table"},
    "nmi_rank_step": {"copy_table", "plan_pass"},
    "nmi_job_take": {"start"},
}
AVR_SAVED_REGISTERS = 18


class Sizes(NamedTuple):
    flash: int
    stack: int
    stack_room: int


def avr_frame(code: str, return_address: int) -> int:
    size = return_address * (1 + len(re.findall(r"\trcall\t\.\+0 ", code))) + code.count("\tpush\t")
    if room := re.search(r"\tin\tr29, 0x3e.*\n.*\t(?:sbiw|subi)\tr28, 0x(\w+)(?:.*\n.*\tsbci\tr29, 0x(\w+))?", code):
        size += int(room[1], 16) + 256 * int(room[2] or "0", 16)
    # Under -mcall-prologues, X holds the room for locals, and the jump skips a push for each register that is not used.
    if shared := re.search(r"r26, 0x(\w+).*\n.*r27, 0x(\w+)(?:.*\n){3}.*<__prologue_saves__(?:\+0x(\w+))?>", code):
        size += int(shared[2] + shared[1], 16) + AVR_SAVED_REGISTERS - int(shared[3] or "0", 16) // 2
    return size


def arm_frame(code: str) -> int:
    saved = re.findall(r"\t(?:push(?:\.w)?\t|stmdb\tsp!, )\{(.+?)\}", code)
    reserved = re.findall(r"\tsub(?:w|\.w)?\tsp, (?:sp, )?#(\d+)", code) + re.findall(r"\[sp, #-(\d+)\]!", code)
    return sum(4 * len(registers.split(",")) for registers in saved) + sum(map(int, reserved))


def measure(board: Board, elf: Path) -> Sizes:
    """For an STM32 or AVR board. Arduino's Serial also calls through pointers, but is shallow."""

    def binutil(name: str, *arguments: str) -> str:
        program = str(build_needs(board)[0]).replace("gcc", name)
        return subprocess.run([program, *arguments, elf], capture_output=True, text=True, check=True).stdout

    text, data, bss = map(int, binutil("size").splitlines()[1].split()[:3])
    listing = re.findall(r"^([0-9a-f]+) <(.+)>:\n((?:.+\n)+)", binutil("objdump", "-d"), re.MULTILINE)
    code = {int(address, 16): body for address, _, body in listing}
    addresses = {name: int(address, 16) for address, name, _ in listing}
    mcu = board.settings.get("board_build.mcu")

    return_address = 3 if mcu == "atmega2560" else 2
    frames = {at: avr_frame(body, return_address) if mcu else arm_frame(body) for at, body in code.items()}
    callees = {at: {int(target, 16) for target in CALL.findall(body)} & code.keys() for at, body in code.items()}
    frames[addresses.get("__prologue_saves__", -1)] = 0
    for caller in POINTED_TO.keys() & addresses.keys():
        callees[addresses[caller]] |= {int(address, 16) for address, name, _ in listing if name in POINTED_TO[caller]}

    def depth(function: int, callers: frozenset[int] = frozenset()) -> int:
        """Nothing recurses, but libgcc's loops jump between labels that look like functions."""
        callers |= {function}
        return frames[function] + max((depth(callee, callers) for callee in callees[function] - callers), default=0)

    if mcu:
        interrupt = max(depth(address) for name, address in addresses.items() if name.startswith("__vector_"))
        room = int(board.settings["board_upload.maximum_ram_size"]) - data - bss
        return Sizes(text + data, depth(addresses["main"]) + interrupt, room)
    interrupt = ARM_EXCEPTION_FRAME + depth(addresses["usart2_handler"])
    room = int(re.findall(r"stack_size=(\d+)", board.settings["build_flags"])[0])
    return Sizes(text + data, depth(addresses["reset_handler"]) + interrupt, room)


def main(folder: Path | None) -> int:
    overflows, rows = 0, []
    for name, board in BOARDS.items():
        flash = stack = ""
        if board.esptool:
            flash = "" if folder else f"{flash_image(board, image(name)).stat().st_size:,}"
        elif "board_upload.maximum_ram_size" in board.settings:
            sizes = measure(board, folder / name / "firmware.elf" if folder else image(name))
            flash, stack = f"{sizes.flash:,}", f"{sizes.stack} of {sizes.stack_room}"
            overflows += sizes.stack > sizes.stack_room
        rows.append([board.title, f"`{name}`", board.ram, board.frame, flash, stack, board.verified])
    markdown(["Board", "`--board`", "Job RAM", "Frame", "Flash", "Stack", "Verified"], rows)
    return int(overflows > 0)


if __name__ == "__main__":
    sys.exit(main(Path(sys.argv[1]) if len(sys.argv) > 1 else None))
