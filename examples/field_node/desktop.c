/* A computer as the board: its sensors are the made-up pump, its slots are files, and each run is one power-up. */
#include <stdio.h>

#include "pump.h"

#define SAMPLES_IN_A_RUN 20000

static const char *const slot_files[] = {"slot0.nmi", "slot1.nmi"};
static uint32_t random_state;
static unsigned samples_taken, predictions, right;
static uint8_t truth;

bool board_sample(int16_t *samples, int *label)
{
    truth = run_pump(&random_state, samples, label);
    if (++samples_taken <= SAMPLES_IN_A_RUN) return true;
    printf("%u of %u predictions were right\n", right, predictions);
    return false;
}

bool board_read_slot(void *context, uint32_t offset, uint8_t *bytes, size_t size)
{
    FILE *file = fopen(slot_files[*(unsigned *)context], "rb");
    if (!file) return false;
    const bool read = !fseek(file, (long)offset, SEEK_SET) && fread(bytes, 1, size, file) == size;
    return !fclose(file) && read;
}

bool board_write_slot(void *context, uint32_t offset, const uint8_t *bytes, size_t size)
{
    FILE *file = fopen(slot_files[*(unsigned *)context], offset ? "ab" : "wb");
    if (!file) return false;
    const bool written = fwrite(bytes, 1, size, file) == size;
    return !fclose(file) && written;
}

void board_ranked(nmi_state *job)
{
    nmi_pick pick;
    if (!samples_taken) random_state = nmi_rows(job); /* so that each run has other samples */
    printf("%lu labels, picks", (unsigned long)nmi_rows(job));
    for (uint16_t position = 0; nmi_get_pick(job, position, &pick) == NMI_OK; position++)
        printf(" %u%s", pick.index, pick.by_chance ? " (no better than chance)" : "");
    printf("\n");
}

void board_predicted(const nmi_prediction *prediction)
{
    predictions++;
    right += prediction->label == truth;
}
