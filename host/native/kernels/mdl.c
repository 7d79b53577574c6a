#include "mdl.h"

#include <math.h>
#include <stdlib.h>

#include "tiles.h"

#define MOST_CLASSES 256
#define TIE_A_ROW 1e-12 /* in bits: between two cuts of one run, of which the lower wins */
#define TIE 1e-9        /* between the gains of two runs, of which the higher wins */

/* A column without its missing values, in order. */
typedef struct {
    entry *entries;
    uint8_t *labels;
    size_t count;
    unsigned classes;
    double *terms; /* n log2 n, for n up to `tabulated` */
    int64_t tabulated;
} labelled_column;

/* Some entries, and their best cut. */
typedef struct {
    size_t first, cut, last; /* the entries from `first` to before `last`; `cut` is the first of the upper part */
    double gain;             /* the bits that the cut saves, over all the rows */
    bool pays;
} run;

/* What is needed of the rows of a run or of a part. */
typedef struct {
    double rows, classes, bits;
} summary;

static double n_log_n(int64_t n) { return n ? (double)n * log2((double)n) : 0; }
static double term(const labelled_column *c, int64_t n) { return n <= c->tabulated ? c->terms[n] : n_log_n(n); }

static summary summarise(const labelled_column *c, size_t first, size_t last, int64_t *class_rows)
{
    summary found = {0, 0, 0};
    memset(class_rows, 0, c->classes * sizeof *class_rows);
    for (size_t at = first; at < last; at++) class_rows[c->labels[at]] += c->entries[at].weight;
    for (unsigned label = 0; label < c->classes; label++) {
        found.rows += (double)class_rows[label];
        found.classes += class_rows[label] > 0;
        found.bits -= term(c, class_rows[label]);
    }
    found.bits += term(c, (int64_t)found.rows);
    return found;
}

/* The cut that leaves the least entropy, or `first` if all the values are equal. `above` is used up. */
static size_t best_cut(const labelled_column *c, size_t first, size_t last, int64_t *above, int64_t rows)
{
    int64_t below[MOST_CLASSES] = {0}, rows_below = 0;
    double class_terms = 0, least = INFINITY;
    size_t best = first;
    /* Moving the cut past an entry changes the terms of its class alone. */
    for (size_t at = first; at + 1 < last; at++) {
        const unsigned label = c->labels[at];
        const int64_t weight = c->entries[at].weight;
        const double before = term(c, below[label]) + term(c, above[label]);
        below[label] += weight;
        above[label] -= weight;
        rows_below += weight;
        class_terms += term(c, below[label]) + term(c, above[label]) - before;
        const double bits = term(c, rows_below) + term(c, rows - rows_below) - class_terms;
        if (bits < least - TIE_A_ROW * (double)rows && c->entries[at].value < c->entries[at + 1].value) {
            least = bits;
            best = at + 1;
        }
    }
    return best;
}

static double weighted_entropy(summary s) { return s.classes * s.bits / s.rows; }

static run run_of(const labelled_column *c, size_t first, size_t last)
{
    int64_t class_rows[MOST_CLASSES];
    const summary whole = summarise(c, first, last, class_rows);
    const size_t cut = best_cut(c, first, last, class_rows, (int64_t)whole.rows);
    if (cut == first) return (run){first, cut, last, 0, false};
    const summary lower = summarise(c, first, cut, class_rows), upper = summarise(c, cut, last, class_rows);
    const double gain = whole.bits - lower.bits - upper.bits;
    const double cost = log2(whole.rows - 1) + log2(pow(3, whole.classes) - 2) - weighted_entropy(whole) +
                        weighted_entropy(lower) + weighted_entropy(upper);
    return (run){first, cut, last, gain, gain > cost};
}

/* NULL if no cut pays. */
static run *best_run(run *runs, unsigned count)
{
    run *best = NULL;
    for (run *r = runs; r < runs + count; r++)
        if (r->pays && (!best || r->gain > best->gain - TIE)) best = r;
    return best;
}

/* Returns the number of bins. */
static unsigned cut_column(const labelled_column *c, unsigned most_bins, double *edges)
{
    run runs[MOST_BINS]; /* in order of value */
    unsigned bins = 1;
    runs[0] = run_of(c, 0, c->count);
    for (run *next = runs; next && bins < most_bins; next = best_run(runs, bins)) {
        memmove(next + 1, next, (size_t)(runs + bins - next) * sizeof *next);
        next[1] = run_of(c, next->cut, next->last);
        next[0] = run_of(c, next->first, next->cut);
        bins++;
    }
    for (unsigned bin = 1; bin < bins; bin++) {
        const entry *above = &c->entries[runs[bin].first];
        edges[bin - 1] = edge_between(above[-1].value, above->value);
    }
    return bins;
}

/* While they are sorted, the entries carry their rows in place of their weights. */
static void add_tile(void *context, size_t column, size_t top, const double *values, size_t count)
{
    labelled_column *c = context;
    (void)column;
    for (size_t at = 0; at < count; at++)
        if (!isnan(values[at])) c->entries[c->count++] = (entry){values[at], (int64_t)(top + at)};
}

/* Returns how many distinct values the column has. */
static size_t read_column(labelled_column *c, const matrix *column, const uint8_t *labels, const int64_t *weights)
{
    size_t distinct = 0;
    c->count = 0;
    read_tiles(column, add_tile, c);
    sort_entries(c->entries, c->count);
    for (size_t at = 0; at < c->count; at++) {
        const int64_t row = c->entries[at].weight;
        c->labels[at] = labels[row];
        c->entries[at].weight = weights ? weights[row] : 1;
        distinct += at == 0 || c->entries[at - 1].value < c->entries[at].value;
    }
    return distinct;
}

bool cut_by_class(const cutting *job, const matrix *m, const uint8_t *labels, unsigned classes)
{
    labelled_column c = {.classes = classes, .tabulated = (int64_t)m->rows};
    c.entries = malloc((m->rows + 1) * (sizeof *c.entries + sizeof *c.terms + sizeof *c.labels));
    if (!c.entries) return false;
    c.terms = (double *)(c.entries + m->rows);
    c.labels = (uint8_t *)(c.terms + m->rows + 1);
    for (int64_t n = 0; n <= c.tabulated; n++) c.terms[n] = n_log_n(n);
    matrix column = *m;
    column.columns = 1;
    for (size_t j = 0; j < m->columns; j++) {
        column.first = item_at(m, 0, j);
        if (read_column(&c, &column, labels, job->weights) > job->rule.bins)
            job->counts[j] = (uint8_t)cut_column(&c, job->rule.bins, job->edges + j * (job->rule.bins - 1));
    }
    free(c.entries);
    return true;
}
