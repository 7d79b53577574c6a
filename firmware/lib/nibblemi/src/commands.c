/* Answers one request at a time. Any request may arrive twice, to no further effect on the result. */
#include "nmi_protocol.h"

#define ARGUMENT_SIZE 4U /* every request has one */
#define PICK_SIZE 19

static bool is_live(const nmi_device *device)
{
    return device->stage == NMI_STAGE_LIVE;
}

static nmi_status hello(const nmi_device *device, nmi_exchange *call)
{
    nmi_put(call, NMI_PROTOCOL_VERSION, 1);
    nmi_put(call, is_live(device), 1);
    nmi_put(call, device->frame.capacity, 2);
    nmi_put(call, (uint32_t)device->memory_size, 4);
    for (const char *name = device->board; *name && nmi_has_room(call, 1); name++) nmi_put(call, (uint8_t)*name, 1);
    return NMI_OK;
}

static nmi_status begin(nmi_device *device, const nmi_exchange *call)
{
    if (is_live(device)) return NMI_BAD_REQUEST;
    if (device->stage == NMI_STAGE_IDLE || device->session != call->session) {
        device->session = call->session;
        device->failure = (uint8_t)nmi_job_begin(device, call->argument);
    }
    return (nmi_status)device->failure;
}

/* A batch says where in the stream it starts, and only bytes not seen before are taken. */
static nmi_status data(nmi_device *device, nmi_exchange *call)
{
    const uint32_t seen = device->offset - call->argument;
    if (is_live(device)) return NMI_BAD_REQUEST;
    if (seen < call->extra_size) nmi_job_take(device, call->extra + seen, call->extra_size - (size_t)seen);
    nmi_put(call, device->offset, 4);
    return (nmi_status)device->failure;
}

static nmi_status rank(nmi_device *device, nmi_exchange *call)
{
    nmi_state *state = device->state;
    unsigned steps = (uint16_t)call->argument < NMI_MOST_STEPS ? (uint16_t)call->argument : NMI_MOST_STEPS;
    nmi_status status;

    if (!is_live(device)) {
        if (state->rows < device->as.job.rows) return NMI_BAD_REQUEST;
    } else if (!(state->traits & NMI_ONE_PASS)) {
        return NMI_BAD_REQUEST; /* it would end the firmware's first pass */
    } else if (call->argument & NMI_RESTART) {
        nmi_rank_begin(state);
    }
    do status = nmi_rank_step(state);
    while (status == NMI_BUSY && steps-- > 1);
    if (!is_live(device)) device->as.job.pass_rows = state->pass_rows;
    nmi_put(call, state->rankings, 2);
    nmi_put(call, state->picked, 2);
    return status;
}

static nmi_status summary(const nmi_device *device, nmi_exchange *call)
{
    const nmi_state *state = device->state;
    nmi_put(call, state->rows, 4);
    nmi_put(call, nmi_block_bytes(state), 4);
    nmi_put(call, is_live(device) ? (uint32_t)device->as.live.names_size : 0, 4);
    nmi_put(call, state->features, 2);
    nmi_put(call, state->k, 2);
    nmi_put(call, state->reservoir, 2);
    nmi_put(call, state->classes, 1);
    nmi_put(call, state->bits, 1);
    nmi_put(call, state->relevance_bits, 1);
    nmi_put(call, state->log_bits, 1);
    nmi_put(call, state->overflow, 1);
    nmi_put(call, state->criterion, 1);
    nmi_put(call, state->layout, 1);
    nmi_put(call, state->chance_last, 1);
    nmi_put(call, state->fit_margins, 1);
    nmi_put(call, state->stage == NMI_CALIBRATING, 1);
    return NMI_OK;
}

static nmi_status picks(const nmi_state *state, nmi_exchange *call)
{
    nmi_pick pick;
    nmi_put(call, state->rankings, 2);
    for (uint32_t at = call->argument; at < state->picked && nmi_has_room(call, PICK_SIZE); at++) {
        nmi_get_pick(state, (uint16_t)at, &pick);
        nmi_put(call, pick.index, 2);
        nmi_put(call, (uint32_t)pick.score, 4);
        nmi_put(call, (uint32_t)((uint64_t)pick.score >> 32), 4);
        nmi_put(call, pick.relevance, 4);
        nmi_put(call, (uint32_t)pick.redundancy, 4);
        nmi_put(call, pick.by_chance, 1);
    }
    return NMI_OK;
}

static nmi_status classes(const nmi_state *state, nmi_exchange *call)
{
    for (uint32_t at = call->argument; at < state->classes && nmi_has_room(call, 4); at++)
        nmi_put(call, nmi_class_rows(state, (uint8_t)at), 4);
    return NMI_OK;
}

static nmi_status stuck(const nmi_state *state, nmi_exchange *call)
{
    for (uint32_t at = call->argument; at < state->features && nmi_has_room(call, 1); at++)
        nmi_put(call, NMI_STUCK(state)[at], 1);
    return NMI_OK;
}

static nmi_status counts(nmi_state *state, nmi_exchange *call)
{
    nmi_counts table;
    uint32_t cells = 1;

    if (call->extra_size < 4) return NMI_BAD_REQUEST;
    const uint16_t feature = (uint16_t)nmi_read_le(call->extra, 2), partner = (uint16_t)nmi_read_le(call->extra + 2, 2);
    const nmi_status status = nmi_get_counts(state, feature, partner, &table);
    if (status != NMI_OK) return status;

    for (unsigned side = 0; side < 3; side++) {
        nmi_put(call, table.levels[side], 2);
        cells *= table.levels[side];
    }
    nmi_put(call, table.exponent, 1);
    for (uint32_t at = call->argument; at < cells && nmi_has_room(call, 2); at++) nmi_put(call, table.cells[at], 2);
    return NMI_OK;
}

static nmi_status answer(nmi_device *device, nmi_exchange *call)
{
    const uint8_t command = call->command;

    if (command == NMI_HELLO) return hello(device, call);
    if (command == NMI_BEGIN) return begin(device, call);
    if (command < NMI_HELLO || command > NMI_GET_STATE) return NMI_BAD_REQUEST;
    if (device->stage == NMI_STAGE_IDLE) return NMI_NO_SESSION;
    if (!is_live(device) && device->session != call->session) return NMI_NO_SESSION;
    if (command == NMI_DATA) return data(device, call);
    if (device->failure) return (nmi_status)device->failure;
    if (!device->state) return NMI_BAD_REQUEST;

    switch (command) {
    case NMI_RANK: return rank(device, call);
    case NMI_SUMMARY: return summary(device, call);
    case NMI_GET_PICKS: return picks(device->state, call);
    case NMI_GET_CLASSES: return classes(device->state, call);
    case NMI_GET_STUCK: return stuck(device->state, call);
    case NMI_GET_COUNTS: return counts(device->state, call);
    default: return is_live(device) ? device->as.live.answer(device, call) : NMI_BAD_REQUEST;
    }
}

uint16_t nmi_device_feed(nmi_device *device, uint8_t byte)
{
    const uint8_t *request = device->frame.bytes;
    const uint16_t length = nmi_frame_feed(&device->frame, byte);
    nmi_exchange call;

    /* A connection that echoes must not make the device answer itself. */
    if (length < NMI_HEADER_SIZE + ARGUMENT_SIZE || request[0] & NMI_IS_REPLY) return 0;
    call.command = request[0];
    call.sequence = (uint16_t)nmi_read_le(request + 1, 2);
    call.session = nmi_read_le(request + 3, 4);
    call.argument = nmi_read_le(request + NMI_HEADER_SIZE, ARGUMENT_SIZE);
    call.extra = request + NMI_HEADER_SIZE + ARGUMENT_SIZE;
    call.extra_size = length - NMI_HEADER_SIZE - ARGUMENT_SIZE;
    if (is_live(device)) device->offset = 0;
    nmi_open_reply(&device->frame, &call);
    return nmi_seal_reply(&device->frame, &call, answer(device, &call));
}

void nmi_device_open(nmi_device *device, const char *board, uint8_t *frame, uint16_t frame_size)
{
    nmi_clear(device, sizeof *device);
    device->frame.bytes = frame;
    device->frame.capacity = frame_size;
    device->board = board;
}
