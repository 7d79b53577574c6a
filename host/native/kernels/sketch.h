/* Finding the few values of a long column that decide its edges, without sorting it.
 *
 * Each value gets a 16-bit key that never falls as the value rises. A histogram of the keys tells which of them hold
 * the quantiles. Only the rows with those keys, or the nearest key on either side, are read again. The keys are fitted
 * to a small sample; if they suit the column badly, more rows are read, and the edges are the same. */
#ifndef SKETCH_H
#define SKETCH_H

#include "edges.h"
#include "matrix.h"

#define MOST_KEYS (2 * KEY_OCTAVES * 1024 + 1)

typedef struct {
    key_rule rule;
    uint16_t *keys;     /* one for each row */
    double least, most; /* of the finite values; only equal widths need them */
    bool has_missing;
} sketch;

/* One thread's, for one column at a time. */
typedef struct {
    int64_t weights[MOST_KEYS];
    uint8_t wanted[MOST_KEYS];
} key_counts;

void sketch_start(sketch *s, const matrix *m, size_t column, uint16_t *keys);
void sketch_add(sketch *s, const instruction_set *set, bin_rule rule, size_t top, const double *values, size_t count);

/* Writes entries that give the same edges as all the rows would, and returns how many. `weights` may be NULL. */
size_t sketch_entries(const sketch *s, const matrix *m, size_t column, const int64_t *weights, bin_rule rule,
                      key_counts *scratch, entry *out);

#endif
