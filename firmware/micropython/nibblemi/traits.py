"""The layouts, a row each, and the other named numbers of a job. The criteria are in criteria.py."""


class LayoutTraits:
    def __init__(
        self,
        number: int,
        modules: str,
        fitted_modules: str = "",
        one_pass: bool = True,
        wide_class_tables: bool = False,
        reduced: bool = False,
    ) -> None:
        self.number = number
        self.modules = modules
        """To be loaded in this order. The last defines `Layout`, a subclass of `tables.Tables`."""
        self.fitted_modules = fitted_modules
        """The same under `fit_margins`, for a layout that keeps a reservoir."""
        self.one_pass = one_pass
        self.wide_class_tables = wide_class_tables
        """Its class tables have 16 bits unless `relevance_bits` says otherwise."""
        self.reduced = reduced
        """Its tables leave out each column's commonest level."""


LAYOUTS = {
    "pairs": LayoutTraits(0, "counters strips layout_pairs"),
    "replay": LayoutTraits(1, "counters strips layout_replay", one_pass=False),
    "sample": LayoutTraits(
        2, "counters strips planes layout_sample", "planes layout_fitted_sample", wide_class_tables=True
    ),
    "compact": LayoutTraits(3, "counters planes layout_compact", wide_class_tables=True, reduced=True),
}

OVERFLOW_RULES = {"rescale": 0, "halve": 1, "halve-cell": 2}

SAMPLE_TYPES = {"": 0, "h": 1, "f": 2}
"""By the type code of the edges' array. A sample has twice as many bytes as this number."""
