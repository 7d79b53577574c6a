/* An AVR in simavr_runner.c, which stands behind two spare registers. */
#include <avr/interrupt.h>
#include <avr/io.h>
#include <avr/sleep.h>

#define CLOCK_MASK UINT32_MAX

extern uint8_t __heap_start[];
#define end_of_data __heap_start

INLINE uint8_t *stack_pointer(void) { return (uint8_t *)SP + 1; }

INLINE void open_port(void) {}

INLINE void receive(void *data, unsigned size) {
    for (uint8_t *byte = data; size; size--) *byte++ = GPIOR1;
}

INLINE void send(const void *data, unsigned size) {
    for (const uint8_t *byte = data; size; size--) GPIOR1 = *byte++;
}

/* Instructions so far. A write latches the count, and four reads give it. */
INLINE uint32_t clock_now(void) {
    union {
        uint32_t count;
        uint8_t bytes[4];
    } now;
    GPIOR2 = 0;
    now.bytes[0] = GPIOR2;
    now.bytes[1] = GPIOR2;
    now.bytes[2] = GPIOR2;
    now.bytes[3] = GPIOR2;
    return now.count;
}

/* Sleeping with interrupts off ends the simulation. */
INLINE void finish(void) {
    cli();
    sleep_mode();
}
