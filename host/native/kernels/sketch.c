#include "sketch.h"

#include <math.h>

#include "tiles.h"

#define SAMPLE 15
#define ROWS_A_KEY 4 /* at most, but for very long columns */
#define SCANNED_AT_ONCE 2048

static void centre_on_sample(key_rule *rule, const matrix *m, size_t column)
{
    uint32_t rows[SAMPLE];
    double values[SAMPLE];
    entry sample[SAMPLE];
    size_t count = 0;
    /* Multiples of the golden ratio are spread evenly, and keep in step with no period in the data. */
    for (uint32_t nth = 0; nth < SAMPLE; nth++) rows[nth] = (uint32_t)((uint64_t)(nth * 0x9E3779B9U) * m->rows >> 32);
    read_rows(m, column, rows, SAMPLE, values);
    for (size_t nth = 0; nth < SAMPLE; nth++)
        if (isfinite(values[nth])) sample[count++] = (entry){values[nth], 1};
    if (!count) return;
    sort_entries(sample, count);
    rule->centre = sample[count / 2].value;
    double spread = sample[count - 1 - count / 6].value - sample[count / 6].value;
    if (spread == 0) spread = sample[count - 1].value - sample[0].value;
    if (isnormal(2 / spread)) rule->scale = 2 / spread;
}

void sketch_start(sketch *s, const matrix *m, size_t column, uint16_t *keys)
{
    *s = (sketch){{.centre = 0, .scale = 1, .step_bits = 1}, keys, INFINITY, -INFINITY, false};
    while (2 * missing_key(&s->rule) < MOST_KEYS && missing_key(&s->rule) < m->rows / ROWS_A_KEY) s->rule.step_bits++;
    centre_on_sample(&s->rule, m, column);
}

void sketch_add(sketch *s, const instruction_set *set, bin_rule rule, size_t top, const double *values, size_t count)
{
    s->has_missing |= set->make_keys(values, count, &s->rule, s->keys + top);
    if (!rule.equal_width) return;
    for (size_t at = 0; at < count; at++) {
        if (values[at] < s->least && isfinite(values[at])) s->least = values[at];
        if (values[at] > s->most && isfinite(values[at])) s->most = values[at];
    }
}

static void count_keys(const uint16_t *keys, const int64_t *weights, size_t rows, int64_t *counts)
{
    size_t row = 0;
    if (weights) {
        for (; row + 4 <= rows; row += 4)
            for (size_t at = row; at < row + 4; at++) counts[keys[at]] += weights[at];
    } else {
        for (; row + 4 <= rows; row += 4)
            for (size_t at = row; at < row + 4; at++) counts[keys[at]]++;
    }
    for (; row < rows; row++) counts[keys[row]] += weights ? weights[row] : 1;
}

/* Marks a key, and the nearest one with any rows on each side. */
static void want_around(key_counts *c, unsigned key, unsigned keys)
{
    unsigned first = key, last = key;
    while (first > 0 && !c->weights[--first]) continue;
    while (last + 1 < keys && !c->weights[++last]) continue;
    memset(c->wanted + first, 1, last - first + 1);
}

static void want_quantiles(key_counts *c, unsigned keys, unsigned bins)
{
    int64_t total = 0, through = c->weights[0];
    unsigned key = 0;
    for (size_t at = 0; at < keys; at++) total += c->weights[at];
    for (unsigned nth = 1; nth < bins; nth++) {
        const int64_t row = quantile_row(total, nth, bins);
        while (through < row) through += c->weights[++key];
        want_around(c, key, keys);
    }
}

static void want_widths(key_counts *c, const sketch *s, unsigned bins)
{
    c->wanted[key_of(s->least, &s->rule)] = 1;
    c->wanted[key_of(s->most, &s->rule)] = 1;
    for (unsigned nth = 1; nth < bins; nth++)
        want_around(c, key_of(width_edge(s->least, s->most, nth, bins), &s->rule), missing_key(&s->rule));
}

/* Leaves at each wanted key the weight of the keys just below it that are not read; the highest also gets those above.
 * Such a key holds no quantile, so any of its entries may carry that weight. */
static void carry_unread_weight(key_counts *c, unsigned keys)
{
    int64_t unread = 0;
    unsigned highest = 0;
    for (unsigned key = 0; key < keys; key++) {
        if (!c->wanted[key] || !c->weights[key]) {
            unread += c->weights[key];
            continue;
        }
        c->weights[key] = unread;
        unread = 0;
        highest = key;
    }
    c->weights[highest] += unread;
}

static size_t list_wanted(const uint16_t *keys, size_t first, size_t last, const uint8_t *wanted, uint32_t *rows)
{
    size_t count = 0;
    for (size_t row = first; row < last; row++) {
        rows[count] = (uint32_t)row;
        count += wanted[keys[row]];
    }
    return count;
}

size_t sketch_entries(const sketch *s, const matrix *m, size_t column, const int64_t *weights, bin_rule rule,
                      key_counts *c, entry *out)
{
    const unsigned keys = missing_key(&s->rule);
    size_t found = 0;
    memset(c->weights, 0, (keys + 1) * sizeof *c->weights);
    memset(c->wanted, 0, keys + 1);
    count_keys(s->keys, weights, m->rows, c->weights);
    want_quantiles(c, keys, rule.bins);
    if (rule.equal_width) want_widths(c, s, rule.bins);
    carry_unread_weight(c, keys);

    for (size_t first = 0; first < m->rows; first += SCANNED_AT_ONCE) {
        uint32_t rows[SCANNED_AT_ONCE];
        double values[SCANNED_AT_ONCE];
        const size_t count = list_wanted(s->keys, first, MIN(first + SCANNED_AT_ONCE, m->rows), c->wanted, rows);
        read_rows(m, column, rows, count, values);
        for (size_t at = 0; at < count; at++) {
            int64_t *carried = &c->weights[s->keys[rows[at]]];
            out[found++] = (entry){values[at], *carried + (weights ? weights[rows[at]] : 1)};
            *carried = 0;
        }
    }
    return found;
}
