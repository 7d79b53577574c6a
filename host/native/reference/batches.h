/* Features in batches. A batch has its tables counted one at a time until that has cost enough for a panel to pay. */
#ifndef BATCHES_H
#define BATCHES_H

#include "entropy.h"

#define MOST_GROUPINGS 64
#define MOST_AT_ONCE 16 /* partners that a panel is counted against */

typedef struct {
    panel panel;
    size_t first;      /* its place among the batcher's features */
    uint32_t partners; /* how many any of its features has been counted against, one at a time */
    float alone_cost;  /* of those tables */
    float panel_cost;  /* of the same partners, had there been a panel */

    /* What its panel gave for some partners, in `feature_count` entries for each. */
    joint_entropies *found;
    uint32_t found_for[MOST_AT_ONCE];
} batch;

/* One thread's means of finding joint entropies. */
typedef struct {
    const logarithms *logs;
    bool split; /* by class */
    counter counter;
    batch *batches;
    size_t count;
    uint32_t scans;       /* calls of batcher_scan so far */
    size_t most_at_once;  /* 1 where panels are small, and so quick to fetch again */

    /* These get their memory when they are first used. */
    uint64_t *panel_memory;
    size_t panels_built, most_panels;
    panel_tables tables[MOST_AT_ONCE];
    grouping groupings[MOST_GROUPINGS];
    uint64_t last_used[MOST_GROUPINGS], clock; /* the grouping that was used longest ago is replaced */
    size_t grouping_count;
} batcher;

/* `b` is all 0 before, and `features` must outlive it. False if memory runs out; batcher_free is needed either way. */
bool batcher_init(batcher *b, const store *s, const logarithms *logs, bool split, const uint32_t *features,
                  size_t count);
void batcher_free(batcher *b);

INLINE bool is_built(const batch *together) { return together->panel.rows != NULL; }

/* Notes that x is counted alone against w, the nth partner, and builds the panel if that would now pay. `to_come` is
 * the work still ahead, as a multiple of the work so far. */
void batch_note_table(batcher *b, batch *together, size_t x, size_t w, uint32_t nth, float to_come);

/* Counts a built batch against partners[0], if that is quicker than counting `wanted` of its features alone. It is also
 * counted against the others, which are likely to be asked for soon. They are all different, and `most_at_once` at
 * most. */
void batch_count(batcher *b, batch *together, const uint32_t *partners, size_t count, size_t wanted);

/* For each feature of the batch, if it was lately counted against w; else NULL. */
const joint_entropies *batch_found(const batch *together, uint32_t w);

/* Whether there are panels, each too large for a CPU's caches. */
bool fills_caches(const batcher *b);

/* Sets out[x] for each feature x from `first` on. The batcher's features must be in ascending order. */
void batcher_scan(batcher *b, uint32_t w, size_t first, joint_entropies *out);

#endif
