/* Features that follow from running sums. `at` is a sample's place in its window, from 0. */
#ifndef NMI_WINDOW_STATISTICS_H
#define NMI_WINDOW_STATISTICS_H

#include "window_math.h"

/* ---- Mean, spread and correlation ---- */

static inline void nmi_window_add_sum(int32_t *sum, int16_t sample) { *sum += sample; }

/* Give one channel twice for its squares. */
static inline void nmi_window_add_product(int64_t *products, int16_t first, int16_t second) {
    *products += (int32_t)first * second;
}

static inline int32_t nmi_window_mean(int32_t sum, uint16_t length) {
    return nmi_window_average(sum, length, NMI_WINDOW_FRACTION_BITS);
}

/* The covariance times length squared, exactly. */
static inline int64_t nmi_window_comoment(int64_t products, int32_t first_sum, int32_t second_sum, uint16_t length) {
    return nmi_window_multiply(products, length) - nmi_window_multiply(first_sum, second_sum);
}

/* log2 of the standard deviation. Adding 1/16 to the variance puts a constant channel at -2. */
static inline int32_t nmi_window_std(int64_t squares, int32_t sum, uint16_t length) {
    uint32_t least = ((uint32_t)length * length + 15) >> 4;
    int32_t logarithm = nmi_window_log2(nmi_window_comoment(squares, sum, sum, length) + least);
    return nmi_window_level(logarithm / 2 - nmi_window_log2(length));
}

/* log2 of the root mean square. */
static inline int32_t nmi_window_rms(int64_t squares, uint16_t length) { return nmi_window_std(squares, 0, length); }

/* Pearson's correlation, or 0 if a channel is constant. */
static inline int32_t nmi_window_correlation(int64_t products, int64_t first_squares, int32_t first_sum,
                                             int64_t second_squares, int32_t second_sum, uint16_t length) {
    int32_t first = nmi_window_log2(nmi_window_comoment(first_squares, first_sum, first_sum, length));
    int32_t second = nmi_window_log2(nmi_window_comoment(second_squares, second_sum, second_sum, length));
    return nmi_window_ratio(nmi_window_comoment(products, first_sum, second_sum, length), (first + second) / 2);
}

/* ---- Limits ---- */

typedef struct {
    uint16_t rise; /* from INT16_MIN up to the largest sample */
    uint16_t fall; /* from INT16_MAX down to the smallest */
} nmi_window_limits;

static inline void nmi_window_add_limits(nmi_window_limits *limits, int16_t sample) {
    uint16_t rise = (uint16_t)((uint16_t)sample ^ 0x8000U);
    uint16_t fall = (uint16_t)(0xFFFFU - rise);
    if (rise > limits->rise) limits->rise = rise;
    if (fall > limits->fall) limits->fall = fall;
}

static inline int32_t nmi_window_min(const nmi_window_limits *limits) { return (32767 - (int32_t)limits->fall) * 256; }

static inline int32_t nmi_window_max(const nmi_window_limits *limits) { return ((int32_t)limits->rise - 32768) * 256; }

/* log2(max - min + 1) */
static inline int32_t nmi_window_range(const nmi_window_limits *limits) {
    return nmi_window_level(nmi_window_log2((int32_t)limits->rise + limits->fall - 65534));
}

/* ---- Crossings of the mean so far, which needs no buffer as the whole window's mean would ---- */

typedef struct {
    uint16_t count; /* odd while the signal is above the mean */
} nmi_window_sides;

/* `sum` already includes the sample. */
static inline void nmi_window_add_sides(nmi_window_sides *sides, int16_t sample, int32_t sum, uint16_t at) {
    uint8_t above = (int32_t)sample * (uint16_t)(at + 1U) > sum;
    if (above != (sides->count & 1U)) sides->count++;
}

static inline int32_t nmi_window_crossings(const nmi_window_sides *sides) { return (int32_t)sides->count * 256; }

/* ---- Steps between neighbouring samples ---- */

typedef struct {
    uint32_t total;   /* of the steps' sizes */
    uint16_t largest; /* step */
    int16_t previous; /* sample */
} nmi_window_steps;

static inline void nmi_window_add_steps(nmi_window_steps *steps, int16_t sample, uint16_t at) {
    uint16_t size = (uint16_t)((uint16_t)sample - (uint16_t)steps->previous);
    if (sample < steps->previous) size = (uint16_t)(0U - size);
    steps->previous = sample;
    if (at == 0) return;
    steps->total += size;
    if (size > steps->largest) steps->largest = size;
}

/* log2(mean absolute step + 1/16) */
static inline int32_t nmi_window_step(const nmi_window_steps *steps, uint16_t length) {
    int32_t count = length > 1 ? (int32_t)length - 1 : 1;
    return nmi_window_level(nmi_window_log2(((int64_t)steps->total << 4) + count) - nmi_window_log2(16 * count));
}

/* log2(largest absolute step + 1) */
static inline int32_t nmi_window_max_step(const nmi_window_steps *steps) {
    return nmi_window_level(nmi_window_log2((int32_t)steps->largest + 1));
}

/* ---- Means of the window's quarters ---- */

typedef struct {
    int32_t before[3]; /* the sum of the samples before the second, third and fourth quarter */
} nmi_window_quarters;

/* The place of a quarter's first sample. Quarter 4 is the window's end. */
static inline uint16_t nmi_window_quarter_start(uint16_t length, uint8_t quarter) {
    return (uint16_t)((uint32_t)length * quarter >> 2);
}

/* `sum` already includes the sample. */
static inline void nmi_window_add_quarters(nmi_window_quarters *quarters, int32_t sum, uint16_t at, uint16_t length) {
    uint16_t next = (uint16_t)(at + 1U);
    if (next == nmi_window_quarter_start(length, 1)) quarters->before[0] = sum;
    if (next == nmi_window_quarter_start(length, 2)) quarters->before[1] = sum;
    if (next == nmi_window_quarter_start(length, 3)) quarters->before[2] = sum;
}

/* The mean of quarter 0 to 3; or of the window, if it is so short that the quarter is empty. */
static inline int32_t nmi_window_quarter(const nmi_window_quarters *quarters, int32_t sum, uint16_t length,
                                         uint8_t quarter) {
    uint16_t start = nmi_window_quarter_start(length, quarter);
    uint16_t end = nmi_window_quarter_start(length, (uint8_t)(quarter + 1));
    int32_t before = quarter > 0 ? quarters->before[quarter - 1] : 0;
    int32_t after = quarter < 3 ? quarters->before[quarter] : sum;
    if (start == end) return nmi_window_mean(sum, length);
    return nmi_window_mean(after - before, (uint16_t)(end - start));
}

/* The same, less the window's mean. */
static inline int32_t nmi_window_centred(const nmi_window_quarters *quarters, int32_t sum, uint16_t length,
                                         uint8_t quarter) {
    return nmi_window_quarter(quarters, sum, length, quarter) - nmi_window_mean(sum, length);
}

#endif
