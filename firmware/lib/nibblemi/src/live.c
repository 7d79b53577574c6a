/* The commands that only a device with its own job answers. */
#include "nmi_protocol.h"
#include "nmi_saved.h"

/* One page of the saved state, without its CRC. The rows tell the host whether two pages belong together. */
static nmi_status state_page(nmi_device *device, nmi_exchange *call)
{
    const nmi_state *state = device->state;
    const uint32_t size = nmi_saved_bytes(state) - NMI_SAVED_CRC;
    const uint32_t offset = call->argument < size ? call->argument : size;

    if (!(state->traits & NMI_ONE_PASS)) return NMI_BAD_REQUEST;
    nmi_put(call, state->pass_rows, 4);
    nmi_put(call, size, 4);
    nmi_put(call, offset, 4);
    size_t length = (size_t)(call->end - call->out);
    if (length > size - offset) length = (size_t)(size - offset);
    nmi_copy_saved(state, 0, offset, call->out, length);
    call->out += length;

    device->offset = offset + length < size ? offset + (uint32_t)length : 0;
    device->session = call->session;
    device->as.live.sequence = call->sequence;
    return NMI_OK;
}

static nmi_status answer(nmi_device *device, nmi_exchange *call)
{
    const nmi_showing *live = &device->as.live;
    uint32_t at = call->argument;

    if (call->command == NMI_GET_STATE) return state_page(device, call);
    if (call->command == NMI_GET_NAMES) {
        for (; at < live->names_size && nmi_has_room(call, 1); at++) nmi_put(call, (uint8_t)live->names[at], 1);
    } else {
        for (; at < device->state->features && nmi_has_room(call, 2); at++) {
            nmi_put(call, NMI_LEVELS(device->state)[at], 1);
            nmi_put(call, nmi_crowding(device->state, (uint16_t)at), 1);
        }
    }
    return NMI_OK;
}

void nmi_device_show(nmi_device *device, nmi_state *state, const char *names, size_t names_size)
{
    device->stage = NMI_STAGE_LIVE;
    device->failure = NMI_OK;
    device->offset = 0;
    device->state = state;
    device->as.live.answer = answer;
    device->as.live.names = names;
    device->as.live.names_size = names ? names_size : 0;
}

uint16_t nmi_device_more(nmi_device *device)
{
    nmi_exchange call;
    /* A reply would overwrite a request that has begun to arrive. */
    if (device->stage != NMI_STAGE_LIVE || !device->offset || device->frame.length) return 0;
    call.command = NMI_GET_STATE;
    call.sequence = device->as.live.sequence;
    call.session = device->session;
    call.argument = device->offset;
    nmi_open_reply(&device->frame, &call);
    return nmi_seal_reply(&device->frame, &call, state_page(device, &call));
}
