#include "nmi_class_counts.h"

#include "nmi_counting.h"
#include "nmi_positions.h"

void nmi_size_class_counts(nmi_state *job, const nmi_sums *sums)
{
    job->offset[NMI_CLASS_CELLS] = nmi_packed_bytes(1 + sums->sum - sums->used, 16U * job->classes);
    job->offset[NMI_EXPONENTS] = job->classes;
    nmi_need(job, NMI_COPY, 2 * sums->most * job->classes);
}

/* `cells` is one level before the feature's, where its level 0 would be. */
NMI_HOT_INLINE void count_code(uint16_t *cells, size_t classes, size_t code)
{
    if (code) cells[code * classes]++;
}

NMI_NEVER_INLINE void count_codes(const nmi_state *state, const uint8_t *codes, uint16_t *cells)
{
    const size_t classes = state->classes, in_fours = nmi_alike_in_fours(state);
    const uint8_t *levels = NMI_LEVELS(state), *const end = codes + state->features;

    if (in_fours) {
        const uint8_t *const end_of_fours = codes + in_fours;
        const size_t step = (*levels - 1U) * classes;
        do {
            count_code(cells, classes, codes[0]);
            count_code(cells + step, classes, codes[1]);
            count_code(cells + 2 * step, classes, codes[2]);
            count_code(cells + 3 * step, classes, codes[3]);
            cells += 4 * step;
            codes += 4;
        } while (codes != end_of_fours);
        levels += in_fours;
    }
    if (codes == end) return;
    do {
        const size_t code = *codes++, level_count = *levels++;
        if (!level_count) continue;
        count_code(cells, classes, code);
        cells += (level_count - 1) * classes;
    } while (codes != end);
}

void nmi_count_class_row(nmi_state *state, const uint8_t *codes, uint8_t label)
{
    uint16_t *cells = NMI_PART(uint16_t, state, NMI_CLASS_CELLS) + label;
    uint8_t *exponent = NMI_PART(uint8_t, state, NMI_EXPONENTS) + label;

    if (*cells == UINT16_MAX && *exponent < NMI_LAST_EXPONENT) {
        const size_t all_cells = (size_t)NMI_PART_BYTES(state, NMI_CLASS_CELLS) / 2;
        for (size_t at = 0; at < all_cells; at += state->classes) cells[at] /= 2;
        ++*exponent;
    }
    if (*exponent) {
        const uint32_t class_rows = NMI_PART(uint32_t, state, NMI_TOTALS)[label];
        if (nmi_rounds_away(nmi_draw(nmi_phase(state), class_rows), *exponent, 1)) return;
    }
    ++*cells;
    count_codes(state, codes, cells);
}

void nmi_find_class_counts(nmi_class_column *column, const nmi_state *state, unsigned feature)
{
    const size_t levels_before = 1 + nmi_stored_before(state, feature);
    column->levels = NMI_LEVELS(state)[feature];
    column->classes = state->classes;
    column->table = NMI_PART(uint16_t, state, NMI_CLASS_CELLS) + levels_before * column->classes;
}

void nmi_read_class_column(nmi_class_column *column, const nmi_state *state, unsigned label)
{
    uint32_t above_0 = 0;
    column->label = label;
    column->total = NMI_PART(uint16_t, state, NMI_CLASS_CELLS)[label];
    for (size_t level = 1; level < column->levels; level++) above_0 += nmi_class_count(column, level);
    column->at_level_0 = column->total > above_0 ? column->total - above_0 : 0;
}

/* The copy has the highest of the classes' exponents. */
void nmi_copy_class_counts(nmi_state *state, unsigned feature, nmi_counts *counts)
{
    const uint8_t *exponents = NMI_PART(uint8_t, state, NMI_EXPONENTS);
    uint16_t *cells = NMI_PART(uint16_t, state, NMI_COPY);
    nmi_class_column column;

    nmi_find_class_counts(&column, state, feature);
    for (unsigned label = 0; label < column.classes; label++)
        if (exponents[label] > counts->exponent) counts->exponent = exponents[label];
    for (unsigned label = 0; label < column.classes; label++) {
        const unsigned shift = (unsigned)counts->exponent - exponents[label];
        const uint32_t half = (uint32_t)1 << shift >> 1;
        nmi_read_class_column(&column, state, label);
        for (size_t level = 0; level < column.levels; level++)
            cells[level * column.classes + label] = (uint16_t)((nmi_class_count(&column, level) + half) >> shift);
    }
    counts->levels[0] = (uint16_t)column.levels;
    counts->levels[1] = state->classes;
    counts->levels[2] = 1;
}
