#include "edges.h"

#include <float.h>
#include <math.h>

/* Entries in order, at least around the edges. Each weight is a running total. */
typedef struct {
    const entry *entries;
    size_t count;
} sorted_column;

static sorted_column with_running_weights(entry *entries, size_t count)
{
    int64_t total = 0;
    for (size_t at = 0; at < count; at++) {
        total += entries[at].weight;
        entries[at].weight = total;
    }
    return (sorted_column){entries, count};
}

static double value_at(const sorted_column *c, size_t at) { return c->entries[at].value; }
static int64_t weight_before(const sorted_column *c, size_t at) { return at ? c->entries[at - 1].weight : 0; }

static size_t count_up_to(const sorted_column *c, double limit, bool inclusive)
{
    size_t low = 0, high = c->count;
    while (low < high) {
        const size_t middle = low + (high - low) / 2;
        if (inclusive ? value_at(c, middle) <= limit : value_at(c, middle) < limit)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

/* The entry that holds the nth row, from 1. */
static size_t entry_of_row(const sorted_column *c, int64_t nth)
{
    size_t low = 0, high = c->count - 1;
    while (low < high) {
        const size_t middle = low + (high - low) / 2;
        if (weight_before(c, middle + 1) < nth)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

/* The edge nearest to `wanted` that parts two values, and their float32 copies too if those differ. */
static double separate(double below, double above, double wanted)
{
    const double low = MAX(below, (float)below), high = MIN(above, (float)above);
    if (low < high) {
        below = low;
        above = high;
    }
    if (wanted < below) return below;
    return wanted < above ? wanted : nextafter(above, -INFINITY);
}

double edge_between(double below, double above)
{
    if (isinf(above)) return separate(below, above, FLT_MAX);
    if (isinf(below)) return separate(below, above, -FLT_MAX);
    return separate(below, above, below / 2 + above / 2);
}

static double edge_before(const sorted_column *c, size_t at)
{
    return edge_between(value_at(c, at - 1), value_at(c, at));
}

static unsigned add_edge(double *edges, unsigned made, double edge)
{
    if (made && edge <= edges[made - 1]) return made;
    edges[made] = edge;
    return made + 1;
}

/* A quantile that lands in a run of equal values moves to the nearer end of the run that has values beyond it. */
static unsigned cut_by_frequency(const sorted_column *c, unsigned bins, double *edges)
{
    unsigned made = 0;
    for (unsigned bin = 1; bin < bins; bin++) {
        const int64_t nth = quantile_row(weight_before(c, c->count), bin, bins);
        const double value = value_at(c, entry_of_row(c, nth));
        const size_t first = count_up_to(c, value, false), last = count_up_to(c, value, true);
        const bool start_is_nearer = nth - weight_before(c, first) < weight_before(c, last) - nth;
        const bool cuts_at_start = last == c->count || (first > 0 && start_is_nearer);
        made = add_edge(edges, made, edge_before(c, cuts_at_start ? first : last));
    }
    return made;
}

double width_edge(double least, double most, unsigned nth, unsigned bins)
{
    const double half_step = (most / 2 - least / 2) / bins; /* halves cannot overflow */
    return 2 * (least / 2 + half_step * nth);
}

/* Over the finite values. Makes no edge if they span nothing. */
static unsigned cut_by_width(const sorted_column *c, unsigned bins, double *edges)
{
    const size_t first = count_up_to(c, -INFINITY, true), last = count_up_to(c, INFINITY, false);
    unsigned made = 0;
    if (first >= last) return 0;
    for (unsigned bin = 1; bin < bins; bin++) {
        const double wanted = width_edge(value_at(c, first), value_at(c, last - 1), bin, bins);
        const size_t at = count_up_to(c, wanted, true);
        if (at > first && at < last)
            made = add_edge(edges, made, separate(value_at(c, at - 1), value_at(c, at), wanted));
    }
    return made;
}

static void sort_around_quantiles(entry *entries, size_t count, unsigned bins)
{
    int64_t total = 0, rows[MOST_BINS];
    for (size_t at = 0; at < count; at++) total += entries[at].weight;
    for (unsigned bin = 1; bin < bins; bin++) rows[bin - 1] = quantile_row(total, bin, bins);
    sort_around(entries, count, rows, bins - 1);
}

unsigned cut_entries(entry *entries, size_t count, bin_rule rule, double *edges)
{
    if (rule.equal_width || count <= FEW_ENTRIES)
        sort_entries(entries, count);
    else
        sort_around_quantiles(entries, count, rule.bins);
    const sorted_column c = with_running_weights(entries, count);
    const unsigned made = rule.equal_width ? cut_by_width(&c, rule.bins, edges) : 0;
    return (made ? made : cut_by_frequency(&c, rule.bins, edges)) + 1;
}

unsigned cut_distinct(entry *entries, size_t count, bin_rule rule, double *edges)
{
    if (count > rule.bins) return cut_entries(entries, count, rule, edges);
    sort_entries(entries, count);
    const sorted_column c = {entries, count};
    for (size_t at = 1; at < count; at++) edges[at - 1] = edge_before(&c, at);
    return (unsigned)count;
}
