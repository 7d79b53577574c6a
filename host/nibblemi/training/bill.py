"""What to count in a model, for an estimate of its cost. Each item has a price for each CPU, in costs.json."""

import math
from collections import Counter
from typing import NamedTuple

from .. import _windows
from ..data.windows.catalogue import ACCUMULATORS, STATISTICS
from ..data.windows.extractor import Extractor
from ..data.windows.library import functions_behind
from .linear import LinearModel
from .model import Model
from .sampling import Rows, Windows

KNOWN = "known byte"
"""Tables and state, whose size needs no measuring. Its price is 1."""

# The compiler unrolls loops over so few inputs, and keeps those in registers.
FEW_INPUTS = 3
MANY_INPUTS = 9
# Different kinds of feature call these. With a second caller they are no longer inlined.
SHARED_FUNCTIONS = ("log2", "multiply", "average", "std", "quarter", "central_moments")
# Statistics by the stack that they take, most first. Beside a deep one, the others matter little.
DEEP = ("corr", "skew", "kurtosis", "peak", "band")
SHALLOW = ("std", "rms", "step", "centred", "max_step", "range", "quarter", "mean", "crossings", "max", "min")

Counts = dict[str, float]


class Bill(NamedTuple):
    instructions: Counts
    ram: Counts
    flash: Counts


def bill(model: Model) -> Bill:
    inputs, classifier = len(model.features), model.classifier
    shape = f"{classifier.kind} of {'windows' if isinstance(model.sampling, Windows) else 'rows'}"
    size = f"{shape}, {inputs if inputs <= FEW_INPUTS else 'many' if inputs >= MANY_INPUTS else 'some'} inputs"
    instructions: Counts = {"answer": 1, f"input to {shape}": inputs}
    flash: Counts = {size: 1, f"input to {shape}": inputs}
    ram: Counts = {size: 1, KNOWN: 0}
    if inputs > FEW_INPUTS:
        ram |= {KNOWN: 2 * inputs, "odd inputs": inputs % 2}
    if isinstance(classifier, LinearModel):
        instructions |= {"weight": classifier.weights.size, "class": len(classifier.biases)}
        flash[KNOWN] = classifier.weights.nbytes + classifier.biases.nbytes
    else:
        instructions["test"] = classifier.depth
        flash[KNOWN] = classifier.tests.nbytes

    if isinstance(model.sampling, Windows):
        code = _WindowCode(model, model.sampling)
        ram[KNOWN] += code.state_bytes()
        return Bill(instructions | code.instructions(), ram | code.stack(), flash | code.flash())
    # A category is known to be 0 or 1, so the compiler drops its range check.
    numbers = sum(Rows.category(feature) is None for feature in model.features.values())
    checks = {"number": numbers, "shared check": numbers * (numbers > FEW_INPUTS)}
    return Bill(instructions | checks, ram | {f"{size}, shared check": numbers > FEW_INPUTS}, flash | checks)


class _WindowCode:
    """The part of a header that turns samples into features."""

    def __init__(self, model: Model, windows: Windows) -> None:
        extractor = Extractor(list(model.features.values()))
        rows = [STATISTICS[feature[1]] for feature in extractor.features]
        self.model, self.windows = model, windows
        self.channels, self.buffers = len(extractor.channels), len(extractor.buffered)
        self.frames, self.frame_length, self.frame_size = _windows.framing(windows.kept)
        self.accumulators = Counter(part.kind for part in extractor.parts)
        self.statistics = Counter(row.kind for row in rows)
        self.callers = Counter(name for row in rows for name in functions_behind(row.value))
        self.sums_bytes = 2 + sum(ACCUMULATORS[kind].size * count for kind, count in self.accumulators.items())

    def instructions(self) -> Counts:
        windows, frames, size = self.windows, self.frames, self.frame_size
        transforms = self.buffers * frames
        counts: Counts = {
            "sample": windows.kept,
            "skipped sample": max(windows.step - windows.kept, 0),
            "channel": windows.kept * self.channels,
            "cleared byte": self.sums_bytes,
            # Each call saves the registers that the window's last call needs.
            "call with a spectrum": windows.step * (self.buffers > 0),
            "call with several inputs": windows.step * (len(self.model.features) > 1),
            "frame": transforms,
            "frame sample": transforms * self.frame_length,
            "bin": transforms * size,
            "butterfly": transforms * size / 4 * math.log2(size / 2),
            "band of a frame": self.accumulators["levels"] * frames,
        }
        if windows.overlap:
            counts |= {"ring sample": windows.kept + windows.kept_step, "ring": windows.kept_step * self.channels}
        steps = {"levels": frames * size / 32, "tone": frames * size / 2}
        for kind, count in self.accumulators.items():
            counts[f"update {kind}"] = updates = count * steps.get(kind, windows.kept)
            # The compiler inlines a function that is called once.
            counts[f"call {kind}"] = updates * (count > 1)
        return counts | {f"read {kind}": count for kind, count in self.statistics.items()}

    def state_bytes(self) -> int:
        sums = self.sums_bytes + 2 * (self.buffers > 0 and self.frames > 1)
        ring = 2 * self.windows.kept * self.channels + 4
        gap = 4 * (self.windows.step > self.windows.length)
        last = 2 * self.channels * self.model.holds_last
        return sums + 2 * self.frame_size * self.buffers + ring * self.windows.overlap + gap + last

    def stack(self) -> Counts:
        """The deepest call, and what makes its caller save registers. Also the state's padding."""
        deepest = next(kind for kind in DEEP + SHALLOW if kind in self.statistics)
        alignment = max(ACCUMULATORS[kind].alignment for kind in self.accumulators)
        counts: Counts = {
            f"deepest {deepest}": 1,
            f"deepest {deepest}, of several": len(self.model.features) > 1,
            "ring": self.windows.overlap,
            "several channels": self.channels > 1,
            "many channels": max(self.channels - 3, 0),
            "padding": -self.sums_bytes % alignment,
            "stride": self.windows.stride > 1,
            "padding after a stride": alignment * (self.windows.stride > 1),
        }
        others = dict.fromkeys(self.statistics, 1) | self._not_inlined()
        return counts | {f"{item}{', beside a deep one' * (deepest in DEEP)}": count for item, count in others.items()}

    def flash(self) -> Counts:
        updates = [ACCUMULATORS[kind].update for kind in self.accumulators] + ["nmi_window_transform"] * self.buffers
        counts: Counts = {
            "window": 1,
            "channel": self.channels,
            "buffer": self.buffers,
            "several buffers": self.buffers > 1,
            "stride": self.windows.stride > 1,
            "ring": self.windows.overlap,
        }
        counts |= dict.fromkeys(set(self.callers).union(*map(functions_behind, updates)), 1)
        counts |= {f"each {kind}": count for kind, count in (self.accumulators | self.statistics).items()}
        return counts | self._not_inlined()

    def _not_inlined(self) -> Counts:
        repeated = [f"several {kind}" for kind, count in (self.accumulators | self.statistics).items() if count > 1]
        shared = [f"shared {name}" for name in SHARED_FUNCTIONS if self.callers[f"nmi_window_{name}"] > 1]
        return dict.fromkeys(repeated + shared, 1)
