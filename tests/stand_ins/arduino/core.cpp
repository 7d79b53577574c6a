// Usage: PROGRAM LARGEST_FREE_BLOCK LARGEST_GRANTED
//
// An ESP32 on stdin and stdout, with the real one's traps: buffers that are fixed by begin() and lose what does not
// fit, boot text, an allocator that grants less than it reports, and a watchdog that must be let run. Without
// ARDUINO_ARCH_ESP32 it is a core whose USB port waits for room, and moves bytes only in yield() and delay().
#include <assert.h>
#include <poll.h>
#include <stdlib.h>
#include <unistd.h>

#include <deque>

#include "Arduino.h"
#include "esp_heap_caps.h"

HardwareSerial Serial;

static size_t largest_free_block, largest_granted, rx_size = 256, tx_size = 256;
static bool begun;
static std::deque<uint8_t> received;
static long loops_without_rest;

#ifdef ARDUINO_ARCH_ESP32
static const bool waits_for_room = false;
size_t HardwareSerial::setRxBufferSize(size_t size) { return begun ? 0 : rx_size = size; }
size_t HardwareSerial::setTxBufferSize(size_t size) { return begun ? 0 : tx_size = size; }
#else
static const bool waits_for_room = true;
#endif

void HardwareSerial::begin(unsigned long) { begun = true; }
int HardwareSerial::available() { return static_cast<int>(received.size()); }

int HardwareSerial::read() {
    if (received.empty()) return -1;
    int byte = received.front();
    received.pop_front();
    return byte;
}

size_t HardwareSerial::write(const uint8_t *bytes, size_t size) {
    assert(begun && size <= tx_size);
    return ::write(STDOUT_FILENO, bytes, size);
}

// Bytes arrive only here, all at once, as they do over USB while the firmware sleeps.
void delay(uint32_t milliseconds) {
    loops_without_rest = 0;
    pollfd line = {STDIN_FILENO, POLLIN, 0};
    if (poll(&line, 1, milliseconds) <= 0) return;
    uint8_t bytes[8192];
    ssize_t count = ::read(STDIN_FILENO, bytes, waits_for_room ? rx_size - received.size() : sizeof bytes);
    if (count <= 0) exit(0);
    assert(received.size() + count <= rx_size);
    received.insert(received.end(), bytes, bytes + count);
}

void yield() { delay(1); }

size_t heap_caps_get_largest_free_block(uint32_t caps) {
    assert(caps & MALLOC_CAP_8BIT);
    return largest_free_block;
}

void *heap_caps_aligned_alloc(size_t alignment, size_t size, uint32_t caps) {
    assert(begun && alignment == 8 && caps & MALLOC_CAP_8BIT);
    return size <= largest_granted ? malloc(size) : nullptr;
}

int main(int, char **arguments) {
    largest_free_block = atol(arguments[1]);
    largest_granted = atol(arguments[2]);
    const char boot_text[] = "rst:0x1 (POWERON_RESET),boot:0x13 (SPI_FAST_FLASH_BOOT)\r\n";
    if (::write(STDOUT_FILENO, boot_text, sizeof boot_text - 1) < 0) return 1;
    setup();
    for (;;) {
        loop();
        assert(++loops_without_rest < 100000);
    }
}
