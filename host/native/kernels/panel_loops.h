/* Part of loops.h: the rows of a panel, and how many of them have each bit (a Harley-Seal positional popcount). */
#include "transpose_loops.h"

#define VECTOR_SLOTS (64 * LANES)
#define ROUND_ROWS 256 /* few enough to stay in the first cache, while each of their vectors is summed in turn */

/* Which slot has a given bit of a panel's row. The order is the one that transpose_16 turns into counts by slot. */
INLINE unsigned slot_at(unsigned word, unsigned bit)
{
#ifdef HIGH_BYTE_FIRST
    const unsigned field = 3 - bit / 16;
#else
    const unsigned field = bit / 16;
#endif
    return word / LANES * VECTOR_SLOTS + bit % 16 * 4 * LANES + word % LANES * 4 + field;
}

TARGET INLINE vector rows_at_level(const slot *wanted, size_t word)
{
    const planes *column = wanted->column;
    vector rows = splat(UINT64_MAX);
    for (unsigned bit = 0; bit < column->bits; bit++) {
        const uint64_t *words = column->words + bit * column->stride + word;
        const vector plane = load(words);
        if (wanted->level == 1) PREFETCH(words + 2 * WIDEST_VECTOR);
        rows = wanted->level >> bit & 1 ? both(rows, plane) : without(rows, plane);
    }
    return rows;
}

TARGET static void fill_panel(const slot *slots, unsigned slot_count, size_t rows, uint64_t *panel)
{
    const unsigned used_words = (unsigned)divide_up(slot_count, VECTOR_SLOTS) * LANES;
    for (size_t top = 0; top < rows; top += 64 * LANES) {
        uint64_t *out = panel + top * PANEL_WORDS;
        vector masks[PANEL_SLOTS];
        for (unsigned at = 0; at < slot_count; at++) masks[at] = rows_at_level(&slots[at], top / 64);
        for (unsigned at = slot_count; at < 64 * used_words; at++) masks[at] = zero();
        for (unsigned word = 0; word < used_words; word++) {
            vector square[64];
            for (unsigned bit = 0; bit < 64; bit++) square[bit] = masks[slot_at(word, bit)];
            transpose_64(square, 8);
            for (size_t row = 0; row < 64; row++) {
                uint64_t words[LANES];
                store(words, square[row]);
                for (size_t lane = 0; lane < LANES; lane++) out[(64 * lane + row) * PANEL_WORDS + word] = words[lane];
            }
            for (size_t row = word; row < 64 * LANES; row += used_words)
                PREFETCH(out + (64 * LANES + row) * PANEL_WORDS);
        }
    }
}

/* A carry-save adder at every bit: adds a and b to `digit`, and returns the carry. */
TARGET INLINE vector add_two(vector *digit, vector a, vector b)
{
    const vector odd = differ(a, b);
    const vector carry = either(both(a, b), both(odd, *digit));
    *digit = differ(*digit, odd);
    return carry;
}

TARGET INLINE vector add_four(vector *digits, const uint64_t *rows, const uint16_t *offsets)
{
    const vector first = add_two(digits, load(rows + offsets[0]), load(rows + offsets[1]));
    const vector second = add_two(digits, load(rows + offsets[2]), load(rows + offsets[3]));
    return add_two(digits + 1, first, second);
}

TARGET INLINE vector add_eight(vector *digits, const uint64_t *rows, const uint16_t *offsets)
{
    const vector first = add_four(digits, rows, offsets);
    const vector second = add_four(digits, rows, offsets + 4);
    return add_two(digits + 2, first, second);
}

/* Adds 16 rows to four binary digits, and returns the carry. */
TARGET INLINE vector add_sixteen(vector *digits, const uint64_t *rows, const uint16_t *offsets)
{
    const vector first = add_eight(digits, rows, offsets);
    const vector second = add_eight(digits, rows, offsets + 8);
    return add_two(digits + 3, first, second);
}

/* The same for up to 16 vectors that lie in order, with room for 16 more. */
TARGET INLINE vector add_few(vector *digits, vector *few, size_t count)
{
    static const uint16_t in_order[16] = {
        0 * LANES, 1 * LANES, 2 * LANES,  3 * LANES,  4 * LANES,  5 * LANES,  6 * LANES,  7 * LANES,
        8 * LANES, 9 * LANES, 10 * LANES, 11 * LANES, 12 * LANES, 13 * LANES, 14 * LANES, 15 * LANES,
    };
    for (size_t at = 0; at < 16; at++) few[count + at] = zero(); /* quicker than stopping at 16 */
    return add_sixteen(digits, (const uint64_t *)few, in_order);
}

/* Adds one vector of up to ROUND_ROWS rows to 16 binary digits. */
TARGET INLINE void add_round(vector *digits, const uint64_t *rows, const uint16_t *offsets, size_t count,
                             fetching *upcoming)
{
    vector low[4], carries[2 * 16];
    size_t steps = 0;
    for (unsigned place = 0; place < 4; place++) low[place] = digits[place];
    for (; steps < count / 16; steps++, offsets += 16) {
        for (unsigned line = 0; line < upcoming->pace && upcoming->next < upcoming->end; line++) {
            PREFETCH(upcoming->next);
            upcoming->next += CACHE_LINE;
        }
        carries[steps] = add_sixteen(low, rows, offsets);
    }
    if (count % 16) {
        vector last[2 * 16];
        for (size_t at = 0; at < count % 16; at++) last[at] = load(rows + offsets[at]);
        carries[steps++] = add_few(low, last, count % 16);
    }
    for (unsigned place = 0; place < 4; place++) digits[place] = low[place];
    vector carry = add_few(digits + 4, carries, steps);
    for (unsigned place = 8; CHUNK_ROWS >> place; place++) carry = add_two(&digits[place], carry, zero());
}

TARGET static void count_slots(const uint64_t *panel, unsigned slot_count, const uint16_t *offsets, size_t rows,
                               uint32_t *counts, fetching *upcoming)
{
    const size_t vectors = divide_up(slot_count, VECTOR_SLOTS);
    fetching ahead = *upcoming; /* a copy stays in registers */
    vector sums[PANEL_WORDS / LANES][16]; /* a 16-bit counter for each slot, a binary digit in each vector */
    for (size_t at = 0; at < PANEL_WORDS / LANES; at++)
        for (unsigned place = 0; place < 16; place++) sums[at][place] = zero();
    for (size_t done = 0; done < rows; done += ROUND_ROWS)
        for (size_t at = 0; at < vectors; at++)
            add_round(sums[at], panel + at * LANES, offsets + done, MIN(rows - done, ROUND_ROWS), &ahead);
    *upcoming = ahead;
    for (size_t at = 0; at < vectors; at++) {
        uint16_t found[VECTOR_SLOTS];
        transpose_16(sums[at]);
        for (unsigned place = 0; place < 16; place++) store(found + place * 4 * LANES, sums[at][place]);
        for (size_t nth = 0; nth < VECTOR_SLOTS; nth++) counts[at * VECTOR_SLOTS + nth] += found[nth];
    }
}
