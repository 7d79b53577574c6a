#include "nmi_reduced.h"

static size_t level_of(const nmi_reduced_side *side, size_t stored)
{
    return stored + (stored >= side->commonest);
}

void nmi_reduced_add(const nmi_reduced *reduced, uint32_t draw, unsigned block_bits, uint32_t phase)
{
    const nmi_reduced_side *a = &reduced->sides[0], *b = &reduced->sides[1];
    const unsigned exponent = *reduced->table.exponent;
    const unsigned own_bits = exponent < block_bits ? exponent : block_bits;
    const uint32_t dither = nmi_dither(draw, exponent);
    /* The amounts are fewer than the counts, and take their place. */
    uint16_t *amount = reduced->full;
    uint32_t cell_draw = 0;

    for (size_t i = 0; i < a->stored; i++) {
        const uint16_t *count = reduced->full + level_of(a, i) * reduced->stride;
        const uint16_t *const left_out = count + b->commonest, *const last = count + b->stored;
        do {
            if (count != left_out) *amount++ = *count;
        } while (count++ != last);
    }
    /* Each cell has low bits of its own in the dither, or their errors would add up in the cells left out. */
    for (uint16_t *rounded = reduced->full; exponent && rounded != amount; rounded++, cell_draw += NMI_GOLDEN)
        *rounded = (uint16_t)((*rounded + (dither ^ nmi_dither(cell_draw, own_bits))) >> exponent);
    nmi_add_rescaling(&reduced->table, reduced->full, phase);
}

/* Sets the commonest of `side`'s cells, which lie `step` apart, so that they add up to `total` if they can. */
NMI_NEVER_INLINE void fill(uint16_t *cells, size_t step, const nmi_reduced_side *side, uint32_t total)
{
    uint16_t *const commonest = cells + side->commonest * step;
    size_t level = side->stored;
    uint32_t sum = 0;

    *commonest = 0;
    do sum += cells[level * step];
    while (level--);
    if (total > sum) *commonest = (uint16_t)(total - sum);
}

/* Adds one level's counters, from `cell` on, to its `counts` of the unfinished block. None counts for over `most`. */
NMI_NEVER_INLINE void add_counters(const nmi_reduced *reduced, size_t cell, uint16_t *counts, uint32_t most,
                                   unsigned shift)
{
    const nmi_table *table = &reduced->table;
    const nmi_reduced_side *b = &reduced->sides[1];
    const unsigned exponent = *table->exponent;
    const uint16_t *const left_out = counts + b->commonest, *const last = counts + b->stored;
    do {
        if (counts == left_out) continue;
        const uint32_t counter = nmi_is_plain(table) ? table->words[table->first + cell] : nmi_get_counter(table, cell);
        *counts = (uint16_t)((((counter < most ? counter : most) << exponent) + *counts) >> shift);
        cell++;
    } while (counts++ != last);
}

uint8_t nmi_reduced_restore(const nmi_reduced *reduced, uint32_t rows, uint32_t unfinished)
{
    const nmi_reduced_side *a = &reduced->sides[0], *b = &reduced->sides[1];
    const uint32_t most = (rows - unfinished) >> *reduced->table.exponent;
    const uint8_t shift = nmi_shift_to_fit(rows, 16);
    uint32_t rows_left = rows;

    for (size_t i = 0; i < a->stored; i++) {
        uint16_t *const row = reduced->full + level_of(a, i) * reduced->stride;
        add_counters(reduced, i * b->stored, row, most, shift);
        fill(row, 1, b, a->margins[i] >> shift);
    }
    for (size_t j = 0; j < b->stored; j++) {
        fill(reduced->full + level_of(b, j), reduced->stride, a, b->margins[j] >> shift);
        rows_left -= b->margins[j];
    }
    fill(reduced->full + b->commonest, reduced->stride, a, rows_left >> shift);
    return shift;
}
