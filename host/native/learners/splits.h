/* The two ways to choose a node's test. Each gives a leaf if no test is worth making, and leaves `first` unset. */
#ifndef SPLITS_H
#define SPLITS_H

#include "tree.h"

/* Sums of fractional weights that should be equal differ by less than this. */
#define ROUNDING 1e-6
/* A gain, in nats a row, or a count of errors, that is this near another is as good. */
#define NEGLIGIBLE 1e-3

/* multiway.c: a branch for each level, by gain ratio. */
typedef struct multiway_workspace multiway_workspace;

/* NULL if memory ran out. */
multiway_workspace *multiway_new(const tree_data *data);
void multiway_free(multiway_workspace *w);

/* `counts` and `rows` are the weights of the cases, by class and in all. The children of one test share
 * `*unknown_lines`, which starts as NULL and which the caller frees. */
tree_node multiway_test(const tree *t, multiway_workspace *w, tree_arrivals in, const double *counts, double rows,
                        double **unknown_lines);

/* binary.c: two branches, by information gain. */
#define BINARY_LINE 256
#define BINARY_BATCH 8 /* features tabulated in one pass over the cases */

/* One class's weight at each level of each feature of a batch. */
typedef double binary_lines[BINARY_BATCH][BINARY_LINE];

/* `lines` has zeros for each class, and is left so. */
tree_node binary_test(const tree *t, binary_lines *lines, tree_arrivals in, const double *counts, int depth);

#endif
