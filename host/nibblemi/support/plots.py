"""The style of the reports' plots, as SVG whose text stays text."""

import io
import warnings
from collections.abc import Callable
from typing import Any

import matplotlib
from markupsafe import Markup
from matplotlib.axes import Axes
from matplotlib.figure import Figure

# Okabe and Ito's colours, which colour-blind readers can tell apart, each with its own marker for print.
PALETTE = (
    ("#0072b2", "o"),
    ("#009e73", "s"),
    ("#d55e00", "D"),
    ("#cc79a7", "^"),
    ("#e69f00", "v"),
    ("#56b4e9", "P"),
    ("#000000", "X"),
)
INK, FAINT, GRID = "#1c2430", "#667080", "#e6e9ee"

_RC: Any = {
    "svg.fonttype": "none",
    "svg.hashsalt": "nibblemi",
    "text.parse_math": False,
    "text.usetex": False,
    "font.size": 9.5,
    "font.sans-serif": ["DejaVu Sans"],
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.grid": True,
    "axes.axisbelow": True,
    "axes.formatter.useoffset": False,
    "grid.color": GRID,
    "legend.frameon": False,
    "lines.markersize": 4.5,
    "lines.linewidth": 1.6,
} | dict.fromkeys(("axes.edgecolor", "axes.labelcolor", "xtick.color", "ytick.color"), FAINT)


def svg(draw: Callable[[Axes], object], size: tuple[float, float] = (4.4, 3.1), **rc: Any) -> Markup:
    """One plot, in this style whatever the user's own matplotlib settings are."""
    with matplotlib.rc_context(), warnings.catch_warnings():
        # The browser draws the text, with its own fonts.
        warnings.filterwarnings("ignore", "Glyph .* missing|Matplotlib currently does not support")
        matplotlib.rcdefaults()
        matplotlib.rcParams.update(_RC | rc)
        figure, text = Figure(size, layout="tight"), io.StringIO()
        draw(figure.add_subplot())
        metadata = dict.fromkeys(("Creator", "Date", "Format", "Type"))
        figure.savefig(text, format="svg", transparent=True, metadata=metadata)
    return Markup(text.getvalue()[text.getvalue().index("<svg") :])
