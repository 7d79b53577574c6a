#include "sketch.h"

#include <math.h>

#include "tiles.h"

#if TILE_ROWS > KEYS_AT_ONCE
#error "A tile must fit keys_of."
#endif

#define SMALL_SAMPLE 15
#define CROWDED_PAIRS 2
#define FARTHEST_KNOT 1e37 /* so that the distance between two is a finite float */
#define ROWS_A_KEY 2 /* at most, but for very long columns */
#define UNREAD_SHARE 16 /* the centre is not read if it has over a sixteenth of the weight */
#define READ_AT_ONCE 256
#define OPEN UINT8_MAX /* in place of a code: the key does not settle it, so the row must be read */

/* Sorts the finite values of `size` rows, up to KNOTS, into `sample`. Returns how many they are. */
static size_t take_sample(const matrix *m, size_t column, size_t size, entry *sample)
{
    uint32_t rows[KNOTS];
    double values[KNOTS];
    size_t count = 0;
    /* Multiples of the golden ratio are spread evenly, and keep in step with no period in the data. */
    for (uint32_t nth = 0; nth < size; nth++) rows[nth] = (uint32_t)((uint64_t)(nth * 0x9E3779B9U) * m->rows >> 32);
    read_rows(m, column, rows, size, values);
    for (size_t nth = 0; nth < size; nth++)
        if (isfinite(values[nth])) sample[count++] = (entry){values[nth], 1};
    sort_entries(sample, count);
    return count;
}

static void centre_on_sample(key_rule *rule, const entry *sample, size_t count)
{
    rule->centre = sample[count / 2].value;
    /* The nearer side sets the scale, since the other may reach to a distant cluster or a code such as -999. */
    const double below = rule->centre - sample[count / 6].value;
    const double above = sample[count - 1 - count / 6].value - rule->centre;
    double spread = MIN(below, above);
    if (spread == 0) spread = sample[count - 1].value - sample[0].value;
    if (isnormal(1 / spread)) rule->scale = 1 / spread;
}

/* Whether several different values of the sample share a key, as those of a tight cluster do. */
static bool crowds_keys(const key_rule *rule, const entry *sample, size_t count)
{
    unsigned shared = 0;
    for (const entry *next = sample + 1; next < sample + count; next++)
        shared += next[-1].value < next->value && key_of(next[-1].value, rule) == key_of(next->value, rule);
    return shared >= CROWDED_PAIRS;
}

static void set_knots(key_rule *rule, const entry *sample, size_t count)
{
    for (size_t at = 0; at < KNOTS; at++) {
        const double scaled = (sample[MIN(at, count - 1)].value - rule->centre) * rule->scale;
        rule->knots[at] = (float)MAX(-FARTHEST_KNOT, MIN(scaled, FARTHEST_KNOT));
    }
    for (size_t at = 0; at + 1 < KNOTS; at++) {
        const float distance = rule->knots[at + 1] - rule->knots[at];
        rule->slopes[at] = isnormal(distance) ? 1 / distance : 0;
    }
    float centre = 0;
    measure_by_knots(&centre, 1, rule);
    rule->centre_place = centre;
    rule->by_knots = true;
}

void sketch_start(sketch *s, const matrix *m, size_t column, uint16_t *keys)
{
    entry sample[KNOTS];
    key_rule *rule = &s->rule;
    *s = (sketch){m, column, {.scale = 1, .step_bits = MOST_STEP_BITS}, keys, INFINITY, -INFINITY, false, false};
    const size_t count = take_sample(m, column, SMALL_SAMPLE, sample);
    if (count) centre_on_sample(rule, sample, count);
    if (crowds_keys(rule, sample, count)) set_knots(rule, sample, take_sample(m, column, KNOTS, sample));
    while (rule->step_bits > 1 && missing_key(rule) / 2 >= m->rows / ROWS_A_KEY) rule->step_bits--;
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

static void look_up(const uint16_t *keys, size_t rows, const uint8_t *table, uint8_t *codes)
{
    size_t row = 0;
    for (; row + 8 <= rows; row += 8)
        for (size_t at = 0; at < 8; at++) codes[row + at] = table[keys[row + at]];
    for (; row < rows; row++) codes[row] = table[keys[row]];
}

/* Each key's code is the number of dividing keys below it; theirs are open. They are in ascending order. */
static void divide_keys(uint8_t *table, unsigned keys, const unsigned *dividing, unsigned bins)
{
    unsigned done = 0;
    for (unsigned bin = 0; bin + 1 < bins; bin++) {
        if (dividing[bin] < done) continue;
        memset(table + done, (int)bin, dividing[bin] - done);
        table[dividing[bin]] = OPEN;
        done = dividing[bin] + 1;
    }
    memset(table + done, (int)bins - 1, keys - done);
    table[keys] = (uint8_t)bins;
}

/* The first key whose running weight reaches `row`, or else the last key. */
static unsigned key_of_row(const int64_t *through, unsigned keys, int64_t row)
{
    unsigned key = 0;
    for (unsigned step = keys / 2; step; step /= 2) key += through[key + step - 1] < row ? step : 0;
    return key;
}

/* Opens a key, and the nearest one with any rows on each side. */
static void open_around(key_tables *t, unsigned keys, unsigned key)
{
    const int64_t *through = t->weights, before = key ? through[key - 1] : 0;
    const unsigned first = key_of_row(through, keys, before), last = key_of_row(through, keys, through[key] + 1);
    memset(t->codes + first, OPEN, last - first + 1);
}

static void open_quantiles(key_tables *t, unsigned keys, unsigned bins)
{
    unsigned dividing[MOST_BINS];
    for (unsigned nth = 1; nth < bins; nth++)
        dividing[nth - 1] = key_of_row(t->weights, keys, quantile_row(t->weights[keys - 1], nth, bins));
    divide_keys(t->codes, keys, dividing, bins);
    for (unsigned nth = 1; nth < bins; nth++) open_around(t, keys, dividing[nth - 1]);
}

static void open_widths(key_tables *t, const sketch *s, unsigned bins)
{
    t->codes[key_of(s->least, &s->rule)] = OPEN;
    t->codes[key_of(s->most, &s->rule)] = OPEN;
    for (unsigned nth = 1; nth < bins; nth++)
        open_around(t, missing_key(&s->rule), key_of(width_edge(s->least, s->most, nth, bins), &s->rule));
}

/* Leaves at the first of each run of open keys the weight of the keys just below it that are not read, and at the very
 * last the weight above. Such a key holds no quantile, so any of its entries may carry that weight. */
static void carry_unread_weight(key_tables *t, unsigned keys)
{
    const int64_t total = t->weights[keys - 1];
    int64_t accounted = 0;
    size_t end = 0;
    for (const uint8_t *run; (run = memchr(t->codes + end, OPEN, keys - end));) {
        const size_t first = (size_t)(run - t->codes);
        const int64_t unread = first ? t->weights[first - 1] - accounted : 0;
        for (end = first; end < keys && t->codes[end] == OPEN; end++) {
            accounted = t->weights[end];
            t->weights[end] = 0;
        }
        t->weights[first] = unread;
    }
    t->weights[end - 1] += total - accounted;
}

/* Some rows whose codes are open, with their values. */
typedef struct {
    size_t next; /* where the search goes on */
    size_t count;
    uint32_t rows[READ_AT_ONCE];
    double values[READ_AT_ONCE];
} open_rows;

/* False once there are no more. */
static bool read_open_rows(const sketch *s, const uint8_t *codes, open_rows *open)
{
    const uint8_t *at = codes + open->next, *end = codes + s->values->rows;
    size_t count = 0;
    while (count < READ_AT_ONCE && at < end) {
        if (*at != OPEN) at = memchr(at, OPEN, (size_t)(end - at));
        if (!at) break;
        open->rows[count++] = (uint32_t)(at++ - codes);
    }
    open->next = at ? (size_t)(at - codes) : s->values->rows;
    open->count = count;
    read_rows(s->values, s->column, open->rows, count, open->values);
    return count > 0;
}

size_t sketch_entries(sketch *s, const int64_t *weights, bin_rule rule, key_tables *t, entry *out, uint8_t *codes)
{
    const unsigned keys = missing_key(&s->rule);
    int64_t through = 0;
    memset(t->weights, 0, (keys + 1) * sizeof *t->weights);
    count_keys(s->keys, weights, s->values->rows, t->weights);
    for (size_t key = 0; key < keys; key++) {
        through += t->weights[key];
        t->weights[key] = through;
    }
    open_quantiles(t, keys, rule.bins);
    if (rule.equal_width) open_widths(t, s, rule.bins);
    const unsigned centre = centre_key(&s->rule);
    const int64_t at_centre = t->weights[centre] - t->weights[centre - 1];
    carry_unread_weight(t, keys);

    size_t found = 0;
    s->draft_holds = !rule.equal_width;
    if (t->codes[centre] == OPEN && at_centre > through / UNREAD_SHARE) {
        out[found++] = (entry){s->rule.centre, t->weights[centre] + at_centre};
        t->codes[centre] = 0;
        s->draft_holds = false;
    }
    look_up(s->keys, s->values->rows, t->codes, codes);
    open_rows open;
    for (open.next = 0; read_open_rows(s, codes, &open);)
        for (size_t at = 0; at < open.count; at++) {
            int64_t *carried = &t->weights[s->keys[open.rows[at]]];
            out[found++] = (entry){open.values[at], *carried + (weights ? weights[open.rows[at]] : 1)};
            *carried = 0;
        }
    return found;
}

void sketch_draft_codes(const sketch *s, const double *edges, unsigned bins, key_tables *t, uint8_t *codes)
{
    unsigned dividing[MOST_BINS];
    for (unsigned nth = 0; nth + 1 < bins; nth++) dividing[nth] = key_of(edges[nth], &s->rule);
    divide_keys(t->codes, missing_key(&s->rule), dividing, bins);
    look_up(s->keys, s->values->rows, t->codes, codes);
}

void sketch_finish_codes(const sketch *s, const instruction_set *set, const double *edges, unsigned bins,
                         uint8_t *codes)
{
    open_rows open;
    for (open.next = 0; read_open_rows(s, codes, &open);) {
        uint8_t found[READ_AT_ONCE];
        set->code_doubles(open.values, open.count, edges, bins - 1, 0, found);
        for (size_t at = 0; at < open.count; at++) codes[open.rows[at]] = found[at];
    }
}
