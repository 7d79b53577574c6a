/* The host's side of the line, for the fuzz targets. Every buffer is allocated exactly, so ASan sees one byte too far. */
#include <assert.h>
#include <stdlib.h>
#include <string.h>

#include "nmi_protocol.h"

enum { REQUEST_HEADER = 11, REPLY_HEADER = 8, LONGEST_REPLY = 253, LONGEST_MESSAGE = 2048, NO_REPLY = -1 };

static nmi_device device;
static uint8_t *frame, *memory;
static size_t frame_size;
static uint8_t reply[LONGEST_REPLY];

static void power_off(void)
{
    free(frame);
    free(memory);
    frame = memory = NULL;
}

static void power_on(size_t frame_bytes, size_t memory_bytes)
{
    power_off();
    frame = malloc(frame_size = frame_bytes);
    memory = malloc(memory_bytes);
    nmi_device_init(&device, "a board with a name of 32 bytes.", frame, (uint16_t)frame_bytes, memory, memory_bytes);
}

/* Checks the frame that the device gave, and leaves its message in `reply`. */
static void take_reply(size_t length)
{
    size_t size = length - 3;
    assert(length <= frame_size && size >= REPLY_HEADER + NMI_CRC_SIZE && size <= LONGEST_REPLY);
    assert(!frame[0] && !frame[length - 1] && !memchr(frame + 1, 0, length - 2));
    memcpy(reply, frame + 2, size);
    size_t code = frame[1];
    for (; code <= size; code += frame[1 + code]) reply[code - 1] = 0;
    assert(code == size + 1);
    assert(nmi_crc32(0, reply, size - NMI_CRC_SIZE) == nmi_read_le(reply + size - NMI_CRC_SIZE, NMI_CRC_SIZE));
    assert(reply[0] & 0x80 && reply[7] <= NMI_NO_SESSION);
}

static bool feed(uint8_t byte)
{
    uint16_t length = nmi_device_feed(&device, byte);
    for (uint16_t more = length; more; more = nmi_device_more(&device)) take_reply(more);
    return length;
}

/* Sends any message with a right CRC. Returns the reply's status, or NO_REPLY where the protocol wants none. */
static int send_message(const uint8_t *message, size_t size)
{
    uint8_t bytes[LONGEST_MESSAGE + NMI_CRC_SIZE];
    size_t total = size + NMI_CRC_SIZE;
    memcpy(bytes, message, size);
    nmi_write_le(bytes + size, nmi_crc32(0, bytes, size), NMI_CRC_SIZE);

    feed(0);
    for (size_t at = 0, run; at <= total; at += run + (run < 254)) {
        for (run = 0; run < 254 && at + run < total && bytes[at + run];) run++;
        assert(!feed((uint8_t)(run + 1)));
        for (size_t index = 0; index < run; index++) assert(!feed(bytes[at + index]));
    }
    bool answered = feed(0);
    assert(answered == (size >= REQUEST_HEADER && total <= frame_size && message[0] < 0x80));
    if (!answered) return NO_REPLY;
    assert(reply[0] == (message[0] | 0x80) && !memcmp(reply + 1, message + 1, 6));
    return reply[7];
}

static int ask(uint8_t command, uint32_t session, uint32_t argument, const uint8_t *extra, size_t extra_size)
{
    uint8_t message[LONGEST_MESSAGE] = {command, 0x34, 0x12};
    nmi_write_le(nmi_write_le(message + 3, session, 4), argument, 4);
    if (extra_size) memcpy(message + REQUEST_HEADER, extra, extra_size);
    return send_message(message, REQUEST_HEADER + extra_size);
}

static void expect_greeting(void)
{
    assert(ask(NMI_HELLO, 0, 0, NULL, 0) == NMI_OK);
    assert(reply[REPLY_HEADER] == NMI_PROTOCOL_VERSION && nmi_read_le(reply + REPLY_HEADER + 2, 2) == frame_size);
}
