/* Contingency tables from bit planes: by AND and popcount where the cells are few, else row by row. */
#include "count.h"

#include "blocks.h"
#include "sparse.h"

#define BATCH_ROWS 2048 /* counted row by row at a time */

/* In units of counting one row. */
#define CELL_OVERHEAD 2.0F  /* of summing one cell's lanes */
#define SPAN_OVERHEAD 40.0F /* of starting on a span */

bool counter_init(counter *c, const store *s, size_t cells)
{
    const size_t square = (size_t)s->most_levels * s->most_levels, largest = square * layer_count(s, s->by_class);
    const bool lists_cells = mostly_empty(s, largest);
    const size_t capacity = MAX(MAX(cells, 2 * MASKED_LEVELS), lists_cells ? 2 * s->rows + 64 : largest);
    const size_t numbers = MAX(lists_cells ? s->rows : 0, BATCH_ROWS) + 2 * 64; /* whole words at both ends */
    c->store = s;
    c->masks = block_new(MASK_WORDS * sizeof *c->masks + (capacity + square) * sizeof *c->cells +
                         numbers * sizeof *c->numbers);
    if (!c->masks) return false;
    c->cells = (uint32_t *)(c->masks + MASK_WORDS);
    c->blank = memset(c->cells + capacity, 0, square * sizeof *c->blank);
    c->numbers = (uint16_t *)(c->blank + square);
    return true;
}

void counter_free(counter *c) { block_free(c->masks); }

/* Adds rows first to last to `cells`, and returns their cell numbers. */
static const uint16_t *count_rows(counter *c, const planes *x, const planes *w, size_t first, size_t last,
                                  uint32_t *cells)
{
    const store *s = c->store;
    const size_t word = first / 64, count = last - first;
    const planes x_part = from_word(x, word), w_part = from_word(w, word);
    const uint16_t *number = c->numbers + first % 64;
    size_t row = 0;
    s->set->cell_numbers(&x_part, &w_part, (last + 63) / 64 - word, c->numbers);
    if (s->weights)
        for (const uint32_t *weight = s->weights + first; row < count; row++) cells[number[row]] += weight[row];
    for (; row + 4 <= count; row += 4) {
        cells[number[row]]++;
        cells[number[row + 1]]++;
        cells[number[row + 2]]++;
        cells[number[row + 3]]++;
    }
    for (; row < count; row++) cells[number[row]]++;
    return number;
}

static void count_pieces(counter *c, const planes *x, const planes *w, const span *run, uint32_t *cells)
{
    for (const piece *part = run->pieces; part < run->pieces + run->piece_count; part++) {
        const planes x_part = from_word(x, part->word), w_part = from_word(w, part->word);
        c->store->set->count_pairs(&x_part, &w_part, part->rows, part->vectors, c->masks, cells);
    }
}

/* Level 0 of each column is what its margins leave. */
static void complete(uint32_t *cells, const uint32_t *x_margins, unsigned height, const uint32_t *w_margins,
                     unsigned width)
{
    for (unsigned b = 0; b < width; b++) cells[b] = w_margins[b];
    for (unsigned a = 1; a < height; a++) {
        uint32_t *row = cells + a * width, rest = x_margins[a];
        for (unsigned b = 1; b < width; b++) {
            rest -= row[b];
            cells[b] -= row[b];
        }
        row[0] = rest;
        cells[0] -= rest;
    }
}

static float pieces_cost(const store *s, const column *x, const column *w, const span *run)
{
    const float per_cell = s->set->cell_cost * (float)run->vectors + CELL_OVERHEAD * (float)run->piece_count;
    return per_cell * (float)((x->planes.levels - 1) * (w->planes.levels - 1));
}

static float rows_cost(const span *run) { return (float)(run->last - run->first + 16); }

float table_cost(const store *s, size_t x, size_t w, bool split)
{
    float cost = 0;
    for (unsigned layer = 0; layer < layer_count(s, split); layer++) {
        const span *run = layer_rows(s, split, layer);
        cost += SPAN_OVERHEAD + MIN(pieces_cost(s, &s->columns[x], &s->columns[w], run), rows_cost(run));
    }
    return cost;
}

static void count_layer(counter *c, const column *x, const column *w, bool split, unsigned layer, uint32_t *cells)
{
    const span *run = layer_rows(c->store, split, layer);
    const uint32_t *x_margins = layer_margins(x, split, layer), *w_margins = layer_margins(w, split, layer);
    if (x_margins && w_margins && pieces_cost(c->store, x, w, run) < rows_cost(run)) {
        count_pieces(c, &x->planes, &w->planes, run, cells);
        complete(cells, x_margins, x->planes.levels, w_margins, w->planes.levels);
        return;
    }
    for (size_t first = run->first; first < run->last; first += BATCH_ROWS)
        count_rows(c, &x->planes, &w->planes, first, MIN(first + BATCH_ROWS, run->last), cells);
}

static void copy_class_margins(const column *x, unsigned classes, uint32_t *cells)
{
    for (unsigned label = 0; label < classes; label++)
        for (unsigned a = 0; a < x->planes.levels; a++) cells[a * classes + label] = layer_margins(x, true, label)[a];
}

void count_table(counter *c, size_t x_index, size_t w_index, bool split)
{
    const store *s = c->store;
    const column *x = &s->columns[x_index], *w = &s->columns[w_index];
    const size_t size = (size_t)x->planes.levels * w->planes.levels;
    memset(c->cells, 0, size * layer_count(s, split) * sizeof *c->cells);
    if (is_sparse(s))
        sparse_table(s, x_index, w_index, split, c->cells);
    else if (!split && w_index == CLASS_COLUMN(s) && x->class_margins)
        copy_class_margins(x, s->classes, c->cells);
    else
        for (unsigned layer = 0; layer < layer_count(s, split); layer++)
            count_layer(c, x, w, split, layer, c->cells + layer * size);
}

size_t count_occupied(counter *c, size_t x, size_t w, bool split)
{
    const store *s = c->store;
    const planes *x_planes = &s->columns[x].planes, *w_planes = &s->columns[w].planes;
    uint32_t *blank = c->blank, *cells = c->cells;
    size_t found = 0;
    for (unsigned layer = 0; layer < layer_count(s, split); layer++) {
        const span *run = layer_rows(s, split, layer);
        const uint16_t *number = count_rows(c, x_planes, w_planes, run->first, run->last, blank);
        for (const uint16_t *stop = number + (run->last - run->first); number < stop; number++) {
            const uint32_t count = blank[*number];
            blank[*number] = 0;
            cells[found] = count;
            found += count != 0;
        }
    }
    return found;
}

/* A piece's own mask stands in for a partner that is 1 in every row. */
static void span_margins(counter *c, const planes *x, const span *run, uint32_t *margins)
{
    memset(c->cells, 0, 2 * x->levels * sizeof *c->cells);
    for (const piece *part = run->pieces; part < run->pieces + run->piece_count; part++) {
        const planes x_part = from_word(x, part->word), everywhere = {(uint64_t *)part->rows, 0, 2, 1};
        c->store->set->count_pairs(&x_part, &everywhere, part->rows, part->vectors, c->masks, c->cells);
    }
    margins[0] = (uint32_t)(run->last - run->first);
    for (unsigned a = 1; a < x->levels; a++) {
        margins[a] = c->cells[2 * a + 1];
        margins[0] -= margins[a];
    }
}

void count_margins(counter *c, size_t index)
{
    const store *s = c->store;
    const column *col = &s->columns[index];
    const unsigned levels = col->planes.levels;
    if (col->class_margins) {
        memset(col->margins, 0, levels * sizeof *col->margins);
        for (unsigned label = 0; label < s->classes; label++) {
            uint32_t *margins = col->class_margins + label * levels;
            span_margins(c, &col->planes, &s->class_spans[label], margins);
            for (unsigned level = 0; level < levels; level++) col->margins[level] += margins[level];
        }
    } else if (col->margins) {
        span_margins(c, &col->planes, &s->all, col->margins);
    }
}
