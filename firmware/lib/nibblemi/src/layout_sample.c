/* The sample layout counts class tables over all rows, as pairs does, and pair tables over a reservoir. */
#include "nmi_reservoir.h"
#include "nmi_runs.h"

static bool size_job(nmi_state *job, const nmi_config *config, const nmi_sums *sums)
{
    nmi_size_class_run(job, sums, sums->sum);
    return nmi_size_reservoir(job, config, sums, job->depth);
}

static void take_row(nmi_state *state, const uint8_t *codes, uint8_t label)
{
    const unsigned slot = nmi_slot_for_row(state);
    if (slot != NMI_NONE) nmi_store_row(state, slot, 0, codes, label);
    nmi_take_into_block(state, codes, label);
}

static bool copy_table(nmi_state *state, unsigned feature, unsigned partner, nmi_counts *counts)
{
    const unsigned features[2] = {feature < partner ? feature : partner, feature < partner ? partner : feature};
    nmi_run run;

    nmi_class_run(state, &run);
    if (partner == run.partner) return nmi_copy_from_run(state, &run, feature, counts);
    nmi_count_reservoir(state, features, state->depth, counts);
    return true;
}

const nmi_layout_code nmi_sample_code NMI_FLASH = {size_job, take_row, copy_table, NULL};
