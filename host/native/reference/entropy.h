/* The 64-bit reference: entropies of exact counts. It shares no code with the fixed-point library that it judges.
 *
 * An entropy is held as rows times bits, in a 64-bit integer scaled to use about 60 of them. Each term comes from a
 * float64 logarithm; summing them as integers makes the result independent of the order of the cells, so a column
 * and its mirror image tie exactly. */
#ifndef ENTROPY_H
#define ENTROPY_H

#include "store.h"

#define TABULATED_COUNTS 16384

typedef int64_t entropy;

typedef struct {
    double scale, unit; /* an entropy times `unit` is in bits */
    entropy whole;      /* the term of all the rows */
    uint32_t tabulated;
    entropy terms[TABULATED_COUNTS]; /* n log2 n */
} logarithms;

void logarithms_init(logarithms *logs, uint32_t total);

/* Gives H(X, W); and also H(X, W, class), if `with_class` is not NULL. */
entropy joint_entropy(const logarithms *logs, counter *c, size_t x, size_t w, entropy *with_class);

/* Gives H(X), H(X, class), and how many levels of X have rows. */
entropy own_entropy(const logarithms *logs, counter *c, size_t x, entropy *with_class, uint8_t *levels_seen);

#endif
