"""An export as a MicroPython module, or as JSON."""

import json
import math
from dataclasses import asdict
from typing import Any

from ..fewbit.job import Job
from ..fewbit.logtable import POINT
from ..support.templates import render_source
from .contents import Contents


def python_module(contents: Contents) -> str:
    coded, edges = contents.coded, contents.edges
    return render_source(
        __file__,
        "export.py.jinja",
        **vars(contents),
        names=tuple(coded.names),
        class_names=tuple(coded.classes),
        categories={position: names for position, names in enumerate(coded.quantiser.categories) if names},
        edge_bytes=edges.astype(edges.dtype.newbyteorder("<")).tobytes(),
        settings=contents.job and _settings(contents.job),
        table_point=POINT,
        paper_point=contents.paper_point,
    )


def json_text(contents: Contents) -> str:
    coded, quantiser = contents.coded, contents.coded.quantiser
    learned = contents.job and contents.job.calibration_rows
    edges = [given[:0] if learned else given for given in quantiser.edges]
    features = [
        {
            "index": coded.columns[position],
            "name": name,
            "levels": int(coded.levels[position]),
            "edges": [edge if math.isfinite(edge) else str(edge) for edge in edges[position].tolist()],
            "categories": quantiser.categories[position],
            "has_missing": bool(quantiser.has_missing[position]),
        }
        for position, name in enumerate(coded.names)
    ]
    paper = {"fraction_bits": contents.paper_point, "rows": contents.paper_table}
    document = contents.ranking.to_dict() | {
        "classes": coded.classes,
        "quantiser": features,
        "log_table": {"fraction_bits": POINT, "entries": contents.log_table},
        "paper_table": contents.paper_table and paper,
        "job": contents.job and _settings(contents.job),
        "window": contents.window and asdict(contents.window),
    }
    return json.dumps(document, indent=1, allow_nan=False) + "\n"


def _settings(job: Job) -> dict[str, Any]:
    """By the names that the MicroPython module takes."""
    plain = ("bits", "relevance_bits", "log_bits", "overflow", "criterion", "layout", "seed", "chance_last")
    shape = {"classes": job.shape.classes, "k": job.shape.k, "keep": job.shape.keep}
    optional = {
        "fit_margins": job.fit_margins,
        "calibration_rows": job.calibration_rows,
        "commonest": list(job.commonest),
    }
    given = {name: value for name, value in optional.items() if value}
    return shape | {name: getattr(job, name) for name in plain} | job.capacity | given
