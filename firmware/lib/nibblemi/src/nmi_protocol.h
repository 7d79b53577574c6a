/* What the protocol's files share. */
#ifndef NMI_PROTOCOL_H
#define NMI_PROTOCOL_H

#include "nibblemi_device.h"
#include "nmi_state.h"

typedef enum {
    NMI_HELLO = 1,
    NMI_BEGIN = 2,
    NMI_DATA = 3,
    NMI_RANK = 4,
    NMI_SUMMARY = 5,
    NMI_GET_PICKS = 6,
    NMI_GET_CLASSES = 7,
    NMI_GET_STUCK = 8,
    NMI_GET_NAMES = 9,
    NMI_GET_COUNTS = 10,
    NMI_GET_CROWDING = 11,
    NMI_GET_STATE = 12
} nmi_command;

#define NMI_CRC_SIZE 4U
#define NMI_IS_REPLY 0x80U
#define NMI_HEADER_SIZE 7U /* command, sequence, session */
/* A reply is built here in the frame, behind the room for a delimiter and a COBS code. */
#define NMI_REPLY_START 2U
/* RANK's argument: the steps to take, and a flag that starts a live device's ranking afresh. */
#define NMI_MOST_STEPS 256U
#define NMI_RESTART 0x10000UL

enum { NMI_STAGE_IDLE, NMI_STAGE_DESCRIPTION, NMI_STAGE_ROWS, NMI_STAGE_LIVE };

/* A request and its reply. The reply overwrites the request, so a handler reads `extra` before it writes. */
typedef struct nmi_exchange {
    uint32_t session, argument;
    const uint8_t *extra;
    size_t extra_size;
    uint8_t *out, *end; /* the next byte of the reply's body, and the end of its room */
    uint16_t sequence;
    uint8_t command;
} nmi_exchange;

/* framing.c */
/* Returns the length, without its CRC, of a message that has just arrived whole; else 0. */
uint16_t nmi_frame_feed(nmi_frame *frame, uint8_t byte);
void nmi_open_reply(nmi_frame *frame, nmi_exchange *call);
void nmi_put(nmi_exchange *call, uint32_t value, unsigned size);
/* Frames the reply in place, and returns the frame's length. */
uint16_t nmi_seal_reply(nmi_frame *frame, const nmi_exchange *call, nmi_status status);

static inline bool nmi_has_room(const nmi_exchange *call, int size)
{
    return call->end - call->out >= size;
}

/* description.c. `bytes` is aligned to 4; the config's arrays are left there, turned to this CPU's byte order. */
#define NMI_DESCRIPTION_HEADER 32U
bool nmi_read_description(uint8_t *bytes, size_t size, nmi_config *config, uint32_t *rows);

/* job.c */
nmi_status nmi_job_begin(nmi_device *device, uint32_t description_size);
void nmi_job_take(nmi_device *device, const uint8_t *bytes, size_t size);

#endif
