#include "column_tables.h"

#include <string.h>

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

/* `which` is the half of `dense` to use, if the column has to be spelled out. */
static const uint8_t *column_of(const columns *data, const nmi_state *state, uint16_t column, size_t which)
{
    if (column == state->features) return data->labels;
    if (!data->starts) return data->codes + column * data->rows;
    uint8_t *dense = memset(data->dense + which * data->rows, data->usual[column], data->rows);
    for (int64_t at = data->starts[column]; at < data->starts[column + 1]; at++)
        dense[data->stored_rows[at]] = data->codes[at];
    return dense;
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

/* If no counter overflows, every rule leaves the exact table. */
static bool copy_exact(const exact_table *exact, const nmi_counts *counts, const nmi_table *table)
{
    const size_t height = counts->levels[0], width = counts->levels[1], depth = counts->levels[2];
    uint32_t any = 0;
    for (size_t label = 0; label < depth; label++)
        for (size_t a = 0; a < height; a++) {
            const uint32_t *from = exact->cells + label * height * width + a * exact->steps[0];
            uint16_t *to = table->words + a * width * depth + label;
            for (size_t b = 0; b < width; b++) {
                any |= from[b * exact->steps[1]];
                to[b * depth] = (uint16_t)from[b * exact->steps[1]];
            }
        }
    return any <= table->limit;
}

/* Likewise, no rule acts before the first overflow. Counts the rows up to its block, and gives their number. */
static size_t count_until_full(const columns *data, const uint8_t *a, const uint8_t *b, const nmi_counts *counts,
                               const nmi_table *table)
{
    const unsigned width = counts->levels[1], depth = counts->levels[2], label_mask = depth > 1 ? UINT8_MAX : 0;
    uint16_t *counters = table->words, cells[NMI_BLOCK_ROWS];
    size_t first = 0;
    for (; first + NMI_BLOCK_ROWS <= data->rows; first += NMI_BLOCK_ROWS) {
        uint32_t any = 0;
        for (size_t row = first; row < first + NMI_BLOCK_ROWS; row++)
            cells[row - first] = (uint16_t)((a[row] * width + b[row]) * depth + (data->labels[row] & label_mask));
        for (unsigned row = 0; row < NMI_BLOCK_ROWS; row++) any |= counters[cells[row]]++ + 1U;
        if (any <= table->limit) continue;
        for (unsigned row = 0; row < NMI_BLOCK_ROWS; row++) counters[cells[row]]--;
        break;
    }
    return first;
}

static void count_by_blocks(const columns *data, nmi_state *state, const uint8_t *a, const uint8_t *b,
                            const nmi_counts *counts, const nmi_table *table)
{
    nmi_block block;
    block.levels[0] = counts->levels[1];
    block.levels[1] = counts->levels[2];
    memset(table->words, 0, table->cells * sizeof *table->words);
    for (size_t row = count_until_full(data, a, b, counts, table); row < data->rows; row += NMI_BLOCK_ROWS) {
        const size_t left = data->rows - row;
        block.codes[0] = a + row;
        block.codes[1] = b + row;
        block.codes[2] = data->labels + row;
        nmi_open_block(state, (uint32_t)row, (uint8_t)(left < NMI_BLOCK_ROWS ? left : NMI_BLOCK_ROWS), &block);
        nmi_count_block(table, &block);
    }
}

static void tally_rows(const nmi_reduced *reduced, size_t cells, const uint8_t *a, const uint8_t *b, size_t rows)
{
    memset(reduced->full, 0, cells * sizeof *reduced->full);
    for (size_t row = 0; row < rows; row++) reduced->full[a[row] * reduced->stride + b[row]]++;
}

static void count_reduced(const columns *data, nmi_state *state, const uint16_t pair[2], const exact_table *exact,
                          nmi_counts *counts, const nmi_table *full)
{
    const uint8_t *a = column_of(data, state, pair[0], 0), *b = column_of(data, state, pair[1], 1);
    const unsigned block_bits = nmi_reduced_block_bits(state);
    const size_t block_rows = (size_t)1 << block_bits, finished = data->rows >> block_bits << block_bits;
    uint32_t margins[2][NMI_MAX_LEVELS];
    nmi_reduced reduced = {.table = *full, .full = full->words, .stride = counts->levels[1]};

    for (unsigned side = 0; side < 2; side++) {
        const unsigned commonest = data->commonest[pair[side]];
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
        tally_rows(&reduced, full->cells, a + row, b + row, block_rows);
        nmi_reduced_add(&reduced, draw, block_bits, nmi_phase(state));
    }
    tally_rows(&reduced, full->cells, a + finished, b + finished, data->rows - finished);
    counts->exponent = nmi_reduced_restore(&reduced, (uint32_t)data->rows, (uint32_t)(data->rows - finished));
    memset(reduced.table.words, 0, reduced.table.cells * sizeof *reduced.table.words);
}

bool count_columns(const columns *data, nmi_state *state, uint16_t feature, uint16_t partner, nmi_counts *counts)
{
    const uint16_t low = feature < partner ? feature : partner, high = feature < partner ? partner : feature;
    const bool against_class = high == state->features;
    const uint8_t *levels = NMI_LEVELS(state), depth = against_class ? 1 : state->depth;
    /* The counters are not packed here, but have the job's limit. */
    const nmi_table table = {
        .words = NMI_PART(uint16_t, state, NMI_COPY),
        .cells = (size_t)levels[low] * levels[high] * depth,
        .exponent = &counts->exponent,
        .limit = (uint16_t)((1U << (against_class ? state->relevance_bits : state->bits)) - 1),
        .width = 16,
    };
    const bool may_be_exact = data->rows <= (data->commonest ? UINT16_MAX : table.limit * table.cells);

    *counts = (nmi_counts){table.words, {levels[low], levels[high], depth}, 0};
    if (may_be_exact || data->commonest) {
        const exact_table exact = count_exactly(data, feature, partner, counts);
        if (may_be_exact && copy_exact(&exact, counts, &table)) return true;
        if (data->commonest) {
            count_reduced(data, state, (uint16_t[]){low, high}, &exact, counts, &table);
            return false;
        }
    }
    count_by_blocks(data, state, column_of(data, state, low, 0), column_of(data, state, high, 1), counts, &table);
    return false;
}
