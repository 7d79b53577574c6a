/* Mutual information of a table of counts, as a sum and difference of entropies. */
#include "nmi_information.h"

static uint64_t weighted_surprise(const nmi_logs *logs, uint32_t count, uint32_t log_total)
{
    if (!count) return 0;
    return (uint64_t)count * (count < logs->known ? logs->surprises[count] : nmi_surprise(logs, count, log_total));
}

/* The total times the entropy of `dimensions`, with the others summed away. */
static uint64_t entropy_of(const nmi_logs *logs, const nmi_counts *counts, unsigned dimensions, uint32_t log_total)
{
    /* Any choice of dimensions makes the cells [outer][summed][kept][inner], where `summed` and `inner` are added up. */
    const size_t a = counts->levels[0], b = counts->levels[1], y = counts->levels[2];
    const size_t outer = dimensions & NMI_A ? a : 1, inner = dimensions & NMI_Y ? 1 : y;
    const size_t stride = (dimensions & NMI_B ? b : 1) * y; /* kept * inner */
    const size_t span = (dimensions & NMI_A ? 1 : a) * b * y; /* summed * kept * inner */
    const uint16_t *slice = counts->cells, *const end = slice + outer * span;
    uint64_t sum = 0;

    if (span == stride && inner == 1) {
        do sum += weighted_surprise(logs, *slice, log_total);
        while (++slice != end);
        return sum;
    }
    for (; slice != end; slice += span)
        for (size_t first = 0; first < stride; first += inner) {
            uint32_t count = 0;
            for (size_t offset = first; offset < first + inner; offset++)
                for (size_t at = offset; at < span; at += stride) count += slice[at];
            sum += weighted_surprise(logs, count, log_total);
        }
    return sum;
}

uint32_t nmi_information(const nmi_logs *logs, const nmi_counts *counts, unsigned added, unsigned taken)
{
    uint32_t total = 0;
    uint64_t gained = 0, lost = 0;

    for (size_t cell = (size_t)counts->levels[0] * counts->levels[1] * counts->levels[2]; cell--;)
        total += counts->cells[cell];
    if (!total) return 0;

    const uint32_t log_total = nmi_log(logs, total);
    for (unsigned dimensions = 1; dimensions <= (NMI_A | NMI_B | NMI_Y); dimensions++) {
        if (!((added | taken) & NMI_H(dimensions))) continue;
        uint64_t entropy = entropy_of(logs, counts, dimensions, log_total);
        if (added & NMI_H(dimensions))
            gained += entropy;
        else
            lost += entropy;
    }
    return gained > lost ? (uint32_t)nmi_divide(gained - lost + total / 2, total) : 0;
}
