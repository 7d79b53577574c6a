"""A result in sentences and tables, for the terminal, the report and the header."""

from ..support.sheets import Sheet
from ..support.text import byte_size, counted, listed
from .costs import CPUS, Cost
from .findings import Findings
from .model import Model
from .sampling import Windows
from .scores import Scores
from .verification import Verification

# With more classes than this, the confusion matrix is too wide to read.
MOST_IN_MATRIX = 16


def unit(model: Model) -> str:
    return "window" if isinstance(model.sampling, Windows) else "row"


def _kind(model: Model) -> str:
    return "linear model" if model.classifier.kind == "linear" else str(model.classifier)


def description(result: Findings) -> str:
    model, sensors = result.model, ""
    if len(result.all_sensors) > 1:
        sensors = f" from {len(result.sensors)} of {len(result.all_sensors)} sensors ({listed(result.sensors)})"
    window = f", window {model.sampling}" if isinstance(model.sampling, Windows) else ""
    return f"a {_kind(model)} on {counted(len(model.features), 'feature')}{sensors}{window}"


def accuracy_line(result: Findings) -> str:
    scores = result.scores
    return (
        f"Held-out accuracy {scores.accuracy:.3f}; balanced {scores.balanced_accuracy:.3f} "
        f"(standard error {scores.error:.3f}), in {result.folds} that the search did not see."
    )


def cost_line(result: Findings) -> str:
    return f"Estimated for {CPUS[result.budget.cpu].title}: {_cost(result.cost, unit(result.model))}."


def _cost(cost: Cost, each: str) -> str:
    memory = f"{byte_size(cost.ram)} of RAM and {byte_size(cost.flash)} of flash"
    return f"{cost.instructions:,} instructions a {each}, {memory}"


def chance_warning(scores: Scores) -> str:
    return (
        "As far as this data shows, the model is no better than chance: its balanced accuracy of "
        f"{scores.balanced_accuracy:.3f} is not clearly above the {1 / len(scores.confusion):.3f} of guessing. "
        "Check the labels, and record more of each class."
    )


def cautions(result: Findings) -> list[str]:
    scores, model = result.scores, result.model
    found = [chance_warning(scores)] if scores.at_chance else []
    never_right = [name for name, recall in zip(model.classes, scores.recalls, strict=True) if not recall]
    if never_right and not scores.at_chance:
        found.append(f"These classes were never recognised in held-out data: {listed(never_right)}.")
    if model.offset_features:
        found.append(
            f"This model depends on the sensor's offset, through {listed(model.offset_features, 4)}. It can fail on a "
            "sensor that is mounted or calibrated differently. Record in several mountings, or raise --tolerance."
        )
    return found + ([result.drift] if result.drift else [])


def header_remarks(result: Findings) -> list[str]:
    """None holds the user's text, which could end the comment."""
    model = result.model
    remarks = [f"A {_kind(model)} on {counted(len(model.features), 'feature')}.", accuracy_line(result)]
    remarks.append(cost_line(result))
    if result.scores.at_chance:
        remarks.append("WARNING: this model is no better than chance.")
    if model.offset_features:
        remarks.append("It depends on the sensor's offset: mount and calibrate the sensor as in training.")
    return remarks


def classes_sheet(result: Findings) -> Sheet:
    """Each class's recall, and what it was taken for."""
    scores, classes = result.scores, result.model.classes
    rows = []
    for label, (name, counts) in enumerate(zip(classes, scores.confusion, strict=True)):
        wrong = [other for other in (-counts).argsort(kind="stable") if other != label and counts[other]]
        taken_for = listed((f"{classes[other]} ({counts[other]:,})" for other in wrong), 3)
        rows.append([name, f"{counts.sum():,}", f"{scores.recalls[label]:.3f}", taken_for])
    return Sheet(["class", f"{unit(result.model)}s", "recall", "confused with"], rows, ("class", "confused with"))


def confusion_sheet(result: Findings) -> Sheet | None:
    classes, corner = result.model.classes, "true, then predicted"
    rows = [[name, *(f"{n:,}" for n in row)] for name, row in zip(classes, result.scores.confusion, strict=True)]
    return Sheet([corner, *classes], rows, (corner,)) if len(classes) <= MOST_IN_MATRIX else None


def alternatives_sheet(result: Findings) -> Sheet:
    rows = []
    for one in result.alternatives:
        notes = ["uses offsets"] * bool(one.model.offset_features) + ["chosen"] * one.chosen
        rows.append(
            {
                "model": str(one.model.classifier),
                "sensors": listed(one.sensors, 4),
                "window": str(one.model.sampling),
                "features": str(len(one.model.features)),
                "instructions": f"{one.cost.instructions:,}",
                "RAM": byte_size(one.cost.ram),
                "flash": byte_size(one.cost.flash),
                "balanced accuracy": f"{one.balanced_accuracy:.3f}",
                "note": ", ".join(notes),
            }
        )
    needless = {"sensors": len(result.all_sensors) == 1, "window": unit(result.model) == "row"}
    headings = [heading for heading in rows[0] if not needless.get(heading)]
    return Sheet(headings, [[row[heading] for heading in headings] for row in rows], ("model", "sensors", "note"))


def verification_line(verification: Verification, model: Model) -> str:
    agreed = f"{verification.agreed:,} of {counted(verification.replayed, unit(model))}"
    return f"{verification.port} and Python agree on {agreed}."


def verification_sheet(verification: Verification, model: Model) -> Sheet:
    costs = {"measured": verification.measured, "estimated": verification.estimated}
    headings = ["cost", f"instructions a {unit(model)}", "RAM bytes", "flash bytes"]
    return Sheet(headings, [[name, *(f"{value:,}" for value in cost)] for name, cost in costs.items()], ("cost",))


def sections(result: Findings) -> list[str | Sheet]:
    return [
        alternatives_sheet(result),
        "",
        classes_sheet(result),
        "",
        f"Chose {description(result)}: {listed(result.model.features, 64)}.",
        accuracy_line(result),
        cost_line(result),
        *cautions(result),
    ]
