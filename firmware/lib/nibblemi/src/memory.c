/* How a job is laid out in the caller's block. */
#include "nmi_layout.h"
#include "nmi_selection.h"

#define TOO_LARGE UINT32_MAX
#define STATIC_ASSERT(name, condition) typedef char name[(condition) ? 1 : -1]

/* The numbers of nmi_config lie in the same order in nmi_state. */
#define SETTINGS_SIZE(type) (offsetof(type, calibration_rows) + 1 - offsetof(type, seed))
STATIC_ASSERT(settings_match, SETTINGS_SIZE(nmi_config) == SETTINGS_SIZE(nmi_state));
STATIC_ASSERT(sizes_are_the_same_on_every_cpu, sizeof(nmi_state) == 128 && sizeof(nmi_feature) == 12);

/* What a uint64_t needs here: 8 on most CPUs, 1 on AVR. */
#define ALIGNMENT offsetof(struct aligned, wide)
struct aligned {
    char narrow;
    uint64_t wide;
};

const uint8_t nmi_code_origin NMI_FLASH = 0;

static bool within(unsigned value, unsigned least, unsigned most)
{
    return value - least <= most - least;
}

static bool find_traits(nmi_state *job)
{
#define CRITERION(name, number, criterion_traits) \
    case name: job->traits = criterion_traits; return true;
    switch (job->criterion) { NMI_CRITERIA(CRITERION) }
    return false;
}

static bool is_valid(const nmi_state *job, const nmi_sums *sums)
{
    const bool counts = job->features <= NMI_MAX_FEATURES && job->classes >= 2;
    const bool picks = job->k && job->k <= sums->used && job->keep_count <= job->k;
    const bool widths = within(job->bits, 4, 16) && within(job->relevance_bits, 4, 16) && within(job->log_bits, 4, 32);
    const bool choices = job->log_table_bits <= 10 && job->overflow <= NMI_HALVE_CELL &&
                         job->samples <= NMI_SAMPLE_FLOAT32;
    const bool can_calibrate = job->samples && job->traits & NMI_ONE_PASS;
    return counts && picks && widths && choices && (can_calibrate || !job->calibration_rows);
}

/* Turns the size of each part into its offset, and gives the end. */
static uint32_t place_parts(nmi_state *job)
{
    uint32_t end = (uint32_t)sizeof *job + job->features * (uint32_t)sizeof(nmi_feature);
    for (unsigned part = 0; part <= NMI_END; part++) {
        const uint32_t bytes = job->offset[part];
        if (part == NMI_TOTALS) end = (end + 3) & ~(uint32_t)3;
        if (bytes > NMI_MAX_RAM - end) return TOO_LARGE;
        job->offset[part] = end;
        end += bytes;
    }
    return end;
}

/* Fills in the header of a job; returns what nmi_ram_bytes does. */
static uint32_t lay_out(const nmi_config *config, const nmi_layout_code *code, nmi_state *job)
{
    uint32_t *size = job->offset;
    nmi_sums sums;

    nmi_clear(job, sizeof *job);
    nmi_copy((uint8_t *)job + offsetof(nmi_state, seed), (const uint8_t *)config + offsetof(nmi_config, seed),
             SETTINGS_SIZE(nmi_config));
    nmi_sum_levels(config->levels, job->features, 0, &sums);
    if (!code || !find_traits(job)) return 0;
    if (!NMI_FUNCTION(code, plan)) job->traits |= NMI_ONE_PASS;
    if (!is_valid(job, &sums)) return 0;
    if (NMI_SHORT_CUTS && sums.sum == sums.most * job->features) job->traits |= NMI_SAME_LEVELS;
    job->layout_code = (int32_t)((uintptr_t)code - (uintptr_t)&nmi_code_origin);
    job->chance_last = job->chance_last && job->traits & NMI_CHANCE_LAST;
    job->depth = job->traits & NMI_BY_CLASS ? job->classes : 1;
    /* A layout sets those of these that it uses. */
    job->tile = job->features;
    job->partners = job->reservoir = job->fit_margins = 0;

    size[NMI_LOG_TABLE] = nmi_log_table_bytes(job->log_table_bits);
    size[NMI_EDGES] = (sums.sum - sums.used) * nmi_sample_bytes(job->samples);
    size[NMI_PICKS] = 2 * (uint32_t)job->k;
    size[NMI_COLUMNS] = 2 * (uint32_t)job->features + 1;
    size[NMI_TOTALS] = 4U * job->classes;
    if (!NMI_FUNCTION(code, size)(job, config, &sums)) return 0;
    if (size[NMI_COPY] > 2 * NMI_MAX_CELLS || place_parts(job) == TOO_LARGE) return TOO_LARGE;
    return nmi_block_bytes(job);
}

uint32_t nmi_ram_bytes_with(const nmi_config *config, const nmi_layout_code *code)
{
    nmi_state header;
    return lay_out(config, code, &header);
}

void nmi_forget(nmi_state *state, nmi_stage stage)
{
    nmi_clear(NMI_PART(uint8_t, state, NMI_TOTALS), nmi_block_bytes(state) - state->offset[NMI_TOTALS]);
    for (unsigned feature = 0; feature < state->features; feature++)
        NMI_STUCK(state)[feature] = NMI_LEVELS(state)[feature] ? 0 : NMI_VARIES;
    state->rows = state->pass_rows = 0;
    state->all_vary = state->least_exponent[0] = state->least_exponent[1] = 0;
    state->stage = (uint8_t)stage;
    state->rankings++;
    nmi_select_restart(state);
}

static bool take_kept(nmi_state *state, const uint16_t *keep)
{
    for (unsigned position = 0; position < state->keep_count; position++) {
        const uint16_t kept = keep[position];
        if (kept >= state->features || !NMI_LEVELS(state)[kept] || NMI_FEATURE(state, kept)->taken) return false;
        NMI_FEATURE(state, kept)->taken = true;
        NMI_PART(uint16_t, state, NMI_PICKS)[position] = kept;
    }
    return true;
}

static bool take_commonest(nmi_state *state, const uint8_t *commonest)
{
    if (state->layout != NMI_LAYOUT_COMPACT || !commonest) return true;
    for (uint32_t column = 0; column <= state->features; column++) {
        if (commonest[column] && commonest[column] >= NMI_LEVELS(state)[column]) return false;
        NMI_COMMONEST(state)[column] = commonest[column];
    }
    return true;
}

nmi_status nmi_init_with(nmi_state *state, size_t size, const nmi_config *config, const nmi_layout_code *code)
{
    const uint32_t needed = nmi_ram_bytes_with(config, code);
    if (!needed || (uintptr_t)state % ALIGNMENT) return NMI_BAD_CONFIG;
    if (needed > size || needed == TOO_LARGE) return NMI_NO_ROOM;

    lay_out(config, code, state);
    nmi_clear(state + 1, (size_t)state->offset[NMI_TOTALS] - sizeof *state);
    nmi_copy(NMI_LEVELS(state), config->levels, state->features);
    NMI_LEVELS(state)[state->features] = state->classes;
    nmi_copy(NMI_PART(uint8_t, state, NMI_LOG_TABLE), config->log_table, NMI_PART_BYTES(state, NMI_LOG_TABLE));
    if (state->samples && !state->calibration_rows) {
        if (!config->edges) return NMI_BAD_CONFIG;
        nmi_copy(NMI_PART(uint8_t, state, NMI_EDGES), config->edges, NMI_PART_BYTES(state, NMI_EDGES));
    }
    if (!take_kept(state, config->keep) || !take_commonest(state, config->commonest)) return NMI_BAD_CONFIG;
    nmi_forget(state, state->calibration_rows ? NMI_CALIBRATING : NMI_COUNTING);
    state->rankings = 0;
    return NMI_OK;
}
