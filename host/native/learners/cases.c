#include <stdlib.h>
#include <string.h>

#include "tree.h"

tree_tally tree_count(const tree *t, tree_arrivals in, double *counts) {
    double rows = 0, most = 0;
    memset(counts, 0, t->data.classes * sizeof *counts);
    for (size_t i = 0; i < in.count;) {
        uint32_t label = in.cases[i].label;
        double run = 0;
        for (; i < in.count && in.cases[i].label == label; i++) run += in.cases[i].weight;
        counts[label] += run;
    }
    for (size_t label = 0; label < t->data.classes; label++) {
        rows += counts[label];
        if (counts[label] > most) most = counts[label];
    }
    return (tree_tally){rows, rows - most};
}

typedef struct {
    size_t start, count;
    double weight;
} branch;

/* Orders the cases by branch. The unknown ones come last, as one more branch. */
static bool sort_by_branch(const tree *t, tree_node test, tree_case *cases, size_t count, branch *branches) {
    tree_case *copy = malloc(count * (sizeof *copy + 1) + 1);
    if (!copy) return false;
    uint8_t *branch_of = (uint8_t *)(copy + count);
    memcpy(copy, cases, count * sizeof *copy);
    tree_data data = t->data;
    for (size_t i = 0; i < count; i++) {
        branch_of[i] = (uint8_t)tree_branch(&data, test, data.codes[copy[i].row * data.features + test.feature]);
        branches[branch_of[i]].count++;
        branches[branch_of[i]].weight += copy[i].weight;
    }
    /* Each branch is filled from its end, so that `start` ends up right. */
    size_t end = 0;
    for (size_t at = 0; at <= tree_branches(&data, test.feature); at++) {
        end += branches[at].count;
        branches[at].start = end;
    }
    for (size_t i = count; i-- > 0;) cases[--branches[branch_of[i]].start] = copy[i];
    free(copy);
    return true;
}

/* Moves the child's cases to `joined`, and appends its share of the `count` unknown ones. */
static void join_unknown(tree_arrivals *child, size_t count, tree_case *joined) {
    memcpy(joined, child->cases, child->count * sizeof *joined);
    for (size_t i = 0; i < count; i++) {
        joined[child->count + i] = child->unknown[i];
        joined[child->count + i].weight *= child->share;
    }
    child->cases = joined;
    child->count += count;
    child->shared = count;
}

static double visit_branches(tree *t, tree_node test, tree_arrivals in, const branch *branches, tree_visitor *visit,
                             void *context) {
    size_t count = tree_branches(&t->data, test.feature);
    branch unknown = branches[count];
    tree_case *joined = unknown.count ? malloc(in.count * sizeof *joined) : NULL;
    if (unknown.count && !joined) t->out_of_memory = true;
    double known = 0;
    for (size_t at = 0; at < count; at++) known += branches[at].weight;
    double sum = 0;
    for (size_t at = 0; at < count && !t->out_of_memory; at++) {
        tree_arrivals child = {.cases = in.cases + branches[at].start,
                               .count = branches[at].count,
                               .unknown = in.cases + unknown.start,
                               .share = known > 0 ? branches[at].weight / known : 1.0 / (double)count};
        if (joined && child.share > 0) join_unknown(&child, unknown.count, joined);
        sum += visit(t, test.first + (int32_t)at, child, context);
    }
    free(joined);
    return sum;
}

double tree_descend(tree *t, int32_t node, tree_arrivals in, tree_visitor *visit, void *context) {
    tree_node test = t->nodes[node];
    branch *branches = calloc(tree_branches(&t->data, test.feature) + 1, sizeof *branches);
    double sum = 0;
    if (branches && sort_by_branch(t, test, in.cases, in.count, branches))
        sum = visit_branches(t, test, in, branches, visit, context);
    else t->out_of_memory = true;
    free(branches);
    return sum;
}
