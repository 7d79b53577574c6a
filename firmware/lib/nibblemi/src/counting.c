/* From a block of codes to counters, under each of the three rules for a counter that is full. */
#include "nmi_counting.h"

void nmi_open_block(nmi_state *state, uint32_t rows_before, uint8_t rows, nmi_block *block)
{
    block->adds = NMI_PART(uint16_t, state, NMI_ADDS);
    block->phase = nmi_phase(state);
    block->draw = nmi_draw(block->phase, rows_before / NMI_BLOCK_ROWS);
    block->rows_after = rows_before + rows;
    block->rows = rows;
    block->overflow = state->overflow;
}

static size_t cell_of(const nmi_block *block, unsigned row)
{
    size_t cell = block->codes[0][row] * block->levels[0] + block->codes[1][row];
    return block->levels[1] > 1 ? cell * block->levels[1] + block->codes[2][row] : cell;
}

static void tally(const nmi_block *block, size_t cells, uint16_t *counts)
{
    unsigned row = 0;
    if (NMI_SHORT_CUTS && cells <= 256 && block->levels[1] == 1 && block->rows >= 4) {
        /* A cell's number fits in a byte, so one multiplication finds those of four rows. */
        const uint8_t *low = block->codes[0], *high = block->codes[1];
        const uint32_t stride = (uint32_t)block->levels[0];
        row = block->rows & ~3U;
        const uint8_t *end = low + row;
        do {
            uint32_t four_cells = NMI_FOUR_BYTES(low) * stride + NMI_FOUR_BYTES(high);
            counts[four_cells & 0xFF]++;
            counts[four_cells >> 8 & 0xFF]++;
            counts[four_cells >> 16 & 0xFF]++;
            counts[four_cells >> 24]++;
            low += 4;
            high += 4;
        } while (low != end);
    }
    for (; row < block->rows; row++) counts[cell_of(block, row)]++;
}

/* As nmi_add_rounded, for a large table: a block touches at most 32 of its cells. */
static bool add_by_row(const nmi_table *table, const nmi_block *block, uint32_t dither)
{
    for (unsigned row = 0; row < block->rows; row++) {
        size_t cell = cell_of(block, row);
        uint32_t amount = (block->adds[cell] + dither) >> *table->exponent;
        if (amount && !nmi_add_to_counter(table, cell, amount)) return false;
        block->adds[cell] = 0;
    }
    return true;
}

static void rescale(const nmi_table *table, const nmi_block *block)
{
    const unsigned exponent = *table->exponent;
    const uint32_t dither = nmi_dither(block->draw, exponent);
    uint16_t *adds = block->adds;

    tally(block, table->cells, adds);
    const bool large = table->cells > 2 * NMI_BLOCK_ROWS;
    if (large ? add_by_row(table, block, dither) : nmi_add_rounded(table, adds, dither, exponent)) return;
    for (size_t cell = 0; exponent && cell < table->cells; cell++)
        adds[cell] = (uint16_t)((adds[cell] + dither) >> exponent);
    nmi_add_rescaling(table, adds, block->phase);
}

/* The paper's rules: a full counter halves its table, or only itself. */
static void halve_when_full(const nmi_table *table, const nmi_block *block)
{
    const bool whole_table = block->overflow == NMI_HALVE;
    for (unsigned row = 0; row < block->rows; row++) {
        const size_t cell = cell_of(block, row), first = whole_table ? 0 : cell;
        const size_t end = whole_table ? table->cells : cell + 1;
        while (!nmi_add_to_counter(table, cell, 1))
            for (size_t at = first; at < end; at++) nmi_set_counter(table, at, nmi_get_counter(table, at) / 2);
    }
}

void nmi_count_block(const nmi_table *table, const nmi_block *block)
{
    bool cannot_overflow = block->rows_after <= table->limit;
    if (table->width == 16 && cannot_overflow)
        tally(block, table->cells, table->words + table->first);
    else if (block->overflow != NMI_RESCALE)
        halve_when_full(table, block);
    else if (!nmi_rounds_away(block->draw, *table->exponent, NMI_BLOCK_ROWS))
        rescale(table, block);
}
