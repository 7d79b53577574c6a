"""The table of boards, against PlatformIO's own reading of it and against the images."""

import pytest
from board_sizes import measure
from platformio.project.config import ProjectConfig

import nibblemi
from nibblemi.boards import BOARDS, DEFAULT_BAUD, find_board
from nibblemi_sim.images import build_needs, image
from support import ROOT, need

BUILT_HERE = [name for name, board in BOARDS.items() if "board_upload.maximum_ram_size" in board.settings]


def test_platformio_reads_the_same_settings():
    assert ProjectConfig.lint(str(ROOT / "platformio.ini")) == {"errors": [], "warnings": []}
    config = ProjectConfig(str(ROOT / "platformio.ini"))
    assert set(config.envs()) == set(BOARDS) - {"rv32", "micropython", "esp32_bare", "esp32c3_bare"}
    assert len(config.default_envs()) == 1
    for name in config.envs():
        for option, value in config.items(env=name):
            words = " ".join(value) if isinstance(value, list) else str(value)
            if option != "extends":
                assert BOARDS[name].settings[option].split() == words.replace("$PIOENV", name).split()


def test_boards_and_host_start_at_the_same_baud_rate():
    assert {board.baud for board in BOARDS.values()} == {DEFAULT_BAUD}


def test_an_unknown_board_is_answered_with_the_list():
    assert find_board("UNO").ram >= 1250
    with pytest.raises(nibblemi.OptionError, match=r"'due'.*uno, mega"):
        find_board("due")


@pytest.mark.parametrize("name", ["esp32s3", "esp32s3_usb"])
def test_the_s3_image_suits_4_mb_of_flash(name):
    options = ProjectConfig(str(ROOT / "platformio.ini")).items(env=name, as_dict=True)
    assert options["board_upload.flash_size"] == "4MB"
    assert (options["board_build.partitions"], options["board_build.flash_mode"]) == ("default.csv", "dio")


@pytest.mark.slow
@pytest.mark.parametrize("name", BUILT_HERE)
def test_the_image_fits_with_stack_to_spare_for_another_compiler(name):
    board = BOARDS[name]
    need(build_needs(board)[0])
    sizes = measure(board, image(name))
    assert sizes.flash <= int(board.settings["board_upload.maximum_size"])
    assert 200 < sizes.stack <= sizes.stack_room / 1.1


def test_the_docs_list_every_board_as_the_table_does():
    rows = [line.strip("| ").split(" | ") for line in (ROOT / "docs/boards.md").read_text().splitlines()]
    for name, board in BOARDS.items():
        assert [board.title, f"`{name}`", f"{board.ram:,}", f"{board.frame:,}", board.verified] in [
            row[:4] + row[-1:] for row in rows
        ]
