/* Codes held so that any contingency table is quick to count.
 *
 * A store has the features, then the class, then one spare column. Once filled (fill.h) it is only read, so threads
 * may share it, each with a counter of its own (count.h). */
#ifndef STORE_H
#define STORE_H

#include "vectors.h"

#define CLASS_COLUMN(s) ((s)->features)
#define SPARE_COLUMN(s) ((s)->features + 1)

/* Up to PIECE_VECTORS vectors of rows, and a mask of those among them that belong to it. */
typedef struct {
    size_t word, vectors;
    const uint64_t *rows;
} piece;

/* A run of rows: one class, or all. */
typedef struct {
    size_t first, last;
    size_t piece_count, vectors;
    piece *pieces;
} span;

typedef struct {
    planes planes;
    uint32_t *margins;       /* rows at each level; NULL if the column is only ever counted row by row */
    uint32_t *class_margins; /* the same for each class in turn, or NULL */
    uint8_t *held;           /* sparse store: a code for every row, while the column is a partner */
} column;

/* Compressed columns. A row that is not listed has the column's usual code. */
typedef struct {
    const int64_t *starts;
    const uint32_t *rows;
    const uint8_t *codes, *usual;
} sparse_codes;

typedef struct {
    const instruction_set *set;
    size_t rows, features;
    size_t stride;  /* words in a plane */
    uint32_t total; /* rows, or the sum of their weights */
    unsigned classes, most_levels;
    bool by_class; /* whether tables may be split by class */
    column *columns;
    uint32_t *weights;   /* in the store's order of rows, or NULL */
    uint32_t *order;     /* the caller's row at each place, if they were sorted by class */
    sparse_codes sparse; /* all NULL in a store of planes */
    span all, *class_spans;
    void *plane_memory, *margin_memory, *piece_memory, *mask_memory;
} store;

/* `levels` has an entry for every column, the class and the spare one included. NULL if memory runs out. */
store *store_new(const instruction_set *set, size_t rows, size_t features, const uint8_t *levels,
                 const uint8_t *labels, const uint32_t *weights, bool by_class, const sparse_codes *sparse);
void store_free(store *s);

/* A mask of the rows in `word` that come before `row`. */
INLINE uint64_t rows_below(size_t row, size_t word)
{
    if (row <= word * 64) return 0;
    if (row >= word * 64 + 64) return UINT64_MAX;
    return (UINT64_C(1) << row % 64) - 1;
}

INLINE bool is_sparse(const store *s) { return s->sparse.starts != NULL; }
INLINE unsigned levels_of(const store *s, size_t index) { return s->columns[index].planes.levels; }

/* A table has a layer for each class if it is split, and else one for all the rows. */
INLINE unsigned layer_count(const store *s, bool split) { return split ? s->classes : 1; }
INLINE const span *layer_rows(const store *s, bool split, unsigned layer)
{
    return split ? &s->class_spans[layer] : &s->all;
}

/* NULL if the column has none. */
INLINE const uint32_t *layer_margins(const column *col, bool split, unsigned layer)
{
    if (!split) return col->margins;
    return col->class_margins ? col->class_margins + layer * col->planes.levels : NULL;
}

#endif
