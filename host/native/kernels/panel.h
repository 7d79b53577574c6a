/* The tables of many features against one partner, counted together.
 *
 * A panel holds some features by rows, with a bit (a slot) for each level but 0. The rows are grouped by the partner's
 * level, and each group is summed at every bit. That takes time in proportion to the levels, where count_table takes
 * their square; but a panel must be built first, and it counts all of its features or none. */
#ifndef PANEL_H
#define PANEL_H

#include "store.h"

typedef struct {
    const uint32_t *features;
    unsigned feature_count, slot_count;
    uint64_t *rows; /* NULL until it is built */
} panel;

/* A column with the rows of the store grouped by its level, within each chunk of each layer. The group of a
 * layer's commonest level is left empty: its counts follow from the margins. */
typedef struct {
    size_t column;
    uint16_t *sizes;   /* of each group; the start of the one block */
    uint16_t *offsets; /* of the rows within their chunk, in words of a panel */
} grouping;

/* The tables of a panel against one partner. */
typedef struct {
    const grouping *partner;
    uint32_t (*counts)[PANEL_SLOTS]; /* at [layer * the partner's levels + its level][slot] */
    uint32_t *totals;                /* the rows of each of those groups */
} panel_tables;

/* Once, before any other call. */
void panels_init(void);

/* Takes as many of the first features as fit, and at least one. If that one cannot be in a panel, it has no slots. */
panel panel_plan(const store *s, const uint32_t *features, size_t count, bool split);

size_t panel_words(const store *s);
void panel_build(panel *p, const store *s, uint64_t *memory);

/* Whether a column can be a feature of a panel, or its partner. */
bool suits_panels(const store *s, size_t index, bool split);

/* In the units of table_cost. */
float panel_build_cost(const panel *p, const store *s);
float panel_cost(const panel *p, const store *s, size_t partner, bool split);
float grouping_cost(const store *s, size_t partner);

/* Both start as all 0, and may be used again for another partner. False if memory runs out. */
bool group_rows(grouping *g, const store *s, size_t partner, bool split);
bool panel_tables_start(panel_tables *t, const store *s, const grouping *partner, bool split);
void grouping_free(grouping *g);
void panel_tables_free(panel_tables *t);

/* Counts against several partners at once, so that each row is fetched from memory once for all of them. */
void panel_count(const panel *p, const store *s, bool split, panel_tables *tables, size_t count);

#endif
