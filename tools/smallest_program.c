/* Pushes and ranks, and no more: bench_chip.py measures its flash. It defines LAYOUT and FIT_MARGINS. */
#include "nibblemi.h"

static NMI_BLOCK(block, 1024);
static const uint8_t levels[] = {4, 4, 4};
static const nmi_config config = {
    .levels = levels, .features = 3, .k = 2, .classes = 2, .bits = 8, .relevance_bits = 16, .log_bits = 32,
    .tile = 1, .partners = 1, .reservoir = 32, .criterion = NMI_MRMR, .layout = LAYOUT, .fit_margins = FIT_MARGINS,
};
uint8_t row[4];

int main(void)
{
    nmi_state *job = (nmi_state *)block;
    nmi_pick pick;
    nmi_init(job, sizeof block, &config);
    while (nmi_push(job, row, row[3]) == NMI_OK) continue;
    nmi_rank(job);
    nmi_get_pick(job, 0, &pick);
    return pick.index;
}
