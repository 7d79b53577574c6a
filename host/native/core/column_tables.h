/* Any one table, as a device would have it, from columns in memory. */
#ifndef COLUMN_TABLES_H
#define COLUMN_TABLES_H

#include "../kernels/table_source.h"
#include "nmi_state.h"

typedef struct {
    size_t rows;
    const uint8_t *labels;
    const uint8_t *codes; /* by column; if sparse, those of the stored values */
    /* Only if sparse: where each column's stored values start, their rows, and the code of all its other rows. */
    const int64_t *starts;
    const uint32_t *stored_rows;
    const uint8_t *usual;
    uint8_t *dense;           /* room for two columns */
    const uint8_t *commonest; /* of each column, to count as the compact layout does; else NULL */
    table_source *exact;
} columns;

/* The only code in a feature's column, or NMI_VARIES. */
uint8_t only_code(const columns *data, size_t feature);

/* Counts a feature's table against the class or a held pick into the job's scratch, in column order.
 * Returns whether it holds every row exactly. */
bool count_columns(const columns *data, nmi_state *state, uint16_t feature, uint16_t partner, nmi_counts *counts);

#endif
