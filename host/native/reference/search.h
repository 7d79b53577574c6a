/* One step of greedy selection at 64 bits: the best of some candidates, given the picks so far. */
#ifndef SEARCH_H
#define SEARCH_H

#include "criteria.h"
#include "entropy.h"

#define TIE 1e-12 /* scores this close are equal, and the earlier feature wins */

typedef struct {
    tally tally;
    uint32_t feature;
    uint32_t seen; /* how many of the picks are in the tally */
    bool taken;
} candidate;

typedef struct {
    const criterion *criterion;
    round_facts now;
    const logarithms *logs;
    const entropy *own, *with_class; /* H(X) and H(X, class) for every column */
    counter counter;
    candidate *candidates; /* the most relevant first */
    size_t count;
    size_t next;     /* where an unfinished step goes on */
    candidate *best; /* so far in this step */
    double best_score;
} search;

void search_start(search *s, const uint32_t *features);

/* Counts at most about `tables` tables. True if the step is finished: `best` is then the winner, or NULL if no
 * candidate is left. The last of the picks must be new since the last finished step. */
bool search_step(search *s, const uint32_t *picks, uint32_t made, size_t tables);

/* Of the winner of a finished step. */
double search_redundancy(const search *s);

#endif
