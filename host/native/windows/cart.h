/* CART with the Gini index, grown best split first, so that the tree holds every smaller one. */
#ifndef CART_H
#define CART_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* Nodes are numbered as they are made. training/tree.py has the same fields. */
typedef struct {
    double gain;       /* by how much its best test lowers the impurity; negative if it has no test */
    int32_t column;    /* of that test */
    int32_t threshold; /* the largest value that goes to the first child */
    int32_t child;     /* the first child, which the second follows; 0 in a leaf */
    int32_t parent;
    int32_t label;     /* its heaviest class */
    int32_t first_row; /* where its rows start in each sorted column */
    int32_t rows;
    int32_t needed_at; /* the fewest leaves of a tree in which its leaves differ in class; else INT32_MAX */
} cart_node;

typedef struct {
    const int16_t *values; /* one column after another */
    const intptr_t *order; /* for each column, its rows by ascending value */
    const uint8_t *labels;
    size_t rows, columns;
} cart_data;

/* Every class has the same weight. Makes at most `most_nodes`, and returns their number, or 0 if memory ran out. */
size_t cart_grow(const cart_data *data, cart_node *nodes, size_t most_nodes);

#endif
