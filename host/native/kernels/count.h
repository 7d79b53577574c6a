/* The contingency table of two columns of a store. */
#ifndef COUNT_H
#define COUNT_H

#include "store.h"

/* One thread's scratch. */
typedef struct {
    const store *store;
    uint64_t *masks;   /* for count_pairs; the start of the one block */
    uint32_t *cells;   /* the result */
    uint32_t *blank;   /* a table that is all 0 between calls */
    uint16_t *numbers; /* the cell of each row */
} counter;

/* A counter for tables of up to `cells` cells, and for any call of count_occupied. False if memory runs out. */
bool counter_init(counter *c, const store *s, size_t cells);
void counter_free(counter *c);

/* Leaves in c->cells the rows with x = a and w = b at [a * w.levels + b]; if split, such a table for each class.
 * In a sparse store, x or w must be held. */
void count_table(counter *c, size_t x, size_t w, bool split);

/* About how long that takes in a store of planes, in units of counting one row. */
float table_cost(const store *s, size_t x, size_t w, bool split);

/* For tables with more cells than rows: leaves the counts above 0 in c->cells, and returns how many there are. */
size_t count_occupied(counter *c, size_t x, size_t w, bool split);

/* Whether count_occupied is the one to use. */
INLINE bool mostly_empty(const store *s, size_t cells) { return !is_sparse(s) && cells > 2 * s->rows + 64; }

/* Fills the margins of a column whose planes are set. */
void count_margins(counter *c, size_t index);

#endif
