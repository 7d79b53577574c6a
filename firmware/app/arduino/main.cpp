// Runs the host's jobs on any Arduino core. The ESP32's and the AVR's have branches of their own.
#include <Arduino.h>
#include <nibblemi_device.h>

#include "../settings.h"

static nmi_device device;
static uint8_t frame[NMI_FRAME];

#ifdef ARDUINO_ARCH_ESP32
#include <esp_heap_caps.h>

// Internal RAM that takes byte accesses; some of an ESP32's takes only whole words.
static const uint32_t PLAIN_RAM = MALLOC_CAP_INTERNAL | MALLOC_CAP_8BIT;
static const size_t LEFT_FOR_THE_SYSTEM = 8192;

void setup() {
    // USB serial drops what does not fit its buffers. They can be sized only before begin().
    Serial.setRxBufferSize(2 * NMI_FRAME);
    Serial.setTxBufferSize(2 * NMI_FRAME);
    Serial.begin(NMI_BAUD);

    // Static data has far less room than the heap. The allocator rounds requests up, so ask for less until it agrees.
    size_t size = heap_caps_get_largest_free_block(PLAIN_RAM);
    void *memory = nullptr;
    while (!memory && size > LEFT_FOR_THE_SYSTEM) {
        size -= LEFT_FOR_THE_SYSTEM;
        memory = heap_caps_aligned_alloc(8, size, PLAIN_RAM);
    }
    nmi_device_init(&device, BOARD_NAME, frame, sizeof frame, memory, memory ? size : 0);
}

// The idle task feeds the watchdog, and runs only while this one is blocked. The line falls silent after each request.
static void rest() {
    if (!Serial.available()) delay(1);
}

#elif defined(ARDUINO_ARCH_AVR)
#include <avr/sleep.h>

static NMI_BLOCK(memory, NMI_RAM);

void setup() {
    Serial.begin(NMI_BAUD);
    nmi_device_init(&device, BOARD_NAME, frame, sizeof frame, memory, sizeof memory);
    set_sleep_mode(SLEEP_MODE_IDLE);
    sleep_enable();
}

// The instruction after sei() runs before any interrupt, so a byte cannot slip in between the test and the sleep.
static void rest() {
    cli();
    if (!Serial.available()) {
        sei();
        sleep_cpu();
    }
    sei();
}

#else
static NMI_BLOCK(memory, NMI_RAM);

void setup() {
    Serial.begin(NMI_BAUD);
    nmi_device_init(&device, BOARD_NAME, frame, sizeof frame, memory, sizeof memory);
}

// Some cores run their USB stack here. A sleep could overflow a small receive buffer.
static void rest() {
    if (!Serial.available()) yield();
}
#endif

void loop() {
    int byte = Serial.read();
    if (byte >= 0) {
        uint16_t length = nmi_device_feed(&device, static_cast<uint8_t>(byte));
        if (length) Serial.write(frame, length);
    }
    rest();
}
