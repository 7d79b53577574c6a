/* Contingency tables from compressed columns, in time that follows the listed rows of x. */
#ifndef SPARSE_H
#define SPARSE_H

#include "store.h"

/* Sets the class or the spare column. False if memory runs out. */
bool sparse_fill(store *s, size_t index, const uint8_t *codes);

/* One of the two columns of a table must be held. This costs a byte a row in a sparse store, else nothing. */
bool store_hold(store *s, size_t feature);
void store_release(store *s, size_t feature);

/* As count_table, into cells that are all 0. */
void sparse_table(const store *s, size_t x, size_t w, bool split, uint32_t *cells);

#endif
