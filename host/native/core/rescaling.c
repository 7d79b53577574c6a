/* The rescale rule over whole columns, with the library's result but without a branch for each row or cell.
 *
 * Between two halvings, a table only adds up its rounded blocks. So each cell has a running sum in fixed point: a row
 * adds one in the last place, and the end of a block adds the dither and clears the fraction. That does nothing to a
 * cell which has no fraction, so it may be done to every cell, or to one cell twice. A sum starts as far below FULL as
 * its counter has room. When one gets there, the library takes all the sums, and halves the table if it must. */
#include "column_pair.h"

#define FULL 0x8000U
#define BLOCK_BITS 5
#define LANES 8         /* sums in a vector register */
#define SMALL_TABLE 256 /* up to so many cells, rounding them all is quicker than rounding those of a block */

typedef struct {
    uint16_t *sums;
    size_t cells;
    unsigned fraction_bits;
    uint16_t dither, whole; /* `whole` is the mask that clears a fraction */
} running_sums;

static uint16_t first_sum(const running_sums *run, const nmi_table *table, size_t cell)
{
    const unsigned most = FULL >> run->fraction_bits, until_full = table->limit - table->words[cell] + 1U;
    return (uint16_t)(until_full < most ? FULL - (until_full << run->fraction_bits) : 0);
}

static void start_sums(running_sums *run, const nmi_table *table)
{
    /* Unless a block rounds away, its dither has all the higher bits set, and these bits give the same result. */
    run->fraction_bits = *table->exponent < BLOCK_BITS ? *table->exponent : BLOCK_BITS;
    run->whole = (uint16_t)(UINT16_MAX << run->fraction_bits);
    for (size_t cell = 0; cell < run->cells; cell++) run->sums[cell] = first_sum(run, table, cell);
}

static void hand_over(const running_sums *run, const nmi_table *table, uint32_t phase)
{
    for (size_t cell = 0; cell < run->cells; cell++)
        run->sums[cell] = (uint16_t)((run->sums[cell] - first_sum(run, table, cell)) >> run->fraction_bits);
    nmi_add_rescaling(table, run->sums, phase);
}

static inline uint16_t round_cell(running_sums run, size_t cell)
{
    return run.sums[cell] = (uint16_t)((run.sums[cell] + run.dither) & run.whole);
}

/* Each add_ function gives the bitwise OR of the sums that it has changed. */

static inline uint16_t add_dense(running_sums run, const column_pair *pair, size_t first, size_t rows)
{
    uint16_t cells[NMI_BLOCK_ROWS], any = 0;

    find_cells(pair, first, rows, cells);
    if (!run.fraction_bits) {
        UNROLLED for (size_t row = 0; row < rows; row++) any |= ++run.sums[cells[row]];
        return any;
    }
    UNROLLED for (size_t row = 0; row < rows; row++) run.sums[cells[row]]++;
    if (run.cells <= SMALL_TABLE) {
        const size_t whole_vectors = (run.cells + LANES - 1) / LANES * LANES;
        for (size_t cell = 0; cell < whole_vectors; cell++) any |= round_cell(run, cell);
    } else {
        UNROLLED for (size_t row = 0; row < rows; row++) any |= round_cell(run, cells[row]);
    }
    return any;
}

/* The stored values of a sparse column that have not been passed yet. */
typedef struct {
    const uint32_t *row, *end;
    const uint8_t *code;
    uint8_t usual;
} stored_values;

static stored_values stored_in(const columns *data, size_t feature)
{
    const int64_t start = data->starts[feature], end = data->starts[feature + 1];
    return (stored_values){data->stored_rows + start, data->stored_rows + end, data->codes + start,
                           data->usual[feature]};
}

static size_t next_row(const stored_values sides[2])
{
    const size_t a = sides[0].row < sides[0].end ? *sides[0].row : SIZE_MAX;
    const size_t b = sides[1].row < sides[1].end ? *sides[1].row : SIZE_MAX;
    return a < b ? a : b;
}

static uint8_t take_code(stored_values *side, size_t row)
{
    if (side->row == side->end || *side->row != row) return side->usual;
    side->row++;
    return *side->code++;
}

/* Counts all the rows at the usual codes, and then moves those that have a stored value. */
static inline uint16_t add_sparse(running_sums run, const column_pair *pair, stored_values sides[2], size_t first,
                                  size_t rows, const uint8_t *class_rows, size_t classes)
{
    const size_t usual = (size_t)sides[0].usual * pair->steps[0] + (size_t)sides[1].usual * pair->steps[1];
    size_t cells[NMI_BLOCK_ROWS], moved = 0, row;
    uint16_t any = 0;

    while ((row = next_row(sides)) < first + rows) {
        const size_t a = take_code(&sides[0], row), b = take_code(&sides[1], row);
        if (row < first) continue; /* its block was skipped */
        const size_t label = (size_t)pair->labels[row] * pair->label_step;
        cells[moved] = a * pair->steps[0] + b * pair->steps[1] + label;
        run.sums[cells[moved++]]++;
        run.sums[usual + label]--;
    }
    for (size_t label = 0; label < classes; label++) {
        run.sums[usual + label] = (uint16_t)(run.sums[usual + label] + (pair->label_step ? class_rows[label] : rows));
        any |= round_cell(run, usual + label);
    }
    while (moved--) any |= round_cell(run, cells[moved]);
    return any;
}

void count_rescaling(const columns *data, nmi_state *state, const column_pair *pair, const nmi_table *table)
{
    const uint32_t phase = nmi_phase(state);
    const size_t classes = pair->label_step ? state->classes : 1;
    uint16_t small_sums[SMALL_TABLE] = {0}; /* those past the table's stay 0 */
    running_sums run = {.cells = table->cells};
    stored_values sides[2] = {{0}};

    run.sums = table->cells <= SMALL_TABLE ? small_sums : NMI_PART(uint16_t, state, NMI_ADDS);
    for (unsigned side = 0; data->starts && side < 2; side++) sides[side] = stored_in(data, pair->features[side]);
    start_sums(&run, table);
    for (size_t block = 0, first = 0; first < data->rows; block++, first += NMI_BLOCK_ROWS) {
        const uint32_t draw = nmi_draw(phase, (uint32_t)block);
        if (nmi_rounds_away(draw, *table->exponent, NMI_BLOCK_ROWS)) continue;
        const size_t rows = data->rows - first < NMI_BLOCK_ROWS ? data->rows - first : NMI_BLOCK_ROWS;
        uint16_t any;

        run.dither = (uint16_t)(nmi_dither(draw, *table->exponent) & (uint16_t)~run.whole);
        if (data->starts)
            any = add_sparse(run, pair, sides, first, rows, data->block_classes + block * state->classes, classes);
        else if (rows == NMI_BLOCK_ROWS) /* as a constant, it unrolls the loops */
            any = add_dense(run, pair, first, NMI_BLOCK_ROWS);
        else
            any = add_dense(run, pair, first, rows);
        if (any & FULL) {
            hand_over(&run, table, phase);
            start_sums(&run, table);
        }
    }
    hand_over(&run, table, phase);
}
