/* Reads samples as floats, where a product would read its IMU, and writes a byte for each window: its class. */
#include <stdio.h>

#include "forest.h"
#include "sensor.h"

static sensor_state state;

int main(void)
{
    float readings[SENSOR_CHANNELS];
    int16_t sample[SENSOR_CHANNELS], features[SENSOR_FEATURES];
    while (fread(readings, sizeof readings, 1, stdin)) {
        sensor_convert(&state, readings, sample);
        if (sensor_push_features(&state, sample, features)) putchar(forest_predict(features, SENSOR_FEATURES));
    }
    return 0;
}
