#include "nmi_raking.h"

#define POINT 15 /* fraction bits of a share of one class's rows */
#define ROUNDS 4

/* One feature, within one class. */
typedef struct {
    nmi_class_column column;
    size_t step; /* between its levels in the pair table */
} margin;

static uint32_t share_of(const margin *side, size_t level)
{
    const uint32_t total = side->column.total;
    return total ? (nmi_class_count(&side->column, level) << POINT) / total : 0;
}

/* Turns counts into shares, after adding one row that is spread as if the features were independent. Without that row,
 * a level that the sample has missed could never be scaled up. */
static void start(uint16_t *cells, const margin *a, const margin *b)
{
    uint32_t rows = 1;
    for (size_t i = 0; i < a->column.levels; i++)
        for (size_t j = 0; j < b->column.levels; j++) rows += cells[i * a->step + j * b->step];
    for (size_t i = 0; i < a->column.levels; i++) {
        const uint32_t a_share = share_of(a, i);
        for (size_t j = 0; j < b->column.levels; j++) {
            uint16_t *cell = cells + i * a->step + j * b->step;
            uint32_t smoothed = ((uint32_t)*cell << POINT) + (a_share * share_of(b, j) >> POINT);
            *cell = (uint16_t)(smoothed / rows + 1);
        }
    }
}

/* Scales each level of `side` to its share of `whole`. */
static void scale(uint16_t *cells, const margin *side, const margin *other, uint32_t whole)
{
    const size_t step = other->step, span = other->column.levels * step;
    for (size_t level = 0; level < side->column.levels; level++, cells += side->step) {
        uint32_t sum = 0, target = (share_of(side, level) * whole + (1U << (POINT - 1))) >> POINT;
        for (size_t at = 0; at < span; at += step) sum += cells[at];
        for (size_t at = 0; sum && at < span; at += step) cells[at] = (uint16_t)((cells[at] * target + sum / 2) / sum);
    }
}

static void add_classes(uint16_t *cells, nmi_counts *counts)
{
    const uint16_t *by_class = cells;
    for (size_t left = (size_t)counts->levels[0] * counts->levels[1]; left; left--) {
        unsigned sum = 0;
        for (unsigned label = 0; label < counts->levels[2]; label++) sum += *by_class++;
        *cells++ = (uint16_t)sum;
    }
    counts->levels[2] = 1;
}

void nmi_rake(nmi_state *state, const unsigned features[2], nmi_counts *counts)
{
    uint16_t *cells = NMI_PART(uint16_t, state, NMI_COPY);
    margin sides[2];

    counts->exponent = nmi_shift_to_fit(state->rows, POINT);
    for (unsigned which = 0; which < 2; which++) nmi_find_class_counts(&sides[which].column, state, features[which]);
    sides[1].step = counts->levels[2];
    sides[0].step = sides[1].step * counts->levels[1];
    for (unsigned label = 0; label < state->classes; label++) {
        for (unsigned which = 0; which < 2; which++) nmi_read_class_column(&sides[which].column, state, label);
        start(cells + label, &sides[0], &sides[1]);
        for (unsigned round = 1; round <= ROUNDS; round++) {
            /* The last scaling also turns shares back into rows. */
            uint32_t class_rows = NMI_PART(uint32_t, state, NMI_TOTALS)[label] >> counts->exponent;
            scale(cells + label, &sides[0], &sides[1], 1U << POINT);
            scale(cells + label, &sides[1], &sides[0], round < ROUNDS ? 1U << POINT : class_rows);
        }
    }
    if (state->depth == 1) add_classes(cells, counts);
}
