#include "nmi_selection.h"

#define CONSTANT_STANDING INT64_MIN
#define CHANCE_HANDICAP ((int64_t)1 << 62) /* more than any two scores differ by */

static bool varies(const nmi_state *state, unsigned index)
{
    return NMI_STUCK(state)[index] == NMI_VARIES;
}

/* Constants and noise are redundant with nothing, so by score alone they would be picked early. */
static int64_t standing_of(const nmi_state *state, unsigned index)
{
    const nmi_feature *feature = NMI_FEATURE(state, index);
    if (!varies(state, index)) return CONSTANT_STANDING;
    const int64_t score = nmi_score(state, feature, state->picked);
    return feature->by_chance && state->chance_last ? score - CHANCE_HANDICAP : score;
}

uint16_t nmi_select_likeliest(const nmi_state *state)
{
    unsigned best = NMI_NONE;
    int64_t best_standing = CONSTANT_STANDING;
    /* Downwards, so that a tie goes to the lowest index. */
    for (unsigned index = state->features; index--;) {
        if (NMI_FEATURE(state, index)->taken) continue;
        const int64_t standing = standing_of(state, index);
        if (standing < best_standing) continue;
        best = index;
        best_standing = standing;
    }
    return (uint16_t)best;
}

void nmi_select_restart(nmi_state *state)
{
    nmi_clear(NMI_FEATURE(state, 0), state->features * sizeof(nmi_feature));
    for (unsigned index = 0; index < state->features; index++)
        NMI_FEATURE(state, index)->taken = !NMI_LEVELS(state)[index];
    state->picked = 0;
    state->cursor = NMI_NONE;
}

/* Whether the feature needs another term in this round. If not, it becomes the best if it leads. */
static bool needs_term(nmi_state *state, bool lazy, uint16_t index)
{
    const nmi_feature *feature = NMI_FEATURE(state, index);
    if (feature->taken) return false;

    const unsigned round = state->picked, last_term = state->traits & NMI_PAIRED ? round : 0;
    const int64_t standing = standing_of(state, index);
    const bool wins_tie = standing == state->best_standing && index < state->best;
    bool leads = standing > state->best_standing || wins_tie;
    if (round < state->keep_count) leads = index == NMI_PART(uint16_t, state, NMI_PICKS)[round];

    const bool could_win = leads || !lazy || !feature->terms;
    if (could_win && feature->terms <= last_term && varies(state, index)) return true;
    if (leads) {
        state->best = index;
        state->best_standing = standing;
    }
    return false;
}

bool nmi_select_next(nmi_state *state, bool lazy, uint16_t *feature, uint16_t *partner)
{
    uint16_t *picks = NMI_PART(uint16_t, state, NMI_PICKS);

    if (state->cursor == NMI_NONE) {
        state->cursor = 0;
        state->best = NMI_NONE;
        state->best_standing = CONSTANT_STANDING;
        /* With the likeliest winner scored first, most others trail at once. */
        state->lead = lazy ? nmi_select_likeliest(state) : NMI_NONE;
    }
    while (state->cursor < state->features) {
        const uint16_t index = state->lead != NMI_NONE ? state->lead : state->cursor;
        if (needs_term(state, lazy, index)) {
            const unsigned terms = NMI_FEATURE(state, index)->terms;
            *feature = index;
            *partner = terms ? picks[terms - 1] : state->features;
            return true;
        }
        if (state->lead == NMI_NONE) state->cursor++;
        state->lead = NMI_NONE;
    }
    picks[state->picked++] = state->best;
    NMI_FEATURE(state, state->best)->taken = true;
    state->cursor = NMI_NONE;
    return false;
}

void nmi_select_fold(nmi_state *state, const nmi_logs *logs, const nmi_counts *counts, uint16_t index, uint16_t partner)
{
    nmi_feature *feature = NMI_FEATURE(state, index);
    if (feature->terms++) {
        nmi_fold_term(state, feature, nmi_pair_term(state, logs, counts, partner < index));
    } else {
        feature->relevance = nmi_mutual_information(logs, counts);
        feature->by_chance = nmi_is_chance(state, counts, feature->relevance);
    }
}

nmi_status nmi_get_pick(const nmi_state *state, uint16_t position, nmi_pick *pick)
{
    if (position >= state->picked) return NMI_NOT_HELD;
    pick->index = NMI_PART(uint16_t, state, NMI_PICKS)[position];

    const nmi_feature *feature = NMI_FEATURE(state, pick->index);
    pick->score = nmi_score(state, feature, position);
    pick->relevance = feature->relevance;
    pick->redundancy = feature->terms > 1 ? (int32_t)nmi_redundancy(state, feature, position) : 0;
    pick->by_chance = feature->by_chance || !feature->terms;
    return NMI_OK;
}
