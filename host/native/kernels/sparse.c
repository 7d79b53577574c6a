#include "sparse.h"

#include <stdlib.h>

static uint32_t weight_of(const store *s, size_t row) { return s->weights ? s->weights[row] : 1; }

static bool make_room(const store *s, column *col)
{
    if (col->held) return true;
    const size_t cells = (size_t)col->planes.levels * (s->classes + 1);
    col->margins = malloc(cells * sizeof(uint32_t) + s->rows);
    if (!col->margins) return false;
    col->class_margins = col->margins + col->planes.levels;
    col->held = (uint8_t *)(col->margins + cells);
    return true;
}

static void count_held_margins(const store *s, column *col)
{
    const uint8_t *labels = s->columns[CLASS_COLUMN(s)].held;
    const unsigned levels = col->planes.levels;
    memset(col->margins, 0, (size_t)levels * (s->classes + 1) * sizeof(uint32_t));
    for (size_t row = 0; row < s->rows; row++)
        col->class_margins[labels[row] * levels + col->held[row]] += weight_of(s, row);
    for (unsigned cell = 0; cell < levels * s->classes; cell++) col->margins[cell % levels] += col->class_margins[cell];
}

bool sparse_fill(store *s, size_t index, const uint8_t *codes)
{
    column *col = &s->columns[index];
    if (!make_room(s, col)) return false;
    memcpy(col->held, codes, s->rows);
    count_held_margins(s, col);
    return true;
}

bool store_hold(store *s, size_t feature)
{
    const sparse_codes *sparse = &s->sparse;
    column *col = &s->columns[feature];
    if (!is_sparse(s) || col->held) return true;
    if (!make_room(s, col)) return false;
    memset(col->held, sparse->usual[feature], s->rows);
    for (int64_t at = sparse->starts[feature]; at < sparse->starts[feature + 1]; at++)
        col->held[sparse->rows[at]] = sparse->codes[at];
    count_held_margins(s, col);
    return true;
}

void store_release(store *s, size_t feature)
{
    column *col = &s->columns[feature];
    if (!col->held) return;
    free(col->margins);
    col->margins = NULL;
    col->class_margins = NULL;
    col->held = NULL;
}

void sparse_table(const store *s, size_t x, size_t w, bool split, uint32_t *cells)
{
    const sparse_codes *sparse = &s->sparse;
    const column *partner = &s->columns[w];
    const uint8_t *labels = s->columns[CLASS_COLUMN(s)].held;
    const size_t width = partner->planes.levels, size = s->columns[x].planes.levels * width;
    const size_t layer_step = split ? size : 0;
    if (x >= s->features) {
        const uint8_t *codes = s->columns[x].held;
        for (size_t row = 0; row < s->rows; row++)
            cells[labels[row] * layer_step + codes[row] * width + partner->held[row]] += weight_of(s, row);
        return;
    }
    /* Every row starts at the usual code, and the listed ones move from there. */
    const size_t usual = sparse->usual[x] * width;
    for (unsigned layer = 0; layer < layer_count(s, split); layer++)
        memcpy(cells + layer * size + usual, layer_margins(partner, split, layer), width * sizeof *cells);
    for (int64_t at = sparse->starts[x]; at < sparse->starts[x + 1]; at++) {
        const uint32_t row = sparse->rows[at], weight = weight_of(s, row);
        uint32_t *top = cells + (split ? labels[row] * size : 0) + partner->held[row];
        top[usual] -= weight;
        top[sparse->codes[at] * width] += weight;
    }
}
