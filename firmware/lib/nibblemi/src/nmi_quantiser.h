/* Raw samples are compared as integers, so that no floating-point routine is linked. */
#ifndef NMI_QUANTISER_H
#define NMI_QUANTISER_H

#include "nmi_state.h"

/* A sample's key sorts as the sample does, with -0.0 equal to 0.0. Every NaN has this key, which is the last. */
#define NMI_NAN_KEY INT32_MAX
#define NMI_INFINITY_KEY 0x7F800000L

typedef union {
    float value;
    uint32_t bits;
} nmi_float;

/* Of a sample of that nmi_samples type: from its bits, and from its place in an array. */
int32_t nmi_key_of_bits(uint32_t bits, unsigned type);
int32_t nmi_key_at(const void *samples, size_t at, unsigned type);

/* The code of a sample, for a feature that has `edge_count` edges. */
uint8_t nmi_code_of(const void *edges, unsigned edge_count, int32_t key, unsigned type);

#endif
