/* The distinct values of a column and their weights, for as long as they are few. */
#ifndef TALLY_H
#define TALLY_H

#include "entries.h"

typedef struct {
    entry *places; /* a hash table; a weight of 0 marks a free place */
    unsigned bits; /* of a place's number */
    size_t count, most;
} value_tally;

/* How many entries a tally of up to `most` values needs. */
size_t tally_places(size_t most);

void tally_start(value_tally *t, entry *places, size_t most);

/* Leaves out NaN. `weights` may be NULL for all 1. */
void tally_add(value_tally *t, const double *values, const int64_t *weights, size_t count);

INLINE bool has_overflowed(const value_tally *t) { return t->count > t->most; }

/* Moves the `count` values to the start of the places. This ends the tally. */
entry *tally_entries(value_tally *t);

#endif
