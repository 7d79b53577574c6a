/* Counts the instructions of one job. workload.h comes from bench_chip.py. */
#include "harness.h"
#include "nibblemi.h"
#include "workload.h"

static NMI_BLOCK(block, RAM_BYTES);

int main(void)
{
    nmi_state *state = (nmi_state *)block;
    nmi_pick pick;
    nmi_prediction prediction;
    uint32_t start = instructions();
    nmi_status status = nmi_init(state, sizeof block, &config);

    for (status = status == NMI_OK ? NMI_REPLAY : status; status == NMI_REPLAY; status = nmi_rank(state))
        for (uint32_t row = 0; row < ROWS; row++) {
            const uint8_t *codes = rows[row % (sizeof rows / sizeof *rows)];
            nmi_push(state, codes, codes[sizeof *rows - 1]);
        }
    put_number(instructions() - start);

    start = instructions();
    nmi_predict(state, rows[0], &prediction);
    put_number(instructions() - start);
    for (uint16_t position = 0; nmi_get_pick(state, position, &pick) == NMI_OK; position++) put_number(pick.index);
    return status;
}
