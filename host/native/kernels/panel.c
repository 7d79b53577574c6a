#include "panel.h"

#include <stdlib.h>

#include "blocks.h"

/* In units of counting one row of one table. */
#define GROUP_ROW_COST 0.2F /* of seeing whether one row is in one group */
#define GROUP_COST 100.0F   /* in slot costs: of turning a vector's sums into counts */
#define BUILD_COST 12.0F    /* in slot costs: of making one vector of one row */
#define PAGE_COST 8.0F      /* of taking one row's memory from the system */

bool suits_panels(const store *s, size_t index, bool split)
{
    return !is_sparse(s) && layer_margins(&s->columns[index], split, 0) != NULL;
}

panel panel_plan(const store *s, const uint32_t *features, size_t count, bool split)
{
    panel p = {features, 0, 0, NULL};
    while (p.feature_count < MIN(count, PANEL_SLOTS) && suits_panels(s, features[p.feature_count], split)) {
        const unsigned slots = levels_of(s, features[p.feature_count]) - 1;
        if (p.slot_count + slots > PANEL_SLOTS) break;
        p.slot_count += slots;
        p.feature_count++;
    }
    p.feature_count = MAX(p.feature_count, 1);
    return p;
}

size_t panel_words(const store *s) { return round_up(s->rows, 64 * s->set->lanes) * PANEL_WORDS; }

void panel_build(panel *p, const store *s, uint64_t *memory)
{
    slot slots[PANEL_SLOTS];
    unsigned made = 0;
    for (unsigned at = 0; at < p->feature_count; at++) {
        const planes *x = &s->columns[p->features[at]].planes;
        for (unsigned level = 1; level < x->levels; level++) slots[made++] = (slot){x, level};
    }
    s->set->fill_panel(slots, made, s->rows, memory);
    p->rows = memory;
}

static size_t used_vectors(const panel *p, const store *s) { return divide_up(p->slot_count, 64 * s->set->lanes); }
static float row_cost(const panel *p, const store *s) { return s->set->slot_cost * (float)used_vectors(p, s); }

float panel_build_cost(const panel *p, const store *s)
{
    return (BUILD_COST * row_cost(p, s) + PAGE_COST) * (float)(panel_words(s) / PANEL_WORDS);
}

static size_t most_chunks(const store *s, bool split) { return s->rows / CHUNK_ROWS + layer_count(s, split); }

float panel_cost(const panel *p, const store *s, size_t partner, bool split)
{
    const size_t groups = most_chunks(s, split) * levels_of(s, partner);
    return row_cost(p, s) * ((float)s->rows + GROUP_COST * (float)groups);
}

float grouping_cost(const store *s, size_t partner)
{
    return GROUP_ROW_COST * (float)s->rows * (float)(levels_of(s, partner) - 1);
}

static unsigned commonest_level(const uint32_t *margins, unsigned levels)
{
    unsigned commonest = 0;
    for (unsigned level = 1; level < levels; level++)
        if (margins[level] > margins[commonest]) commonest = level;
    return commonest;
}

/* For each mask of eight rows: the offsets of the rows that it has, and how many they are. */
static uint16_t offsets_in_byte[256][8];
static uint8_t rows_in_byte[256];

void panels_init(void)
{
    for (unsigned mask = 0; mask < 256; mask++) {
        uint8_t count = 0;
        for (unsigned row = 0; row < 8; row++)
            if (mask >> row & 1) offsets_in_byte[mask][count++] = (uint16_t)(row * PANEL_WORDS);
        rows_in_byte[mask] = count;
    }
}

/* Lists the rows from `first` to `last` that have a level, and returns how many. Offsets count from the multiple of 64
 * at or before `first`. It writes up to 8 more. */
static size_t list_rows(const planes *w, unsigned level, size_t first, size_t last, uint16_t *offsets)
{
    const uint64_t each_field = UINT64_C(0x0001000100010001);
    const size_t first_word = first / 64, words = divide_up(last, 64) - first_word;
    uint64_t masks[CHUNK_ROWS / 64 + 1];
    memset(masks, 0xFF, sizeof masks);
    masks[0] &= ~rows_below(first, first_word);
    masks[words - 1] &= rows_below(last, first_word + words - 1);
    for (unsigned bit = 0; bit < w->bits; bit++) {
        const uint64_t *plane = w->words + bit * w->stride + first_word, flip = level >> bit & 1 ? 0 : UINT64_MAX;
        for (size_t word = 0; word < words; word++) masks[word] &= plane[word] ^ flip;
    }

    uint64_t base = 0; /* the offset of the next eight rows, in four 16-bit fields */
    size_t count = 0;
    for (size_t word = 0; word < words; word++)
        for (unsigned byte = 0; byte < 8; byte++) {
            const size_t rows = ((const uint8_t *)&masks[word])[BYTE_OF_WORD(byte)];
            uint64_t fours[2];
            memcpy(fours, offsets_in_byte[rows], sizeof fours);
            fours[0] += base;
            fours[1] += base;
            memcpy(offsets + count, fours, sizeof fours);
            base += 8 * PANEL_WORDS * each_field;
            count += rows_in_byte[rows];
        }
    return count;
}

bool group_rows(grouping *g, const store *s, size_t partner, bool split)
{
    const size_t most_groups = most_chunks(s, split) * MASKED_LEVELS;
    if (!g->sizes) g->sizes = block_new((most_groups + s->rows + 8) * sizeof(uint16_t));
    if (!g->sizes) return false;
    g->offsets = g->sizes + most_groups;
    g->column = partner;

    const planes *w = &s->columns[partner].planes;
    uint16_t *sizes = g->sizes;
    for (unsigned layer = 0; layer < layer_count(s, split); layer++) {
        const span *run = layer_rows(s, split, layer);
        const unsigned omitted = commonest_level(layer_margins(&s->columns[partner], split, layer), w->levels);
        for (size_t first = run->first; first < run->last; first += CHUNK_ROWS) {
            const size_t last = MIN(first + CHUNK_ROWS, run->last);
            uint16_t *offsets = g->offsets + first;
            for (unsigned level = 0; level < w->levels; level++) {
                *sizes = level == omitted ? 0 : (uint16_t)list_rows(w, level, first, last, offsets);
                offsets += *sizes++;
            }
        }
    }
    return true;
}

void grouping_free(grouping *g) { block_free(g->sizes); }

bool panel_tables_start(panel_tables *t, const store *s, const grouping *partner, bool split)
{
    const size_t most_groups = (size_t)layer_count(s, split) * MIN(s->most_levels, MASKED_LEVELS);
    const unsigned levels = levels_of(s, partner->column);
    if (!t->counts) t->counts = block_new(most_groups * (sizeof *t->counts + sizeof *t->totals));
    if (!t->counts) return false;
    t->partner = partner;
    t->totals = (uint32_t *)(t->counts + most_groups);
    memset(t->counts, 0, layer_count(s, split) * levels * sizeof *t->counts);
    for (unsigned layer = 0; layer < layer_count(s, split); layer++) {
        const uint32_t *margins = layer_margins(&s->columns[partner->column], split, layer);
        memcpy(t->totals + layer * levels, margins, levels * sizeof *margins);
    }
    return true;
}

void panel_tables_free(panel_tables *t) { block_free(t->counts); }

/* Adds the groups of the nth chunk, which starts at row `first`. */
static void count_chunk(const panel *p, const store *s, unsigned layer, size_t nth, size_t first, panel_tables *t,
                        fetching *upcoming)
{
    const unsigned levels = levels_of(s, t->partner->column);
    const uint16_t *sizes = t->partner->sizes + nth * levels, *offsets = t->partner->offsets + first;
    const uint64_t *chunk = p->rows + (first - first % 64) * PANEL_WORDS;
    for (unsigned level = 0; level < levels; level++) {
        if (!sizes[level]) continue;
        s->set->count_slots(chunk, p->slot_count, offsets, sizes[level], t->counts[layer * levels + level], upcoming);
        offsets += sizes[level];
    }
}

/* The chunk from row `first` on is fetched at an even pace, while the one before it is counted for each partner. */
static fetching next_chunk(const panel *p, const store *s, size_t first, size_t partners)
{
    const size_t lines_for_16_rows = 20; /* more than 16, since some rows are never counted */
    const size_t last = MIN(first + CHUNK_ROWS, s->rows), vectors = used_vectors(p, s);
    return (fetching){(const char *)(p->rows + first * PANEL_WORDS), (const char *)(p->rows + last * PANEL_WORDS),
                      (unsigned)divide_up(lines_for_16_rows, vectors * partners)};
}

/* The group that was not counted has what the others leave of the slots' margins. */
static void complete(const uint32_t *margins, size_t slots, unsigned layer, unsigned levels, panel_tables *t)
{
    const unsigned omitted = commonest_level(t->totals + layer * levels, levels);
    uint32_t(*counts)[PANEL_SLOTS] = t->counts + layer * levels;
    memcpy(counts[omitted], margins, slots * sizeof *margins);
    for (unsigned level = 0; level < levels; level++) {
        if (level == omitted) continue;
        for (size_t at = 0; at < slots; at++) counts[omitted][at] -= counts[level][at];
    }
}

static void slot_margins(const panel *p, const store *s, bool split, unsigned layer, uint32_t *out)
{
    for (unsigned at = 0; at < p->feature_count; at++) {
        const column *x = &s->columns[p->features[at]];
        const uint32_t *margins = layer_margins(x, split, layer);
        for (unsigned level = 1; level < x->planes.levels; level++) *out++ = margins[level];
    }
}

void panel_count(const panel *p, const store *s, bool split, panel_tables *tables, size_t count)
{
    size_t nth = 0;
    for (unsigned layer = 0; layer < layer_count(s, split); layer++) {
        const span *run = layer_rows(s, split, layer);
        uint32_t margins[PANEL_SLOTS];
        for (size_t first = run->first; first < run->last; first += CHUNK_ROWS) {
            fetching upcoming = next_chunk(p, s, MIN(first + CHUNK_ROWS, run->last), count);
            for (size_t at = 0; at < count; at++) count_chunk(p, s, layer, nth, first, &tables[at], &upcoming);
            nth++;
        }
        slot_margins(p, s, split, layer, margins);
        for (panel_tables *t = tables; t < tables + count; t++)
            complete(margins, p->slot_count, layer, levels_of(s, t->partner->column), t);
    }
}
