#include "tiers.h"

#include <math.h>
#include <stdlib.h>

#include "entries.h"

int64_t chance_limit(int64_t df)
{
    const int64_t root = (int64_t)sqrt((double)(df << 16));
    return (df * 47274 >> 8) + (root * 608 >> 8) + 543 - 28200 / root;
}

void find_tiers(const store *s, const logarithms *logs, const own_entropies *own, uint8_t *tiers)
{
    const own_entropies *of_class = &own[CLASS_COLUMN(s)];
    for (size_t x = 0; x < s->features; x++) {
        const int64_t df = (own[x].levels_seen - 1) * (of_class->levels_seen - 1);
        const double statistic = 256.0 * s->total * relevance_of(logs, &own[x], of_class);
        if (own[x].levels_seen < 2)
            tiers[x] = CONSTANT;
        else
            tiers[x] = df > 0 && statistic > (double)chance_limit(df) ? PASSING : BY_CHANCE;
    }
}

/* Relevance falls as H(class | X) rises. Each entry carries its feature in place of a weight. */
bool sort_by_relevance(const own_entropies *own, uint32_t *features, size_t count)
{
    entry *entries = malloc((count + 1) * sizeof *entries);
    if (!entries) return false;
    for (size_t at = 0; at < count; at++)
        entries[at] = (entry){(double)(own[features[at]].with_class - own[features[at]].plain), features[at]};
    sort_entries(entries, count);
    for (size_t at = 0; at < count; at++) features[at] = (uint32_t)entries[at].weight;
    free(entries);
    return true;
}
