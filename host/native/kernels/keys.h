/* Keys for sketch.h. They are even near a centre, and then grow with the logarithm of the distance from it. */
#ifndef KEYS_H
#define KEYS_H

#include <math.h>
#include <stdint.h>
#include <string.h>

#define KEY_OCTAVES 4 /* on each side; what lies beyond shares the last key */
#define GAP_START 7   /* the distance at which the last octave begins */
#define LAST_OCTAVE 8 /* its length */
#define FLOAT_FRACTION_BITS 23
#define BITS_OF_FLOAT_ONE 0x3F800000

typedef struct {
    double centre, scale;
    unsigned step_bits; /* an octave has 2^step_bits keys */
    double gap;         /* if not 0, so much distance after GAP_START shares one key */
} key_rule;

/* The key of NaN, which is also the number of other keys. */
static inline unsigned missing_key(const key_rule *rule) { return 2U * KEY_OCTAVES << rule->step_bits; }

/* The centre has this key to itself: in a column that is mostly one value, those rows then need not be read. */
static inline unsigned centre_key(const key_rule *rule) { return KEY_OCTAVES << rule->step_bits; }

/* Keeps the order of distances, and NaN. */
static inline double without_gap(double distance, double gap)
{
    const double before = distance > GAP_START ? GAP_START : distance, after = distance - gap;
    return after > GAP_START ? after : before;
}

/* The bits of a positive float rise with it, by the same amount in each octave. */
static inline uint16_t key_of(double value, const key_rule *rule)
{
    const int32_t side = (int32_t)centre_key(rule);
    const double difference = value - rule->centre;
    const double scaled = difference * rule->scale;
    const float distance = fabsf((float)(rule->gap ? without_gap(fabs(scaled), rule->gap) : scaled)) + 1;
    uint32_t bits;
    memcpy(&bits, &distance, sizeof bits);
    const int32_t steps = (int32_t)((bits - BITS_OF_FLOAT_ONE) >> (FLOAT_FRACTION_BITS - rule->step_bits)) + 1;
    const int32_t most = side - 1, within = steps < most ? steps : most;
    const int32_t key = side + (difference > 0 ? within : 0) - (difference < 0 ? within : 0);
    return (uint16_t)(distance == distance ? key : 2 * side);
}

#endif
