/* Equal-frequency and equal-width edges of one column. Equal values always share a bin. */
#ifndef EDGES_H
#define EDGES_H

#include "entries.h"

#define MOST_BINS 254 /* so that the code for a missing value is below 255 */

typedef struct {
    unsigned bins;
    bool equal_width;
} bin_rule;

/* The row, from 1, that ends the nth bin. */
INLINE int64_t quantile_row(int64_t total, unsigned nth, unsigned bins) { return (total - 1) * nth / bins + 1; }

/* Midway between two neighbouring values, or as near to that as parts them. */
double edge_between(double below, double above);

/* The nth edge of equal widths, before it is moved to part two values. */
double width_edge(double least, double most, unsigned nth, unsigned bins);

/* Both use up the entries, write up to bins - 1 edges, and return the number of bins. */

/* For a column's distinct values. With no more of them than bins, each gets a bin. */
unsigned cut_distinct(entry *entries, size_t count, bin_rule rule, double *edges);

/* For a column with more distinct values than bins. Entries may repeat a value. */
unsigned cut_entries(entry *entries, size_t count, bin_rule rule, double *edges);

#endif
