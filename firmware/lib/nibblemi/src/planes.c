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

size_t nmi_store_quickly(nmi_state *state, unsigned slot, const uint8_t *codes)
{
    const size_t in_fours = nmi_alike_in_fours(state), levels = NMI_LEVELS(state)[0];
    if (!in_fours || levels < 3 || levels > 4) return 0;
    store_two_bit_codes(planes_of(state, slot), (uint32_t)1 << slot % 32, codes, codes + in_fours);
    return in_fours;
}

void nmi_store_row(nmi_state *state, unsigned slot, size_t stored, const uint8_t *codes, uint8_t label)
{
    uint32_t *plane = planes_of(state, slot), *const end = plane + state->row_planes;
    const uint32_t bit = (uint32_t)1 << slot % 32;
    const uint8_t *levels = NMI_LEVELS(state) + stored, *const codes_end = codes + state->features;

    plane += 2 * stored;
    codes += stored;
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
    const unsigned bits = nmi_code_bits((unsigned)a_levels) + nmi_code_bits((unsigned)b_levels);
    return (uint32_t)2 << (bits + nmi_code_bits((unsigned)depth));
}

/* The planes of one table. The functions below use the first `used` places; each 32 rows have `step` planes in all. */
typedef struct {
    const uint32_t *planes, *end; /* of all the rows */
    size_t places[MOST_PLANES];   /* among the planes of 32 rows, of each bit of a cell's number */
} source;

/* A step in transposing bits: swaps the bits of `high` under `mask` with those `shift` above them in `low`. */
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

static ptrdiff_t distance(const source *from, unsigned bit)
{
    return (ptrdiff_t)from->places[bit] - (ptrdiff_t)from->places[0];
}

/* Transposes up to four planes into nibbles, each the cell of one row, and counts them. */
NMI_NEVER_INLINE void tally_four_planes(const source *from, unsigned used, size_t step, uint16_t *cells)
{
    const size_t first = from->places[0];
    const ptrdiff_t to_b = distance(from, 1), to_c = distance(from, 2), to_d = distance(from, 3);
    const uint32_t used_bits = ((1U << used) - 1) * NMI_EACH_BYTE(0x11);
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
NMI_NEVER_INLINE void tally_many_planes(const source *from, unsigned used, size_t step, uint16_t *cells)
{
    const unsigned width = used <= 8 ? 8 : 16, field = 0xFFFFU >> (16 - width);
    uint32_t words[MOST_PLANES];

    for (const uint32_t *planes = from->planes; planes != from->end; planes += step) {
        uint32_t mask = 0x00FF00FFUL;
        for (unsigned word = 0; word < width; word++) words[word] = word < used ? planes[from->places[word]] : 0;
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
    const size_t step = (size_t)state->row_planes;
    unsigned used = 0;
    source from;

    from.places[1] = from.places[2] = from.places[3] = 0;
    /* The last dimension has the lowest bits of a cell's number. */
    for (unsigned side = 3; side--;) {
        counts->levels[side] = (uint16_t)(1U << sides[side].bits);
        for (unsigned bit = 0; bit < sides[side].bits; bit++) from.places[used++] = sides[side].first + bit;
    }
    nmi_clear(cells, sizeof *cells << used);
    if (!rows || !used) {
        cells[0] = rows;
        return;
    }
    from.planes = NMI_PART(uint32_t, state, NMI_PLANES);
    from.end = from.planes + (rows + empty_slots) / 32 * step;
    if (NMI_SHORT_CUTS && used <= 4)
        tally_four_planes(&from, used, step, cells);
    else
        tally_many_planes(&from, used, step, cells);
    cells[0] = (uint16_t)(cells[0] - empty_slots);
}
