#include "tally.h"

#include <math.h>

/* At most a quarter of the places are used, so a value is nearly always at the first one tried. */
static unsigned bits_for(size_t most)
{
    unsigned bits = 2;
    while ((size_t)1 << bits < 4 * most) bits++;
    return bits;
}

size_t tally_places(size_t most) { return (size_t)1 << bits_for(most); }

void tally_start(value_tally *t, tally_place *places, size_t most)
{
    *t = (value_tally){places, bits_for(most), 0, most};
    for (size_t at = 0; at < (size_t)1 << t->bits; at++) places[at].value = NAN;
}

static size_t first_place(double value, unsigned bits)
{
    uint64_t word;
    value += 0.0; /* -0 becomes 0 */
    memcpy(&word, &value, sizeof word);
    return (size_t)((word ^ word >> 32) * UINT64_C(0x9E3779B97F4A7C15) >> (64 - bits));
}

/* For a value that is not at its first place. False if it is one too many. */
static bool add_elsewhere(value_tally *t, size_t at, double value, int64_t weight)
{
    if (isnan(value)) return true;
    while (t->places[at].value != value && !isnan(t->places[at].value)) at = (at + 1) & (((size_t)1 << t->bits) - 1);
    if (isnan(t->places[at].value)) {
        t->places[at] = (tally_place){value, {0}};
        t->count++;
    }
    t->places[at].weights[0] += weight;
    return !has_overflowed(t);
}

void tally_add(value_tally *t, const double *values, const int64_t *weights, size_t count)
{
    tally_place *places = t->places;
    const unsigned bits = t->bits;
    if (has_overflowed(t)) return;
    for (size_t row = 0; row < count; row++) {
        const int64_t weight = weights ? weights[row] : 1;
        const size_t at = first_place(values[row], bits);
        if (places[at].value == values[row])
            places[at].weights[row % 2] += weight;
        else if (!add_elsewhere(t, at, values[row], weight))
            return;
    }
}

void tally_entries(const value_tally *t, entry *out)
{
    for (const tally_place *place = t->places; place < t->places + ((size_t)1 << t->bits); place++)
        if (!isnan(place->value)) *out++ = (entry){place->value, place->weights[0] + place->weights[1]};
}
