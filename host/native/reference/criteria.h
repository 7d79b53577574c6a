/* The criteria of the 64-bit reference. A criterion is a row of the table in criteria.c, and its formulas. */
#ifndef CRITERIA_H
#define CRITERIA_H

#include <stdbool.h>
#include <stddef.h>

/* In bits, for a candidate X, an earlier pick W and the class Y. All but `shared` need a table by class. */
typedef struct {
    double shared;   /* I(X; W) */
    double together; /* I(X, W; Y) */
    double added;    /* I(X; Y | W) */
    double in_class; /* I(X; W | Y) */
    double joint;    /* H(X, W, Y) */
} pair_information;

/* What is known of a candidate. */
typedef struct {
    double relevance;   /* I(X; Y) */
    double folded;      /* the sum or minimum of the criterion's terms */
    double conditional; /* the sum of I(X; Y | W) */
} tally;

/* The round in which a score is asked for. */
typedef struct {
    double picks; /* made so far: at least 1 */
    double beta;  /* the weight of redundancy, where the criterion has one */
} round_facts;

typedef double formula(const tally *x, const round_facts *now);

typedef struct {
    const char *name;
    int number; /* as in traits.py */

    double (*term)(const pair_information *pair); /* for one earlier pick; NULL if the criterion ignores the picks */
    formula *score, *redundancy;

    bool by_class;        /* its terms need tables by class */
    bool takes_minimum;   /* of its terms, and not their sum */
    bool only_falls;      /* a further term never raises the score, unless beta is negative */
    bool below_relevance; /* the score never exceeds the relevance, unless beta is negative */
} criterion;

extern const criterion criteria[];
extern const size_t criterion_count;

/* NULL if no criterion has that number. */
const criterion *criterion_numbered(int number);

#endif
