/* Each column is sorted once. A split keeps that order on both sides, so finding a test is one pass over a node. */
#include "cart.h"

#include <stdlib.h>
#include <string.h>

#define LEAST_LEAF_ROWS 2
#define LABELS 256

typedef struct {
    uint32_t row;
    int16_t value;
    uint8_t label;
} entry;

typedef struct {
    size_t rows, columns, classes;
    entry *sorted;          /* the columns, with each node's rows together */
    entry *spare;           /* room for one column */
    bool *goes_first;       /* by row, during a split */
    double weights[LABELS]; /* of one row of each class */
} grower;

/* Some rows. Their impurity, times their weight, is weight - squares / weight. */
typedef struct {
    double weight;
    double squares; /* the sum of the squared weights of the classes */
} side;

static entry *entries_of(const grower *g, const cart_node *node, size_t column) {
    return g->sorted + column * g->rows + node->first_row;
}

/* Moves the node's rows to the first side one by one, and keeps a test that is better than the node's. */
static void try_column(const grower *g, cart_node *node, size_t column, const double *totals, side all) {
    const entry *entries = entries_of(g, node, column);
    double moved[LABELS];
    memset(moved, 0, g->classes * sizeof *moved);
    side first = {0, 0}, second = all;
    double unsplit = all.squares / all.weight;
    double best = unsplit + node->gain;
    for (int32_t at = 0; at < node->rows - LEAST_LEAF_ROWS; at++) {
        uint8_t label = entries[at].label;
        double weight = g->weights[label];
        double growth = weight * (2 * moved[label] + weight);
        moved[label] += weight;
        first.weight += weight;
        first.squares += growth;
        second.weight -= weight;
        second.squares += growth - 2 * weight * totals[label];

        /* The sum of squares / weight over both sides, as one fraction, since dividing is slow. */
        double numerator = first.squares * second.weight + second.squares * first.weight;
        double denominator = first.weight * second.weight;
        if (numerator <= best * denominator) continue;
        int32_t gap = entries[at + 1].value - entries[at].value;
        if (gap == 0 || at + 1 < LEAST_LEAF_ROWS) continue;
        best = numerator / denominator;
        node->gain = best > unsplit ? best - unsplit : 0;
        node->column = (int32_t)column;
        node->threshold = entries[at].value + gap / 2;
    }
}

static cart_node new_leaf(const grower *g, int32_t parent, int32_t first_row, int32_t rows) {
    cart_node node = {.gain = -1, .parent = parent, .first_row = first_row, .rows = rows, .needed_at = INT32_MAX};
    const entry *entries = entries_of(g, &node, 0);
    int32_t counts[LABELS] = {0};
    for (int32_t at = 0; at < rows; at++) counts[entries[at].label]++;

    double totals[LABELS];
    side all = {0, 0};
    for (size_t label = 0; label < g->classes; label++) {
        totals[label] = counts[label] * g->weights[label];
        all.weight += totals[label];
        all.squares += totals[label] * totals[label];
        if (totals[label] > totals[node.label]) node.label = (int32_t)label;
    }
    if (counts[node.label] == rows) return node;
    for (size_t column = 0; column < g->columns; column++) try_column(g, &node, column, totals, all);
    return node;
}

/* Puts the rows of the node's first child before the others in every column, and returns their number. */
static int32_t partition(const grower *g, const cart_node *node) {
    const entry *tested = entries_of(g, node, (size_t)node->column);
    for (int32_t at = 0; at < node->rows; at++) g->goes_first[tested[at].row] = tested[at].value <= node->threshold;

    int32_t firsts = 0;
    for (size_t column = 0; column < g->columns; column++) {
        entry *entries = entries_of(g, node, column);
        firsts = 0;
        /* Writing to both sides is faster than a branch that cannot be predicted. */
        for (int32_t at = 0, rows = node->rows; at < rows; at++) {
            entry one = entries[at];
            entries[firsts] = one;
            g->spare[at - firsts] = one;
            firsts += g->goes_first[one.row];
        }
        memcpy(entries + firsts, g->spare, (size_t)(node->rows - firsts) * sizeof *entries);
    }
    return firsts;
}

/* Gives the node two children, at `child`. */
static void split(const grower *g, cart_node *nodes, int32_t number, int32_t child) {
    cart_node *node = nodes + number;
    int32_t firsts = partition(g, node);
    node->child = child;
    nodes[child] = new_leaf(g, number, node->first_row, firsts);
    nodes[child + 1] = new_leaf(g, number, node->first_row + firsts, node->rows - firsts);
    if (nodes[child].label == nodes[child + 1].label) return;
    /* The root is its own parent. */
    for (; node->needed_at == INT32_MAX; node = nodes + node->parent) node->needed_at = (child + 3) / 2;
}

/* The leaf that gains most from a split, or -1 if none can be split. */
static int32_t best_leaf(const cart_node *nodes, size_t count) {
    int32_t best = -1;
    double most = -1;
    for (size_t number = 0; number < count; number++) {
        if (nodes[number].child || nodes[number].gain <= most) continue;
        best = (int32_t)number;
        most = nodes[number].gain;
    }
    return best;
}

static void load(grower *g, const cart_data *data) {
    size_t counts[LABELS] = {0};
    for (size_t row = 0; row < data->rows; row++) counts[data->labels[row]]++;
    for (size_t label = 0; label < LABELS; label++) {
        if (!counts[label]) continue;
        g->weights[label] = 1.0 / (double)counts[label];
        g->classes = label + 1;
    }
    for (size_t start = 0; start < data->columns * data->rows; start += data->rows) {
        for (size_t at = start; at < start + data->rows; at++) {
            size_t row = (size_t)data->order[at];
            g->sorted[at] = (entry){(uint32_t)row, data->values[start + row], data->labels[row]};
        }
    }
}

size_t cart_grow(const cart_data *data, cart_node *nodes, size_t most_nodes) {
    grower g = {
        .rows = data->rows,
        .columns = data->columns,
        .sorted = malloc(data->columns * data->rows * sizeof(entry)),
        .spare = malloc(data->rows * sizeof(entry)),
        .goes_first = malloc(data->rows * sizeof(bool)),
    };
    size_t count = 0;
    if (g.sorted && g.spare && g.goes_first) {
        load(&g, data);
        nodes[0] = new_leaf(&g, 0, 0, (int32_t)data->rows);
        for (count = 1; count + 2 <= most_nodes; count += 2) {
            int32_t leaf = best_leaf(nodes, count);
            if (leaf < 0) break;
            split(&g, nodes, leaf, (int32_t)count);
        }
    }
    free(g.sorted);
    free(g.spare);
    free(g.goes_first);
    return count;
}
