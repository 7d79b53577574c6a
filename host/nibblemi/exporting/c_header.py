"""An export as a header, for C99 and C++."""

import numpy as np

from ..fewbit.job import Job
from ..fewbit.logtable import POINT
from ..support.templates import render_c, window_prefixes
from .contents import Contents


def c_header(contents: Contents, prefix: str) -> str:
    coded, job, window = contents.coded, contents.job, contents.window
    windows = []
    if window:
        from ..data import window_c

        picks_prefix, all_prefix = window_prefixes(prefix)
        if contents.gathered:
            windows.append(
                ("The picks, in column order,", window_c(window, [name for _, name in contents.gathered], picks_prefix))
            )
        if job:
            windows.append(("All the features of the job,", window_c(window, coded.names, all_prefix)))
    return render_c(
        __file__,
        "export.h.jinja",
        prefix,
        **vars(contents),
        gathered=contents.gathered,
        sample_type={"float32": "float", "int16": "int16_t"}[contents.samples],
        edges=[[_literal(edge) for edge in edges] for edges in contents.edges_by_feature],
        windows=windows,
        config=job and c_config(job, prefix),
        table_point=POINT,
        paper_point=contents.paper_point,
    )


def c_config(job: Job, prefix: str) -> str:
    """PREFIX_config and PREFIX_RAM_BYTES. It refers to PREFIX_levels, and to any PREFIX_log_table and PREFIX_edges."""
    enums = {"overflow": job.overflow, "criterion": job.criterion}
    enums |= {"layout": f"layout_{job.layout}", "samples": f"sample_{job.samples}"}
    values = {name: f"{value}U" for name, value in job.config.items()}
    values |= {name: f"NMI_{value}".upper().replace("-", "_") for name, value in enums.items()}
    return render_c(__file__, "config.h.jinja", prefix, job=job, values=values)


def _literal(edge: np.generic) -> str:
    if isinstance(edge, np.integer):
        return str(edge)
    if np.isfinite(edge):
        return f"{edge!s}f"
    # A freestanding build has no math.h.
    return f"({0.0 if np.isnan(edge) else np.sign(edge)}f / 0.0f)"
