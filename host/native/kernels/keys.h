/* Keys for sketch.h. They are even near a centre, and then grow with the logarithm of the distance from it. In a column
 * of tight clusters, that distance is measured by the values of a sample that lie between. */
#ifndef KEYS_H
#define KEYS_H

#include <math.h>

#include "vectors.h"

#define KEY_OCTAVES 4 /* on each side; what lies beyond shares the last key */
#define KNOTS 31      /* 15 on each side, which is as far as the octaves reach */
#define KEYS_AT_ONCE 256
#define FLOAT_FRACTION_BITS 23
#define BITS_OF_FLOAT_ONE 0x3F800000

struct key_rule {
    double centre, scale;
    unsigned step_bits; /* an octave has 2^step_bits keys */

    bool by_knots;           /* whether the fields below are in use */
    float knots[KNOTS];      /* a sorted sample, centred and scaled */
    float slopes[KNOTS - 1]; /* 1 over the distance to the next knot; 0 if it is too near */
    float centre_place;      /* among the knots */
};

/* The key of NaN, which is also the number of other keys. */
INLINE unsigned missing_key(const key_rule *rule) { return 2U * KEY_OCTAVES << rule->step_bits; }

/* The centre has this key to itself: in a column that is mostly one value, those rows then need not be read. */
INLINE unsigned centre_key(const key_rule *rule) { return KEY_OCTAVES << rule->step_bits; }

/* Turns scaled values into distances by knots: from the centre, 1 more for each knot, and even between them. */
INLINE void measure_by_knots(float *distances, size_t count, const key_rule *rule)
{
    float places[KEYS_AT_ONCE];
    for (size_t at = 0; at < count; at++) places[at] = 0;
    for (unsigned nth = 0; nth + 1 < KNOTS; nth++) {
        const float low = rule->knots[nth], high = rule->knots[nth + 1], slope = rule->slopes[nth];
        for (size_t at = 0; at < count; at++) {
            const float not_below = distances[at] < low ? low : distances[at]; /* in this order, NaN stays NaN */
            const float within = not_below > high ? high : not_below;
            const float rise = (within - low) * slope; /* apart from the sum, so that no instruction set fuses them */
            places[at] += rise;
        }
    }
    for (size_t at = 0; at < count; at++) distances[at] = places[at] - rule->centre_place;
}

/* For a value at that distance from the centre. The bits of a positive float rise with it, by the same amount in each
 * octave. */
INLINE uint16_t key_at(double value, float distance, const key_rule *rule)
{
    const int32_t side = (int32_t)centre_key(rule);
    const double difference = value - rule->centre;
    const float from_one = fabsf(distance) + 1;
    uint32_t bits;
    memcpy(&bits, &from_one, sizeof bits);
    const int32_t steps = (int32_t)((bits - BITS_OF_FLOAT_ONE) >> (FLOAT_FRACTION_BITS - rule->step_bits)) + 1;
    const int32_t most = side - 1, within = steps < most ? steps : most;
    const int32_t key = side + (difference > 0 ? within : 0) - (difference < 0 ? within : 0);
    return (uint16_t)(from_one == from_one ? key : 2 * side);
}

/* Of up to KEYS_AT_ONCE values. Returns whether any is NaN. */
INLINE bool keys_of(const double *values, size_t count, const key_rule *rule, uint16_t *__restrict keys)
{
    float distances[KEYS_AT_ONCE];
    uint16_t any = 0;
    for (size_t at = 0; at < count; at++) distances[at] = (float)((values[at] - rule->centre) * rule->scale);
    if (rule->by_knots) measure_by_knots(distances, count, rule);
    for (size_t at = 0; at < count; at++) {
        keys[at] = key_at(values[at], distances[at], rule);
        any |= keys[at];
    }
    return any & missing_key(rule); /* it is a power of two, above all the other keys */
}

INLINE uint16_t key_of(double value, const key_rule *rule)
{
    uint16_t key;
    keys_of(&value, 1, rule, &key);
    return key;
}

#endif
