/* In integers, so that an exported tree can give the very same answer. */
#include "tree.h"

static uint32_t part(uint32_t weight, uint16_t share) {
    return (uint32_t)((uint64_t)weight * share >> TREE_SHARE_BITS);
}

/* Follows the tests from `node` down to a leaf, or to a test whose value is unknown. */
static int32_t descend(const fitted_tree *t, const tree_data *data, const uint8_t *codes, int32_t node) {
    while (t->feature[node] != TREE_LEAF) {
        tree_node test = {t->feature[node], t->first[node], 0, 0};
        if (data->binary) {
            test.low = t->ranges[2 * node];
            test.high = t->ranges[2 * node + 1];
        }
        size_t branch = tree_branch(data, test, codes[test.feature]);
        if (branch == tree_branches(data, test.feature)) break;
        node = test.first + (int32_t)branch;
    }
    return node;
}

static void add_votes(const fitted_tree *t, const tree_data *data, const uint8_t *codes, int32_t node, uint32_t weight,
                      uint32_t *totals) {
    node = descend(t, data, codes, node);
    if (t->feature[node] == TREE_LEAF) {
        for (size_t label = 0; label < data->classes; label++)
            totals[label] += part(weight, t->votes[node * data->classes + label]);
        return;
    }
    int32_t end = t->first[node] + (int32_t)tree_branches(data, t->feature[node]);
    for (int32_t child = t->first[node]; child < end; child++)
        if (t->share[child]) add_votes(t, data, codes, child, part(weight, t->share[child]), totals);
}

void tree_predict(const fitted_tree *t, const tree_data *data, uint32_t *totals) {
    uint32_t whole_row = UINT32_C(1) << 2 * TREE_SHARE_BITS;
    for (size_t row = 0; row < data->rows; row++)
        add_votes(t, data, data->codes + row * data->features, 0, whole_row, totals + row * data->classes);
}
