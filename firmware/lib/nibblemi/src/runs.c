#include "nmi_runs.h"

#include "nmi_counting.h"
#include "nmi_positions.h"

void nmi_size_run_table(nmi_state *job, uint32_t cells)
{
    nmi_need(job, NMI_COPY, 2 * cells);
    nmi_need(job, NMI_ADDS, 2 * cells);
}

void nmi_size_class_run(nmi_state *job, const nmi_sums *sums, uint32_t tile_levels)
{
    nmi_size_run_table(job, sums->most * job->classes);
    job->offset[NMI_CLASS_CELLS] = nmi_packed_bytes(tile_levels, (uint32_t)job->classes * job->relevance_bits);
    job->offset[NMI_EXPONENTS] = job->tile;
    job->offset[NMI_BLOCK_CODES] = ((uint32_t)job->tile + job->partners + 1) * NMI_BLOCK_ROWS;
}

unsigned nmi_tile_size(const nmi_state *state)
{
    unsigned left = (unsigned)state->features - state->tile_first;
    return left < state->tile ? left : state->tile;
}

void nmi_class_run(const nmi_state *state, nmi_run *run)
{
    run->partner = state->features;
    run->place = (unsigned)state->tile + state->partners;
    run->length = nmi_tile_size(state);
    run->first_cell = 0;
    run->first_table = 0;
}

static uint8_t *codes_at(nmi_state *state, size_t place)
{
    return NMI_PART(uint8_t, state, NMI_BLOCK_CODES) + place * NMI_BLOCK_ROWS;
}

/* A table of a run, and the block as that table sees it. */
typedef struct {
    nmi_table table;
    nmi_block block;
    const uint8_t *partner_codes;
    size_t partner_levels;
} cursor;

/* Goes to the first table of the run, with the block's first `rows`. */
static void open_run(nmi_state *state, const nmi_run *run, uint8_t rows, cursor *at)
{
    bool against_class = run->partner == state->features;
    uint8_t depth = against_class ? 1 : state->depth;

    nmi_open_table(&at->table, NMI_PART(uint16_t, state, against_class ? NMI_CLASS_CELLS : NMI_PAIR_CELLS),
                   against_class ? state->relevance_bits : state->bits);
    at->table.first = run->first_cell * depth;
    at->table.exponent = NMI_PART(uint8_t, state, NMI_EXPONENTS) + run->first_table;
    nmi_open_block(state, state->pass_rows - state->pass_rows % NMI_BLOCK_ROWS, rows, &at->block);
    at->block.codes[2] = codes_at(state, (size_t)state->tile + state->partners);
    at->block.levels[1] = depth;
    at->partner_codes = codes_at(state, run->place);
    at->partner_levels = NMI_LEVELS(state)[run->partner];
}

static void count_table(cursor *at, const uint8_t *codes, size_t levels, bool partner_first)
{
    at->block.codes[partner_first] = codes;
    at->block.codes[!partner_first] = at->partner_codes;
    at->block.levels[0] = partner_first ? levels : at->partner_levels;
    nmi_count_block(&at->table, &at->block);
}

void nmi_count_run(nmi_state *state, const nmi_run *run)
{
    const uint8_t *levels = NMI_LEVELS(state), *codes = codes_at(state, 0);
    uint8_t *least_exponent = &state->least_exponent[run->partner != state->features];
    cursor at;

    open_run(state, run, NMI_BLOCK_ROWS, &at);
    const size_t cells_a_level = at.partner_levels * at.block.levels[1];
    for (unsigned feature = state->tile_first, end = feature + run->length; feature < end; feature++) {
        at.table.cells = levels[feature] * cells_a_level;
        if (at.table.cells && feature != run->partner) {
            count_table(&at, codes, levels[feature], run->partner < feature);
            if (*at.table.exponent < *least_exponent) *least_exponent = *at.table.exponent;
        }
        at.table.first += (uint32_t)at.table.cells;
        at.table.exponent++;
        codes += NMI_BLOCK_ROWS;
    }
}

/* If the block can add to tables with this least exponent, resets that for nmi_count_run to find again. */
static bool block_counts(const nmi_state *state, uint8_t *least_exponent)
{
    uint32_t draw = nmi_draw(nmi_phase(state), state->pass_rows / NMI_BLOCK_ROWS);
    if (nmi_rounds_away(draw, *least_exponent, NMI_BLOCK_ROWS)) return false;
    *least_exponent = NMI_LAST_EXPONENT;
    return true;
}

/* Puts each code at the same row of its own column. */
NMI_NEVER_INLINE void spread_codes(uint8_t *column, const uint8_t *codes, size_t count)
{
    const uint8_t *const end = codes + count;
    do {
        *column = *codes++;
        column += NMI_BLOCK_ROWS;
    } while (codes != end);
}

bool nmi_take_into_block(nmi_state *state, const uint8_t *codes, uint8_t label)
{
    const unsigned row = state->pass_rows % NMI_BLOCK_ROWS;
    nmi_run run;

    spread_codes(codes_at(state, 0) + row, codes + state->tile_first, nmi_tile_size(state));
    for (size_t held = 0; held < state->partners_held; held++)
        codes_at(state, state->tile + held)[row] = codes[NMI_PART(uint16_t, state, NMI_PARTNERS)[held]];
    codes_at(state, (size_t)state->tile + state->partners)[row] = label;
    if (row < NMI_BLOCK_ROWS - 1) return false;

    nmi_class_run(state, &run);
    if (!state->partners_held && block_counts(state, &state->least_exponent[0])) nmi_count_run(state, &run);
    return state->traits & NMI_PAIRED && block_counts(state, &state->least_exponent[1]);
}

/* Unpacks the table, and counts the unfinished block into the copy. */
bool nmi_copy_from_run(nmi_state *state, const nmi_run *run, unsigned feature, nmi_counts *counts)
{
    const uint8_t *levels = NMI_LEVELS(state);
    const unsigned position = feature - state->tile_first;
    const bool partner_first = run->partner < feature;
    uint16_t *copy = NMI_PART(uint16_t, state, NMI_COPY);
    cursor at;

    if (position >= run->length) return false;
    open_run(state, run, state->pass_rows % NMI_BLOCK_ROWS, &at);
    uint32_t levels_before = nmi_levels_before(state, feature);
    if (state->tile_first) levels_before -= nmi_levels_before(state, state->tile_first);
    const size_t cells_a_level = at.partner_levels * at.block.levels[1];
    at.table.first += levels_before * (uint32_t)cells_a_level;
    at.table.cells = levels[feature] * cells_a_level;
    nmi_unpack(&at.table, copy);
    counts->exponent = at.table.exponent[position];
    counts->levels[partner_first] = levels[feature];
    counts->levels[!partner_first] = (uint16_t)at.partner_levels;
    counts->levels[2] = (uint16_t)at.block.levels[1];

    /* The copy has 16 bits a counter, but the table's limit. */
    at.table.words = copy;
    at.table.first = 0;
    at.table.width = 16;
    at.table.exponent = &counts->exponent;
    if (at.block.rows) count_table(&at, codes_at(state, position), levels[feature], partner_first);
    return true;
}
