#include "nmi_positions.h"

uint32_t nmi_levels_before(const nmi_state *state, unsigned column)
{
    const uint8_t *levels = NMI_LEVELS(state);
    uint32_t sum = 0;
    if (nmi_same_levels(state)) return (uint32_t)column * levels[0];
    while (column--) sum += *levels++;
    return sum;
}

size_t nmi_stored_before(const nmi_state *state, unsigned column)
{
    const uint8_t *levels = NMI_LEVELS(state);
    size_t sum = 0;
    if (nmi_same_levels(state)) return column * (levels[0] - 1U);
    for (; column--; levels++)
        if (*levels) sum += *levels - 1U;
    return sum;
}

size_t nmi_planes_before(const nmi_state *state, unsigned column)
{
    const uint8_t *levels = NMI_LEVELS(state);
    size_t sum = 0;
    if (nmi_same_levels(state)) return column * nmi_code_bits(levels[0]);
    while (column--) sum += nmi_code_bits(*levels++);
    return sum;
}
