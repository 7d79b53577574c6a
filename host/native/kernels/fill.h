/* Putting codes into a store. */
#ifndef FILL_H
#define FILL_H

#include "matrix.h"
#include "store.h"

typedef enum { FILLED, CODE_TOO_LARGE, FILL_OUT_OF_MEMORY } fill_status;

/* Sets the columns from `first` on. The codes are bytes, with contiguous columns or contiguous rows. Threads may fill
 * different columns at once. */
fill_status store_fill(store *s, size_t first, const matrix *codes);

#endif
