/* The distinct values of a column and their weights, for as long as they are few. */
#ifndef TALLY_H
#define TALLY_H

#include "entries.h"

typedef struct {
    double value;       /* NaN if the place is free */
    int64_t weights[2]; /* rows take turns, so that a run of one value does not wait on one counter */
} tally_place;

typedef struct {
    tally_place *places; /* a hash table */
    unsigned bits; /* of a place's number */
    size_t count, most;
} value_tally;

/* How many places a tally of up to `most` values needs. */
size_t tally_places(size_t most);

void tally_start(value_tally *t, tally_place *places, size_t most);

/* Leaves out NaN. `weights` may be NULL for all 1. */
void tally_add(value_tally *t, const double *values, const int64_t *weights, size_t count);

INLINE bool has_overflowed(const value_tally *t) { return t->count > t->most; }

/* Writes the `count` values. */
void tally_entries(const value_tally *t, entry *out);

#endif
