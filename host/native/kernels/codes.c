#include "codes.h"

#include "tiles.h"

#define BYTES_AT_ONCE 1024

static size_t edge_count(const coder *c, size_t column) { return (size_t)(c->starts[column + 1] - c->starts[column]); }

void code_values(const coder *c, size_t column, const double *values, size_t count, uint8_t *out)
{
    c->set->code_doubles(values, count, c->edges + c->starts[column], edge_count(c, column), c->missing[column], out);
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
