/* The vector table and reset handler. The chip stays on its internal oscillator, so no crystal is assumed. */
#include "registers.h"

extern uint32_t stack_top[], data_start[], data_end[], data_in_flash[], bss_start[], bss_end[];
int main(void);

void reset_handler(void) {
    for (uint32_t *to = data_start, *from = data_in_flash; to < data_end;) *to++ = *from++;
    for (uint32_t *to = bss_start; to < bss_end;) *to++ = 0;
    main();
    for (;;) {}
}

/* The host notices a reboot and starts again, where a hang would need a hand on the button. */
static void fault_handler(void) {
    SCB_AIRCR = SCB_AIRCR_SYSRESETREQ;
    for (;;) {}
}

__attribute__((section(".vectors"), used)) static const struct {
    uint32_t *stack;
    void (*exceptions[15])(void);
    void (*interrupts[USART2_IRQ + 1])(void);
} vectors = {stack_top, {reset_handler, fault_handler, fault_handler}, {[USART2_IRQ] = usart2_handler}};
