/* A matrix of the caller's, in any memory order. */
#ifndef MATRIX_H
#define MATRIX_H

#include "vectors.h"

typedef struct {
    char *first;
    size_t rows, columns;
    ptrdiff_t row_step, column_step; /* bytes */
    size_t item_size;
    char type; /* a format character of Python's struct module */
} matrix;

INLINE void *item_at(const matrix *m, size_t row, size_t column)
{
    return m->first + (ptrdiff_t)row * m->row_step + (ptrdiff_t)column * m->column_step;
}

INLINE bool has_contiguous_columns(const matrix *m) { return m->row_step == (ptrdiff_t)m->item_size || m->rows == 1; }

#endif
