#include "criteria.h"

#define MIQ_OFFSET 0.0001 /* Peng's, against division by zero */

/* Terms */

static double shared(const pair_information *pair) { return pair->shared; }
static double together(const pair_information *pair) { return pair->together; }
static double added(const pair_information *pair) { return pair->added; }
static double symmetric_relevance(const pair_information *pair) { return pair->together / pair->joint; }
static double interaction(const pair_information *pair) { return pair->shared - pair->in_class; }
static double capped_interaction(const pair_information *pair) { return interaction(pair) > 0 ? interaction(pair) : 0; }

/* Scores and redundancies */

#define FORMULA(name, expression) \
    static double name(const tally *x, const round_facts *now) \
    { \
        (void)x; \
        (void)now; \
        return expression; \
    }

FORMULA(nothing, 0)
FORMULA(relevance, x->relevance)
FORMULA(folded, x->folded)
FORMULA(mean, x->folded / now->picks)
FORMULA(weighted, now->beta * x->folded)
FORMULA(less_folded, x->relevance - x->folded)
FORMULA(less_mean, x->relevance - mean(x, now))
FORMULA(less_weighted, x->relevance - weighted(x, now))
FORMULA(over_mean, x->relevance / (mean(x, now) + MIQ_OFFSET))
FORMULA(at_most_relevance, x->folded < x->relevance ? x->folded : x->relevance)
FORMULA(most_lost, x->relevance - at_most_relevance(x, now))
FORMULA(mean_lost, x->relevance - x->conditional / now->picks)

const criterion criteria[] = {
    /* name, number, term, score, redundancy, traits */
    {"mim", 0, NULL, relevance, nothing, .only_falls = true, .below_relevance = true},
    {"mrmr", 1, shared, less_mean, mean, .only_falls = true, .below_relevance = true},
    {"miq", 2, shared, over_mean, mean, .only_falls = true},
    {"jmi", 3, together, folded, mean_lost, .by_class = true},
    {"cmim", 4, added, at_most_relevance, most_lost, .by_class = true, .takes_minimum = true, .only_falls = true,
     .below_relevance = true},
    {"disr", 5, symmetric_relevance, folded, mean_lost, .by_class = true},
    {"jmim", 6, together, folded, mean_lost, .by_class = true, .takes_minimum = true, .only_falls = true},
    {"njmim", 7, symmetric_relevance, folded, mean_lost, .by_class = true, .takes_minimum = true, .only_falls = true},
    {"icap", 8, capped_interaction, less_folded, folded, .by_class = true, .only_falls = true, .below_relevance = true},
    {"cife", 9, interaction, less_folded, folded, .by_class = true},
    {"mifs", 10, shared, less_weighted, weighted, .only_falls = true, .below_relevance = true},
};

const size_t criterion_count = sizeof criteria / sizeof *criteria;

const criterion *criterion_numbered(int number)
{
    for (size_t row = 0; row < criterion_count; row++)
        if (criteria[row].number == number) return &criteria[row];
    return NULL;
}
