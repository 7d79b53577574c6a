/* Under most criteria a further pick can only lower a partly folded score, so that score bounds the true one. A
 * candidate is then counted against a pick only while it could still win, and the result is exact all the same. */
#include "search.h"

#include <math.h>
#include <stdlib.h>

#include "tiers.h"

static double bits(const search *s, entropy information) { return in_bits(s->batcher.logs, information); }
static const own_entropies *of_class(const search *s) { return &s->own[CLASS_COLUMN(s->store)]; }

bool search_init(search *s, const logarithms *logs)
{
    s->candidates = calloc(s->count + 1, sizeof(candidate));
    if (!s->candidates || !sort_by_relevance(s->own, s->features, s->count)) return false;
    if (!batcher_init(&s->batcher, s->store, logs, s->criterion->by_class, s->features, s->count)) return false;
    candidate *x = s->candidates;
    for (uint32_t nth = 0; nth < s->batcher.count; nth++) {
        const panel *members = &s->batcher.batches[nth].panel;
        for (unsigned at = 0; at < members->feature_count; at++, x++) {
            x->batch = nth;
            x->feature = members->features[at];
            x->tally.relevance = relevance_of(logs, &s->own[x->feature], of_class(s));
            x->tally.folded = s->criterion->takes_minimum ? INFINITY : 0;
        }
    }
    return true;
}

void search_free(search *s)
{
    batcher_free(&s->batcher);
    free(s->candidates);
    free(s->features);
}

static void fold(search *s, candidate *x, uint32_t w, joint_entropies joint)
{
    const entropy h_x = s->own[x->feature].plain, h_w = s->own[w].plain, h_y = of_class(s)->plain;
    const entropy h_xy = s->own[x->feature].with_class, h_wy = s->own[w].with_class;
    const entropy h_xw = joint.plain, h_xwy = joint.with_class;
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

static void fold_alone(search *s, candidate *x, uint32_t w)
{
    batcher *b = &s->batcher;
    fold(s, x, w, pair_entropies(b->logs, &b->counter, x->feature, w, b->split));
}

void search_guess(const search *s, uint32_t picked, guesses *likely)
{
    if (!fills_caches(&s->batcher)) return;
    for (const candidate *x = s->candidates; x < s->candidates + s->count; x++) {
        if (x->taken || !x->seen || x->feature == picked) continue;
        const round_facts then = {x->seen, s->now.beta};
        const double estimate = s->criterion->score(&x->tally, &then);
        size_t at = likely->count;
        for (; at > 0 && likely->scores[at - 1] < estimate; at--) {
            likely->scores[at] = likely->scores[at - 1];
            likely->features[at] = likely->features[at - 1];
        }
        likely->scores[at] = estimate;
        likely->features[at] = x->feature;
        likely->count = MIN(likely->count + 1, MOST_AT_ONCE);
    }
}

/* Lists the nth pick and the partners that a batch is likely to want after it, and returns how many they are. A batch
 * that wants a share of the picks now is taken to want the same share of all k. */
static size_t expected_partners(const search *s, const uint32_t *picks, uint32_t made, uint32_t nth, uint32_t *partners)
{
    const size_t in_the_end = (size_t)((uint64_t)(nth + 1) * (s->k - 1) / made);
    const size_t most = MIN(MAX(in_the_end, nth + 1) - nth, s->batcher.most_at_once);
    size_t count = MIN(most, made - nth);
    memcpy(partners, picks + nth, count * sizeof *picks);
    const size_t guessed = MIN(MIN(most - count, s->likely.count), (s->k - made) / 2);
    memcpy(partners + count, s->likely.features, guessed * sizeof *picks);
    return count + guessed;
}

/* Folds one more pick into the members of a batch that have seen the fewest. Returns how many they are. */
static size_t fold_batch(search *s, batch *together, const uint32_t *picks, uint32_t made)
{
    candidate *members = s->candidates + together->first, *end = members + together->panel.feature_count;
    uint32_t nth = UINT32_MAX;
    size_t wanted = 0;
    for (const candidate *x = members; x < end; x++)
        if (!x->taken) nth = MIN(nth, x->seen);
    for (const candidate *x = members; x < end; x++) wanted += !x->taken && x->seen == nth;

    if (!batch_found(together, picks[nth])) {
        uint32_t partners[MOST_AT_ONCE];
        batch_count(&s->batcher, together, partners, expected_partners(s, picks, made, nth, partners), wanted);
    }
    const joint_entropies *found = batch_found(together, picks[nth]);
    for (candidate *x = members; x < end; x++) {
        if (x->taken || x->seen != nth) continue;
        if (found)
            fold(s, x, picks[nth], found[x - members]);
        else
            fold_alone(s, x, picks[nth]);
    }
    return wanted;
}

/* Brings a candidate nearer to having seen all the picks. Returns how many tables that took. */
static size_t advance(search *s, candidate *x, const uint32_t *picks, uint32_t made)
{
    batch *together = &s->batcher.batches[x->batch];
    if (is_built(together)) return fold_batch(s, together, picks, made);
    const uint32_t w = picks[x->seen];
    /* One small term puts a candidate out of the running for a minimum, so few of a batch want the same table. */
    if (!s->criterion->takes_minimum) {
        const size_t reached = (size_t)(x - s->candidates) - together->first + 1;
        const float done = (float)made / (float)s->k * (float)reached / (float)together->panel.feature_count;
        batch_note_table(&s->batcher, together, x->feature, w, x->seen, 1 / done - 1);
    }
    fold_alone(s, x, w);
    return 1;
}

/* Every criterion makes its first pick by relevance. */
static double score(const search *s, const candidate *x)
{
    return s->now.picks ? s->criterion->score(&x->tally, &s->now) : x->tally.relevance;
}

pick search_winner(const search *s)
{
    const double redundancy = s->now.picks ? s->criterion->redundancy(&s->best->tally, &s->now) : 0;
    return (pick){s->best->feature, s->best_score, s->best->tally.relevance, redundancy};
}

static bool beats_best(const search *s, const candidate *x)
{
    if (!s->best) return true;
    const double value = score(s, x);
    const bool tied = value >= s->best_score - TIE;
    return value > s->best_score + TIE || (tied && x->feature < s->best->feature);
}

bool search_step(search *s, const uint32_t *picks, uint32_t made, size_t *tables)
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
            if (!*tables) return false;
            const size_t counted = advance(s, x, picks, made);
            *tables -= MIN(counted, *tables);
        }
        if (x->seen == needed && beats_best(s, x)) {
            s->best = x;
            s->best_score = score(s, x);
        }
    }
    s->next = 0;
    return true;
}
