/* Columns in memory, and the two of them that make one table. */
#ifndef COLUMN_PAIR_H
#define COLUMN_PAIR_H

#include "../kernels/table_source.h"
#include "nmi_counting.h"

#ifdef __GNUC__
#define UNROLLED _Pragma("GCC unroll 16")
#else
#define UNROLLED
#endif

typedef struct {
    size_t rows;
    const uint8_t *labels;
    const uint8_t *codes; /* by column; if sparse, those of the stored values */
    table_source *exact;
    const uint8_t *commonest; /* of each column, to count as the compact layout does; else NULL */
    int sampled;              /* these rows are a reservoir's, and the job's block has the class tables */

    /* Only if sparse: */
    const int64_t *starts;        /* of each column's stored values */
    const uint32_t *stored_rows;  /* ascending within a column */
    const uint8_t *usual;         /* the code of all the other rows of each column */
    const uint8_t *block_classes; /* [block][class]: its rows in that block */
    uint8_t *dense;               /* room for two columns */
} columns;

/* A row's cell is the sum of its two codes and its label, each times its step. A step is 0 if the table lacks that. */
typedef struct {
    size_t features[2]; /* the lower first; in a class table, the same twice */
    const uint8_t *codes[2], *labels;
    uint16_t steps[2], label_step;
} column_pair;

/* Of at most NMI_BLOCK_ROWS rows. As a step of its own, this becomes vector code. */
static inline void find_cells(const column_pair *pair, size_t first, size_t rows, uint16_t *cells)
{
    const uint8_t *a = pair->codes[0] + first, *b = pair->codes[1] + first, *labels = pair->labels + first;
    const uint16_t a_step = pair->steps[0], b_step = pair->steps[1], label_step = pair->label_step;
    for (size_t row = 0; row < rows; row++)
        cells[row] = (uint16_t)(a[row] * a_step + b[row] * b_step + labels[row] * label_step);
}

/* Adds one to a count for each row from `first` to `end`. */
static inline void tally_rows(const column_pair *pair, size_t first, size_t end, uint16_t *counts)
{
    uint16_t cells[NMI_BLOCK_ROWS];
    for (; first + NMI_BLOCK_ROWS <= end; first += NMI_BLOCK_ROWS) {
        find_cells(pair, first, NMI_BLOCK_ROWS, cells);
        UNROLLED for (size_t row = 0; row < NMI_BLOCK_ROWS; row++) counts[cells[row]]++;
    }
    find_cells(pair, first, end - first, cells);
    for (size_t row = 0; row < end - first; row++) counts[cells[row]]++;
}

/* rescaling.c: counts every row into an empty table of plain counters. Sparse data needs no `codes` in the pair. */
void count_rescaling(const columns *data, nmi_state *state, const column_pair *pair, const nmi_table *table);

#endif
