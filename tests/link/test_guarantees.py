import re

from support import ROOT


def test_every_guarantee_names_tests_that_exist():
    sources = "".join(path.read_text(encoding="utf-8") for path in (ROOT / "tests").rglob("test_*.py"))
    existing = set(re.findall(r"^def (test_\w+)", sources, re.MULTILINE))
    _, *guarantees = re.split(r"\n\d+\. ", (ROOT / "docs/reference/guarantees.md").read_text(encoding="utf-8"))
    assert guarantees
    for guarantee in guarantees:
        named = set(re.findall(r"`(test_\w+)`", guarantee))
        assert named, guarantee
        assert named <= existing
