/* The pairs layout keeps every table. Each feature is the partner of a run: that of all the features before it. */
#include "nmi_runs.h"

static bool size_job(nmi_state *job, const nmi_config *config, const nmi_sums *sums)
{
    (void)config;
    nmi_size_class_run(job, sums, sums->sum);
    if (job->traits & NMI_PAIRED) {
        nmi_size_run_table(job, sums->most * sums->second * job->depth);
        job->offset[NMI_PAIR_CELLS] = nmi_packed_bytes(sums->products, (uint32_t)job->depth * job->bits);
        job->offset[NMI_EXPONENTS] += nmi_pair_tables(job);
    }
    return true;
}

/* Goes through the runs before that of `last`, counting them if asked, and leaves `run` at that one. */
static void walk_runs(nmi_state *state, unsigned last, bool count, nmi_run *run)
{
    const uint8_t *levels = NMI_LEVELS(state);
    uint32_t run_levels = 0;

    run->first_cell = 0;
    run->first_table = state->features;
    for (unsigned partner = 0;; partner++) {
        run->partner = run->place = run->length = partner;
        if (partner == last) return;
        if (count) nmi_count_run(state, run);
        run->first_cell += run_levels * levels[partner];
        run->first_table += partner;
        run_levels += levels[partner];
    }
}

static void take_row(nmi_state *state, const uint8_t *codes, uint8_t label)
{
    nmi_run run;
    if (nmi_take_into_block(state, codes, label)) walk_runs(state, state->features, true, &run);
}

static bool copy_table(nmi_state *state, unsigned feature, unsigned partner, nmi_counts *counts)
{
    unsigned low = feature < partner ? feature : partner, high = feature < partner ? partner : feature;
    nmi_run run;
    if (high == state->features)
        nmi_class_run(state, &run);
    else
        walk_runs(state, high, false, &run);
    return nmi_copy_from_run(state, &run, low, counts);
}

const nmi_layout_code nmi_pairs_code NMI_FLASH = {size_job, take_row, copy_table, NULL};
