/* Tables of packed counters, and blocks of rows on their way into them. */
#ifndef NMI_COUNTING_H
#define NMI_COUNTING_H

#include "nmi_state.h"

#define NMI_LAST_EXPONENT 31

/* Counters are packed into 16-bit words, lowest bit first, so that at 16 bits they are a plain array. */
typedef struct {
    uint16_t *words;
    uint32_t first; /* its first counter among those in `words` */
    size_t cells;
    uint8_t *exponent;
    uint16_t limit; /* the largest count */
    uint8_t width;  /* bits a counter */
} nmi_table;

NMI_HOT_INLINE bool nmi_is_plain(const nmi_table *table)
{
    return NMI_SHORT_CUTS && table->width == 16;
}

/* Up to 32 rows, as a byte for each code. A row's cell is (codes[0] * levels[0] + codes[1]) * levels[1] + codes[2]. */
typedef struct {
    const uint8_t *codes[3];
    size_t levels[2]; /* of the table's second and third dimensions */
    uint16_t *adds;   /* room for a table, all zero between uses */
    uint32_t phase;   /* the job's */
    uint32_t draw;    /* its top bits are the dither */
    uint32_t rows_after;
    uint8_t rows, overflow;
} nmi_block;

/* counters.c */
void nmi_open_table(nmi_table *table, uint16_t *words, uint8_t width);
uint32_t nmi_get_counter(const nmi_table *table, size_t cell);
void nmi_set_counter(const nmi_table *table, size_t cell, uint32_t count);
void nmi_unpack(const nmi_table *table, uint16_t *counts);
/* Adds `amount`, unless the counter has no room for it. */
bool nmi_add_to_counter(const nmi_table *table, size_t cell, uint32_t amount);
/* Adds (amount + dither) >> shift to each counter and zeroes the amount, until a counter has no room. Says whether all
 * had room. Here and below, a table has at least one cell. */
bool nmi_add_rounded(const nmi_table *table, uint16_t *amounts, uint32_t dither, unsigned shift);
/* Adds `amounts` to the counters, halves the table as often as it takes to hold them, and leaves them zero. */
void nmi_add_rescaling(const nmi_table *table, uint16_t *amounts, uint32_t phase);
/* The random number of block `index`. */
uint32_t nmi_draw(uint32_t phase, uint32_t index);

/* A random number below 2^exponent, which rounds a block's counts into a table of that exponent. */
static inline uint32_t nmi_dither(uint32_t draw, unsigned exponent)
{
    return draw >> 1 >> (31 - exponent);
}

/* Whether even `rows` in one cell would round to nothing. If so, that holds for larger exponents too. */
static inline bool nmi_rounds_away(uint32_t draw, unsigned exponent, unsigned rows)
{
    return nmi_dither(~draw, exponent) >= rows || exponent == NMI_LAST_EXPONENT;
}

/* counting.c. nmi_open_block leaves `codes` and `levels` to be set for each table. */
void nmi_open_block(nmi_state *state, uint32_t rows_before, uint8_t rows, nmi_block *block);
void nmi_count_block(const nmi_table *table, const nmi_block *block);

#endif
