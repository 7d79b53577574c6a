/* The tiers in which features are picked: those that pass the chance test, then those that fail, then constants. */
#ifndef TIERS_H
#define TIERS_H

#include "entropy.h"

enum { PASSING, BY_CHANCE, CONSTANT, TIER_COUNT };

/* What rows x relevance in bits x 256 must exceed to pass a G-test at p = 0.01, for df of 1 or more. It is the
 * Cornish-Fisher expansion of the chi-squared quantile, over 2 ln 2, in the integers that devices use. */
int64_t chance_limit(int64_t df);

/* Writes the tier of each feature. */
void find_tiers(const store *s, const logarithms *logs, const own_entropies *own, uint8_t *tiers);

/* Sorts features, the most relevant first. False if memory runs out. */
bool sort_by_relevance(const own_entropies *own, uint32_t *features, size_t count);

#endif
