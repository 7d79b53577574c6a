/* A threshold on a number, or one category against the rest. The gain is reduced by the cost of naming the test, as in
 * Quinlan, "Improved Use of Continuous Attributes in C4.5" (1996), which stops a tree from growing on noise. */
#include <math.h>
#include <string.h>

#include "logs.h"
#include "splits.h"

/* So near the root, a test is made even if it gains too little: its children's tests may, as in an XOR. */
#define SPECULATIVE_DEPTH 4

/* The levels of one feature that the cases have, in ascending order. */
typedef struct {
    uint8_t level[BINARY_LINE];
    size_t count;
} seen_levels;

/* Entry i of a side belongs to the i-th test. One more entry, with every known case on the left, stands for no test. */
typedef struct {
    size_t tests;
    double rows[2 * BINARY_LINE];     /* the left sides, then the right sides */
    double by_rows[2 * BINARY_LINE];  /* x log x of `rows` */
    double by_class[2 * BINARY_LINE]; /* x log x of each class's rows, added over the classes */
} sides;

typedef struct {
    double gain; /* in nats, over all the cases */
    tree_node test;
} candidate;

/* Adds the cases to the lines of `count` features from `first` on, and notes the levels that they have. */
static inline void tabulate(const tree *t, binary_lines *lines, tree_arrivals in, size_t first, size_t count,
                            bool present[][BINARY_LINE]) {
    const uint8_t *all_codes = t->data.codes + first;
    size_t features = t->data.features;
    for (size_t i = 0; i < in.count; i++) {
        tree_case one = in.cases[i];
        const uint8_t *codes = all_codes + one.row * features;
        for (size_t at = 0; at < count; at++) {
            uint8_t code = codes[at];
            lines[one.label][at][code] += one.weight;
            present[at][code] = true;
        }
    }
}

static void list_levels(const bool *present, size_t levels, seen_levels *seen) {
    size_t count = 0;
    for (size_t level = 0; level < levels; level++) {
        seen->level[count] = (uint8_t)level;
        count += present[level];
    }
    seen->count = count;
}

/* Moves one class's line into the sides, and clears it. */
static void add_class(sides *all, double *line, const seen_levels *seen, bool ordered) {
    size_t entries = all->tests + 1;
    double own[2 * BINARY_LINE];
    double known = 0;
    for (size_t i = 0; i < seen->count; i++) {
        double weight = line[seen->level[i]];
        known += weight;
        own[i] = ordered ? known : weight;
        line[seen->level[i]] = 0;
    }
    line[TREE_UNKNOWN] = 0;
    own[all->tests] = known;
    for (size_t i = 0; i < entries; i++) own[entries + i] = known - own[i];
    for (size_t i = 0; i < 2 * entries; i++) all->rows[i] += own[i];
    add_x_log_x(all->by_class, own, 2 * entries);
}

/* The entropy of the class that is left after test i, over all the known cases. */
static double entropy_after(const sides *all, size_t i) {
    size_t right = all->tests + 1 + i;
    return (all->by_rows[i] - all->by_class[i]) + (all->by_rows[right] - all->by_class[right]);
}

static tree_node test_at(size_t feature, const seen_levels *seen, size_t i, bool ordered) {
    if (!ordered) return (tree_node){.feature = (int32_t)feature, .low = seen->level[i], .high = seen->level[i]};
    /* Halfway across the levels that no case has. */
    int32_t low = (seen->level[i] + seen->level[i + 1] + 1) / 2;
    return (tree_node){.feature = (int32_t)feature, .low = low, .high = TREE_UNKNOWN - 1};
}

static void try_feature(const tree *t, binary_lines *lines, const bool *present, const double *counts, size_t feature,
                        candidate *best) {
    seen_levels seen;
    list_levels(present, t->data.levels[feature], &seen);
    bool ordered = t->ordered[feature] || seen.count <= 2;
    sides all;
    all.tests = ordered && seen.count ? seen.count - 1 : seen.count;
    size_t entries = all.tests + 1;
    memset(all.rows, 0, 2 * entries * sizeof *all.rows);
    memset(all.by_rows, 0, 2 * entries * sizeof *all.by_rows);
    memset(all.by_class, 0, 2 * entries * sizeof *all.by_class);
    for (size_t label = 0; label < t->data.classes; label++)
        if (counts[label] > 0) add_class(&all, lines[label][feature % BINARY_BATCH], &seen, ordered);
    if (!all.tests) return;
    add_x_log_x(all.by_rows, all.rows, 2 * entries);

    double before = entropy_after(&all, all.tests) - log((double)all.tests);
    double fewest_rows = t->min_rows - ROUNDING;
    for (size_t i = 0; i < all.tests; i++) {
        double gain = before - entropy_after(&all, i);
        if (gain > best->gain + ROUNDING && all.rows[i] >= fewest_rows && all.rows[entries + i] >= fewest_rows)
            *best = (candidate){gain, test_at(feature, &seen, i, ordered)};
    }
}

tree_node binary_test(const tree *t, binary_lines *lines, tree_arrivals in, const double *counts, int depth) {
    candidate best = {depth < SPECULATIVE_DEPTH ? -HUGE_VAL : 0, {.feature = TREE_LEAF}};
    for (size_t first = 0; first < t->data.features; first += BINARY_BATCH) {
        bool present[BINARY_BATCH][BINARY_LINE] = {{false}};
        size_t count = t->data.features - first < BINARY_BATCH ? t->data.features - first : BINARY_BATCH;
        /* A loop of fixed length is unrolled. */
        if (count == BINARY_BATCH) tabulate(t, lines, in, first, BINARY_BATCH, present);
        else tabulate(t, lines, in, first, count, present);
        for (size_t at = 0; at < count; at++) try_feature(t, lines, present[at], counts, first + at, &best);
    }
    return best.test;
}
