/* The G-test of a feature's relevance: 2 N ln 2 I against chi-squared, at p = 0.01. */
#include "nmi_information.h"

/* Of the `count` lines of a table, `step` apart, those that have a row in any of their `length` cells. */
static uint32_t lines_seen(const uint16_t *cells, size_t count, size_t step, size_t length, size_t along)
{
    uint32_t seen = 0;
    for (size_t line = 0; line < count; line++) {
        unsigned any = 0;
        for (size_t at = 0; at < length; at++) any |= cells[line * step + at * along];
        seen += any != 0;
    }
    return seen;
}

static uint32_t square_root(uint32_t value)
{
    uint32_t root = 0;
    for (uint32_t bit = 0x8000; bit; bit >>= 1)
        if ((root | bit) * (root | bit) <= value) root |= bit;
    return root;
}

/* The largest N I that passes for chance, in 1/256 bit. The quantile is within 0.5% of
 * df + 3.29 sqrt(df) + 2.94 - 0.6 / sqrt(df), and these are its terms over 2 ln 2. */
static uint32_t chance_limit(uint32_t freedom)
{
    const uint32_t root = square_root(freedom << 16);
    return (freedom * 47274 >> 8) + (root * 608 >> 8) + 543 - 28200 / root;
}

bool nmi_is_chance(const nmi_state *state, const nmi_counts *counts, uint32_t relevance)
{
    const size_t levels = counts->levels[0], classes = counts->levels[1];
    const uint32_t levels_seen = lines_seen(counts->cells, levels, classes, classes, 1);
    const uint32_t classes_seen = lines_seen(counts->cells, classes, 1, levels, classes);
    if (levels_seen < 2 || classes_seen < 2) return true;

    const uint32_t one_bit = (uint32_t)1 << nmi_fraction_bits(state);
    const uint64_t limit = (uint64_t)chance_limit((levels_seen - 1) * (classes_seen - 1)) * one_bit >> 8;
    return (uint64_t)state->rows * relevance <= limit;
}
