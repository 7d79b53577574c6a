/* A linear classifier and a decision tree, on int16 features. Their tables are NMI_FLASH. */
#ifndef NMI_MODEL_CLASSIFIERS_H
#define NMI_MODEL_CLASSIFIERS_H

#include <stdint.h>

#include "nmi_platform.h"

/* A window feature as a model's input: (feature - centre) / 2^shift, saturated. */
static inline int16_t nmi_model_input(int32_t feature, int32_t centre, uint8_t shift) {
    int32_t input = (feature - centre) >> shift;
    if (input > 32767) return 32767;
    if (input < -32767) return -32767;
    return (int16_t)input;
}

/* The first class with the highest score: its bias plus the sum of weight * input / 256. `weights` has a row for each
 * class. Nothing overflows with biases within 2^30. */
static inline int nmi_model_linear(const int16_t *inputs, uint8_t count, const int16_t *weights, const int32_t *biases,
                                   uint8_t classes) {
    int32_t highest = 0;
    uint8_t best = 0;
    for (uint8_t label = 0; label < classes; label++) {
        int32_t score = (int32_t)NMI_READ_FLASH_32(&biases[label]);
        for (uint8_t at = 0; at < count; at++) {
            score += (int32_t)(int16_t)NMI_READ_FLASH_16(weights) * inputs[at] >> 8;
            weights++;
        }
        if (label == 0 || score > highest) {
            highest = score;
            best = label;
        }
    }
    return best;
}

/* A test is four values: an input's number, a threshold, where to go if the input is at most that, and where if it is
 * more. A place is the number of a test, or -1 - class. Test 0 is the root. */
static inline int nmi_model_tree(const int16_t *inputs, const int16_t *tests) {
    int place = 0;
    while (place >= 0) {
        const int16_t *test = tests + 4 * place;
        int16_t threshold = (int16_t)NMI_READ_FLASH_16(&test[1]);
        place = (int16_t)NMI_READ_FLASH_16(&test[inputs[NMI_READ_FLASH_16(&test[0])] <= threshold ? 2 : 3]);
    }
    return -1 - place;
}

#endif
