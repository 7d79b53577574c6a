/* A board for examples/field_node whose power fails at every byte of a save in turn. The node's main is `node_main`.
 * Prints, for each cut, the rows and the raw rows that the node then wakes with. */
#include <setjmp.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "pump.h"

int node_main(void);

static uint8_t slots[2][2048], slots_before[2][2048];
static long samples_left, bytes_left;
static uint32_t random_state, woke_with[2];
static jmp_buf power_cut;

bool board_sample(int16_t *samples, int *label)
{
    run_pump(&random_state, samples, label);
    return samples_left-- > 0;
}

bool board_read_slot(void *context, uint32_t offset, uint8_t *bytes, size_t size)
{
    if (offset + size > sizeof *slots) return false;
    memcpy(bytes, slots[*(unsigned *)context] + offset, size);
    return true;
}

bool board_write_slot(void *context, uint32_t offset, const uint8_t *bytes, size_t size)
{
    uint8_t *slot = slots[*(unsigned *)context];
    if (!offset) memset(slot, 0xFF, sizeof *slots);
    for (size_t at = 0; at < size; at++) {
        if (!bytes_left--) longjmp(power_cut, 1);
        slot[offset + at] = bytes[at];
    }
    return true;
}

void board_ranked(nmi_state *job)
{
    woke_with[0] = nmi_rows(job);
    woke_with[1] = nmi_calibration_seen(job);
}

void board_predicted(const nmi_prediction *prediction)
{
    (void)prediction;
}

static void power_up(long samples, long bytes)
{
    samples_left = samples;
    bytes_left = bytes;
    random_state = 1;
    if (!setjmp(power_cut)) node_main();
}

/* The arguments are the samples before the run that is cut, and the most bytes that it writes. */
int main(int count, char **arguments)
{
    if (count != 3) return 1;
    power_up(atol(arguments[1]), -1);
    memcpy(slots_before, slots, sizeof slots);
    for (long cut = 0; cut <= atol(arguments[2]); cut++) {
        memcpy(slots, slots_before, sizeof slots);
        power_up(100000, cut);
        power_up(0, -1);
        printf("%lu %lu\n", (unsigned long)woke_with[0], (unsigned long)woke_with[1]);
    }
    return 0;
}
