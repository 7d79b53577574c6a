/* Ranking in steps: selection names a table, and the layout supplies it. */
#include "nmi_layout.h"
#include "nmi_selection.h"

void nmi_rank_begin(nmi_state *state)
{
    if (state->stage == NMI_REPLAYING) return;
    if (!(state->traits & NMI_ONE_PASS)) state->stage = NMI_REPLAYING;
    state->rankings++;
    nmi_select_restart(state);
}

nmi_status nmi_rank_step(nmi_state *state)
{
    /* Under replay, a feature left behind in one pass would cost another. */
    const bool one_pass = state->traits & NMI_ONE_PASS, lazy = one_pass && state->traits & NMI_ONLY_FALLS;
    uint16_t feature, partner;
    nmi_counts counts;
    nmi_logs logs;

    if (!one_pass) nmi_rank_begin(state);
    if (state->picked == state->k) return NMI_OK;
    if (state->pass_rows < state->rows) return NMI_REPLAY;
    if (!nmi_select_next(state, lazy, &feature, &partner)) return NMI_BUSY;

    nmi_open_logs(state, &logs);
    if (nmi_layout_table(state, feature, partner, &counts))
        nmi_select_fold(state, &logs, &counts, feature, partner);
    else
        NMI_FUNCTION(nmi_code_of_job(state), plan)(state, feature, partner);
    return NMI_BUSY;
}

nmi_status nmi_rank(nmi_state *state)
{
    nmi_status status;
    nmi_rank_begin(state);
    do status = nmi_rank_step(state);
    while (status == NMI_BUSY);
    return status;
}

nmi_status nmi_get_counts(nmi_state *state, uint16_t feature, uint16_t partner, nmi_counts *counts)
{
    const uint8_t *levels = NMI_LEVELS(state);
    if (state->stage == NMI_CALIBRATING || feature >= state->features || !levels[feature]) return NMI_NOT_HELD;
    if (partner == NMI_CLASS)
        partner = state->features;
    else if (partner >= state->features || partner == feature || !levels[partner] || !(state->traits & NMI_PAIRED))
        return NMI_NOT_HELD;
    return nmi_layout_table(state, feature, partner, counts) ? NMI_OK : NMI_NOT_HELD;
}
