/* A column is cut from its distinct values if they are few; else from all its rows if it is short, or from a sketch. */
#include "cutting.h"

#include <stdlib.h>

#include "blocks.h"
#include "sketch.h"
#include "tally.h"
#include "tiles.h"

#define BAND 64         /* columns of a matrix stored by rows that are sketched together */
#define BYTE_BAND 8192  /* the same for finding the range of bytes */
#define ROWS_TO_SEE 512 /* a column of codes nearly always shows all its levels in so many */

static double *edges_of(const cutting *job, size_t j) { return job->edges + j * (job->rule.bins - 1); }
static int64_t weight_of(const cutting *job, size_t row) { return job->weights ? job->weights[row] : 1; }
static bool wants_codes(const cutting *job) { return job->codes.columns > 0; }
static unsigned bins_of(const cutting *job, size_t j) { return MAX(job->counts[j], 1U); }
static size_t most_tallied(const cutting *job) { return MAX(job->rule.bins, FEW_VALUES); }

static bool wants_by_value(const cutting *job, size_t j)
{
    return job->by_value && job->distinct[j] > job->rule.bins && job->distinct[j] <= FEW_VALUES;
}

static void cut_few(const cutting *job, size_t j, entry *distinct, size_t count)
{
    job->distinct[j] = (uint8_t)MIN(count, FEW_VALUES + 1);
    job->counts[j] = (uint8_t)cut_distinct(distinct, count, job->rule, edges_of(job, j));
}

static void cut_tallied(const cutting *job, size_t j, const value_tally *tally)
{
    entry distinct[MOST_BINS];
    tally_entries(tally, distinct);
    cut_few(job, j, distinct, tally->count);
}

static void cut_many(const cutting *job, size_t j, entry *entries, size_t count)
{
    job->distinct[j] = FEW_VALUES + 1;
    job->counts[j] = (uint8_t)cut_entries(entries, count, job->rule, edges_of(job, j));
}

/* Bytes */

/* Whether every value of a narrow range is in the first rows. The column then needs no histogram. */
static bool shows_whole_range(const matrix *m, size_t j, unsigned least, unsigned most)
{
    uint64_t unseen = (UINT64_C(1) << (most - least)) - 1; /* the two ends are known to be there */
    unseen &= ~UINT64_C(1);
    for (size_t row = 0; unseen && row < MIN(m->rows, ROWS_TO_SEE); row++)
        unseen &= ~(UINT64_C(1) << (*(const uint8_t *)item_at(m, row, j) - least));
    return !unseen;
}

static size_t distinct_bytes(const cutting *job, const matrix *m, size_t j, unsigned least, unsigned most, entry *out)
{
    int64_t histogram[256][4]; /* four, so that a run of one value does not wait on one counter */
    const uint8_t *values = item_at(m, 0, j);
    const ptrdiff_t step = m->row_step;
    const size_t rows = m->rows;
    size_t count = 0;
    memset(histogram + least, 0, (most - least + 1) * sizeof *histogram);
    const int64_t *weights = job->weights;
    size_t row = 0;
    for (; row + 4 <= rows; row += 4)
        for (size_t at = 0; at < 4; at++)
            histogram[values[(ptrdiff_t)(row + at) * step]][at] += weights ? weights[row + at] : 1;
    for (; row < rows; row++) histogram[values[(ptrdiff_t)row * step]][0] += weight_of(job, row);
    for (unsigned value = least; value <= most; value++) {
        const int64_t *parts = histogram[value];
        out[count] = (entry){value, parts[0] + parts[1] + parts[2] + parts[3]};
        count += out[count].weight != 0;
    }
    return count;
}

static void cut_byte_column(const cutting *job, const matrix *m, size_t j, unsigned least, unsigned most)
{
    size_t count = most - least + 1;
    if (count <= MIN(job->rule.bins, FEW_VALUES) && shows_whole_range(m, j, least, most)) {
        for (unsigned value = least; value < most; value++) edges_of(job, j)[value - least] = value + 0.5;
        job->counts[j] = (uint8_t)count;
        job->distinct[j] = (uint8_t)count;
    } else {
        entry distinct[256];
        count = distinct_bytes(job, m, j, least, most, distinct);
        cut_few(job, j, distinct, count);
    }
    job->are_codes[j] = count == most + 1 && most < job->rule.bins;
}

static void cut_bytes(const cutting *job, const matrix *m)
{
    const bool by_columns = has_contiguous_columns(m);
    for (size_t left = 0; left < m->columns; left += BYTE_BAND) {
        const size_t width = MIN(m->columns - left, BYTE_BAND);
        uint8_t least[BYTE_BAND], most[BYTE_BAND];
        memset(least, UINT8_MAX, width);
        memset(most, 0, width);
        if (!by_columns) job->set->widen_ranges(item_at(m, 0, left), m->rows, m->row_step, width, least, most);
        for (size_t at = 0; at < width; at++) {
            if (by_columns) job->set->byte_range(item_at(m, 0, left + at), m->rows, &least[at], &most[at]);
            cut_byte_column(job, m, left + at, least[at], most[at]);
        }
    }
}

/* Columns that are at hand as a whole */

typedef struct {
    tally_place *places;
    entry *entries; /* one for each value */
} whole_columns;

/* Sorts entries, and makes one of those with equal values. Returns how many are left. */
static size_t merge_equal(entry *entries, size_t count)
{
    size_t last = 0;
    sort_entries(entries, count);
    for (size_t at = 1; at < count; at++) {
        if (entries[at].value == entries[last].value)
            entries[last].weight += entries[at].weight;
        else
            entries[++last] = entries[at];
    }
    return count ? last + 1 : 0;
}

/* `weights` may be NULL. */
static void cut_whole(const cutting *job, const whole_columns *w, size_t j, const double *values,
                      const int64_t *weights, size_t count)
{
    value_tally tally;
    size_t present = 0;
    for (size_t at = 0; at < count; at++) {
        w->entries[present] = (entry){values[at], weights ? weights[at] : 1};
        present += values[at] == values[at];
    }
    job->has_missing[j] = present && present < count;
    if (present <= FEW_ENTRIES) {
        cut_few(job, j, w->entries, merge_equal(w->entries, present));
        return;
    }
    tally_start(&tally, w->places, most_tallied(job));
    tally_add(&tally, values, weights, count);
    if (has_overflowed(&tally))
        cut_many(job, j, w->entries, present);
    else
        cut_tallied(job, j, &tally);
}

static void cut_short(const cutting *job, const whole_columns *w, size_t j, const double *values, size_t rows)
{
    cut_whole(job, w, j, values, job->weights, rows);
    if (!wants_codes(job)) return;
    uint8_t *codes = item_at(&job->codes, j, 0);
    job->set->code_doubles(values, rows, edges_of(job, j), bins_of(job, j) - 1, job->counts[j], codes);
}

static bool cut_short_columns(const cutting *job, const matrix *m)
{
    uint32_t every_row[TILE_ROWS];
    double values[TILE_ROWS];
    entry entries[TILE_ROWS];
    const whole_columns w = {malloc(tally_places(most_tallied(job)) * sizeof(tally_place)), entries};
    if (!w.places) return false;
    for (uint32_t row = 0; row < m->rows; row++) every_row[row] = row;
    for (size_t j = 0; j < m->columns; j++) {
        read_rows(m, j, every_row, m->rows, values);
        cut_short(job, &w, j, values, m->rows);
        if (wants_by_value(job, j)) cut_short(job->by_value, &w, j, values, m->rows);
    }
    free(w.places);
    return true;
}

/* Writes a column's stored values, and all its other rows as one 0. Returns how many that makes. */
static size_t expand(const cutting *job, const sparse_matrix *m, size_t j, double *values, int64_t *weights)
{
    int64_t zeros = m->total;
    size_t count = 0;
    for (int64_t at = m->starts[j]; at < m->starts[j + 1]; at++, count++) {
        values[count] = m->values[at];
        weights[count] = weight_of(job, m->rows[at]);
        zeros -= weights[count];
    }
    values[count] = 0;
    weights[count] = zeros;
    return count + (zeros > 0);
}

bool cut_sparse(const cutting *job, const sparse_matrix *m)
{
    size_t longest = 0;
    for (size_t j = 0; j < m->columns; j++) longest = MAX(longest, (size_t)(m->starts[j + 1] - m->starts[j]));
    const size_t room = longest + 1, places = tally_places(most_tallied(job));
    tally_place *memory = malloc(places * sizeof *memory + room * (sizeof(entry) + sizeof(double) + sizeof(int64_t)));
    if (!memory) return false;
    const whole_columns w = {memory, (entry *)(memory + places)};
    double *values = (double *)(w.entries + room);
    int64_t *weights = (int64_t *)(values + room);
    for (size_t j = 0; j < m->columns; j++) cut_whole(job, &w, j, values, weights, expand(job, m, j, values, weights));
    free(memory);
    return true;
}

/* Long columns, which come a tile at a time */

typedef struct {
    const cutting *job;
    matrix values;
    value_tally tallies[BAND];
    sketch sketches[BAND];
    key_tables key_tables;
    tally_place *places;
    entry *entries;
    uint16_t *keys;
    size_t key_stride;
    uint8_t *unwanted_codes;
} band;

static void add_tile(void *context, size_t column, size_t top, const double *values, size_t count)
{
    band *b = context;
    tally_add(&b->tallies[column], values, b->job->weights ? b->job->weights + top : NULL, count);
    sketch_add(&b->sketches[column], b->job->set, b->job->rule, top, values, count);
}

static void cut_sketched(const cutting *job, band *b, size_t j, value_tally *tally, sketch *s)
{
    uint8_t *codes = wants_codes(job) ? item_at(&job->codes, j, 0) : b->unwanted_codes;
    job->has_missing[j] = tally->count && s->has_missing;
    if (has_overflowed(tally))
        cut_many(job, j, b->entries, sketch_entries(s, job->weights, job->rule, &b->key_tables, b->entries, codes));
    else
        cut_tallied(job, j, tally);
    if (!wants_codes(job)) return;
    if (!job->counts[j]) {
        memset(codes, 0, b->values.rows);
        return;
    }
    const bool draft_holds = s->draft_holds && job->counts[j] == job->rule.bins;
    if (!draft_holds) sketch_draft_codes(s, edges_of(job, j), job->counts[j], &b->key_tables, codes);
    sketch_finish_codes(s, job->set, edges_of(job, j), job->counts[j], codes);
}

/* The band's values are the columns from `left` on. */
static void cut_band(band *b, size_t left)
{
    const cutting *job = b->job;
    const matrix *m = &b->values;
    for (size_t at = 0; at < m->columns; at++) {
        tally_start(&b->tallies[at], b->places + at * tally_places(most_tallied(job)), most_tallied(job));
        sketch_start(&b->sketches[at], m, at, b->keys + at * b->key_stride);
    }
    read_tiles(m, add_tile, b);
    for (size_t at = 0; at < m->columns; at++) {
        const size_t j = left + at;
        cut_sketched(job, b, j, &b->tallies[at], &b->sketches[at]);
        if (wants_by_value(job, j)) cut_sketched(job->by_value, b, j, &b->tallies[at], &b->sketches[at]);
    }
}

static bool cut_long_columns(const cutting *job, const matrix *m)
{
    const size_t width = has_contiguous_columns(m) ? 1 : divide_up(m->columns, divide_up(m->columns, BAND));
    const size_t places = width * tally_places(most_tallied(job));
    /* An odd number of cache lines, so that the columns' keys do not compete for one place in the cache. */
    const size_t key_stride = round_up(m->rows, CACHE_LINE) + CACHE_LINE / sizeof(uint16_t);
    const size_t keys = width * key_stride, for_each_row = sizeof(entry) + sizeof(uint8_t);
    band *b = block_new(sizeof *b + places * sizeof(tally_place) + keys * sizeof(uint16_t) + m->rows * for_each_row);
    if (!b) return false;
    b->job = job;
    b->values = *m;
    b->places = (tally_place *)(b + 1);
    b->entries = (entry *)(b->places + places);
    b->keys = (uint16_t *)(b->entries + m->rows);
    b->key_stride = key_stride;
    b->unwanted_codes = (uint8_t *)(b->keys + keys);
    for (size_t left = 0; left < m->columns; left += width) {
        b->values.first = item_at(m, 0, left);
        b->values.columns = MIN(m->columns - left, width);
        cut_band(b, left);
    }
    block_free(b);
    return true;
}

bool cut_matrix(const cutting *job, const matrix *m)
{
    if (!m->rows || !m->columns) return true;
    if (m->type == 'B' && !wants_codes(job) && (has_contiguous_columns(m) || m->column_step == 1)) {
        cut_bytes(job, m);
        return true;
    }
    return m->rows <= TILE_ROWS ? cut_short_columns(job, m) : cut_long_columns(job, m);
}
