#include "column_tables.h"

#include <string.h>

#include "nmi_raking.h"
#include "nmi_reduced.h"

uint8_t only_code(const columns *data, size_t feature)
{
    const size_t first = data->starts ? (size_t)data->starts[feature] : feature * data->rows;
    const size_t count = data->starts ? (size_t)data->starts[feature + 1] - first : data->rows;
    const uint8_t *codes = data->codes + first;
    const uint8_t code = count < data->rows ? data->usual[feature] : codes[0];
    const bool alike = !count || (codes[0] == code && !memcmp(codes, codes + 1, count - 1));
    return alike ? code : NMI_VARIES;
}

/* Gives the pair a code for every row. Sparse columns are spelled out. */
static void find_codes(const columns *data, column_pair *pair)
{
    for (size_t side = 0; side < 2; side++) {
        const size_t feature = pair->features[side];
        if (!data->starts) {
            pair->codes[side] = data->codes + feature * data->rows;
            continue;
        }
        uint8_t *dense = memset(data->dense + side * data->rows, data->usual[feature], data->rows);
        for (int64_t at = data->starts[feature]; at < data->starts[feature + 1]; at++)
            dense[data->stored_rows[at]] = data->codes[at];
        pair->codes[side] = dense;
    }
}

/* An exact table from the kernels, which put the partner second, whichever column is the lower. */
typedef struct {
    const uint32_t *cells;
    size_t steps[2]; /* between the levels of the lower column, and of the higher */
} exact_table;

static exact_table count_exactly(const columns *data, uint16_t feature, uint16_t partner, const nmi_counts *counts)
{
    const uint32_t *cells = data->exact->count(data->exact, feature, partner, counts->levels[2] > 1);
    if (feature < partner) return (exact_table){cells, {counts->levels[1], 1}};
    return (exact_table){cells, {1, counts->levels[0]}};
}

/* Copies the table as halve-cell leaves it: a counter that has overflowed goes round in the upper half of its range.
 * Returns whether none has, in which case every rule leaves this. */
static bool copy_exact(const exact_table *exact, const nmi_counts *counts, const nmi_table *table)
{
    const size_t height = counts->levels[0], width = counts->levels[1], depth = counts->levels[2];
    const uint32_t limit = table->limit, upper_half = limit / 2 + 1;
    uint32_t any = 0;
    for (size_t label = 0; label < depth; label++)
        for (size_t a = 0; a < height; a++) {
            const uint32_t *from = exact->cells + label * height * width + a * exact->steps[0];
            uint16_t *to = table->words + a * width * depth + label;
            for (size_t b = 0; b < width; b++) {
                const uint32_t count = from[b * exact->steps[1]];
                any |= count;
                to[b * depth] = (uint16_t)(count > limit ? (count & limit) | upper_half : count);
            }
        }
    return any <= limit;
}

static void count_halving(const column_pair *pair, size_t rows, const nmi_table *table)
{
    uint16_t *const counters = table->words, cells[NMI_BLOCK_ROWS];
    const uint16_t limit = table->limit;

    for (size_t first = 0; first < rows; first += NMI_BLOCK_ROWS) {
        const size_t count = rows - first < NMI_BLOCK_ROWS ? rows - first : NMI_BLOCK_ROWS;
        find_cells(pair, first, count, cells);
        for (size_t row = 0; row < count; row++) {
            if (counters[cells[row]] == limit)
                for (size_t cell = 0; cell < table->cells; cell++) counters[cell] /= 2;
            counters[cells[row]]++;
        }
    }
}

static void count_reduced(const columns *data, nmi_state *state, const column_pair *pair, const exact_table *exact,
                          nmi_counts *counts, const nmi_table *full)
{
    const size_t column[2] = {pair->features[0], pair->label_step ? state->features : pair->features[1]};
    const size_t full_bytes = full->cells * sizeof *full->words;
    const unsigned block_bits = nmi_reduced_block_bits(state);
    const size_t block_rows = (size_t)1 << block_bits, finished = data->rows >> block_bits << block_bits;
    uint32_t margins[2][NMI_MAX_LEVELS];
    nmi_reduced reduced = {.table = *full, .full = full->words, .stride = counts->levels[1]};

    for (unsigned side = 0; side < 2; side++) {
        const unsigned commonest = data->commonest[column[side]];
        reduced.sides[side] = (nmi_reduced_side){margins[side], counts->levels[side] - 1U, commonest};
        for (size_t stored = 0; stored < reduced.sides[side].stored; stored++) {
            const uint32_t *line = exact->cells + (stored + (stored >= commonest)) * exact->steps[side];
            margins[side][stored] = 0;
            for (size_t other = 0; other < counts->levels[!side]; other++)
                margins[side][stored] += line[other * exact->steps[!side]];
        }
    }
    reduced.table.words = NMI_PART(uint16_t, state, NMI_ADDS);
    reduced.table.cells = (size_t)reduced.sides[0].stored * reduced.sides[1].stored;
    for (size_t row = 0; row < finished; row += block_rows) {
        const uint32_t draw = nmi_draw(nmi_phase(state), (uint32_t)(row >> block_bits));
        if (!reduced.table.cells || nmi_reduced_skips(&reduced, draw, block_bits)) continue;
        tally_rows(pair, row, row + block_rows, memset(full->words, 0, full_bytes));
        nmi_reduced_add(&reduced, draw, block_bits, nmi_phase(state));
    }
    tally_rows(pair, finished, data->rows, memset(full->words, 0, full_bytes));
    counts->exponent = nmi_reduced_restore(&reduced, (uint32_t)data->rows, (uint32_t)(data->rows - finished));
    memset(reduced.table.words, 0, reduced.table.cells * sizeof *reduced.table.words);
}

/* The counters are not packed here, but have the job's limit. */
static nmi_table open_table(nmi_state *state, nmi_counts *counts, unsigned low, unsigned high, uint8_t depth,
                            unsigned bits)
{
    const uint8_t *levels = NMI_LEVELS(state);
    uint16_t *words = NMI_PART(uint16_t, state, NMI_COPY);

    *counts = (nmi_counts){words, {levels[low], levels[high], depth}, 0};
    return (nmi_table){
        .words = words,
        .cells = (size_t)levels[low] * levels[high] * depth,
        .exponent = &counts->exponent,
        .limit = (uint16_t)((1U << bits) - 1),
        .width = 16,
    };
}

static bool count_sampled(const columns *data, nmi_state *state, uint16_t feature, uint16_t partner, nmi_counts *counts)
{
    const unsigned features[2] = {feature < partner ? feature : partner, feature < partner ? partner : feature};
    const bool fitted = state->fit_margins && data->rows < state->rows;

    if (partner == state->features) {
        nmi_layout_table(state, feature, partner, counts);
        return false;
    }
    const uint8_t depth = fitted ? state->classes : state->depth;
    const nmi_table table = open_table(state, counts, features[0], features[1], depth, 16);
    const exact_table exact = count_exactly(data, feature, partner, counts);
    copy_exact(&exact, counts, &table);
    if (fitted) nmi_rake(state, features, counts);
    return !fitted;
}

bool count_columns(const columns *data, nmi_state *state, uint16_t feature, uint16_t partner, nmi_counts *counts)
{
    if (data->sampled) return count_sampled(data, state, feature, partner, counts);

    const uint16_t low = feature < partner ? feature : partner, high = feature < partner ? partner : feature;
    const bool against_class = high == state->features;
    const uint8_t depth = against_class ? 1 : state->depth;
    const unsigned bits = against_class ? state->relevance_bits : state->bits;
    const nmi_table table = open_table(state, counts, low, high, depth, bits);
    column_pair pair = {
        .features = {low, against_class ? low : high},
        .labels = data->labels,
        .steps = {(uint16_t)(counts->levels[1] * depth), against_class ? 0 : depth},
        .label_step = against_class || depth > 1,
    };

    if (data->commonest) {
        const exact_table exact = count_exactly(data, feature, partner, counts);
        if (data->rows <= UINT16_MAX && copy_exact(&exact, counts, &table)) return true;
        find_codes(data, &pair);
        count_reduced(data, state, &pair, &exact, counts, &table);
        return false;
    }
    if (state->overflow == NMI_HALVE_CELL || data->rows <= table.limit * table.cells) {
        const exact_table exact = count_exactly(data, feature, partner, counts);
        if (copy_exact(&exact, counts, &table)) return true;
        if (state->overflow == NMI_HALVE_CELL) return false;
    }
    memset(table.words, 0, table.cells * sizeof *table.words);
    if (state->overflow == NMI_HALVE || !data->starts) find_codes(data, &pair);
    if (state->overflow == NMI_HALVE)
        count_halving(&pair, data->rows, &table);
    else
        count_rescaling(data, state, &pair, &table);
    return false;
}
