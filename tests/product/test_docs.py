"""Runs the examples in the README and the docs."""

import re
import shlex
import sys
from importlib.metadata import version

import make_api
import pytest

from offline_pio import run_offline
from support import ROOT, need, output_of, run

PAGES = [*sorted(ROOT.glob("*.md")), *sorted((ROOT / "docs").rglob("*.md"))]


def blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", page.read_text(), re.DOTALL | re.MULTILINE)


def commands(page):
    return [shlex.split(line, comments=True) for block in blocks(page, "sh") for line in block.splitlines()]


@pytest.fixture
def folder(tmp_path, monkeypatch):
    """Like the source folder, but writable without harm."""
    (tmp_path / "examples").symlink_to(ROOT / "examples")
    monkeypatch.chdir(tmp_path)
    return tmp_path


@pytest.mark.slow
@pytest.mark.parametrize("page", [page for page in PAGES if blocks(page, "python")], ids=lambda page: page.name)
def test_python_examples_run(page, folder):
    script = "".join(blocks(page, "python")) + "print('done')"
    assert output_of(sys.executable, "-c", script, cwd=folder).endswith("done\n")


@pytest.mark.slow
def test_the_readmes_commands_run(folder):
    """An emulated STM32 stands in for the board. test_install.py installs, and `make test` is what is running."""
    need("make", "unshare", "arm-none-eabi-gcc", "qemu-system-arm")
    for program, *arguments in commands(ROOT / "README.md"):
        if [program, *arguments] == ["make", "demo"]:
            assert "identical" in output_of("make", "--old-file=install", "demo", cwd=ROOT)
        elif arguments[0] == "flash":
            built = run_offline(
                [sys.executable, "-m", program, *arguments, "--build-only"], folder, XDG_CACHE_HOME=folder
            )
            assert built.returncode == 0, built.stderr
        elif program == "nibblemi":
            assert run(*("qemu://stm32f405" if word == "auto" else word for word in arguments)).stdout
        else:
            assert [program, arguments[0]] in (["make", "test"], ["pip", "install"])


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for target, anchor in re.findall(r"\]\((?!http)([^)#]*)(?:#([^)]*))?\)", page.read_text()):
        linked = page.parent / target if target else page
        assert linked.exists(), target
        if anchor:
            headings = re.findall(r"^#+ (.*)", linked.read_text(), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings]


@pytest.mark.slow
def test_every_name_in_the_docs_works_after_a_plain_import():
    on_the_host = [page for page in PAGES if page.name not in ("micropython.md", "CONTRIBUTING.md")]
    text = "".join(page.read_text() for page in on_the_host)
    names = set(re.findall(r"(?<![\w/<\"])nibblemi(?:\.[A-Za-z_]\w*)+", text)) - {"nibblemi.h"}
    assert len(names) > 15
    # Each in an interpreter of its own would be slow; those of a module come first, before anything has loaded it.
    check = "; ".join(sorted(names, key=lambda name: -name.count(".")))
    script = f"import nibblemi; {check}; print(nibblemi.__version__)"
    assert output_of(sys.executable, "-c", script, cwd=ROOT).strip() == version("nibblemi")


@pytest.mark.slow
def test_the_api_reference_is_what_the_docstrings_say():
    assert make_api.TARGET.read_text() == make_api.page(), "run python tools/make_api.py"
