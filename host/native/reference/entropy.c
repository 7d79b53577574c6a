#include "entropy.h"

#include <math.h>

static entropy computed_term(const logarithms *logs, uint32_t count)
{
    return count ? (entropy)(count * log2(count) * logs->scale) : 0;
}

static entropy term(const logarithms *logs, uint32_t count)
{
    return count < logs->tabulated ? logs->terms[count] : computed_term(logs, count);
}

void logarithms_init(logarithms *logs, uint32_t total)
{
    int exponent;
    frexp(total * log2(total) + 1, &exponent);
    logs->scale = ldexp(1, 60 - exponent);
    logs->unit = 1 / (logs->scale * total);
    logs->tabulated = total < TABULATED_COUNTS ? total + 1 : TABULATED_COUNTS;
    for (uint32_t count = 0; count < logs->tabulated; count++) logs->terms[count] = computed_term(logs, count);
    logs->whole = term(logs, total);
}

static entropy entropy_of(const logarithms *logs, const uint32_t *cells, size_t count)
{
    entropy sum = 0;
    for (size_t cell = 0; cell < count; cell++) sum += term(logs, cells[cell]);
    return logs->whole - sum;
}

static entropy table_entropy(const logarithms *logs, counter *c, size_t x, size_t w, size_t cells, bool split)
{
    if (mostly_empty(c->store, cells))
        cells = count_occupied(c, x, w, split);
    else
        count_table(c, x, w, split);
    return entropy_of(logs, c->cells, cells);
}

/* Adds every later layer of `size` counts to the first. */
static void merge_layers(uint32_t *counts, size_t size, unsigned layers)
{
    for (unsigned layer = 1; layer < layers; layer++)
        for (size_t at = 0; at < size; at++) counts[at] += counts[layer * size + at];
}

joint_entropies pair_entropies(const logarithms *logs, counter *c, size_t x, size_t w, bool split)
{
    const store *s = c->store;
    const size_t size = (size_t)levels_of(s, x) * levels_of(s, w);
    joint_entropies found = {0, 0};
    if (split) found.with_class = table_entropy(logs, c, x, w, size * s->classes, true);
    if (split && !mostly_empty(s, size * s->classes)) {
        merge_layers(c->cells, size, s->classes);
        found.plain = entropy_of(logs, c->cells, size);
    } else {
        found.plain = table_entropy(logs, c, x, w, size, false);
    }
    return found;
}

/* Of one feature's slots, and of its level 0, which has the rest of each group. */
INLINE entropy slots_entropy(const logarithms *logs, const panel_tables *tables, unsigned groups, size_t first,
                             size_t slots, const bool all_tabulated)
{
    entropy sum = 0;
    for (unsigned group = 0; group < groups; group++) {
        const uint32_t *counts = tables->counts[group] + first;
        uint32_t rest = tables->totals[group];
        for (size_t at = 0; at < slots; at++) {
            sum += all_tabulated ? logs->terms[counts[at]] : term(logs, counts[at]);
            rest -= counts[at];
        }
        sum += all_tabulated ? logs->terms[rest] : term(logs, rest);
    }
    return logs->whole - sum;
}

static void groups_entropies(const logarithms *logs, const store *s, const panel *p, const panel_tables *tables,
                             unsigned groups, entropy *out)
{
    uint32_t largest = 0;
    for (unsigned group = 0; group < groups; group++) largest = MAX(largest, tables->totals[group]);
    size_t first = 0;
    for (unsigned at = 0; at < p->feature_count; at++) {
        const size_t slots = levels_of(s, p->features[at]) - 1;
        if (largest < logs->tabulated)
            out[at] = slots_entropy(logs, tables, groups, first, slots, true);
        else
            out[at] = slots_entropy(logs, tables, groups, first, slots, false);
        first += slots;
    }
}

void panel_entropies(const logarithms *logs, const store *s, const panel *p, bool split, panel_tables *tables,
                     joint_entropies *out)
{
    const unsigned levels = levels_of(s, tables->partner->column);
    entropy found[PANEL_SLOTS];
    if (split) {
        groups_entropies(logs, s, p, tables, levels * s->classes, found);
        for (unsigned at = 0; at < p->feature_count; at++) out[at].with_class = found[at];
        merge_layers((uint32_t *)tables->counts, (size_t)levels * PANEL_SLOTS, s->classes);
        merge_layers(tables->totals, levels, s->classes);
    }
    groups_entropies(logs, s, p, tables, levels, found);
    for (unsigned at = 0; at < p->feature_count; at++) out[at].plain = found[at];
}

own_entropies column_entropies(const logarithms *logs, counter *c, size_t x)
{
    const store *s = c->store;
    const unsigned levels = levels_of(s, x);
    count_table(c, x, CLASS_COLUMN(s), false);
    own_entropies own = {.with_class = entropy_of(logs, c->cells, (size_t)levels * s->classes)};
    for (unsigned level = 0; level < levels; level++) {
        uint32_t rows = 0;
        for (unsigned label = 0; label < s->classes; label++) rows += c->cells[level * s->classes + label];
        c->cells[level] = rows;
        own.levels_seen += rows > 0;
    }
    own.plain = entropy_of(logs, c->cells, levels);
    return own;
}
