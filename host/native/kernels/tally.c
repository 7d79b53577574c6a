#include "tally.h"

/* At most an eighth of the places are used, so a value is nearly always at the first one tried. */
static unsigned bits_for(size_t most)
{
    unsigned bits = 2;
    while ((size_t)1 << bits < 8 * most) bits++;
    return bits;
}

size_t tally_places(size_t most) { return (size_t)1 << bits_for(most); }

void tally_start(value_tally *t, entry *places, size_t most)
{
    *t = (value_tally){places, bits_for(most), 0, most};
    memset(places, 0, sizeof *places << t->bits);
}

static size_t first_place(double value, unsigned bits)
{
    uint64_t word;
    memcpy(&word, &value, sizeof word);
    word <<= 1; /* without the sign, so that -0 meets 0 */
    return (size_t)((word ^ word >> 32) * UINT64_C(0x9E3779B97F4A7C15) >> (64 - bits));
}

void tally_add(value_tally *t, const double *values, const int64_t *weights, size_t count)
{
    entry *places = t->places;
    const unsigned bits = t->bits;
    const size_t last = ((size_t)1 << bits) - 1;
    if (has_overflowed(t)) return;
    for (size_t row = 0; row < count; row++) {
        const double value = values[row];
        if (value != value) continue;
        size_t at = first_place(value, bits);
        while (places[at].weight && places[at].value != value) at = (at + 1) & last;
        if (!places[at].weight) {
            places[at].value = value;
            if (++t->count > t->most) return;
        }
        places[at].weight += weights ? weights[row] : 1;
    }
}

entry *tally_entries(value_tally *t)
{
    size_t found = 0;
    for (size_t at = 0; found < t->count; at++) {
        t->places[found] = t->places[at];
        found += t->places[at].weight != 0;
    }
    return t->places;
}
