/* Class tables that are counted row by row, and need no block.
 *
 * NMI_CLASS_CELLS is a plain array with a column for each class: the rows counted, then for each feature the rows at
 * each level but 0. When a class has filled its counters they are halved, and it counts half as many of its later rows.
 * So each class has an exponent, and a rare one stays exact. */
#ifndef NMI_CLASS_COUNTS_H
#define NMI_CLASS_COUNTS_H

#include "nmi_layout.h"

/* One feature's counts, in one class. */
typedef struct {
    const uint16_t *table; /* level 1 of class 0 */
    size_t levels, classes, label;
    uint32_t total, at_level_0;
} nmi_class_column;

void nmi_size_class_counts(nmi_state *job, const nmi_sums *sums);
void nmi_count_class_row(nmi_state *state, const uint8_t *codes, uint8_t label);
/* As an nmi_table_function. */
void nmi_copy_class_counts(nmi_state *state, unsigned feature, nmi_counts *counts);

/* The first chooses the feature, and the second the class. */
void nmi_find_class_counts(nmi_class_column *column, const nmi_state *state, unsigned feature);
void nmi_read_class_column(nmi_class_column *column, const nmi_state *state, unsigned label);

static inline uint32_t nmi_class_count(const nmi_class_column *column, size_t level)
{
    return level ? column->table[(level - 1) * column->classes + column->label] : column->at_level_0;
}

#endif
