/* The replay layout holds one tile of features against the class, or against a few partners, and asks for the rows
 * again when selection needs any other table. */
#include "nmi_runs.h"
#include "nmi_selection.h"

static uint32_t tile_levels(const uint8_t *levels, unsigned count)
{
    uint32_t sum = 0;
    while (count--) sum += levels[count];
    return sum;
}

static bool size_job(nmi_state *job, const nmi_config *config, const nmi_sums *sums)
{
    const uint32_t features = job->features, tile = config->tile;
    uint32_t fullest = 0, *size = job->offset;

    if (!tile || tile > features || !config->partners || config->partners > features) return false;
    job->tile = config->tile;
    if (job->traits & NMI_PAIRED) {
        job->partners = config->partners;
        nmi_size_run_table(job, sums->most * sums->second * job->depth);
    }
    for (uint32_t first = 0; first < features; first += tile) {
        const uint32_t count = features - first < tile ? features - first : tile;
        const uint32_t levels = tile_levels(config->levels + first, (unsigned)count);
        if (levels > fullest) fullest = levels;
    }
    nmi_size_class_run(job, sums, fullest);
    size[NMI_PARTNERS] = 2 * (uint32_t)job->partners;
    size[NMI_EXPONENTS] += tile * job->partners;
    size[NMI_PAIR_CELLS] = nmi_packed_bytes(fullest * sums->most, (uint32_t)job->partners * job->depth * job->bits);
    nmi_need(job, NMI_PAIR_CELLS, size[NMI_CLASS_CELLS]);
    size[NMI_CLASS_CELLS] = 0;
    return true;
}

/* Goes through the runs that are held until that of `wanted`; with NMI_NONE, counts them all. */
static bool walk_runs(nmi_state *state, unsigned wanted, nmi_run *run)
{
    const uint8_t *levels = NMI_LEVELS(state);

    nmi_class_run(state, run);
    if (!state->partners_held) return wanted == run->partner;
    const uint32_t run_levels = tile_levels(levels + state->tile_first, run->length);
    run->first_table = state->tile;
    for (unsigned held = 0; held < state->partners_held; held++) {
        run->partner = NMI_PART(uint16_t, state, NMI_PARTNERS)[held];
        run->place = state->tile + held;
        if (run->partner == wanted) return true;
        if (wanted == NMI_NONE) nmi_count_run(state, run);
        run->first_cell += run_levels * levels[run->partner];
        run->first_table += run->length;
    }
    return false;
}

static void take_row(nmi_state *state, const uint8_t *codes, uint8_t label)
{
    nmi_run run;
    if (nmi_take_into_block(state, codes, label)) walk_runs(state, NMI_NONE, &run);
}

static bool copy_table(nmi_state *state, unsigned feature, unsigned partner, nmi_counts *counts)
{
    nmi_run run;
    return walk_runs(state, partner, &run) && nmi_copy_from_run(state, &run, feature, counts);
}

/* Takes the tile that holds `feature`, against `partner` and, in the room left, the features likeliest to be picked
 * next. Each right guess saves a pass. */
static void plan_pass(nmi_state *state, uint16_t feature, uint16_t partner)
{
    uint16_t *held = NMI_PART(uint16_t, state, NMI_PARTNERS), count = 0;

    if (partner != state->features) {
        /* A guess counts as taken until the next has been found. */
        while (partner != NMI_NONE) {
            held[count++] = partner;
            NMI_FEATURE(state, partner)->taken = true;
            partner = count < state->partners ? nmi_select_likeliest(state) : NMI_NONE;
        }
        for (unsigned guess = 1; guess < count; guess++) NMI_FEATURE(state, held[guess])->taken = false;
    }
    state->partners_held = count;
    state->tile_first = (uint16_t)(feature - feature % state->tile);
    state->pass_rows = 0;
    state->least_exponent[0] = state->least_exponent[1] = 0;
    nmi_clear(NMI_PART(uint8_t, state, NMI_PAIR_CELLS), state->offset[NMI_BLOCK_CODES] - state->offset[NMI_PAIR_CELLS]);
}

const nmi_layout_code nmi_replay_code NMI_FLASH = {size_job, take_row, copy_table, plan_pass};
