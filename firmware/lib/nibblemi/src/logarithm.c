/* Base-2 logarithms from a small table of the mantissa's. */
#include "nmi_information.h"

uint8_t nmi_fraction_bits(const nmi_state *state)
{
    return (uint8_t)(state->log_bits < 10 ? state->log_bits / 2 : state->log_bits - 5);
}

void nmi_open_logs(const nmi_state *state, nmi_logs *logs)
{
    logs->in_flash = !state->log_table_bits;
    logs->table = logs->in_flash ? nmi_log_table : NMI_PART(const uint32_t, state, NMI_LOG_TABLE);
    logs->table_bits = logs->in_flash ? NMI_FLASH_TABLE_BITS : state->log_table_bits;
    logs->dropped_bits = (uint8_t)(NMI_LOG_POINT - nmi_fraction_bits(state));
    logs->largest = UINT32_MAX >> (32 - state->log_bits);
    logs->known = 0;
}

static uint32_t entry(const nmi_logs *logs, size_t index)
{
    return logs->in_flash ? NMI_READ_FLASH_32(logs->table + index) : logs->table[index];
}

/* What a parabola through three entries gains, `along` the way from the first to the second. */
static uint32_t interpolate(const nmi_logs *logs, size_t index, uint32_t along)
{
    const uint32_t left = entry(logs, index), middle = entry(logs, index + 1), right = entry(logs, index + 2);
    const uint32_t slope = middle - left + (nmi_high_product(2 * middle - left - right, ~along) >> 1);
    return nmi_high_product(slope, along);
}

NMI_HOT_INLINE uint32_t log_of(const nmi_logs *logs, unsigned table_bits, uint32_t count)
{
    const unsigned top = nmi_top_bit(count);
    const uint32_t mantissa = count << (31 - top) << 1;
    const uint32_t along = mantissa << table_bits;
    const size_t index = mantissa >> (32 - table_bits);
    const uint32_t log = ((uint32_t)top << NMI_LOG_POINT) + entry(logs, index);
    return along ? log + interpolate(logs, index, along) : log;
}

uint32_t nmi_log(const nmi_logs *logs, uint32_t count)
{
    return log_of(logs, logs->table_bits, count);
}

uint32_t nmi_surprise(const nmi_logs *logs, uint32_t count, uint32_t log_total)
{
    if (NMI_HOST_SHORT_CUTS && count < logs->known) return logs->surprises[count];

    const uint32_t log_count = nmi_log(logs, count);
    const uint32_t surprise = log_total > log_count ? log_total - log_count : 0;
    if (!logs->dropped_bits) return surprise;

    const uint32_t halves = surprise >> (logs->dropped_bits - 1), rounded = halves - halves / 2;
    return rounded < logs->largest ? rounded : logs->largest;
}

/* With the default table and width, a surprise is a plain difference of two logarithms. */
NMI_NEVER_INLINE uint64_t sum_differences(const nmi_logs *logs, const uint16_t *counts, const uint16_t *end,
                                          uint32_t log_total)
{
    uint64_t sum = 0;
    do {
        const uint32_t count = *counts++;
        if (count) sum += (uint64_t)count * (log_total - log_of(logs, NMI_FLASH_TABLE_BITS, count));
    } while (counts != end);
    return sum;
}

uint64_t nmi_sum_surprises(const nmi_logs *logs, const uint16_t *counts, const uint16_t *end, uint32_t log_total)
{
    uint64_t sum = 0;
    if (logs->in_flash && !logs->dropped_bits && !logs->known) return sum_differences(logs, counts, end, log_total);
    do {
        const uint32_t count = *counts++;
        if (count) sum += (uint64_t)count * nmi_surprise(logs, count, log_total);
    } while (counts != end);
    return sum;
}
