/* The least that examples/field_node needs of a board, so that bench_chip.py measures the flash of the node alone. */
#include "board.h"

bool board_sample(int16_t *samples, int *label)
{
    *label = *samples = 0;
    return true;
}

bool board_read_slot(void *context, uint32_t offset, uint8_t *bytes, size_t size)
{
    return context && bytes && offset + size;
}

bool board_write_slot(void *context, uint32_t offset, const uint8_t *bytes, size_t size)
{
    return context && bytes && offset + size;
}

void board_ranked(nmi_state *job)
{
    nmi_pick pick;
    nmi_get_pick(job, 0, &pick);
}

void board_predicted(const nmi_prediction *prediction)
{
    (void)prediction;
}
