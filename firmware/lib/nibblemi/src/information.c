/* Mutual information of a table of counts, as a sum and difference of entropies. */
#include "nmi_information.h"

/* The total times the entropy of `dimensions`, with the others summed away. */
NMI_NEVER_INLINE uint64_t entropy_of(const nmi_logs *logs, const nmi_counts *counts, unsigned dimensions,
                                     uint32_t log_total)
{
    /* Any choice of dimensions makes the cells [outer][summed][kept][inner]; `summed` and `inner` are added up. */
    const size_t a = counts->levels[0], b = counts->levels[1], y = counts->levels[2];
    const uint16_t *slice = counts->cells, *const end = slice + a * b * y;
    const size_t span = dimensions & NMI_A ? b * y : a * b * y; /* summed * kept * inner */
    const size_t stride = dimensions & NMI_B ? b * y : y;       /* kept * inner */
    const size_t inner = dimensions & NMI_Y ? 1 : y;
    uint64_t sum = 0;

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

NMI_HOT_INLINE uint32_t mean_gain(uint64_t gained, uint64_t lost, uint32_t total)
{
    return gained > lost ? (uint32_t)nmi_divide(gained - lost + total / 2, total) : 0;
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
    return mean_gain(gained, lost, total);
}

#define FEW_LEVELS 16U /* the margins of such a table lie on the stack */

/* Sums a table's rows into margins[0] on, and its columns behind them, modulo 2^16. Gives the total. */
NMI_NEVER_INLINE uint32_t find_margins(const uint16_t *cell, size_t height, size_t width, uint16_t *margins)
{
    uint16_t *const columns = margins + height, *const end = columns + width, *column = columns;
    uint32_t total = 0;

    do *column = 0;
    while (++column != end);
    do {
        uint32_t row = 0;
        column = columns;
        do {
            row += *cell;
            *column = (uint16_t)(*column + *cell++);
        } while (++column != end);
        total += row;
        *margins = (uint16_t)row;
    } while (++margins != columns);
    return total;
}

uint32_t nmi_mutual_information(const nmi_logs *logs, const nmi_counts *counts)
{
    const size_t height = counts->levels[0], width = counts->levels[1];

    if (NMI_SHORT_CUTS && height + width <= 2 * FEW_LEVELS) {
        uint16_t margins[2 * FEW_LEVELS];
        const uint32_t total = find_margins(counts->cells, height, width, margins);
        if (total && total <= UINT16_MAX) {
            const uint32_t log_total = nmi_log(logs, total);
            const uint64_t apart = nmi_sum_surprises(logs, margins, margins + height + width, log_total);
            const uint64_t joint = nmi_sum_surprises(logs, counts->cells, counts->cells + height * width, log_total);
            return mean_gain(apart, joint, total);
        }
    }
    return nmi_information(logs, counts, NMI_H(NMI_A) | NMI_H(NMI_B), NMI_H(NMI_A | NMI_B));
}
