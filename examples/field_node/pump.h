/* A made-up pump. It has a fault a tenth of the time, and one sample in 50 gets a label. */
#ifndef PUMP_H
#define PUMP_H

#include "board.h"

static int16_t noise(uint32_t *random)
{
    *random = *random * 1664525U + 1013904223U;
    return (int16_t)((*random >> 16) % 100);
}

/* Returns the true class. */
static uint8_t run_pump(uint32_t *random, int16_t *samples, int *label)
{
    const uint8_t fault = noise(random) < 10;
    samples[0] = (int16_t)(noise(random) + 150 * fault); /* vibration */
    samples[1] = (int16_t)(noise(random) - 150 * fault); /* current */
    samples[2] = (int16_t)(noise(random) + 200);         /* temperature */
    samples[3] = (int16_t)(noise(random) + 400);         /* humidity */
    *label = noise(random) < 2 ? fault : NO_LABEL;
    return fault;
}

#endif
