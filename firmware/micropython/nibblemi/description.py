"""The description of a job, as docs/reference/protocol.md lays it out."""

HEADER = "<2I6H12B"
HEADER_BYTES = 32
FIELDS = (
    "rows seed features k keep_count tile partners reservoir classes bits relevance_bits log_bits log_table_bits "
    "overflow criterion layout samples chance_last fit_margins calibration_rows"
)
"""Of the header, in order. The log table, the edges, the kept features, `commonest` and the levels follow it."""
