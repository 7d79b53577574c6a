/* COBS frames with a CRC-32, decoded as they arrive and encoded in place. */
#include "nmi_protocol.h"

/* The longest run that one COBS code can stand for; a shorter reply needs no byte inserted. */
#define LONGEST_RUN 254U

static uint16_t finish(nmi_frame *frame)
{
    bool whole = !frame->run && !frame->overlong && frame->length > NMI_CRC_SIZE;
    uint16_t length = (uint16_t)(frame->length - NMI_CRC_SIZE);
    frame->length = frame->run = frame->owes_zero = frame->overlong = 0;
    if (!whole) return 0;
    return nmi_crc32(0, frame->bytes, length) == nmi_read_le(frame->bytes + length, NMI_CRC_SIZE) ? length : 0;
}

uint16_t nmi_frame_feed(nmi_frame *frame, uint8_t byte)
{
    if (!byte) return finish(frame);
    if (frame->run) {
        frame->run--;
    } else {
        bool owed = frame->owes_zero;
        frame->run = (uint8_t)(byte - 1);
        frame->owes_zero = frame->run < LONGEST_RUN;
        if (!owed) return 0;
        byte = 0;
    }
    if (frame->length < frame->capacity)
        frame->bytes[frame->length++] = byte;
    else
        frame->overlong = true;
    return 0;
}

void nmi_open_reply(nmi_frame *frame, nmi_exchange *call)
{
    uint8_t *reply = frame->bytes + NMI_REPLY_START;
    const unsigned room = frame->capacity - NMI_REPLY_START - 1;
    call->out = reply + NMI_HEADER_SIZE + 1;
    call->end = reply + (room < LONGEST_RUN ? room : LONGEST_RUN - 1) - NMI_CRC_SIZE;
}

void nmi_put(nmi_exchange *call, uint32_t value, unsigned size)
{
    call->out = nmi_write_le(call->out, value, size);
}

uint16_t nmi_seal_reply(nmi_frame *frame, const nmi_exchange *call, nmi_status status)
{
    uint8_t *reply = frame->bytes + NMI_REPLY_START, *code = reply - 1;

    reply[0] = call->command | NMI_IS_REPLY;
    nmi_write_le(reply + 1, call->sequence, 2);
    nmi_write_le(reply + 3, call->session, 4);
    reply[NMI_HEADER_SIZE] = (uint8_t)status;
    uint8_t *end = nmi_write_le(call->out, nmi_crc32(0, reply, (size_t)(call->out - reply)), NMI_CRC_SIZE);

    /* Each zero becomes the distance to the next. */
    frame->bytes[0] = *end = 0;
    for (uint8_t *byte = reply; byte <= end; byte++) {
        if (*byte) continue;
        *code = (uint8_t)(byte - code);
        code = byte;
    }
    return (uint16_t)(end + 1 - frame->bytes);
}
