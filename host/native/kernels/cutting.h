/* The bins of every column of a matrix. */
#ifndef CUTTING_H
#define CUTTING_H

#include "edges.h"
#include "matrix.h"

#define FEW_VALUES 32 /* the most distinct values that are counted */

/* The request, and the arrays that take the answer: the fields of Bins in binning.py. */
typedef struct cutting {
    const instruction_set *set;
    bin_rule rule;
    const int64_t *weights; /* above 0, for each row; NULL if all are 1 */
    double *edges;
    uint8_t *counts;
    bool *has_missing, *are_codes;
    uint8_t *distinct;
    matrix codes; /* a row for each column; with no columns if the codes are not wanted */
    /* If not NULL, a second request, for FEW_VALUES bins. It is met from the same reading, but only for the columns
     * that have too many values for the first and few enough for the second. It needs `codes` in both. */
    const struct cutting *by_value;
} cutting;

/* Compressed columns, whose other rows are 0. */
typedef struct {
    const int64_t *starts;
    const uint32_t *rows;
    const double *values;
    size_t columns;
    int64_t total; /* the weight of all the rows */
} sparse_matrix;

/* False if memory runs out. */
bool cut_matrix(const cutting *job, const matrix *m);
bool cut_sparse(const cutting *job, const sparse_matrix *m);

#endif
