/* From values to codes: a value's code is the number of its column's edges below it. */
#ifndef CODES_H
#define CODES_H

#include "matrix.h"

typedef struct {
    const instruction_set *set;
    const double *edges;
    const int64_t *starts;  /* column j has the edges from starts[j] to starts[j + 1] */
    const uint8_t *missing; /* each column's code for NaN */
} coder;

/* `out` has contiguous columns. */
void code_matrix(const coder *c, const matrix *values, const matrix *out);

/* Of a run of one column's values. */
void code_values(const coder *c, size_t column, const double *values, size_t count, uint8_t *out);

/* Adds each code's row to table[code * classes + its label]. `rows` may be NULL for 0, 1, 2...; `weights` for all 1. */
void add_to_class_table(const uint8_t *codes, const uint32_t *rows, size_t count, const uint8_t *labels,
                        const int64_t *weights, size_t classes, int64_t *table);

#endif
