/* The compact layout keeps every table in reduced form, exact margins, and a block of rows as bit planes.
 *
 * Each column is the partner of all the features before it. The class's tables have their own cells and width. */
#include "nmi_layout.h"
#include "nmi_planes.h"
#include "nmi_positions.h"
#include "nmi_reduced.h"

#define EXPONENT_BITS 5

static bool size_job(nmi_state *job, const nmi_config *config, const nmi_sums *sums)
{
    const uint32_t stored_classes = job->classes - 1U;
    uint32_t *size = job->offset;
    nmi_sums stored;

    if (job->depth > 1 || job->overflow != NMI_RESCALE) return false;
    nmi_sum_levels(config->levels, job->features, 1, &stored);
    job->row_planes = sums->bits + nmi_code_bits(job->classes);
    size[NMI_COLUMNS] += job->features + 1U;
    size[NMI_TOTALS] += 4 * (stored.sum + stored_classes);
    size[NMI_PLANES] = job->row_planes << (nmi_reduced_block_bits(job) - 3);
    size[NMI_COPY] = nmi_padded_bytes(sums->most, job->classes, 1);
    size[NMI_CLASS_CELLS] = nmi_packed_bytes(stored.sum, stored_classes * job->relevance_bits);
    size[NMI_EXPONENTS] = nmi_packed_bytes(job->features + nmi_pair_tables(job), EXPONENT_BITS);
    if (job->traits & NMI_PAIRED) {
        nmi_need(job, NMI_COPY, nmi_padded_bytes(sums->most, sums->second, 1));
        size[NMI_PAIR_CELLS] = nmi_packed_bytes(stored.products, job->bits);
    }
    return true;
}

/* A table, and where its two columns' planes are. */
typedef struct {
    nmi_reduced reduced;
    nmi_side planes[3];
    uint32_t first_cell; /* of the run */
    nmi_table exponents; /* of the run */
    uint8_t exponent;
} cursor;

/* Points one side at a column, given how many stored levels and planes come before it. */
static void set_side(nmi_state *state, cursor *at, unsigned which, unsigned column, size_t stored, size_t planes)
{
    nmi_reduced_side *side = &at->reduced.sides[which];
    const unsigned levels = NMI_LEVELS(state)[column];

    side->margins = NMI_PART(uint32_t, state, NMI_TOTALS) + state->classes + stored;
    side->stored = levels - (levels != 0);
    side->commonest = NMI_COMMONEST(state)[column];
    at->planes[which].first = planes;
    at->planes[which].bits = nmi_code_bits(levels);
}

/* Goes to the run of column `partner`, which starts at that cell of the class cells or the pair cells. */
static void open_run(nmi_state *state, unsigned partner, uint32_t first_cell, cursor *at)
{
    nmi_table *table = &at->reduced.table;

    set_side(state, at, 1, partner, nmi_stored_before(state, partner), nmi_planes_before(state, partner));
    nmi_open_table(&at->exponents, NMI_PART(uint16_t, state, NMI_EXPONENTS), EXPONENT_BITS);
    if (partner == state->features) {
        nmi_open_table(table, NMI_PART(uint16_t, state, NMI_CLASS_CELLS), state->relevance_bits);
    } else {
        nmi_open_table(table, NMI_PART(uint16_t, state, NMI_PAIR_CELLS), state->bits);
        at->exponents.first = state->features + (uint32_t)partner * (partner - 1) / 2;
    }
    at->first_cell = first_cell;
    table->exponent = &at->exponent;
    at->reduced.full = NMI_PART(uint16_t, state, NMI_COPY);
    at->reduced.stride = (size_t)1 << at->planes[1].bits;
    at->planes[2].bits = 0;
}

/* Goes to the run's table of `feature`; the rest is as for set_side. */
static void open_table(nmi_state *state, cursor *at, unsigned feature, size_t stored, size_t planes)
{
    const nmi_reduced_side *sides = at->reduced.sides;

    set_side(state, at, 0, feature, stored, planes);
    at->reduced.table.first = at->first_cell + (uint32_t)stored * sides[1].stored;
    at->reduced.table.cells = (size_t)sides[0].stored * sides[1].stored;
    at->exponent = (uint8_t)nmi_get_counter(&at->exponents, feature);
}

/* Counts the full block into a run, and lowers the job's least exponent to the least there. Gives the run's end. */
static uint32_t count_run(nmi_state *state, unsigned partner, uint32_t first_cell, uint32_t draw)
{
    uint8_t *least_exponent = &state->least_exponent[partner != state->features];
    const unsigned block_bits = nmi_reduced_block_bits(state);
    size_t stored = 0, planes = 0;
    nmi_counts counts;
    cursor at;

    open_run(state, partner, first_cell, &at);
    for (unsigned feature = 0; feature < partner; feature++) {
        open_table(state, &at, feature, stored, planes);
        stored += at.reduced.sides[0].stored;
        planes += at.planes[0].bits;
        if (!at.reduced.table.cells) continue;
        if (!nmi_reduced_skips(&at.reduced, draw, block_bits)) {
            nmi_count_planes(state, (uint16_t)(1U << block_bits), at.planes, &counts);
            nmi_reduced_add(&at.reduced, draw, block_bits, nmi_phase(state));
            if (at.exponent) nmi_set_counter(&at.exponents, feature, at.exponent);
        }
        if (at.exponent < *least_exponent) *least_exponent = at.exponent;
    }
    return at.reduced.table.first + (uint32_t)at.reduced.table.cells;
}

static void count_block(nmi_state *state, unsigned block_bits)
{
    const uint32_t draw = nmi_draw(nmi_phase(state), state->pass_rows >> block_bits);

    count_run(state, state->features, 0, draw);
    if (state->traits & NMI_PAIRED && !nmi_rounds_away(draw, state->least_exponent[1], 1U << block_bits)) {
        uint32_t cell = 0;
        state->least_exponent[1] = NMI_LAST_EXPONENT;
        for (unsigned partner = 1; partner < state->features; partner++) cell = count_run(state, partner, cell, draw);
    }
    nmi_clear(NMI_PART(uint8_t, state, NMI_PLANES), NMI_PART_BYTES(state, NMI_PLANES));
}

/* Adds the codes of `count` columns, from `first` on, to their margins. Returns the margins of the next column. */
NMI_NEVER_INLINE uint32_t *count_margins(const nmi_state *state, size_t first, size_t count, const uint8_t *codes,
                                         uint32_t *margins)
{
    const uint8_t *levels = NMI_LEVELS(state) + first, *commonest = NMI_COMMONEST(state) + first;
    const uint8_t *const end = codes + count;
    do {
        const size_t code = *codes++, level_count = *levels++, left_out = *commonest++;
        if (!level_count) continue;
        if (code != left_out) margins[code - (code > left_out)]++;
        margins += level_count - 1;
    } while (codes != end);
    return margins;
}

static void take_row(nmi_state *state, const uint8_t *codes, uint8_t label)
{
    const unsigned block_bits = nmi_reduced_block_bits(state), last_slot = (1U << block_bits) - 1;
    const unsigned slot = state->pass_rows & last_slot;
    uint32_t *margins = NMI_PART(uint32_t, state, NMI_TOTALS) + state->classes;

    margins = count_margins(state, 0, state->features, codes, margins);
    count_margins(state, state->features, 1, &label, margins);
    nmi_store_row(state, slot, nmi_store_quickly(state, slot, codes), codes, label);
    if (slot == last_slot) count_block(state, block_bits);
}

NMI_NEVER_INLINE uint32_t pair_cells_before(const nmi_state *state, unsigned partner)
{
    nmi_sums stored;
    nmi_sum_levels(NMI_LEVELS(state), partner, 1, &stored);
    return stored.products;
}

static bool copy_table(nmi_state *state, unsigned feature, unsigned partner, nmi_counts *counts)
{
    const unsigned low = feature < partner ? feature : partner, high = feature < partner ? partner : feature;
    const uint16_t unfinished = (uint16_t)(state->rows & ((1U << nmi_reduced_block_bits(state)) - 1));
    cursor at;

    open_run(state, high, high == state->features ? 0 : pair_cells_before(state, high), &at);
    open_table(state, &at, low, nmi_stored_before(state, low), nmi_planes_before(state, low));
    nmi_count_planes(state, unfinished, at.planes, counts);
    counts->exponent = nmi_reduced_restore(&at.reduced, state->rows, unfinished);
    return true;
}

const nmi_layout_code nmi_compact_code NMI_FLASH = {size_job, take_row, copy_table, NULL};
