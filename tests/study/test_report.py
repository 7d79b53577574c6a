import csv
from html.parser import HTMLParser

import matplotlib
import pytest

import nibblemi
from support import run

pytestmark = pytest.mark.slow

HOSTILE = [
    "=cmd|' /C calc'!A0",
    "<script>x</script>",
    "a\"b'c",
    "two\nlines",
    r"$\frac{$ $x$",
    "\x1b[2J[red]",
    "温度&amp;",
]
SHOWN = [name.replace("\n", r"\n").replace("\x1b", r"\x1b") for name in HOSTILE]


class Page(HTMLParser):
    def __init__(self, path):
        super().__init__()
        self.tags, self.attributes, self.texts = [], [], []
        self.feed(path.read_text(encoding="utf-8"))

    def handle_starttag(self, tag, attributes):
        self.tags.append(tag)
        self.attributes += attributes

    def handle_data(self, data):
        if data.strip():
            self.texts.append((self.tags[-1], data))

    def within(self, tag):
        return [text for holder, text in self.texts if holder == tag]


@pytest.fixture(scope="module")
def hostile(graded, tmp_path_factory):
    folder = tmp_path_factory.mktemp("hostile")
    X, sites = graded[0].iloc[:, :7].set_axis(HOSTILE, axis=1), ["<i>", "\x1b[1m"] * 600
    options = {"k": 7, "keep": HOSTILE[0], "bits": [4, 8], "seeds": 1}
    study = nibblemi.sweep(X, graded[1], groups=sites, sensors={"<u>": "two*"}, **options)
    study.save_report(folder / "r.html", "<img>.csv", made_by="</pre><script>")
    study.save_csv(folder / "r.csv")
    X.assign(label=graded[1]).to_parquet(folder / "data.parquet")
    return folder, study


def test_hostile_names_stay_text_in_the_report_and_its_plots(hostile):
    page = Page(hostile[0] / "r.html")
    assert not {"script", "img", "i", "u"} & set(page.tags)
    assert set(SHOWN) <= set(page.within("td"))
    assert set(SHOWN) <= set(page.within("text"))
    assert page.within("h1")[0].startswith("<img>.csv")


def test_hostile_names_stay_text_in_the_terminal(hostile):
    path = hostile[0] / "data.parquet"
    output = run("sweep", path, "-k", 7, "--rule", "sample", "--seeds", 1, "--sensor", "[bold]\a=*")
    assert all(line.isprintable() for line in (output.output + str(hostile[1])).split("\n"))
    assert all(name in output.stdout for name in (*HOSTILE[:3], "[red]", r"[bold]\x07"))


def test_a_leading_equals_sign_is_no_formula_in_the_csv(hostile):
    with open(hostile[0] / "r.csv", newline="", encoding="utf-8") as file:
        rows = list(csv.DictReader(file))
    picks = next(row["picks"] for row in rows if row["name"] == "64 bits")
    assert picks.startswith("'=cmd") and all(name in picks for name in HOSTILE)
    assert not any(cell.startswith(("=", "+", "@")) for row in rows for cell in row.values())


def test_report_needs_no_other_file(hostile):
    page = Page(hostile[0] / "r.html")
    assert page.tags.count("svg") == 9
    assert all(value.startswith("#") for name, value in page.attributes if name.endswith(("href", "src")))


def test_report_leads_with_the_recommendation_whatever_matplotlibs_settings(graded, tmp_path):
    study = nibblemi.sweep(*graded, rule="sample", criterion=["mrmr", "cmim"], ram="2K", seeds=1)
    study.save_report(tmp_path / "plain.html")
    with matplotlib.rc_context({"text.usetex": True, "axes.facecolor": "black", "lines.linestyle": ":"}):
        study.save_report(tmp_path / "styled.html")
        assert matplotlib.rcParams["text.usetex"]
    assert (tmp_path / "plain.html").read_bytes() == (tmp_path / "styled.html").read_bytes()
    assert study.recommendation.startswith(Page(tmp_path / "plain.html").within("h2")[0])
