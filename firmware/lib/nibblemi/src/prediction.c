/* What the class tables tell besides relevance: the likeliest class of a row, and how crowded a feature's bins are. */
#include "nmi_information.h"
#include "nmi_layout.h"

#define CLASSES_AT_ONCE 8U /* their sums lie on the stack */
#define TO_MARGIN_UNITS (NMI_LOG_POINT - 10)

NMI_HOT_INLINE uint32_t class_total(const nmi_counts *counts, size_t label)
{
    const size_t step = counts->levels[1], end = counts->levels[0] * step;
    uint32_t total = 0;
    size_t at = label;
    do total += counts->cells[at];
    while ((at += step) < end);
    return total;
}

/* -log2(count / total) in NMI_MARGIN_UNITs, whatever the job's log_bits. 2^16 of them fit in 32 bits. */
NMI_HOT_INLINE uint32_t surprise(const nmi_logs *logs, uint32_t count, uint32_t log_total)
{
    return (log_total - nmi_log(logs, count)) >> TO_MARGIN_UNITS;
}

/* For `count` classes from `first` on: the surprise of the class, and of each pick's code in it. Each cell has half a
 * row added, so that a code which a class has never shown does not rule it out. */
static void sum_surprises(nmi_state *state, const uint8_t *codes, size_t first, size_t count, uint32_t *sums)
{
    const uint32_t *class_rows = NMI_PART(uint32_t, state, NMI_TOTALS) + first;
    nmi_counts counts;
    nmi_logs logs;

    nmi_open_logs(state, &logs);
    const uint32_t log_rows = nmi_log(&logs, state->rows);
    for (size_t at = 0; at < count; at++) sums[at] = class_rows[at] ? surprise(&logs, class_rows[at], log_rows) : 0;
    for (unsigned position = 0; position < state->k; position++) {
        const uint16_t feature = NMI_PART(uint16_t, state, NMI_PICKS)[position];
        const unsigned levels = NMI_LEVELS(state)[feature];
        if (codes[feature] >= levels) continue;
        nmi_layout_table(state, feature, state->features, &counts);
        const uint16_t *cells = counts.cells + (size_t)codes[feature] * counts.levels[1] + first;
        size_t at = 0;
        do {
            const uint32_t log_total = nmi_log(&logs, 2 * class_total(&counts, first + at) + levels);
            sums[at] += surprise(&logs, 2 * (uint32_t)cells[at] + 1, log_total);
        } while (++at != count);
    }
}

nmi_status nmi_predict(nmi_state *state, const uint8_t *codes, nmi_prediction *prediction)
{
    uint32_t sums[CLASSES_AT_ONCE], least = UINT32_MAX, second = UINT32_MAX;

    if (!state->rows || !(state->traits & NMI_ONE_PASS)) return NMI_NOT_HELD;
    if (state->picked < state->k) return NMI_BUSY;
    prediction->label = 0;
    for (size_t label = 0; label < state->classes; label++) {
        const size_t at = label % CLASSES_AT_ONCE, left = state->classes - label;
        if (!at) sum_surprises(state, codes, label, left < CLASSES_AT_ONCE ? left : CLASSES_AT_ONCE, sums);
        if (!NMI_PART(uint32_t, state, NMI_TOTALS)[label] || sums[at] >= second) continue;
        if (sums[at] < least) {
            second = least;
            least = sums[at];
            prediction->label = (uint8_t)label;
        } else {
            second = sums[at];
        }
    }
    prediction->margin = second == UINT32_MAX ? 0 : second - least;
    return NMI_OK;
}

/* By rows alone, the best feature for a rare fault would look stuck: nearly every row is in the bin for "no fault". */
uint8_t nmi_crowding(nmi_state *state, uint16_t feature)
{
    uint32_t most = 0, classes_seen = 0;
    nmi_counts counts;

    if (nmi_get_counts(state, feature, NMI_CLASS, &counts) != NMI_OK) return 0;
    for (size_t level = 0; level < counts.levels[0]; level++) {
        uint32_t shares = 0; /* in hundredths of a percent */
        classes_seen = 0;
        for (size_t label = 0; label < counts.levels[1]; label++) {
            const uint32_t total = class_total(&counts, label);
            if (!total) continue;
            shares += (uint32_t)counts.cells[level * counts.levels[1] + label] * 10000 / total;
            classes_seen++;
        }
        if (shares > most) most = shares;
    }
    return (uint8_t)(classes_seen ? most / (100 * classes_seen) : 0);
}
