/* The serial protocol of docs/reference/protocol.md: feed it the bytes that arrive, send the replies that it gives. */
#ifndef NIBBLEMI_DEVICE_H
#define NIBBLEMI_DEVICE_H

#include "nibblemi.h"

#ifdef __cplusplus
extern "C" {
#endif

#define NMI_PROTOCOL_VERSION 2
#define NMI_MIN_FRAME 64U

/* The fields of these structs are private. They are declared here so that callers can allocate a device. */
typedef struct {
    uint8_t *bytes;
    uint16_t capacity, length;
    uint8_t run;       /* bytes left before the next COBS code */
    uint8_t owes_zero; /* a zero comes before that code's bytes */
    uint8_t overlong;
} nmi_frame;

/* A host's job, as it arrives. */
typedef struct {
    uint8_t *row;           /* the codes of the row under way */
    const void *edges;      /* in the description */
    const void *next_edges; /* those of `column` */
    size_t description_size;
    uint32_t rows, pass_rows; /* in a pass, and so far in this one */
    uint32_t value;           /* the `value_bits` bits of `column` that have come */
    uint16_t column;
    uint8_t value_bits, samples;
} nmi_arrival;

struct nmi_exchange;
typedef struct nmi_device nmi_device;

/* The firmware's own job. */
typedef struct {
    nmi_status (*answer)(nmi_device *, struct nmi_exchange *); /* a pointer, so that other firmware links none of it */
    const char *names;
    size_t names_size;
    uint16_t sequence; /* of the request that nmi_device_more goes on answering */
} nmi_showing;

struct nmi_device {
    nmi_frame frame;
    const char *board;
    uint8_t *memory;
    size_t memory_size;
    nmi_status (*start_job)(nmi_device *); /* a pointer, so that a device without memory links no further layout */
    nmi_state *state;
    union {
        nmi_arrival job;
        nmi_showing live;
    } as;
    uint32_t session;
    uint32_t offset; /* of the next byte: in the job's stream, or in the saved state being sent (0 for none) */
    uint8_t stage, failure;
};

/* A device that runs the host's jobs in `memory`, which is aligned to 8. `frame` holds one request or reply, and has
 * at least NMI_MIN_FRAME bytes; larger frames cost fewer round trips. `board` is a name of up to 32 characters. */
static inline void nmi_device_init(nmi_device *device, const char *board, uint8_t *frame, uint16_t frame_size,
                                   void *memory, size_t memory_size);

/* Makes the device show the firmware's own job to `nibblemi watch` and `pull`; the host cannot change its counts.
 * `names` (or NULL) is the UTF-8 names of the features and then of the classes, each ended by a zero byte. */
void nmi_device_show(nmi_device *device, nmi_state *state, const char *names, size_t names_size);

/* Takes one received byte. Returns 0, or the length of a reply that now stands at the start of `frame`: send it before
 * feeding the next byte. */
uint16_t nmi_device_feed(nmi_device *device, uint8_t byte);

/* After sending a reply: 0, or the length of a further one to send. `nibblemi pull` needs the counts of one moment, so
 * firmware that counts many rows a second should send all of these before it pushes another row. */
uint16_t nmi_device_more(nmi_device *device);

/* ---- Private ---- */

void nmi_device_open(nmi_device *device, const char *board, uint8_t *frame, uint16_t frame_size);
void nmi_device_take_jobs(nmi_device *device, void *memory, size_t memory_size);

NMI_ALWAYS_INLINE void nmi_device_init(nmi_device *device, const char *board, uint8_t *frame, uint16_t frame_size,
                                       void *memory, size_t memory_size)
{
    nmi_device_open(device, board, frame, frame_size);
    if (memory) nmi_device_take_jobs(device, memory, memory_size);
}

#ifdef __cplusplus
}
#endif
#endif
