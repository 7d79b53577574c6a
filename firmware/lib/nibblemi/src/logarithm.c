/* Base-2 logarithms from a small table of the mantissa's. */
#include "nmi_information.h"

uint8_t nmi_fraction_bits(const nmi_state *state)
{
    return (uint8_t)(state->log_bits < 10 ? state->log_bits / 2 : state->log_bits - 5);
}

void nmi_open_logs(const nmi_state *state, nmi_logs *logs)
{
    logs->table = state->log_table_bits ? NMI_PART(uint32_t, state, NMI_LOG_TABLE) : NULL;
    logs->table_bits = state->log_table_bits ? state->log_table_bits : NMI_FLASH_TABLE_BITS;
    logs->dropped_bits = (uint8_t)(NMI_LOG_POINT - nmi_fraction_bits(state));
    logs->largest = UINT32_MAX >> (32 - state->log_bits);
    logs->known = 0;
}

#define ENTRY(logs, index) ((logs)->table ? (logs)->table[index] : NMI_READ_FLASH_32(nmi_log_table + (index)))

/* Between entries, a parabola through three of them. */
uint32_t nmi_log(const nmi_logs *logs, uint32_t count)
{
    const unsigned top = nmi_top_bit(count);
    const uint32_t mantissa = count << (31 - top) << 1;
    const uint32_t along = mantissa << logs->table_bits;
    const size_t index = mantissa >> (32 - logs->table_bits);
    const uint32_t left = ENTRY(logs, index);
    uint32_t log = ((uint32_t)top << NMI_LOG_POINT) + left;

    if (along) {
        const uint32_t middle = ENTRY(logs, index + 1), right = ENTRY(logs, index + 2);
        const uint32_t slope = middle - left + (nmi_high_product(2 * middle - left - right, ~along) >> 1);
        log += nmi_high_product(slope, along);
    }
    return log;
}

uint32_t nmi_surprise(const nmi_logs *logs, uint32_t count, uint32_t log_total)
{
    const uint32_t log_count = nmi_log(logs, count);
    const uint32_t surprise = log_total > log_count ? log_total - log_count : 0;
    if (!logs->dropped_bits) return surprise;

    const uint32_t halves = surprise >> (logs->dropped_bits - 1), rounded = halves - halves / 2;
    return rounded < logs->largest ? rounded : logs->largest;
}
