/* A board for examples/field_node on the emulated STM32F405, which resets itself once. QEMU's flash cannot be written,
 * so the slots lie in RAM that a reset leaves alone. Prints the rows at each ranking, -1 at the reset, and at the end
 * the predictions, the right ones, and the bytes of the last save. */
#include "harness.h"
#include "pump.h"

#define SAMPLES_IN_A_RUN 8000
#define SCB_AIRCR (*(volatile uint32_t *)0xE000ED0C)
#define SYSRESETREQ 0x05FA0004

static volatile struct {
    uint32_t resets, saved_slot, saved_size, random_state;
    uint32_t samples, predictions, right;
    uint8_t truth, slots[2][2048];
} *const lasting = (void *)0x20018000;

bool board_sample(int16_t *samples, int *label)
{
    uint32_t random_state = lasting->random_state;
    lasting->truth = run_pump(&random_state, samples, label);
    lasting->random_state = random_state;
    if (++lasting->samples % SAMPLES_IN_A_RUN) return true;
    if (!lasting->resets++) {
        put_number(-1);
        SCB_AIRCR = SYSRESETREQ;
        for (;;) continue;
    }
    put_char('\n');
    put_number(lasting->predictions);
    put_number(lasting->right);
    put_char('\n');
    for (uint32_t at = 0; at < lasting->saved_size; at++) put_number(lasting->slots[lasting->saved_slot][at]);
    return false;
}

bool board_read_slot(void *context, uint32_t offset, uint8_t *bytes, size_t size)
{
    if (offset + size > sizeof *lasting->slots) return false;
    for (size_t at = 0; at < size; at++) bytes[at] = lasting->slots[*(unsigned *)context][offset + at];
    return true;
}

bool board_write_slot(void *context, uint32_t offset, const uint8_t *bytes, size_t size)
{
    lasting->saved_slot = *(unsigned *)context;
    lasting->saved_size = offset + size;
    for (size_t at = 0; at < size; at++) lasting->slots[lasting->saved_slot][offset + at] = bytes[at];
    return true;
}

void board_ranked(nmi_state *job)
{
    put_number(nmi_rows(job));
}

void board_predicted(const nmi_prediction *prediction)
{
    lasting->predictions++;
    lasting->right += prediction->label == lasting->truth;
}
