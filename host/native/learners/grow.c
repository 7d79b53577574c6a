/* Grows a tree from the root down, and undoes each test that corrects no training error. */
#include <stdlib.h>

#include "splits.h"

/* What the children of one test have in common. */
typedef struct {
    multiway_workspace *multiway; /* NULL for a binary tree */
    binary_lines *binary;         /* NULL for a multiway tree */
    int depth;
    double *unknown_lines; /* see multiway_test */
} siblings;

static bool reserve(tree *t, size_t capacity) {
    if (capacity >= INT32_MAX) return false;
    tree_node *nodes = realloc(t->nodes, capacity * sizeof *nodes);
    if (!nodes) return false;
    t->nodes = nodes;
    double *counts = realloc(t->counts, capacity * t->data.classes * sizeof *counts);
    if (!counts) return false;
    t->counts = counts;
    t->capacity = capacity;
    return true;
}

static bool add_nodes(tree *t, size_t count) {
    if (t->size + count > t->capacity && !reserve(t, 2 * (t->size + count))) t->out_of_memory = true;
    if (t->out_of_memory) return false;
    t->size += count;
    return true;
}

/* Returns the subtree's errors on its training rows. */
static double grow(tree *t, int32_t node, tree_arrivals in, void *context) {
    siblings *family = context;
    double *counts = t->counts + (size_t)node * t->data.classes;
    tree_tally tally = tree_count(t, in, counts);
    t->nodes[node] = (tree_node){.feature = TREE_LEAF};
    bool too_few_rows = tally.rows < 2 * t->min_rows - ROUNDING;
    bool too_few_errors = tally.errors < t->min_errors + NEGLIGIBLE;
    if (too_few_errors || too_few_rows || family->depth == TREE_MAX_DEPTH) return tally.errors;

    tree_node test = t->data.binary
                         ? binary_test(t, family->binary, in, counts, family->depth)
                         : multiway_test(t, family->multiway, in, counts, tally.rows, &family->unknown_lines);
    test.first = (int32_t)t->size;
    if (test.feature == TREE_LEAF || !add_nodes(t, tree_branches(&t->data, test.feature))) return tally.errors;
    t->nodes[node] = test;
    siblings children = {family->multiway, family->binary, family->depth + 1, NULL};
    double errors = tree_descend(t, node, in, grow, &children);
    free(children.unknown_lines);
    if (errors < tally.errors - NEGLIGIBLE) return errors;

    t->nodes[node].feature = TREE_LEAF;
    t->size = (size_t)test.first;
    return tally.errors;
}

void tree_grow(tree *t, tree_case *cases, size_t count) {
    siblings root = {0};
    if (t->data.binary) root.binary = calloc(t->data.classes, sizeof *root.binary);
    else root.multiway = multiway_new(&t->data);
    if (!root.binary && !root.multiway) t->out_of_memory = true;
    if (add_nodes(t, 1)) grow(t, 0, (tree_arrivals){.cases = cases, .count = count}, &root);
    free(root.binary);
    multiway_free(root.multiway);
}
