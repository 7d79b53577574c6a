#include "nmi_reservoir.h"

bool nmi_size_reservoir(nmi_state *job, const nmi_config *config, const nmi_sums *sums, uint8_t labels)
{
    if (!(job->traits & NMI_PAIRED)) return true;
    job->reservoir = config->reservoir;
    job->row_planes = sums->bits + nmi_code_bits(labels);
    job->offset[NMI_PLANES] = nmi_packed_bytes(job->reservoir, job->row_planes);
    nmi_need(job, NMI_COPY, nmi_padded_bytes(sums->most, sums->second, labels));
    return config->reservoir && config->reservoir % 32 == 0;
}

unsigned nmi_slot_for_row(nmi_state *state)
{
    const uint32_t row = state->pass_rows, slot = nmi_sample_slot(row, state->reservoir, state->seed);
    if (slot >= state->reservoir) return NMI_NONE;
    if (row >= state->reservoir) nmi_empty_slot(state, (unsigned)slot);
    return (unsigned)slot;
}

void nmi_count_reservoir(nmi_state *state, const unsigned features[2], uint8_t depth, nmi_counts *counts)
{
    nmi_side sides[3];
    nmi_find_side(state, features[0], &sides[0]);
    nmi_find_side(state, features[1], &sides[1]);
    sides[2].bits = nmi_code_bits(depth);
    sides[2].first = (size_t)state->row_planes - sides[2].bits;
    nmi_count_planes(state, state->rows < state->reservoir ? (uint16_t)state->rows : state->reservoir, sides, counts);
}
