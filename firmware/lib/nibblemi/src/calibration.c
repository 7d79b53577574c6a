/* Edges from an even sample of unlabelled rows. The sample lies by feature, where the counts will later be. */
#include "nmi_quantiser.h"

/* One feature's samples. */
typedef struct {
    void *samples;
    unsigned count, type;
} column;

static void put_key(void *samples, size_t at, unsigned type, int32_t key)
{
    nmi_float sample;
    sample.bits = key < 0 ? 0x80000000UL | (uint32_t)-key : (uint32_t)key;
    if (type == NMI_SAMPLE_INT16)
        ((int16_t *)samples)[at] = (int16_t)key;
    else
        ((float *)samples)[at] = sample.value;
}

static int32_t key_at(const column *values, unsigned at)
{
    return nmi_key_at(values->samples, at, values->type);
}

bool nmi_calibrating(const nmi_state *state)
{
    return state->stage == NMI_CALIBRATING;
}

uint32_t nmi_calibration_seen(const nmi_state *state)
{
    return nmi_calibrating(state) ? state->pass_rows : 0;
}

nmi_status nmi_calibrate_begin(nmi_state *state)
{
    if (!state->calibration_rows) return NMI_BAD_REQUEST;
    nmi_forget(state, NMI_CALIBRATING);
    return NMI_OK;
}

nmi_status nmi_calibrate_push(nmi_state *state, const void *samples)
{
    const unsigned type = state->samples, room = state->calibration_rows;

    if (!nmi_calibrating(state)) return NMI_BAD_REQUEST;
    if (state->pass_rows == NMI_MAX_ROWS) return NMI_FULL;
    for (unsigned feature = 0; feature < state->features; feature++)
        if (NMI_LEVELS(state)[feature] && nmi_key_at(samples, feature, type) == NMI_NAN_KEY) return NMI_BAD_ROW;

    const uint32_t slot = nmi_sample_slot(state->pass_rows++, room, state->seed);
    uint8_t *kept = NMI_PART(uint8_t, state, NMI_TOTALS);
    for (size_t feature = 0; slot < room && feature < state->features; feature++)
        if (NMI_LEVELS(state)[feature])
            put_key(kept, feature * room + slot, type, nmi_key_at(samples, feature, type));
    return NMI_OK;
}

/* By insertion. Returns the number of distinct values. */
static unsigned sort(const column *values)
{
    unsigned distinct = 0;
    for (unsigned next = 0; next < values->count; next++) {
        const int32_t key = key_at(values, next);
        unsigned at = next;
        for (; at && key_at(values, at - 1) > key; at--)
            put_key(values->samples, at, values->type, key_at(values, at - 1));
        put_key(values->samples, at, values->type, key);
        distinct += !at || key_at(values, at - 1) != key;
    }
    return distinct;
}

/* The number of sorted values that are at most `key`. */
static unsigned count_up_to(const column *values, int32_t key)
{
    unsigned count = 0;
    while (count < values->count && key_at(values, count) <= key) count++;
    return count;
}

/* The values below the edge at the nth, from 1. Equal values share a bin, so it moves to the nearer end of their run
 * that has values beyond it. */
static unsigned cut_near(const column *values, unsigned nth)
{
    const int32_t key = key_at(values, nth - 1);
    const unsigned first = count_up_to(values, key - 1), last = count_up_to(values, key);
    const bool start_is_nearer = first && nth - first < last - nth;
    return start_is_nearer || last == values->count ? first : last;
}

/* Midway between the values on both sides of the cut. With none below, the feature is constant so far. */
static int32_t edge_at(const column *values, unsigned cut)
{
    const int32_t above = key_at(values, cut), below = cut ? key_at(values, cut - 1) : above;
    return below + (int32_t)(((uint32_t)above - (uint32_t)below) / 2);
}

/* Ties may make edges equal, which leaves levels empty. Returns the commonest level. */
static uint8_t find_edges(const column *values, unsigned levels, void *edges)
{
    const bool level_for_each_value = sort(values) <= levels;
    unsigned last_cut = 0, most = 0, commonest = 0;

    for (unsigned level = 0; level < levels; level++) {
        unsigned cut = values->count;
        if (level + 1 < levels) {
            unsigned nth = level_for_each_value ? count_up_to(values, key_at(values, last_cut))
                                                : (values->count - 1) * (level + 1) / levels + 1;
            cut = cut_near(values, nth);
            if (cut < last_cut) cut = last_cut;
            put_key(edges, level, values->type, edge_at(values, cut));
        }
        if (cut - last_cut > most) {
            most = cut - last_cut;
            commonest = level;
        }
        last_cut = cut;
    }
    if (most < values->count) return (uint8_t)commonest;

    /* A constant falls below its edges. It may yet change either way, so it also gets a bin beneath it. */
    const int32_t key = key_at(values, 0);
    if (levels < 3 || key == (values->type == NMI_SAMPLE_INT16 ? INT16_MIN : -NMI_INFINITY_KEY)) return 0;
    put_key(edges, 0, values->type, key - 1);
    return 1;
}

nmi_status nmi_calibrate_end(nmi_state *state)
{
    const size_t sample_bytes = nmi_sample_bytes(state->samples), room = state->calibration_rows;
    uint8_t *edges = NMI_PART(uint8_t, state, NMI_EDGES);
    column values;

    if (!nmi_calibration_seen(state)) return NMI_BAD_REQUEST;
    values.count = (unsigned)(state->pass_rows < room ? state->pass_rows : room);
    values.type = state->samples;
    for (size_t feature = 0; feature < state->features; feature++) {
        const unsigned levels = NMI_LEVELS(state)[feature];
        if (!levels) continue;
        values.samples = NMI_PART(uint8_t, state, NMI_TOTALS) + feature * room * sample_bytes;
        const uint8_t commonest = find_edges(&values, levels, edges);
        if (state->layout == NMI_LAYOUT_COMPACT) NMI_COMMONEST(state)[feature] = commonest;
        edges += (levels - 1) * sample_bytes;
    }
    nmi_forget(state, NMI_COUNTING);
    return NMI_OK;
}
