/* Runs a job to the last row allowed, and prints its tables. Pushing 2^32 rows would take minutes, so after the first
 * block only the last row of each is pushed. The other 31 are still in place, and are counted again and again. */
#include <stdio.h>
#include <stdlib.h>

#include "nmi_state.h"

/* Feature 0 copies the class, which is 1 in a quarter of the rows; the others are constant, so their table fills one cell. */
static nmi_status push_row(nmi_state *state)
{
    uint8_t label = nmi_rows(state) % 4 == 0, codes[4] = {label};
    return nmi_push(state, codes, label);
}

int main(int count, char **arguments)
{
    static NMI_BLOCK(block, 1024);
    static const uint8_t levels[] = {2, 2, 2};
    nmi_state *state = (nmi_state *)block;
    uint8_t bits = (uint8_t)atoi(arguments[count - 1]);
    nmi_config config = {levels, NULL, NULL, 7, 3, 3, 0, 0, 0, 0, 2, bits, bits, 32, 0, NMI_RESCALE, NMI_MRMR, NMI_LAYOUT_PAIRS};
    nmi_counts counts;
    nmi_pick pick;

    if (nmi_init(state, sizeof block, &config) != NMI_OK) return 1;
    while (nmi_rows(state) < NMI_BLOCK_ROWS) push_row(state);
    while (state->rows < NMI_MAX_ROWS - 2 * NMI_BLOCK_ROWS) {
        state->pass_rows = state->rows += NMI_BLOCK_ROWS - 1;
        push_row(state);
    }
    while (push_row(state) == NMI_OK) continue;
    if (push_row(state) != NMI_FULL || nmi_rank(state) != NMI_OK || nmi_get_pick(state, 0, &pick) != NMI_OK) return 2;

    printf("%lu %u %.6f", (unsigned long)nmi_rows(state), pick.index, pick.relevance / (double)(1 << 27));
    nmi_get_counts(state, 1, 2, &counts);
    printf(" %u %u\n", counts.cells[0], counts.exponent);
    return 0;
}
