/* Part of loops.h: from values to codes. These loops are left to the compiler's vectoriser. */
#include "keys.h"

#define CODED_AT_ONCE 32

/* With a constant number of `rows`, each range is read and written once for them all. */
TARGET INLINE void widen_by_rows(const uint8_t *__restrict values, const ptrdiff_t rows, ptrdiff_t step, size_t width,
                                 uint8_t *__restrict least, uint8_t *__restrict most)
{
    for (size_t at = 0; at < width; at++) {
        uint8_t low = least[at], high = most[at];
        for (ptrdiff_t row = 0; row < rows; row++) {
            const uint8_t value = (values + row * step)[at];
            if (value < low) low = value;
            if (value > high) high = value;
        }
        least[at] = low;
        most[at] = high;
    }
}

TARGET static void widen_ranges(const uint8_t *values, size_t rows, ptrdiff_t step, size_t width, uint8_t *least,
                                uint8_t *most)
{
    size_t row = 0;
    for (; row + 8 <= rows; row += 8) widen_by_rows(values + (ptrdiff_t)row * step, 8, step, width, least, most);
    for (; row < rows; row++) widen_by_rows(values + (ptrdiff_t)row * step, 1, step, width, least, most);
}

TARGET static void byte_range(const uint8_t *values, size_t count, uint8_t *least, uint8_t *most)
{
    uint8_t low = UINT8_MAX, high = 0;
    for (size_t at = 0; at < count; at++) {
        if (values[at] < low) low = values[at]; /* MIN would widen to int, which Clang does not vectorise */
        if (values[at] > high) high = values[at];
    }
    *least = low;
    *most = high;
}

/* With a constant `count`, the running codes stay in registers. They are as wide as the values until the end. */
TARGET INLINE void code_run(const double *values, const size_t count, const double *edges, size_t edge_count,
                            uint8_t missing, uint8_t *codes)
{
    int64_t below[CODED_AT_ONCE];
    for (size_t at = 0; at < count; at++) below[at] = values[at] != values[at] ? missing : 0;
    for (size_t edge = 0; edge < edge_count; edge++)
        for (size_t at = 0; at < count; at++) below[at] += values[at] > edges[edge];
    for (size_t at = 0; at < count; at++) codes[at] = (uint8_t)below[at];
}

TARGET static void code_doubles(const double *values, size_t count, const double *edges, size_t edge_count,
                                uint8_t missing, uint8_t *codes)
{
    size_t at = 0;
    for (; at + CODED_AT_ONCE <= count; at += CODED_AT_ONCE)
        code_run(values + at, CODED_AT_ONCE, edges, edge_count, missing, codes + at);
    if (at == count) return;
    double last[CODED_AT_ONCE] = {0};
    uint8_t last_codes[CODED_AT_ONCE];
    memcpy(last, values + at, (count - at) * sizeof *last);
    code_run(last, CODED_AT_ONCE, edges, edge_count, missing, last_codes);
    memcpy(codes + at, last_codes, count - at);
}

TARGET static void code_bytes(const uint8_t *values, size_t count, const double *edges, size_t edge_count,
                              uint8_t *codes)
{
    int negative = 0;
    while ((size_t)negative < edge_count && edges[negative] < 0) negative++;
    memset(codes, negative, count);
    for (size_t edge = (size_t)negative; edge < edge_count && edges[edge] < UINT8_MAX; edge++) {
        const uint8_t whole = (uint8_t)edges[edge];
        for (size_t at = 0; at < count; at++) codes[at] = (uint8_t)(codes[at] + (values[at] > whole));
    }
}

TARGET static bool make_keys(const double *values, size_t count, const key_rule *rule, uint16_t *keys)
{
    return keys_of(values, count, rule, keys);
}
