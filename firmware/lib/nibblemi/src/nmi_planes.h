/* Rows as bit planes. Each 32 rows have a word for each bit of a row: the features' codes in order, lowest bit first,
 * and then the label if there are planes left for it. */
#ifndef NMI_PLANES_H
#define NMI_PLANES_H

#include "nmi_state.h"

/* One dimension of a table: where a column's planes are. */
typedef struct {
    size_t first;
    unsigned bits;
} nmi_side;

void nmi_empty_slot(nmi_state *state, unsigned slot);
/* An optional short cut, which costs flash: stores the first codes of a row if they have two bits. Gives how many. */
size_t nmi_store_quickly(nmi_state *state, unsigned slot, const uint8_t *codes);
/* Into an empty slot, but for the codes that are already `stored` by that short cut. */
void nmi_store_row(nmi_state *state, unsigned slot, size_t stored, const uint8_t *codes, uint8_t label);
void nmi_find_side(const nmi_state *state, unsigned column, nmi_side *side);

/* Counts the first `rows` into NMI_COPY; any later slot of their last word must be empty. Each dimension is padded with
 * empty levels to a power of two. */
void nmi_count_planes(nmi_state *state, uint16_t rows, const nmi_side sides[3], nmi_counts *counts);

/* The bytes of such a table. */
uint32_t nmi_padded_bytes(uint32_t a_levels, uint32_t b_levels, uint32_t depth);

#endif
