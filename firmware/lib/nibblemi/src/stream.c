/* Rows on their way in. */
#include "nmi_layout.h"

/* Sets the top bit of a byte if one of four codes is not below its level count, and may if either is above 127. */
NMI_HOT_INLINE uint32_t doubts_of_four(const uint8_t *codes, const uint8_t *levels)
{
    const uint32_t four_codes = NMI_FOUR_BYTES(codes);
    return four_codes | (NMI_FOUR_BYTES(levels) - four_codes - NMI_EACH_BYTE(1));
}

static bool in_range(const uint8_t *codes, const uint8_t *levels, size_t features)
{
    if (NMI_SHORT_CUTS && features > 4) {
        /* The last four may overlap those before them. */
        const uint8_t *four_codes = codes, *four_levels = levels, *const last = codes + features - 4;
        uint32_t doubts = doubts_of_four(last, levels + features - 4);
        do {
            doubts |= doubts_of_four(four_codes, four_levels);
            four_codes += 4;
            four_levels += 4;
        } while (four_codes < last);
        if (!(doubts & NMI_EACH_BYTE(0x80))) return true;
    }
    do {
        const uint8_t code = *codes++, level_count = *levels++;
        if (code >= level_count && level_count) return false;
    } while (--features);
    return true;
}

static void note_stuck(nmi_state *state, const uint8_t *codes)
{
    uint8_t *stuck = NMI_STUCK(state);
    bool all_vary = true;

    for (size_t feature = 0, features = state->features; feature < features; feature++) {
        if (stuck[feature] == NMI_VARIES) continue;
        if (!state->rows) stuck[feature] = codes[feature];
        if (stuck[feature] == codes[feature])
            all_vary = false;
        else
            stuck[feature] = NMI_VARIES;
    }
    state->all_vary = all_vary;
}

nmi_status nmi_push(nmi_state *state, const uint8_t *codes, uint8_t label)
{
    const bool first_pass = state->stage == NMI_COUNTING;

    if (state->stage == NMI_CALIBRATING) return NMI_BAD_REQUEST;
    if (state->pass_rows == (first_pass ? NMI_MAX_ROWS : state->rows)) return NMI_FULL;
    if (label >= state->classes || !in_range(codes, NMI_LEVELS(state), state->features)) return NMI_BAD_ROW;
    if (first_pass) {
        if (!state->all_vary) note_stuck(state, codes);
        NMI_PART(uint32_t, state, NMI_TOTALS)[label]++;
        state->rows++;
    }
    NMI_FUNCTION(nmi_code_of_job(state), take)(state, codes, label);
    state->pass_rows++;
    return NMI_OK;
}

uint32_t nmi_rows(const nmi_state *state)
{
    return state->rows;
}

uint32_t nmi_class_rows(const nmi_state *state, uint8_t label)
{
    return state->rows && label < state->classes ? NMI_PART(uint32_t, state, NMI_TOTALS)[label] : 0;
}

uint8_t nmi_stuck_level(const nmi_state *state, uint16_t feature)
{
    return feature < state->features ? NMI_STUCK(state)[feature] : NMI_VARIES;
}
