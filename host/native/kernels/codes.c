#include "codes.h"

#include <math.h>

#include "tiles.h"

#define BYTES_AT_ONCE 1024
#define SEARCHES_AT_ONCE 8
#define MOST_EDGES_COMPARED 64 /* with each value; past that, bisection is quicker */

static size_t edge_count(const coder *c, size_t column) { return (size_t)(c->starts[column + 1] - c->starts[column]); }

/* Several searches go in step and without a branch, so that each overlaps the waits of the others. */
static void bisect(const double *values, const double *edges, size_t edge_count, uint8_t missing, uint8_t *codes)
{
    size_t below[SEARCHES_AT_ONCE] = {0};
    for (size_t left = edge_count; left > 1; left -= left / 2)
        for (size_t at = 0; at < SEARCHES_AT_ONCE; at++)
            below[at] += values[at] > edges[below[at] + left / 2 - 1] ? left / 2 : 0;
    for (size_t at = 0; at < SEARCHES_AT_ONCE; at++)
        codes[at] = isnan(values[at]) ? missing : (uint8_t)(below[at] + (values[at] > edges[below[at]]));
}

void code_values(const coder *c, size_t column, const double *values, size_t count, uint8_t *out)
{
    const double *edges = c->edges + c->starts[column];
    const size_t edges_used = edge_count(c, column);
    size_t done = 0;
    for (; edges_used > MOST_EDGES_COMPARED && done + SEARCHES_AT_ONCE <= count; done += SEARCHES_AT_ONCE)
        bisect(values + done, edges, edges_used, c->missing[column], out + done);
    c->set->code_doubles(values + done, count - done, edges, edges_used, c->missing[column], out + done);
}

typedef struct {
    const coder *coder;
    const matrix *out;
} coding;

static void code_tile(void *context, size_t column, size_t top, const double *values, size_t count)
{
    const coding *job = context;
    PREFETCH(item_at(job->out, MIN(top + 2 * count, job->out->rows) - 1, column));
    code_values(job->coder, column, values, count, item_at(job->out, top, column));
}

void code_matrix(const coder *c, const matrix *values, const matrix *out)
{
    if (values->type != 'B' || !has_contiguous_columns(values)) {
        coding job = {c, out};
        read_tiles(values, code_tile, &job);
        return;
    }
    for (size_t j = 0; j < values->columns; j++)
        for (size_t top = 0; top < values->rows; top += BYTES_AT_ONCE)
            c->set->code_bytes(item_at(values, top, j), MIN(values->rows - top, BYTES_AT_ONCE),
                               c->edges + c->starts[j], edge_count(c, j), item_at(out, top, j));
}

void add_to_class_table(const uint8_t *codes, const uint32_t *rows, size_t count, const uint8_t *labels,
                        const int64_t *weights, size_t classes, int64_t *table)
{
    if (!rows && !weights) {
        for (size_t row = 0; row < count; row++) table[codes[row] * classes + labels[row]]++;
        return;
    }
    for (size_t at = 0; at < count; at++) {
        const size_t row = rows ? rows[at] : at;
        table[codes[at] * classes + labels[row]] += weights ? weights[row] : 1;
    }
}
