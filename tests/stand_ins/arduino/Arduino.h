// Stands in for the part of an Arduino core that the port uses.
#pragma once
#include <stddef.h>
#include <stdint.h>

struct HardwareSerial {
#ifdef ARDUINO_ARCH_ESP32
    size_t setRxBufferSize(size_t size);
    size_t setTxBufferSize(size_t size);
#endif
    void begin(unsigned long baud);
    int available();
    int read();
    size_t write(const uint8_t *bytes, size_t size);
};

extern HardwareSerial Serial;

void delay(uint32_t milliseconds);
void yield();
void setup();
void loop();
