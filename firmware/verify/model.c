/* The model as firmware would hold it. Linked alone, from `classify`, it gives the model's flash and static RAM. */
#include "model.h"

model_state state;

int classify(const int16_t *sample) { return model_push(&state, sample); }

void restart(void) {
    unsigned char *byte = (unsigned char *)&state;
    for (unsigned left = sizeof state; left; left--) *byte++ = 0;
}
