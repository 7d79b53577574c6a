/* The 64-bit reference: entropies of exact counts. It shares no code with the fixed-point library that it judges.
 *
 * An entropy is held as rows times bits, in a 64-bit integer scaled to use about 60 of them. Each term comes from a
 * float64 logarithm; summing them as integers makes the result independent of the order of the cells, so a column
 * and its mirror image tie exactly. */
#ifndef ENTROPY_H
#define ENTROPY_H

#include "count.h"
#include "panel.h"

#define TABULATED_COUNTS 16384

typedef int64_t entropy;

typedef struct {
    double scale, unit; /* an entropy times `unit` is in bits */
    entropy whole;      /* the term of all the rows */
    uint32_t tabulated;
    entropy terms[TABULATED_COUNTS]; /* n log2 n */
} logarithms;

void logarithms_init(logarithms *logs, uint32_t total);

/* Of a feature X and its partner W. */
typedef struct {
    entropy plain;      /* H(X, W) */
    entropy with_class; /* H(X, W, class), if the table was split by class */
} joint_entropies;

joint_entropies pair_entropies(const logarithms *logs, counter *c, size_t x, size_t w, bool split);

/* The same for each feature of a panel, from the tables that panel_count left. Those are used up. */
void panel_entropies(const logarithms *logs, const store *s, const panel *p, bool split, panel_tables *tables,
                     joint_entropies *out);

/* Of a column X: a row of Counts.own. */
typedef struct {
    entropy plain;       /* H(X) */
    entropy with_class;  /* H(X, class) */
    int64_t levels_seen; /* those that have rows */
} own_entropies;

own_entropies column_entropies(const logarithms *logs, counter *c, size_t x);

INLINE double in_bits(const logarithms *logs, entropy information) { return (double)MAX(information, 0) * logs->unit; }

INLINE double relevance_of(const logarithms *logs, const own_entropies *x, const own_entropies *of_class)
{
    return in_bits(logs, x->plain + of_class->plain - x->with_class);
}

#endif
