"""`flash --board micropython` through the real mpremote, to the real interpreter's REPL on a pseudo-terminal."""

import os
import subprocess
import threading
from contextlib import contextmanager
from select import select

import pytest

from support import need, run

pytestmark = pytest.mark.slow


@pytest.fixture
def power_on(new_pty, tmp_path):
    """The board's file system is tmp_path. Two terminals are joined, since each end wants one of its own."""
    need("micropython")
    (tmp_path / "lib").mkdir()
    (host_far, host_near), (board_far, board_near) = new_pty(), new_pty()
    done = threading.Event()

    def relay():
        while not done.is_set():
            for source in select([host_far, board_far], [], [], 0.05)[0]:
                os.write(board_far if source == host_far else host_far, os.read(source, 256))

    @contextmanager
    def boot(*script):
        variables = os.environ | {"MICROPYPATH": f"{tmp_path}/lib", "HOME": str(tmp_path)}
        line = dict.fromkeys(("stdin", "stdout", "stderr"), board_near)
        with subprocess.Popen(["micropython", *script], cwd=tmp_path, env=variables, **line) as board:
            try:
                yield os.ttyname(host_near)
            finally:
                board.kill()

    cable = threading.Thread(target=relay)
    cable.start()
    yield boot
    done.set()
    cable.join()


def test_the_board_serves_at_once_after_a_second_flash_and_after_a_reset(power_on, ranks_right):
    with power_on() as port:
        for _ in range(2):
            assert run("flash", "--board", "micropython", "--port", port).stdout.startswith("micropython answers")
        ranks_right(port)
    with power_on("main.py") as port:
        ranks_right(port)


def test_the_users_own_main_is_kept(power_on, tmp_path):
    (tmp_path / "main.py").write_text("print('mine')")
    with power_on() as port:
        assert "left alone" in run("flash", "--board", "micropython", "--port", port).stderr
    assert (tmp_path / "main.py").read_text() == "print('mine')"


def test_a_main_of_only_comments_counts_as_absent(power_on, ranks_right, tmp_path):
    (tmp_path / "main.py").write_text("# main.py -- for nibblemi\r\n\r\n  # no end of line")
    with power_on() as port:
        assert "left alone" not in run("flash", "--board", "micropython", "--port", port).stderr
    with power_on("main.py") as port:
        ranks_right(port)


def test_a_failure_on_the_board_is_named_without_a_traceback(power_on, tmp_path):
    (tmp_path / "main.py").mkdir()
    with power_on() as port:
        said = run("flash", "--board", "micropython", "--port", port, status=1).stderr
    assert "OSError" in said and "mpremote failed" in said and "Traceback" not in said
