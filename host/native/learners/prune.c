/* Error-based pruning: a subtree gives way to a leaf, or to its largest branch, if that is expected to err no more. */
#include <math.h>

#include "tree.h"

/* The smaller tree wins when it is within this many expected errors. */
#define MARGIN 0.1

/* Rows times the upper confidence limit of the error rate: exact with no errors, Wilson's with a continuity correction
 * from one error up, and a straight line between. */
static double expected_errors(const tree *t, tree_tally seen) {
    double n = seen.rows, z = t->deviate;
    if (n <= 0) return 0;
    if (seen.errors < 1) {
        double with_none = n * (1 - pow(t->confidence, 1 / n));
        double with_one = expected_errors(t, (tree_tally){n, 1});
        return with_none + seen.errors * (with_one - with_none);
    }
    double e = seen.errors + 0.5;
    if (e >= n) return fmax(n, seen.errors);
    return n * (e + z * z / 2 + z * sqrt(e * (1 - e / n) + z * z / 4)) / (n + z * z);
}

/* What the subtree would be expected to get wrong if its leaves were labelled from these cases. */
static double estimate(tree *t, int32_t node, tree_arrivals in, void *scratch_counts) {
    if (in.count == 0) return 0;
    if (t->nodes[node].feature == TREE_LEAF) return expected_errors(t, tree_count(t, in, scratch_counts));
    return tree_descend(t, node, in, estimate, scratch_counts);
}

static int32_t largest_child(const tree *t, tree_node test) {
    int32_t largest = test.first;
    double most = 0;
    int32_t end = test.first + (int32_t)tree_branches(&t->data, test.feature);
    for (int32_t child = test.first; child < end; child++) {
        double rows = 0;
        for (size_t label = 0; label < t->data.classes; label++) rows += t->counts[child * t->data.classes + label];
        if (rows > most) {
            largest = child;
            most = rows;
        }
    }
    return largest;
}

/* Recounts the subtree from the cases, prunes it, and returns its expected errors. */
static double prune(tree *t, int32_t node, tree_arrivals in, void *scratch_counts) {
    double as_leaf = expected_errors(t, tree_count(t, in, t->counts + node * t->data.classes));
    while (t->nodes[node].feature != TREE_LEAF && !t->out_of_memory) {
        double as_is = tree_descend(t, node, in, prune, scratch_counts);
        int32_t largest = largest_child(t, t->nodes[node]);
        bool stump = t->nodes[largest].feature == TREE_LEAF;
        double as_branch = stump ? as_leaf : estimate(t, largest, in, scratch_counts);
        if (as_leaf <= fmin(as_is, as_branch) + MARGIN) t->nodes[node].feature = TREE_LEAF;
        else if (as_branch <= as_is + MARGIN) t->nodes[node] = t->nodes[largest];
        else return as_is;
    }
    return as_leaf;
}

void tree_prune(tree *t, tree_case *cases, size_t count) {
    double scratch_counts[UINT8_MAX + 1];
    prune(t, 0, (tree_arrivals){.cases = cases, .count = count}, scratch_counts);
}
