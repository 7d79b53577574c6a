/* Runs each job of jobs.h in a block of exactly its size, and prints its picks and checksums of its tables and of
 * its saved state. */
#include "harness.h"
#include "nmi_protocol.h"

typedef struct {
    uint32_t *description;
    size_t description_size;
    const void *rows; /* codes or raw samples */
    const uint8_t *labels;
} job;

#include "jobs.h"

#if __STDC_HOSTED__
#include <stdio.h>
#include <stdlib.h>
void put_char(char character) { putchar(character); }
void put_number(int64_t number) { printf("%lld ", (long long)number); }
#else
static NMI_BLOCK(memory, MOST_RAM);
#define malloc(size) ((void *)memory)
#define free(block)
#endif

static uint8_t slot[MOST_RAM];

static bool write_slot(void *context, uint32_t offset, const uint8_t *bytes, size_t size)
{
    nmi_copy((uint8_t *)context + offset, bytes, size);
    return true;
}

static bool read_slot(void *context, uint32_t offset, uint8_t *bytes, size_t size)
{
    nmi_copy(bytes, (uint8_t *)context + offset, size);
    return true;
}

/* As after a power cut. Returns the saved state's CRC, or 0 under replay. */
static uint32_t save_and_resume(nmi_state *state, const nmi_config *config)
{
    const uint32_t size = nmi_saved_bytes(state);
    if (nmi_save(state, 0, write_slot, slot) != NMI_OK) return 0;
    nmi_init(state, (size_t)nmi_ram_bytes(config), config);
    if (nmi_resume(state, read_slot, slot) != NMI_OK) put_char('!');
    return nmi_read_le(slot + size - 4, 4);
}

static void push_all(nmi_state *state, const job *job, const nmi_config *config, uint32_t rows)
{
    for (size_t row = 0; row < rows; row++) {
        size_t first = row * config->features;
        uint8_t codes[MOST_FEATURES];
        if (config->samples == NMI_SAMPLE_FLOAT32) nmi_quantise(state, (const float *)job->rows + first, codes);
        if (config->samples == NMI_SAMPLE_INT16)
            nmi_quantise_int16(state, config->edges, (const int16_t *)job->rows + first, codes);
        nmi_push(state, config->samples ? codes : (const uint8_t *)job->rows + first, job->labels[row]);

        /* A refused row, a ranking or a power cut in mid-stream must leave no trace. */
        for (size_t feature = 0; feature < MOST_FEATURES; feature++) codes[feature] = feature ? 255 : 0;
        if (row % 16 == 15 && nmi_push(state, codes, 0) == NMI_OK) put_char('!');
        if (row % 100 == 69 && config->layout != NMI_LAYOUT_REPLAY) nmi_rank(state);
        if (row % 100 == 44) save_and_resume(state, config);
    }
}

static uint32_t checksum(nmi_state *state, uint16_t features)
{
    uint32_t sum = 0;
    nmi_counts counts;
    for (uint16_t feature = 0; feature < features; feature++)
        for (uint16_t partner = (uint16_t)(feature + 1); partner <= features; partner++) {
            if (nmi_get_counts(state, feature, partner < features ? partner : NMI_CLASS, &counts) != NMI_OK &&
                nmi_get_counts(state, partner, feature, &counts) != NMI_OK)
                continue;
            for (size_t cell = (size_t)counts.levels[0] * counts.levels[1] * counts.levels[2]; cell--;)
                sum += (uint32_t)counts.cells[cell] * counts.cells[cell] << counts.exponent;
        }
    return sum;
}

int main(void)
{
    for (const job *job = jobs; job < jobs + sizeof jobs / sizeof *jobs; job++) {
        nmi_config config;
        uint32_t rows;
        nmi_pick pick;
        nmi_prediction prediction;
        const uint8_t zeros[MOST_FEATURES] = {0};
        if (!nmi_read_description((uint8_t *)job->description, job->description_size, &config, &rows)) return 1;
        size_t size = (size_t)nmi_ram_bytes(&config);
        nmi_state *state = malloc(size);
        if (nmi_init(state, size - 1, &config) != NMI_NO_ROOM) return 2;
        if (nmi_init(state, size, &config) != NMI_OK) return 3;

        do push_all(state, job, &config, rows);
        while (nmi_rank(state) == NMI_REPLAY);
        put_number((int64_t)size);
        put_number(checksum(state, config.features));
        for (uint16_t position = 0; nmi_get_pick(state, position, &pick) == NMI_OK; position++) {
            put_number(pick.index);
            put_number(pick.score);
            put_number(pick.by_chance);
        }
        put_number(nmi_predict(state, zeros, &prediction) == NMI_OK ? prediction.label + 256LL * prediction.margin : -1);
        put_number(save_and_resume(state, &config));
        put_char('\n');
        free(state);
    }
    return 0;
}
