/* Any one table, as a device would have it, from columns in memory. */
#ifndef COLUMN_TABLES_H
#define COLUMN_TABLES_H

#include "column_pair.h"

/* The only code in a feature's column, or NMI_VARIES. */
uint8_t only_code(const columns *data, size_t feature);

/* Counts a feature's table against the class or a held pick into the job's scratch, in column order.
 * Returns whether it holds every row of `data` exactly. */
bool count_columns(const columns *data, nmi_state *state, uint16_t feature, uint16_t partner, nmi_counts *counts);

#endif
