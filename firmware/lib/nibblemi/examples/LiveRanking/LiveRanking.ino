// Counts a sensor's samples as they come, and lights the LED while vibration is the best feature.
// See the whole ranking with:  nibblemi watch --port PORT
// Fetch its counts with:       nibblemi pull --port PORT -o pump.nmi
//
// pump.h came from a short recording:  nibblemi export pump.csv --live --samples int16 --bits 8 -o pump.h
#include <Arduino.h>
#include <nibblemi_device.h>

#include "pump.h"

#ifndef LED_BUILTIN
#define LED_BUILTIN 2
#endif

static NMI_BLOCK(block, PUMP_RAM_BYTES);
static nmi_state *const job = (nmi_state *)block;
static nmi_device device;
static uint8_t frame[NMI_MIN_FRAME];
static unsigned long lastSample;

// A made-up pump. Read your own sensors here, in the order of the recording's columns, and return the label.
static uint8_t readSensors(int16_t *samples) {
    uint8_t running = random(2);
    samples[0] = random(100) + 80 * running;
    samples[1] = random(100) + 40 * running;
    samples[2] = random(200, 300);
    samples[3] = random(400, 500);
    return running;
}

void setup() {
    Serial.begin(115200);
    pinMode(LED_BUILTIN, OUTPUT);
    nmi_init(job, sizeof block, &pump_config);
    nmi_device_init(&device, "pump", frame, sizeof frame, NULL, 0);
    nmi_device_show(&device, job, pump_names, sizeof pump_names);
}

void loop() {
    while (Serial.available())
        for (uint16_t length = nmi_device_feed(&device, Serial.read()); length; length = nmi_device_more(&device))
            Serial.write(frame, length);
    if (millis() - lastSample < 10) return;
    lastSample = millis();

    int16_t samples[PUMP_FEATURES];
    uint8_t codes[PUMP_FEATURES];
    uint8_t label = readSensors(samples);
    nmi_quantise(job, samples, codes);
    nmi_push(job, codes, label);

    nmi_pick best;
    if (nmi_rows(job) % 500 == 0 && nmi_rank(job) == NMI_OK && nmi_get_pick(job, 0, &best) == NMI_OK)
        digitalWrite(LED_BUILTIN, best.index == 0);
}
