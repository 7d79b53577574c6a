/* Raw samples to codes. */
#include "nmi_quantiser.h"

int32_t nmi_key_of_bits(uint32_t bits, unsigned type)
{
    if (type == NMI_SAMPLE_INT16) return (int32_t)(bits ^ 0x8000U) - 0x8000L;
    const int32_t magnitude = (int32_t)(bits & 0x7FFFFFFFUL);
    if (magnitude > NMI_INFINITY_KEY) return NMI_NAN_KEY;
    return bits >> 31 ? -magnitude : magnitude;
}

int32_t nmi_key_at(const void *samples, size_t at, unsigned type)
{
    if (type == NMI_SAMPLE_INT16) return ((const int16_t *)samples)[at];
    const nmi_float sample = {((const float *)samples)[at]};
    return nmi_key_of_bits(sample.bits, type);
}

uint8_t nmi_code_of(const void *edges, unsigned edge_count, int32_t key, unsigned type)
{
    const bool whole_numbers = type == NMI_SAMPLE_INT16;
    unsigned code = 0;

    if (!edge_count) return 0;
    if (key == (whole_numbers ? INT16_MIN : NMI_NAN_KEY)) {
        const int32_t marker = whole_numbers ? INT16_MAX : NMI_NAN_KEY;
        if (nmi_key_at(edges, edge_count - 1, type) == marker) return (uint8_t)edge_count;
        if (!whole_numbers) return NMI_MAX_LEVELS;
    }
    while (code < edge_count && nmi_key_at(edges, code, type) < key) code++;
    return (uint8_t)code;
}

static void quantise(const nmi_state *state, const void *edges, const void *samples, unsigned type, uint8_t *codes)
{
    for (unsigned feature = 0; feature < state->features; feature++) {
        const unsigned levels = NMI_LEVELS(state)[feature], edge_count = levels - (levels != 0);
        codes[feature] = nmi_code_of(edges, edge_count, nmi_key_at(samples, feature, type), type);
        edges = (const uint8_t *)edges + edge_count * nmi_sample_bytes(type);
    }
}

nmi_status nmi_quantise(const nmi_state *state, const void *samples, uint8_t *codes)
{
    if (!state->samples || state->stage == NMI_CALIBRATING) return NMI_NOT_HELD;
    quantise(state, NMI_PART(uint8_t, state, NMI_EDGES), samples, state->samples, codes);
    return NMI_OK;
}

void nmi_quantise_float(const nmi_state *state, const float *edges, const float *samples, uint8_t *codes)
{
    quantise(state, edges, samples, NMI_SAMPLE_FLOAT32, codes);
}

void nmi_quantise_int16(const nmi_state *state, const int16_t *edges, const int16_t *samples, uint8_t *codes)
{
    quantise(state, edges, samples, NMI_SAMPLE_INT16, codes);
}
