#include "batches.h"

#include <stdlib.h>

#include "blocks.h"

/* Panels take at most this many bytes for each value, or else this many in all. */
#define PANEL_BYTES_A_VALUE 2
#define PANEL_BYTES_ANYWAY ((size_t)1 << 25)

/* Groupings take two bytes a row each. With one for so many features, that is a quarter of a byte for each value. */
#define FEATURES_A_GROUPING 8

#define NOBODY UINT32_MAX
#define CACHE_BYTES ((size_t)1 << 23) /* of a laptop's last cache, roughly */
#define SMALL_PANEL_ROWS 1024

#define CELL_COST 0.7F /* of one term of an entropy, in units of counting one row */

bool batcher_init(batcher *b, const store *s, const logarithms *logs, bool split, const uint32_t *features,
                  size_t count)
{
    b->logs = logs;
    b->split = split;
    b->batches = malloc((count + 1) * sizeof(batch));
    if (!b->batches) return false;
    for (size_t first = 0; first < count; b->count++) {
        b->batches[b->count] = (batch){.panel = panel_plan(s, features + first, count - first, split), .first = first};
        first += b->batches[b->count].panel.feature_count;
    }
    const size_t budget = MAX(PANEL_BYTES_A_VALUE * s->rows * count, PANEL_BYTES_ANYWAY);
    b->most_panels = MIN(b->count, budget / (panel_words(s) * sizeof(uint64_t)));
    b->most_at_once = s->rows <= SMALL_PANEL_ROWS ? 1 : MOST_AT_ONCE;
    b->grouping_count = MIN(MAX(count / FEATURES_A_GROUPING, MOST_AT_ONCE), MOST_GROUPINGS);
    for (size_t at = 0; at < b->grouping_count; at++) b->groupings[at].column = NOBODY;
    return counter_init(&b->counter, s, 0);
}

void batcher_free(batcher *b)
{
    for (size_t at = 0; at < b->grouping_count; at++) grouping_free(&b->groupings[at]);
    for (size_t at = 0; at < MOST_AT_ONCE; at++) panel_tables_free(&b->tables[at]);
    for (size_t at = 0; at < b->count; at++) free(b->batches[at].found);
    block_free(b->panel_memory);
    counter_free(&b->counter);
    free(b->batches);
}

static float cost_alone(const batcher *b, size_t x, size_t w)
{
    const store *s = b->counter.store;
    const size_t cells = (size_t)levels_of(s, x) * levels_of(s, w) * layer_count(s, b->split);
    return table_cost(s, x, w, b->split) + CELL_COST * (float)MIN(cells, 2 * s->rows);
}

/* One grouping serves every panel. */
static float cost_together(const batcher *b, const panel *p, size_t w)
{
    const store *s = b->counter.store;
    const size_t cells = (size_t)(p->slot_count + p->feature_count) * levels_of(s, w) * layer_count(s, b->split);
    return panel_cost(p, s, w, b->split) + grouping_cost(s, w) / (float)b->count + CELL_COST * (float)cells;
}

static void forget_found(batch *together)
{
    for (size_t at = 0; at < MOST_AT_ONCE; at++) together->found_for[at] = NOBODY;
}

/* Without memory for a panel, tables are still counted alone. */
static void build(batcher *b, batch *together)
{
    const store *s = b->counter.store;
    if (!b->panel_memory) b->panel_memory = block_new(b->most_panels * panel_words(s) * sizeof(uint64_t));
    together->found = malloc(b->most_at_once * together->panel.feature_count * sizeof *together->found);
    if (!b->panel_memory || !together->found) {
        b->most_panels = b->panels_built;
        return;
    }
    forget_found(together);
    panel_build(&together->panel, s, b->panel_memory + b->panels_built * panel_words(s));
    b->panels_built++;
}

bool fills_caches(const batcher *b)
{
    return b->panels_built && panel_words(b->counter.store) * sizeof(uint64_t) > CACHE_BYTES;
}

void batch_note_table(batcher *b, batch *together, size_t x, size_t w, uint32_t nth, float to_come)
{
    const store *s = b->counter.store;
    panel *p = &together->panel;
    if (!p->slot_count || b->panels_built == b->most_panels || !suits_panels(s, w, b->split)) return;
    together->alone_cost += cost_alone(b, x, w);
    if (nth >= together->partners) {
        together->partners = nth + 1;
        together->panel_cost += cost_together(b, p, w);
    }
    /* The first few tables say little of those to come, so some of the price must have been lost already. */
    const float lost = together->alone_cost - together->panel_cost, price = panel_build_cost(p, s);
    if (lost > price / 4 && lost * to_come > price) build(b, together);
}

/* NULL if memory runs out. */
static const grouping *grouping_by(batcher *b, uint32_t w)
{
    size_t at = 0, oldest = 0;
    for (; at < b->grouping_count && b->groupings[at].column != w; at++)
        if (b->last_used[at] < b->last_used[oldest]) oldest = at;
    if (at == b->grouping_count) {
        at = oldest;
        if (!group_rows(&b->groupings[at], b->counter.store, w, b->split)) return NULL;
    }
    b->last_used[at] = ++b->clock;
    return &b->groupings[at];
}

/* `count` if it is not there. */
static size_t place_of(uint32_t w, const uint32_t *list, size_t count)
{
    size_t at = 0;
    while (at < count && list[at] != w) at++;
    return at;
}

const joint_entropies *batch_found(const batch *together, uint32_t w)
{
    if (!is_built(together)) return NULL;
    const size_t place = place_of(w, together->found_for, MOST_AT_ONCE);
    return place < MOST_AT_ONCE ? together->found + place * together->panel.feature_count : NULL;
}

static bool pays(const batcher *b, const panel *p, uint32_t w, size_t wanted)
{
    if (!suits_panels(b->counter.store, w, b->split)) return false;
    return cost_together(b, p, w) < (float)wanted * cost_alone(b, p->features[p->feature_count / 2], w);
}

void batch_count(batcher *b, batch *together, const uint32_t *partners, size_t count, size_t wanted)
{
    const store *s = b->counter.store;
    const panel *p = &together->panel;
    size_t started = 0, place = 0;
    if (!is_built(together) || !pays(b, p, partners[0], wanted)) return;
    for (size_t at = 0; at < count; at++) {
        if (batch_found(together, partners[at]) || !pays(b, p, partners[at], wanted)) continue;
        const grouping *partner = grouping_by(b, partners[at]);
        if (partner && panel_tables_start(&b->tables[started], s, partner, b->split)) started++;
    }
    if (started) panel_count(p, s, b->split, b->tables, started);
    for (panel_tables *t = b->tables; t < b->tables + started; t++) {
        while (place_of(together->found_for[place], partners, count) < count) place++; /* still expected */
        together->found_for[place] = (uint32_t)t->partner->column;
        panel_entropies(b->logs, s, p, b->split, t, together->found + place * p->feature_count);
    }
}

/* How many scans will follow is not known: it is taken to be as many as there have been. */
void batcher_scan(batcher *b, uint32_t w, size_t first, joint_entropies *out)
{
    /* Nothing is kept from an earlier scan, since the spare column may have changed. */
    for (size_t at = 0; at < b->grouping_count; at++) {
        b->groupings[at].column = NOBODY;
        b->last_used[at] = 0;
    }
    for (batch *together = b->batches; together < b->batches + b->count; together++) {
        const uint32_t *features = together->panel.features;
        const unsigned count = together->panel.feature_count;
        unsigned at = 0;
        while (at < count && features[at] < first) at++;
        forget_found(together);
        batch_count(b, together, &w, 1, count - at);
        const joint_entropies *found = batch_found(together, w);
        for (; at < count; at++) {
            const size_t x = features[at];
            out[x] = found ? found[at] : pair_entropies(b->logs, &b->counter, x, w, b->split);
            if (!is_built(together)) batch_note_table(b, together, x, w, b->scans, 1);
        }
    }
    b->scans++;
}
