/* Laying out a store. To split tables by class, rows are sorted by class once: a split table then costs little more
 * than a plain one, however many classes there are. */
#include "store.h"

#include <stdlib.h>

#include "blocks.h"

/* Takes what it needs from `pieces` and `masks`, and moves them on. */
static void cut_into_pieces(span *run, unsigned lanes, piece **pieces, uint64_t **masks)
{
    const size_t first_word = run->first / 64;
    run->pieces = *pieces;
    run->vectors = divide_up(divide_up(run->last, 64) - first_word, lanes);
    for (size_t done = 0; done < run->vectors; done += PIECE_VECTORS) {
        const piece part = {first_word + done * lanes, MIN(run->vectors - done, PIECE_VECTORS), *masks};
        for (size_t at = 0; at < part.vectors * lanes; at++)
            (*masks)[at] = rows_below(run->last, part.word + at) & ~rows_below(run->first, part.word + at);
        *masks += part.vectors * lanes;
        run->pieces[run->piece_count++] = part;
    }
    *pieces += run->piece_count;
}

static bool make_spans(store *s)
{
    const size_t mask_words = 2 * s->stride + (s->classes + 2) * (WIDEST_VECTOR + 1);
    s->piece_memory = malloc((mask_words / PIECE_VECTORS + s->classes + 2) * sizeof(piece));
    s->mask_memory = block_new(mask_words * sizeof(uint64_t));
    if (!s->piece_memory || !s->mask_memory) return false;
    piece *pieces = s->piece_memory;
    uint64_t *masks = s->mask_memory;
    s->all.last = s->rows;
    cut_into_pieces(&s->all, s->set->lanes, &pieces, &masks);
    for (unsigned label = 0; s->by_class && label < s->classes; label++)
        cut_into_pieces(&s->class_spans[label], s->set->lanes, &pieces, &masks);
    return true;
}

static bool sort_by_class(store *s, const uint8_t *labels)
{
    size_t sizes[256] = {0}, placed = 0;
    s->order = malloc(s->rows * sizeof *s->order);
    s->class_spans = calloc(s->classes, sizeof(span));
    if (!s->order || !s->class_spans) return false;
    for (size_t row = 0; row < s->rows; row++) sizes[labels[row]]++;
    for (unsigned label = 0; label < s->classes; label++) {
        s->class_spans[label].first = placed;
        s->class_spans[label].last = placed;
        placed += sizes[label];
    }
    if (placed != s->rows) return false;
    for (size_t row = 0; row < s->rows; row++) {
        span *run = &s->class_spans[labels[row]];
        s->order[run->last++] = (uint32_t)row;
    }
    return true;
}

static size_t margin_cells(const store *s, unsigned levels)
{
    return s->weights || levels > MASKED_LEVELS ? 0 : levels;
}

/* Where they would take much memory beside the planes, the classes are too small for planes to pay anyway. */
static size_t class_margin_cells(const store *s, unsigned levels)
{
    const size_t cells = s->by_class ? s->classes * margin_cells(s, levels) : 0;
    return cells * sizeof(uint32_t) <= s->rows / 2 + 64 ? cells : 0;
}

static bool make_planes(store *s)
{
    const size_t row_words = divide_up(s->rows, 64);
    size_t words = 0, cells = 0;
    s->stride = row_words < 4 * WIDEST_VECTOR ? row_words : round_up(row_words, WIDEST_VECTOR);
    for (size_t index = 0; index <= SPARE_COLUMN(s); index++) {
        planes *p = &s->columns[index].planes;
        while (1U << p->bits < p->levels) p->bits++;
        words += p->bits * s->stride;
        cells += margin_cells(s, p->levels) + class_margin_cells(s, p->levels);
    }
    /* The last vector of a piece may reach past its plane. What it finds there is masked out. */
    const size_t bytes = (words + 2 * WIDEST_VECTOR) * sizeof(uint64_t);
    s->plane_memory = block_new(bytes);
    s->margin_memory = malloc((cells + 1) * sizeof(uint32_t));
    if (!s->plane_memory || !s->margin_memory) return false;
    uint64_t *next_plane = s->plane_memory;
    uint32_t *next_margin = s->margin_memory;
    for (column *col = s->columns; col <= &s->columns[SPARE_COLUMN(s)]; col++) {
        const size_t plain = margin_cells(s, col->planes.levels), split = class_margin_cells(s, col->planes.levels);
        col->planes.words = next_plane;
        col->planes.stride = s->stride;
        col->margins = plain ? next_margin : NULL;
        col->class_margins = split ? next_margin + plain : NULL;
        next_plane += col->planes.bits * s->stride;
        next_margin += plain + split;
    }
    return make_spans(s);
}

static bool copy_weights(store *s, const uint32_t *weights)
{
    s->weights = malloc(s->rows * sizeof *weights);
    if (!s->weights) return false;
    s->total = 0;
    for (size_t row = 0; row < s->rows; row++) {
        s->weights[row] = weights[s->order ? s->order[row] : row];
        s->total += s->weights[row];
    }
    return true;
}

static bool lay_out(store *s, const uint8_t *levels, const uint8_t *labels, const uint32_t *weights)
{
    s->columns = calloc(s->features + 2, sizeof(column));
    if (!s->columns) return false;
    for (size_t index = 0; index <= SPARE_COLUMN(s); index++) {
        s->columns[index].planes.levels = levels[index];
        s->most_levels = MAX(s->most_levels, levels[index]);
    }
    if (s->by_class && !is_sparse(s) && !sort_by_class(s, labels)) return false;
    if (weights && !copy_weights(s, weights)) return false;
    return is_sparse(s) || make_planes(s);
}

store *store_new(const instruction_set *set, size_t rows, size_t features, const uint8_t *levels,
                 const uint8_t *labels, const uint32_t *weights, bool by_class, const sparse_codes *sparse)
{
    store *s = malloc(sizeof *s);
    if (!s) return NULL;
    *s = (store){.set = set, .rows = rows, .features = features, .total = (uint32_t)rows, .by_class = by_class};
    s->classes = levels[features];
    if (sparse) s->sparse = *sparse;
    if (lay_out(s, levels, labels, weights)) return s;
    store_free(s);
    return NULL;
}

void store_free(store *s)
{
    /* In a sparse store, each held column has one block, which starts with its margins. */
    if (is_sparse(s) && s->columns)
        for (size_t index = 0; index <= SPARE_COLUMN(s); index++) free(s->columns[index].margins);
    free(s->columns);
    free(s->weights);
    free(s->order);
    free(s->class_spans);
    free(s->margin_memory);
    free(s->piece_memory);
    block_free(s->plane_memory);
    block_free(s->mask_memory);
    free(s);
}
