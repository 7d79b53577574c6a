/* Replays recordings through a trained model, for `nibblemi train --verify`.
 *
 * Input: runs of samples, each after its length as a uint32_t, and then a length of 0.
 * Output: a byte for each sample, which is its class or 255; then the clock's ticks as a uint64_t, and the bytes of
 * stack that the model used as a uint32_t. All is little-endian.
 * The build defines CHANNELS, and CHUNK, the samples that are timed together. */
#include <stdint.h>

/* The port's functions use no stack, so all that is used below classify_chunk's is the model's. */
#define INLINE static inline __attribute__((always_inline))
#ifdef __AVR__
#include "port_avr.h"
#else
#include "port_semihosting.h"
#endif

#define UNTOUCHED 0xA5
#define MOST_STACK 2048

int classify(const int16_t *sample);
void restart(void);

static int16_t samples[CHUNK * CHANNELS];
static uint8_t labels[CHUNK];
static uint32_t left, stack;
static uint64_t ticks;
static volatile uint8_t *top; /* of the model's stack */

/* A function of its own, so that the loop, which is timed too, stays in registers. */
static __attribute__((noinline)) void classify_chunk(unsigned count) {
    const int16_t *sample = samples;
    uint8_t *label = labels;
    uint32_t start = clock_now();
    do {
        *label++ = (uint8_t)classify(sample);
        sample += CHANNELS;
    } while (--count);
    ticks += (clock_now() - start) & CLOCK_MASK;
    top = stack_pointer();
}

int main(void) {
    volatile uint8_t *painted = stack_pointer();
    volatile uint8_t *bottom = painted - end_of_data > MOST_STACK ? painted - MOST_STACK : end_of_data;
    for (volatile uint8_t *byte = bottom; byte < painted; byte++) *byte = UNTOUCHED;
    open_port();

    for (receive(&left, sizeof left); left; receive(&left, sizeof left)) {
        restart();
        while (left) {
            unsigned count = left < CHUNK ? (unsigned)left : CHUNK;
            receive(samples, count * CHANNELS * sizeof *samples);
            classify_chunk(count);
            send(labels, count);
            left -= count;
        }
    }

    while (bottom < top && *bottom == UNTOUCHED) bottom++;
    stack = bottom == end_of_data ? UINT32_MAX : (uint32_t)(top - bottom);
    send(&ticks, sizeof ticks);
    send(&stack, sizeof stack);
    finish();
    return 0;
}
