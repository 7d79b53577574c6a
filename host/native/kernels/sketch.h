/* Finding the few values of a long column that decide its edges, without sorting it.
 *
 * Each value gets a 16-bit key that never falls as the value rises. A histogram of the keys tells which of them hold
 * the quantiles. Only the rows with those keys, or the nearest key on either side, are read again. The keys are fitted
 * to a small sample; if they suit the column badly, more rows are read, and the edges are the same. The keys also give
 * the codes of all the other rows. */
#ifndef SKETCH_H
#define SKETCH_H

#include "edges.h"
#include "keys.h"
#include "matrix.h"

#define MOST_STEP_BITS 10
#define MOST_KEYS ((2 * KEY_OCTAVES << MOST_STEP_BITS) + 1)

typedef struct {
    const matrix *values;
    size_t column;
    key_rule rule;
    uint16_t *keys;     /* one for each row */
    double least, most; /* of the finite values; only equal widths need them */
    bool has_missing;
    bool draft_holds; /* sketch_entries drafted codes that are right if every quantile gets an edge of its own */
} sketch;

/* One thread's, for one column at a time. */
typedef struct {
    int64_t weights[MOST_KEYS];
    uint8_t codes[MOST_KEYS];
} key_tables;

void sketch_start(sketch *s, const matrix *values, size_t column, uint16_t *keys);
void sketch_add(sketch *s, const instruction_set *set, bin_rule rule, size_t top, const double *values, size_t count);

/* Writes entries that give the same edges as all the rows would, and returns how many. `weights` may be NULL.
 * It also drafts a code for each row. */
size_t sketch_entries(sketch *s, const int64_t *weights, bin_rule rule, key_tables *scratch, entry *out,
                      uint8_t *codes);

/* Drafts the codes for other edges, which make `bins` bins. */
void sketch_draft_codes(const sketch *s, const double *edges, unsigned bins, key_tables *scratch, uint8_t *codes);

/* Fills in the codes that a draft left open. */
void sketch_finish_codes(const sketch *s, const instruction_set *set, const double *edges, unsigned bins,
                         uint8_t *codes);

#endif
