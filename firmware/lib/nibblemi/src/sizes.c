/* Arithmetic for sizing a job. It saturates, so that a job far too large is refused and does not wrap. */
#include "nmi_layout.h"

void nmi_sum_levels(const uint8_t *levels, unsigned features, unsigned fewer, nmi_sums *sums)
{
    nmi_clear(sums, sizeof *sums);
    for (unsigned feature = 0; feature < features; feature++) {
        if (!levels[feature]) continue;
        uint32_t count = levels[feature] - fewer, products = sums->products + sums->sum * count;
        sums->products = products < sums->products ? UINT32_MAX : products;
        sums->sum += count;
        sums->bits += nmi_code_bits(levels[feature]);
        sums->used++;
        if (count > sums->most) {
            sums->second = sums->most;
            sums->most = count;
        } else if (count > sums->second) {
            sums->second = count;
        }
    }
}

uint32_t nmi_packed_bytes(uint32_t count, uint32_t bits)
{
    uint64_t all_bits = (uint64_t)count * bits;
    return all_bits >> 31 ? (uint32_t)NMI_MAX_RAM : ((uint32_t)all_bits + 15) / 16 * 2;
}

void nmi_need(nmi_state *job, unsigned part, uint32_t bytes)
{
    if (job->offset[part] < bytes) job->offset[part] = bytes;
}

uint32_t nmi_pair_tables(const nmi_state *job)
{
    return job->traits & NMI_PAIRED ? (uint32_t)job->features * (job->features - 1U) / 2 : 0;
}
