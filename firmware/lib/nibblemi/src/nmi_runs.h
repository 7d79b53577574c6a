/* Tables that are counted from a block of 32 rows of codes.
 *
 * They come in runs: consecutive features, from the first of the tile, against one partner, side by side. A table's
 * dimensions are in column order whichever is the partner, so that its counters come out the same in every layout. */
#ifndef NMI_RUNS_H
#define NMI_RUNS_H

#include "nmi_layout.h"

typedef struct {
    unsigned partner;     /* a column */
    unsigned place;       /* of the partner's codes in the block */
    unsigned length;      /* tables */
    uint32_t first_cell;  /* among the class cells or the pair cells, before the third dimension */
    uint32_t first_table; /* among the exponents */
} nmi_run;

/* Sizes the block, and the class tables of a tile whose levels add up to `tile_levels`. */
void nmi_size_class_run(nmi_state *job, const nmi_sums *sums, uint32_t tile_levels);
/* Makes room to count and to score a table of so many cells. */
void nmi_size_run_table(nmi_state *job, uint32_t cells);

/* The features that are being counted: all of them, or under replay a tile. */
unsigned nmi_tile_size(const nmi_state *state);
void nmi_class_run(const nmi_state *state, nmi_run *run);

/* Puts a row in the block. If that fills it, counts the class tables, if they are held, and says whether any pair table
 * can gain from it. Late in a long stream nearly every block rounds to nothing, and costs nothing. */
bool nmi_take_into_block(nmi_state *state, const uint8_t *codes, uint8_t label);
/* Counts the block that has just filled. */
void nmi_count_run(nmi_state *state, const nmi_run *run);
/* As an nmi_table_function. */
bool nmi_copy_from_run(nmi_state *state, const nmi_run *run, unsigned feature, nmi_counts *counts);

#endif
