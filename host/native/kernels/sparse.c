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

/* `x_step` and `w_step` say how far apart in `cells` each column's levels are. */
static void count_against_held(const store *s, size_t x, size_t x_step, const column *partner, size_t w_step,
                               bool split, uint32_t *cells)
{
    const sparse_codes *sparse = &s->sparse;
    const uint8_t *labels = s->columns[CLASS_COLUMN(s)].held, *held = partner->held;
    const size_t size = (size_t)levels_of(s, x) * partner->planes.levels;
    if (x >= s->features) {
        const uint8_t *codes = s->columns[x].held;
        for (size_t row = 0; row < s->rows; row++)
            cells[(split ? labels[row] * size : 0) + codes[row] * x_step + held[row] * w_step] += weight_of(s, row);
        return;
    }
    /* Every row starts at the usual code, and the listed ones move from there. */
    const size_t usual = sparse->usual[x] * x_step;
    for (unsigned layer = 0; layer < layer_count(s, split); layer++) {
        const uint32_t *margins = layer_margins(partner, split, layer);
        for (size_t b = 0; b < partner->planes.levels; b++) cells[layer * size + usual + b * w_step] = margins[b];
    }
    for (int64_t at = sparse->starts[x]; at < sparse->starts[x + 1]; at++) {
        const uint32_t row = sparse->rows[at], weight = weight_of(s, row);
        uint32_t *first = cells + (split ? labels[row] * size : 0) + held[row] * w_step;
        first[usual] -= weight;
        first[sparse->codes[at] * x_step] += weight;
    }
}

void sparse_table(const store *s, size_t x, size_t w, bool split, uint32_t *cells)
{
    if (s->columns[w].held)
        count_against_held(s, x, levels_of(s, w), &s->columns[w], 1, split, cells);
    else
        count_against_held(s, w, 1, &s->columns[x], levels_of(s, w), split, cells);
}
