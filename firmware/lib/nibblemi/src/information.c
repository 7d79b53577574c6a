/* Mutual information of a table of counts, as a sum and difference of entropies. */
#include "nmi_information.h"

/* The total times the entropy of `dimensions`, with the others summed away. */
NMI_NEVER_INLINE uint64_t entropy_of(const nmi_logs *logs, const nmi_counts *counts, unsigned dimensions,
                                     uint32_t log_total)
{
    /* Any choice of dimensions makes the cells [outer][summed][kept][inner]; `summed` and `inner` are added up. */
    const size_t a = counts->levels[0], b = counts->levels[1], y = counts->levels[2];
    const uint16_t *slice = counts->cells, *const end = slice + a * b * y;
    size_t span = dimensions & NMI_A ? b * y : a * b * y; /* summed * kept * inner */
    size_t stride = dimensions & NMI_B ? b * y : y;       /* kept * inner */
    size_t inner = dimensions & NMI_Y ? 1 : y;
    uint64_t sum = 0;

    if (inner == stride) inner = stride = 1; /* nothing is kept, so one loop can add up a slice */
    if (NMI_SHORT_CUTS && span == stride && inner == 1) return nmi_sum_surprises(logs, slice, end, log_total);
    do {
        size_t first = 0;
        do {
            const size_t next = first + inner;
            uint32_t count = 0;
            do {
                size_t at = first;
                do count += slice[at];
                while ((at += stride) < span);
            } while (++first != next);
            if (count) sum += (uint64_t)count * nmi_surprise(logs, count, log_total);
        } while (first != stride);
        slice += span;
    } while (slice != end);
    return sum;
}

uint32_t nmi_information(const nmi_logs *logs, const nmi_counts *counts, unsigned added, unsigned taken)
{
    const uint16_t *cell = counts->cells + (size_t)counts->levels[0] * counts->levels[1] * counts->levels[2];
    uint32_t total = 0;
    uint64_t gained = 0, lost = 0;

    do total += *--cell;
    while (cell != counts->cells);
    if (!total) return 0;

    const uint32_t log_total = nmi_log(logs, total);
    for (unsigned left = added | taken; left;) {
        const unsigned dimensions = nmi_top_bit(left);
        const uint64_t entropy = entropy_of(logs, counts, dimensions, log_total);
        if (added & NMI_H(dimensions))
            gained += entropy;
        else
            lost += entropy;
        left -= NMI_H(dimensions);
    }
    return gained > lost ? (uint32_t)nmi_divide(gained - lost + total / 2, total) : 0;
}
