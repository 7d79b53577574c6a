/* C4.5 on binned data, after Quinlan, "C4.5: Programs for Machine Learning" (1993), chapters 2 to 4. */
#ifndef TREE_H
#define TREE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define TREE_UNKNOWN 255 /* the code of a missing value */
#define TREE_LEAF (-1)   /* in place of a feature */
#define TREE_MAX_DEPTH 1000
#define TREE_SHARE_BITS 15 /* a fitted tree's shares and votes are fractions of 2^15 */

typedef struct {
    const uint8_t *codes;  /* rows x features; each is below its feature's levels, or TREE_UNKNOWN */
    const uint8_t *levels; /* per feature */
    size_t rows, features, classes;
    bool binary; /* a test has two branches, and not one for each level */
} tree_data;

/* A row, or the fraction of it that reached a node. */
typedef struct {
    double weight;
    uint32_t row, label;
} tree_case;

typedef struct {
    int32_t feature;
    int32_t first;     /* its children follow each other */
    int32_t low, high; /* in a binary tree, the levels that take the second branch */
} tree_node;

static inline size_t tree_branches(const tree_data *data, int32_t feature) {
    return data->binary ? 2 : data->levels[feature];
}

/* The branch that a code takes; for an unknown value, the number of branches. */
static inline size_t tree_branch(const tree_data *data, tree_node test, uint8_t code) {
    if (code >= data->levels[test.feature]) return tree_branches(data, test.feature);
    if (data->binary) return test.low <= code && code <= test.high;
    return code;
}

typedef struct {
    tree_data data;
    const uint8_t *ordered;     /* for a binary tree: per feature, whether its levels are bins and not categories */
    double min_rows;            /* that two branches of a test must each have */
    double min_errors;          /* a node with fewer is not split */
    double confidence, deviate; /* of pruning, and the normal deviate with that upper tail */
    tree_node *nodes;           /* the root comes first; pruning leaves unreachable ones */
    double *counts;             /* nodes x classes */
    size_t size, capacity;      /* in nodes */
    bool out_of_memory;         /* once set, the tree is meaningless */
} tree;

/* grow.c and prune.c. Both reorder the cases. The caller frees `nodes` and `counts`. */
void tree_grow(tree *t, tree_case *cases, size_t count);
void tree_prune(tree *t, tree_case *cases, size_t count);

/* predict.c */
typedef struct {
    const int32_t *feature, *first;
    const uint8_t *ranges; /* for a binary tree: per node, low and high */
    const uint16_t *share; /* per node: its part of its parent's training rows */
    const uint16_t *votes; /* nodes x classes */
} fitted_tree;

/* Adds each row's votes, fractions of 2^30, to `totals` (rows x classes). */
void tree_predict(const fitted_tree *t, const tree_data *data, uint32_t *totals);

/* cases.c: what growing and pruning share. */
typedef struct {
    double rows, errors; /* errors if all are called the commonest class */
} tree_tally;

/* The cases that reach a node. The last `shared` of them are its parent's `unknown` ones, weighed by `share`. */
typedef struct {
    tree_case *cases;
    size_t count, shared;
    const tree_case *unknown;
    double share;
} tree_arrivals;

/* Fills `counts` with the weight of each class. */
tree_tally tree_count(const tree *t, tree_arrivals in, double *counts);

typedef double tree_visitor(tree *t, int32_t node, tree_arrivals in, void *context);

/* Visits each child of `node` with the cases of its branch, and with its share of those whose value is unknown.
 * Returns the sum of the visits. */
double tree_descend(tree *t, int32_t node, tree_arrivals in, tree_visitor *visit, void *context);

#endif
