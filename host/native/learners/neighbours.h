/* The nearest training rows of each test row, on many subsets of the same columns; and their vote. */
#ifndef NEIGHBOURS_H
#define NEIGHBOURS_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

typedef struct {
    const float *train, *test; /* centred near 0, row-major, `columns` wide */
    size_t train_rows, test_rows, columns;
    size_t k; /* 1 to train_rows */
} knn_job;

/* Fills `nearest` (count x test_rows x k) with training rows, the nearest first, for `count` subsets of `size` columns
 * each. Of equally near rows the earlier is nearer. False if memory ran out. */
bool knn_search(const knn_job *job, const int32_t *subsets, size_t count, size_t size, int32_t *nearest);

/* The class that `k` training rows vote for. A vote weighs one over its class's divisor; a tie goes to the first. */
int32_t knn_vote(const int32_t *rows, size_t k, const int32_t *labels, const int64_t *divisors);

#endif
