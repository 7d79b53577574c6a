/* The sample layout with fit_margins. It has no block, so more of its RAM holds rows; and once rows have been left out,
 * it scales each pair table to the class tables, which have seen them all. */
#include "nmi_raking.h"
#include "nmi_reservoir.h"

static bool size_job(nmi_state *job, const nmi_config *config, const nmi_sums *sums)
{
    job->fit_margins = true;
    nmi_size_class_counts(job, sums);
    if (job->relevance_bits != 16 || job->overflow != NMI_RESCALE) return false;
    return nmi_size_reservoir(job, config, sums, job->classes);
}

static void take_row(nmi_state *state, const uint8_t *codes, uint8_t label)
{
    const unsigned slot = nmi_slot_for_row(state);
    if (slot != NMI_NONE) nmi_store_row(state, slot, nmi_store_quickly(state, slot, codes), codes, label);
    nmi_count_class_row(state, codes, label);
}

static bool copy_table(nmi_state *state, unsigned feature, unsigned partner, nmi_counts *counts)
{
    const unsigned features[2] = {feature < partner ? feature : partner, feature < partner ? partner : feature};

    if (partner == state->features) {
        nmi_copy_class_counts(state, feature, counts);
    } else if (state->rows <= state->reservoir) {
        nmi_count_reservoir(state, features, state->depth, counts);
    } else {
        nmi_count_reservoir(state, features, state->classes, counts);
        nmi_rake(state, features, counts);
    }
    return true;
}

const nmi_layout_code nmi_fitted_sample_code NMI_FLASH = {size_job, take_row, copy_table, NULL};
