/* Counts a sensor's samples as they come, then prints the ranking. From the checkout's root:
 *
 *   nibblemi export examples/pump.csv --live --samples int16 -o pump.h
 *   cc -I. -Ifirmware/lib/nibblemi/src $(find firmware/lib/nibblemi -name '*.c') -o live && ./live
 */
#include <stdio.h>
#include <stdlib.h>

#include "pump.h"

static NMI_BLOCK(block, PUMP_RAM_BYTES);

/* A made-up pump, on a hotter day than the recording's. Read your own sensors here, and return the label. */
static uint8_t read_sensors(int16_t *samples)
{
    int running = rand() % 100 < 50;
    samples[0] = (int16_t)(rand() % 100 + 80 * running);
    samples[1] = (int16_t)(rand() % 100 + 40 * running);
    samples[2] = (int16_t)(rand() % 100 + 350);
    samples[3] = (int16_t)(rand() % 100 + 400);
    return (uint8_t)running;
}

int main(void)
{
    nmi_state *job = (nmi_state *)block;
    nmi_pick pick;
    if (nmi_init(job, sizeof block, &pump_config) != NMI_OK) return 1;

    while (nmi_rows(job) < 100000) {
        int16_t samples[PUMP_FEATURES];
        uint8_t codes[PUMP_FEATURES], label = read_sensors(samples);
        nmi_quantise_int16(job, pump_edges, samples, codes);
        if (nmi_push(job, codes, label) != NMI_OK) return 1;
    }

    nmi_rank(job);
    for (uint16_t position = 0; nmi_get_pick(job, position, &pick) == NMI_OK; position++) {
        unsigned long millibits = (unsigned long)((uint64_t)pick.relevance * 1000 >> nmi_fraction_bits(job));
        printf("feature %u: %lu millibits%s\n", pick.index, millibits,
               nmi_stuck_level(job, pick.index) == NMI_VARIES ? "" : ", stuck in one bin");
    }
    return 0;
}
