/* A node that learns in the field. It finds its own edges, learns from the few samples that get a label, and classifies
 * the rest. It saves to two slots in turn, so a power cut can spoil only the newer. From the checkout's root:
 *
 *   nibblemi export --live --names vibration,current,temperature,humidity --classes ok,fault -k 2 --samples int16 \
 *       --ram 2K -o examples/field_node/job.h
 *   cc -Ifirmware/lib/nibblemi/src $(find firmware/lib/nibblemi/src examples/field_node -name '*.c') -o node
 *   ./node && ./node
 */
#include "board.h"
#include "job.h"

/* Long enough to see the site's whole range, such as a day and a night. */
#define CALIBRATION_SAMPLES 2000
/* Flash wears out, so save no more often than you can afford to lose. */
#define SAMPLES_BETWEEN_SAVES 500
#define LABELS_BETWEEN_SAVES 20

static NMI_BLOCK(block, JOB_RAM_BYTES);
static nmi_state *const job = (nmi_state *)block;
static uint32_t last_save;

static void save(void)
{
    unsigned slot = (unsigned)((last_save + 1) % 2);
    if (nmi_save(job, last_save + 1, board_write_slot, &slot) == NMI_OK) last_save++;
}

static void rank(void)
{
    nmi_rank(job);
    board_ranked(job);
}

/* Resumes from the newer of the slots that are whole. With neither, the job stays new. */
static void wake(void)
{
    last_save = 0;
    for (unsigned slot = 0; slot < 2; slot++) {
        uint32_t number;
        if (nmi_check_saved(job, board_read_slot, &slot, &number) != NMI_OK || number < last_save) continue;
        if (nmi_resume(job, board_read_slot, &slot) == NMI_OK) last_save = number;
    }
    rank();
}

static void calibrate(const int16_t *samples)
{
    nmi_calibrate_push(job, samples);
    const uint32_t seen = nmi_calibration_seen(job);
    if (seen >= CALIBRATION_SAMPLES) nmi_calibrate_end(job);
    if (seen >= CALIBRATION_SAMPLES || seen % SAMPLES_BETWEEN_SAVES == 0) save();
}

static void learn(const uint8_t *codes, uint8_t label)
{
    if (nmi_push(job, codes, label) != NMI_OK || nmi_rows(job) % LABELS_BETWEEN_SAVES) return;
    save();
    rank();
}

int main(void)
{
    int16_t samples[JOB_FEATURES];
    uint8_t codes[JOB_FEATURES];
    nmi_prediction prediction;
    int label;

    if (nmi_init(job, sizeof block, &job_config) != NMI_OK) return 1;
    wake();
    while (board_sample(samples, &label)) {
        if (nmi_calibrating(job)) {
            calibrate(samples);
            continue;
        }
        nmi_quantise(job, samples, codes);
        if (label != NO_LABEL)
            learn(codes, (uint8_t)label);
        else if (nmi_predict(job, codes, &prediction) == NMI_OK)
            board_predicted(&prediction);
    }
    return 0;
}
