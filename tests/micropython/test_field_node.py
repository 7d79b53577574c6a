"""examples/micropython/field_node.py, in the real interpreter."""

import re
import shutil

import pytest

import nibblemi
import oracle
from support import ROOT, need, output_of, run

pytestmark = pytest.mark.slow

EXAMPLE = ROOT / "examples/micropython/field_node.py"

# Whatever was written before the cut stays in the file, and nothing that comes after it is done.
POWER_CUTS = """
import random
from array import array
import field_node

class PowerCut(BaseException):
    pass

class CutFile:
    def __init__(self, name, mode):
        self.file, self.left = open(name, mode), cut
    def __enter__(self):
        return self
    def __exit__(self, *_):
        self.file.close()
    def write(self, data):
        written = self.file.write(data[: self.left])
        self.left -= written
        if not self.left:
            raise PowerCut
        return written

def take(node, count, labelled):
    samples = array("h", [0] * 4)
    for _ in range(count):
        truth = field_node.read_sensors(samples)[0]
        node.take(samples, truth if labelled else None)

def cut_the_next_save_at_every_byte(node):
    global cut
    old, new, number = field_node.Node().selector.save(), node.selector.save(), node.last_save
    assert old != new
    for cut in range(len(new) + 1):
        field_node.open = CutFile
        try:
            node.save()
        except PowerCut:
            pass
        del field_node.open
        woken = field_node.Node()
        wanted = (number + 1, new) if cut == len(new) else (number, old)
        assert (woken.last_save, woken.selector.save()) == wanted, cut
    print("cuts", cut + 1)
    return woken

random.seed(1)
field_node.print = lambda *_: None
node = field_node.Node()
take(node, 1100, False)
node = cut_the_next_save_at_every_byte(node)
take(node, 899, False)
node.selector.end_calibration()
node = cut_the_next_save_at_every_byte(node)
take(node, 75, True)
cut_the_next_save_at_every_byte(node)
"""


@pytest.fixture
def board(tmp_path):
    """Runs a script beside the example, and the job that its first lines ask for."""
    command = EXAMPLE.read_text().split("nibblemi export")[1].split("-o job.py")[0]
    run("export", *command.replace("\\\n#", "").split(), "-o", tmp_path / "job.py")
    shutil.copy(EXAMPLE, tmp_path)

    def power_up(script, program="micropython", heap="4M"):
        need(program)
        command = oracle.interpreter_command(program, script, f"{oracle.FOLDER}:{tmp_path}", heap)
        return output_of(*command, cwd=tmp_path)

    return power_up


def test_it_calibrates_learns_wakes_and_predicts_in_a_small_heap(board, tmp_path):
    script = "import random, field_node; random.seed({0}); field_node.run({0})"
    first = board(script.format(12_000))
    second = board(script.format(300), "micropython32", heap="80K")
    last_ranking = re.findall(r"\d+ labels.*", first)[-1]
    assert second.splitlines()[0] == last_ranking
    assert set(last_ranking.split()[-2:]) == {"vibration", "current"}
    right, predictions = map(int, re.search(r"(\d+) of (\d+)", second).groups())
    assert right >= 0.9 * predictions > 250
    newer = max((nibblemi.Node.load(file.read_bytes()) for file in tmp_path.glob("*.nmi")), key=lambda node: node.rows)
    assert newer.rank().names == last_ranking.split()[-2:]


def test_with_power_cut_at_every_byte_of_a_save_it_wakes_with_the_old_state_or_the_new(board):
    cuts = [int(count) for count in re.findall(r"cuts (\d+)", board(POWER_CUTS))]
    assert len(cuts) == 3 and cuts[0] > 1024 and min(cuts) > 200
