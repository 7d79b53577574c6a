/* A reduced table leaves out the commonest level of each of its two columns, since the margins give those cells. */
#ifndef NMI_REDUCED_H
#define NMI_REDUCED_H

#include "nmi_counting.h"

typedef struct {
    const uint32_t *margins; /* the exact rows of each level but the commonest, in order */
    unsigned stored;         /* levels but the commonest */
    unsigned commonest;
} nmi_reduced_side;

typedef struct {
    nmi_table table; /* sides[0].stored by sides[1].stored */
    nmi_reduced_side sides[2];
    uint16_t *full; /* the counts of one block at all levels, which each function below overwrites */
    size_t stride;  /* between the first side's levels in `full` */
} nmi_reduced;

/* The rows in a block, as a power of two. Each rounding adds noise, so wide jobs, whose tables dwarf it, get more. */
static inline unsigned nmi_reduced_block_bits(const nmi_state *state)
{
    return 6U + (state->features >= 64) + (state->features >= 128);
}

/* Whether a whole block rounds to nothing in the table. */
static inline bool nmi_reduced_skips(const nmi_reduced *reduced, uint32_t draw, unsigned block_bits)
{
    return nmi_rounds_away(draw, *reduced->table.exponent, 1U << block_bits);
}

/* Rounds a finished block into the table. */
void nmi_reduced_add(const nmi_reduced *reduced, uint32_t draw, unsigned block_bits, uint32_t phase);

/* Turns the counts of the `unfinished` block into those of all `rows`, and gives their exponent. */
uint8_t nmi_reduced_restore(const nmi_reduced *reduced, uint32_t rows, uint32_t unfinished);

#endif
