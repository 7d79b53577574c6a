#include "nmi_planes.h"

#include "nmi_positions.h"

#define MOST_PLANES 16 /* of one table, which has at most 2^16 cells */

NMI_HOT_INLINE void store_two_bits(uint32_t *plane, uint32_t bit, uint32_t code)
{
    const uint32_t low = plane[0] + (code & 1) * bit, high = plane[1] + (code >> 1) * bit;
    plane[0] = low;
    plane[1] = high;
}

/* For a multiple of four features that have 3 or 4 levels, as is usual on a device. */
NMI_NEVER_INLINE void store_two_bit_codes(uint32_t *plane, uint32_t bit, const uint8_t *codes, const uint8_t *end)
{
    do {
        const uint32_t four_codes = NMI_FOUR_BYTES(codes);
        store_two_bits(plane, bit, four_codes & 3);
        store_two_bits(plane + 2, bit, four_codes >> 8 & 3);
        store_two_bits(plane + 4, bit, four_codes >> 16 & 3);
        store_two_bits(plane + 6, bit, four_codes >> 24 & 3);
        plane += 8;
        codes += 4;
    } while (codes != end);
}

/* Returns the plane after those of the code. */
NMI_HOT_INLINE uint32_t *store_code(uint32_t *plane, uint32_t bit, unsigned code, unsigned last_code)
{
    do {
        if (code & 1) *plane |= bit;
        code >>= 1;
        plane++;
    } while (last_code >>= 1);
    return plane;
}

NMI_HOT_INLINE uint32_t *planes_of(nmi_state *state, unsigned slot)
{
    return NMI_PART(uint32_t, state, NMI_PLANES) + slot / 32 * (size_t)state->row_planes;
}

void nmi_empty_slot(nmi_state *state, unsigned slot)
{
    uint32_t *plane = planes_of(state, slot), *const end = plane + state->row_planes;
    const uint32_t others = ~((uint32_t)1 << slot % 32);
    while (plane != end) *plane++ &= others;
}

void nmi_store_row(nmi_state *state, unsigned slot, const uint8_t *codes, uint8_t label)
{
    uint32_t *plane = planes_of(state, slot), *const end = plane + state->row_planes;
    const uint32_t bit = (uint32_t)1 << slot % 32;
    const uint8_t *levels = NMI_LEVELS(state), *const codes_end = codes + state->features;
    const size_t in_fours = nmi_alike_in_fours(state);

    if (in_fours && (*levels == 3 || *levels == 4)) {
        store_two_bit_codes(plane, bit, codes, codes + in_fours);
        plane += 2 * in_fours;
        codes += in_fours;
        levels += in_fours;
    }
    for (; codes != codes_end; codes++, levels++)
        if (*levels > 1) plane = store_code(plane, bit, *codes, *levels - 1U);
    if (plane != end) store_code(plane, bit, label, state->classes - 1U);
}

void nmi_find_side(const nmi_state *state, unsigned column, nmi_side *side)
{
    side->first = nmi_planes_before(state, column);
    side->bits = nmi_code_bits(NMI_LEVELS(state)[column]);
}

uint32_t nmi_padded_bytes(uint32_t a_levels, uint32_t b_levels, uint32_t depth)
{
    unsigned bits = nmi_code_bits((unsigned)a_levels) + nmi_code_bits((unsigned)b_levels) + nmi_code_bits((unsigned)depth);
    return (uint32_t)2 << bits;
}

/* The planes of one table. */
typedef struct {
    const uint32_t *planes, *end; /* of all the rows */
    size_t step;                  /* from 32 rows to the next 32 */
    unsigned used;
    size_t places[MOST_PLANES]; /* within a step, of each bit of a cell's number */
} source;

/* One step of transposing a bit matrix: swaps the bits of `high` under `mask` with those `shift` above them in `low`. */
#define SWAP_BITS(low, high, shift, mask)                         \
    do {                                                          \
        uint32_t differ = (((low) >> (shift)) ^ (high)) & (mask); \
        (high) ^= differ;                                         \
        (low) ^= differ << (shift);                               \
    } while (0)

NMI_HOT_INLINE void tally_nibbles(uint32_t rows, uint16_t *cells)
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

static ptrdiff_t distance(const source *from, unsigned bit)
{
    return (ptrdiff_t)from->places[bit] - (ptrdiff_t)from->places[0];
}

/* Transposes up to four planes into nibbles, each the cell of one row, and counts them. */
NMI_NEVER_INLINE void tally_four_planes(const source *from, uint16_t *cells)
{
    const size_t first = from->places[0], step = from->step;
    const ptrdiff_t to_b = distance(from, 1), to_c = distance(from, 2), to_d = distance(from, 3);
    const uint32_t used_bits = ((1U << from->used) - 1) * NMI_EACH_BYTE(0x11);
    const uint32_t *plane = from->planes + first, *const last = from->end - step + first;

    for (;; plane += step) {
        uint32_t a = *plane, b = plane[to_b], c = plane[to_c], d = plane[to_d];
        SWAP_BITS(a, b, 1, 0x55555555UL);
        SWAP_BITS(c, d, 1, 0x55555555UL);
        SWAP_BITS(a, c, 2, 0x33333333UL);
        tally_nibbles(a & used_bits, cells);
        tally_nibbles(c & used_bits, cells);
        SWAP_BITS(b, d, 2, 0x33333333UL);
        tally_nibbles(b & used_bits, cells);
        tally_nibbles(d & used_bits, cells);
        if (plane == last) return;
    }
}

/* The same for more planes, in fields of 8 or 16 bits. */
NMI_NEVER_INLINE void tally_many_planes(const source *from, uint16_t *cells)
{
    const unsigned width = from->used <= 8 ? 8 : 16, field = 0xFFFFU >> (16 - width);
    uint32_t words[MOST_PLANES];

    for (const uint32_t *planes = from->planes; planes != from->end; planes += from->step) {
        uint32_t mask = 0x00FF00FFUL;
        for (unsigned word = 0; word < width; word++) words[word] = word < from->used ? planes[from->places[word]] : 0;
        for (unsigned shift = 8; shift; mask ^= mask << shift) {
            /* Each word whose number has this bit swaps with the one that lacks it. */
            for (unsigned word = shift; word < width; word = (word + 1) | shift)
                SWAP_BITS(words[word - shift], words[word], shift, mask);
            shift /= 2;
        }
        for (unsigned word = 0; word < width; word++) {
            uint32_t fields = words[word];
            for (unsigned left = 32; left; left -= width, fields >>= width) cells[fields & field]++;
        }
    }
}

void nmi_count_planes(nmi_state *state, uint16_t rows, const nmi_side sides[3], nmi_counts *counts)
{
    uint16_t *cells = NMI_PART(uint16_t, state, NMI_COPY);
    const unsigned empty_slots = (0U - rows) % 32;
    source from;

    from.places[1] = from.places[2] = from.places[3] = 0;
    from.used = 0;
    /* The last dimension has the lowest bits of a cell's number. */
    for (unsigned side = 3; side--;) {
        counts->levels[side] = (uint16_t)(1U << sides[side].bits);
        for (unsigned bit = 0; bit < sides[side].bits; bit++) from.places[from.used++] = sides[side].first + bit;
    }
    nmi_clear(cells, sizeof *cells << from.used);
    if (!rows || !from.used) {
        cells[0] = rows;
        return;
    }
    from.step = (size_t)state->row_planes;
    from.planes = NMI_PART(uint32_t, state, NMI_PLANES);
    from.end = from.planes + (rows + empty_slots) / 32 * from.step;
    if (NMI_SHORT_CUTS && from.used <= 4)
        tally_four_planes(&from, cells);
    else
        tally_many_planes(&from, cells);
    cells[0] = (uint16_t)(cells[0] - empty_slots);
}
