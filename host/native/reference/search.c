/* Under most criteria a further pick can only lower a partly folded score, so that score bounds the true one. A
 * candidate is then counted against a pick only while it could still win, and the result is exact all the same. */
#include "search.h"

#include <math.h>

static double bits(const search *s, entropy information) { return (double)MAX(information, 0) * s->logs->unit; }

static entropy class_entropy(const search *s) { return s->own[CLASS_COLUMN(s->counter.store)]; }

void search_start(search *s, const uint32_t *features)
{
    for (size_t at = 0; at < s->count; at++) {
        candidate *x = &s->candidates[at];
        x->feature = features[at];
        x->tally.relevance = bits(s, s->own[x->feature] + class_entropy(s) - s->with_class[x->feature]);
        x->tally.folded = s->criterion->takes_minimum ? INFINITY : 0;
    }
}

static void fold(search *s, candidate *x, uint32_t w)
{
    const entropy h_x = s->own[x->feature], h_w = s->own[w], h_y = class_entropy(s);
    const entropy h_xy = s->with_class[x->feature], h_wy = s->with_class[w];
    entropy h_xwy = 0;
    const entropy h_xw = joint_entropy(s->logs, &s->counter, x->feature, w, s->criterion->by_class ? &h_xwy : NULL);
    pair_information pair = {.shared = bits(s, h_x + h_w - h_xw)};
    if (s->criterion->by_class) {
        pair.together = bits(s, h_xw + h_y - h_xwy);
        pair.added = bits(s, h_xw + h_wy - h_xwy - h_w);
        pair.in_class = bits(s, h_xy + h_wy - h_xwy - h_y);
        pair.joint = bits(s, h_xwy);
    }
    const double term = s->criterion->term(&pair);
    x->tally.folded = s->criterion->takes_minimum ? MIN(x->tally.folded, term) : x->tally.folded + term;
    x->tally.conditional += pair.added;
    x->seen++;
}

/* Every criterion makes its first pick by relevance. */
static double score(const search *s, const candidate *x)
{
    return s->now.picks ? s->criterion->score(&x->tally, &s->now) : x->tally.relevance;
}

double search_redundancy(const search *s)
{
    return s->now.picks ? s->criterion->redundancy(&s->best->tally, &s->now) : 0;
}

static bool beats_best(const search *s, const candidate *x)
{
    if (!s->best) return true;
    const double value = score(s, x);
    const bool tied = value >= s->best_score - TIE;
    return value > s->best_score + TIE || (tied && x->feature < s->best->feature);
}

bool search_step(search *s, const uint32_t *picks, uint32_t made, size_t tables)
{
    const bool lazy = s->criterion->only_falls && s->now.beta >= 0;
    const bool below_relevance = !made || (lazy && s->criterion->below_relevance);
    const uint32_t needed = s->criterion->term ? made : 0;
    s->now.picks = made;
    if (!s->next) {
        if (s->best && made && s->best->feature == picks[made - 1]) s->best->taken = true;
        s->best = NULL;
    }
    for (; s->next < s->count; s->next++) {
        candidate *x = &s->candidates[s->next];
        if (x->taken) continue;
        if (below_relevance && s->best && x->tally.relevance < s->best_score - TIE) break;
        while (x->seen < needed && (!lazy || beats_best(s, x))) {
            if (!tables--) return false;
            fold(s, x, picks[x->seen]);
        }
        if (x->seen == needed && beats_best(s, x)) {
            s->best = x;
            s->best_score = score(s, x);
        }
    }
    s->next = 0;
    return true;
}
