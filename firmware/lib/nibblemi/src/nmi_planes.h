/* Rows as bit planes. Each 32 rows have a word for each bit of a row: the features' codes in order, lowest bit first,
 * and then the label if there are planes left for it. */
#ifndef NMI_PLANES_H
#define NMI_PLANES_H

#include "nmi_state.h"

/* One dimension of a table: where a column's planes are. */
typedef struct {
    uint32_t first;
    unsigned bits;
} nmi_side;

/* A slot that has been `used` is cleared first. */
void nmi_store_row(nmi_state *state, uint32_t slot, bool used, const uint8_t *codes, uint8_t label);
/* Of two columns, in order. */
void nmi_find_sides(const nmi_state *state, const unsigned columns[2], nmi_side sides[2]);

/* Counts the first `rows` into NMI_COPY; any later slot of their last word must be empty. Each dimension is padded with
 * empty levels to a power of two. */
void nmi_count_planes(nmi_state *state, uint32_t rows, const nmi_side sides[3], nmi_counts *counts);

/* The bytes of such a table. */
uint32_t nmi_padded_bytes(uint32_t a_levels, uint32_t b_levels, uint32_t depth);

#endif
