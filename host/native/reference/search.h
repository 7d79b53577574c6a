/* One step of greedy selection at 64 bits: the best of some candidates, given the picks so far. */
#ifndef SEARCH_H
#define SEARCH_H

#include "batches.h"
#include "criteria.h"

#define TIE 1e-12 /* scores this close are equal, and the earlier feature wins */

typedef struct {
    tally tally;
    uint32_t feature;
    uint32_t seen; /* how many of the picks are in the tally */
    uint32_t batch;
    bool taken;
} candidate;

/* The likeliest next picks, the best first, to be counted ahead. The last place is scratch. */
typedef struct {
    uint32_t features[MOST_AT_ONCE + 1];
    double scores[MOST_AT_ONCE + 1];
    size_t count;
} guesses;

typedef struct {
    const criterion *criterion;
    round_facts now;
    uint32_t k;               /* how many picks there will be */
    const own_entropies *own; /* of every column */
    store *store;
    uint32_t *features; /* from malloc; the search frees them */
    size_t count;
    batcher batcher;
    candidate *candidates; /* the most relevant first */
    size_t next;     /* where an unfinished step goes on */
    candidate *best; /* so far in this step */
    double best_score;
    guesses likely;
} search;

/* The caller sets the fields before `batcher`, and the rest to 0. False if memory runs out; search_free is needed
 * either way. */
bool search_init(search *s, const logarithms *logs);
void search_free(search *s);

/* Counts about `*tables` tables at most, and takes them off. True if the step is finished: `best` is then the winner,
 * or NULL if no candidate is left. The last of the picks must be new since the last finished step. */
bool search_step(search *s, const uint32_t *picks, uint32_t made, size_t *tables);

/* Between steps: adds its candidates, but for the one just picked, by their scores against the picks that they have
 * seen. Searches that share out the features all need the guesses of all, as `likely`. */
void search_guess(const search *s, uint32_t picked, guesses *likely);

typedef struct {
    uint32_t feature;
    double score, relevance, redundancy;
} pick;

/* Of a finished step that had one. */
pick search_winner(const search *s);

#endif
