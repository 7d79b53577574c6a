/* Weighted values, and sorting them no further than their quantiles need. */
#ifndef ENTRIES_H
#define ENTRIES_H

#include "vectors.h"

#define FEW_ENTRIES 64 /* are as quickly sorted whole */

typedef struct {
    double value; /* not NaN */
    int64_t weight;
} entry;

void sort_entries(entry *entries, size_t count);

/* Puts in their sorted places the entries that hold the given rows (ascending, from 1), all that equal those, and the
 * nearest entry on each side of them. Any other is at least on the right side of these. */
void sort_around(entry *entries, size_t count, const int64_t *rows, size_t row_count);

#endif
