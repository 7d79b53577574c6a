#include "nmi_planes.h"

#define MOST_PLANES 16 /* of one table, which has at most 2^16 cells */

void nmi_store_row(nmi_state *state, uint32_t slot, bool used, const uint8_t *codes, uint8_t label)
{
    uint32_t *plane = NMI_PART(uint32_t, state, NMI_PLANES) + slot / 32 * state->row_planes;
    uint32_t *const end = plane + state->row_planes;
    const uint32_t bit = (uint32_t)1 << slot % 32;
    const uint8_t *levels = NMI_LEVELS(state), *const codes_end = codes + state->features;

    for (uint32_t *old = plane; used && old != end; old++) *old &= ~bit;
    do {
        unsigned code = *codes++;
        for (unsigned count = *levels++; count > 1; count -= count / 2) {
            if (code & 1) *plane |= bit;
            code >>= 1;
            plane++;
        }
    } while (codes != codes_end);
    for (; plane != end; plane++, label >>= 1)
        if (label & 1) *plane |= bit;
}

void nmi_find_sides(const nmi_state *state, const unsigned columns[2], nmi_side sides[2])
{
    const uint8_t *levels = NMI_LEVELS(state), *before = levels;
    uint32_t first = 0;
    for (unsigned which = 0; which < 2; which++) {
        for (const uint8_t *own = levels + columns[which]; before != own; before++) first += nmi_code_bits(*before);
        sides[which].first = first;
        sides[which].bits = nmi_code_bits(*before);
    }
}

uint32_t nmi_padded_bytes(uint32_t a_levels, uint32_t b_levels, uint32_t depth)
{
    unsigned bits = nmi_code_bits((unsigned)a_levels) + nmi_code_bits((unsigned)b_levels) + nmi_code_bits((unsigned)depth);
    return (uint32_t)2 << bits;
}

/* One step of transposing a bit matrix: swaps the bits of `high` under `mask` with those `shift` above them in `low`. */
#define SWAP_BITS(low, high, shift, mask)                         \
    do {                                                          \
        uint32_t differ = (((low) >> (shift)) ^ (high)) & (mask); \
        (high) ^= differ;                                         \
        (low) ^= differ << (shift);                               \
    } while (0)

static void tally_nibbles(uint32_t rows, uint16_t *cells)
{
    cells[rows & 15]++;
    cells[rows >> 4 & 15]++;
    cells[rows >> 8 & 15]++;
    cells[rows >> 12 & 15]++;
    cells[rows >> 16 & 15]++;
    cells[rows >> 20 & 15]++;
    cells[rows >> 24 & 15]++;
    cells[rows >> 28]++;
}

/* Transposes four planes into nibbles, each the cell of one row, and counts them. */
static void tally_four_planes(const uint32_t *words, uint16_t *cells)
{
    uint32_t a = words[0], b = words[1], c = words[2], d = words[3];
    SWAP_BITS(a, b, 1, 0x55555555UL);
    SWAP_BITS(c, d, 1, 0x55555555UL);
    SWAP_BITS(a, c, 2, 0x33333333UL);
    SWAP_BITS(b, d, 2, 0x33333333UL);
    tally_nibbles(a, cells);
    tally_nibbles(b, cells);
    tally_nibbles(c, cells);
    tally_nibbles(d, cells);
}

/* The same in place for 8 or 16 planes, in fields of that `width`, of which the first `used` are given. */
static void tally_many_planes(uint32_t *words, unsigned used, unsigned width, uint16_t *cells)
{
    const uint32_t field = ((uint32_t)1 << width) - 1;
    uint32_t mask = 0x00FF00FFUL;

    for (unsigned word = used; word < width; word++) words[word] = 0;
    for (unsigned shift = 8; shift;) {
        /* Each word whose number has this bit swaps with the one that lacks it. */
        for (unsigned word = shift; word < width; word = (word + 1) | shift)
            SWAP_BITS(words[word - shift], words[word], shift, mask);
        shift /= 2;
        mask ^= mask << shift;
    }
    for (unsigned word = 0; word < width; word++) {
        uint32_t fields = words[word];
        for (unsigned left = 32; left; left -= width, fields >>= width) cells[fields & field]++;
    }
}

void nmi_count_planes(nmi_state *state, uint32_t rows, const nmi_side sides[3], nmi_counts *counts)
{
    const uint32_t *planes = NMI_PART(uint32_t, state, NMI_PLANES);
    uint16_t *cells = NMI_PART(uint16_t, state, NMI_COPY);
    uint32_t words[MOST_PLANES];
    size_t places[MOST_PLANES];
    unsigned used = 0;

    /* The last dimension has the lowest bits of a cell's number. */
    for (unsigned side = 3; side--;) {
        counts->levels[side] = (uint16_t)(1U << sides[side].bits);
        for (unsigned bit = 0; bit < sides[side].bits; bit++) places[used++] = (size_t)sides[side].first + bit;
    }
    nmi_clear(cells, sizeof *cells << used);
    words[0] = words[1] = words[2] = words[3] = 0;
    for (uint32_t row = 0; row < rows; row += 32, planes += state->row_planes) {
        for (unsigned word = used; word--;) words[word] = planes[places[word]];
        if (NMI_SHORT_CUTS && used <= 4)
            tally_four_planes(words, cells);
        else
            tally_many_planes(words, used, used <= 8 ? 8 : 16, cells);
    }
    uint32_t empty_slots = (0 - rows) % 32;
    cells[0] = (uint16_t)(cells[0] - empty_slots);
}
