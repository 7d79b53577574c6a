/* A host's job arrives as one stream of bytes: its description, then the rows, once for each pass. */
#include "nmi_protocol.h"
#include "nmi_quantiser.h"

nmi_status nmi_job_begin(nmi_device *device, uint32_t description_size)
{
    nmi_clear(&device->as.job, sizeof device->as.job);
    device->as.job.description_size = (size_t)description_size;
    device->state = NULL;
    device->offset = 0;
    device->stage = NMI_STAGE_DESCRIPTION;
    if (description_size < NMI_DESCRIPTION_HEADER) return NMI_BAD_CONFIG;
    return description_size > device->memory_size / 8 * 8 ? NMI_NO_ROOM : NMI_OK;
}

static nmi_status start(nmi_device *device)
{
    nmi_arrival *job = &device->as.job;
    const size_t used = (job->description_size + 7) / 8 * 8;
    nmi_state *state = (void *)(device->memory + used);
    nmi_config config;

    if (!nmi_read_description(device->memory, job->description_size, &config, &job->rows) || !job->rows)
        return NMI_BAD_CONFIG;
    /* The edges stay in the description, and take no room in the block. */
    job->samples = config.samples;
    job->edges = job->next_edges = config.edges;
    config.samples = NMI_SAMPLE_CODES;
    const nmi_status status = nmi_init(state, device->memory_size - used, &config);
    if (status != NMI_OK) return status;

    /* The library has its own copy of the levels now, so their place can hold a row. */
    job->row = device->memory + job->description_size - state->features;
    device->state = state;
    device->stage = NMI_STAGE_ROWS;
    return NMI_OK;
}

void nmi_device_take_jobs(nmi_device *device, void *memory, size_t memory_size)
{
    device->memory = memory;
    device->memory_size = memory_size;
    device->start_job = start;
}

static unsigned value_width(const nmi_arrival *job, unsigned levels, bool is_label)
{
    if (!job->samples || !levels) return nmi_code_bits(levels);
    return is_label ? 8 : 8 * nmi_sample_bytes(job->samples);
}

static uint8_t code_of(nmi_arrival *job, uint32_t value, unsigned levels)
{
    const void *edges = job->next_edges;
    if (!job->samples || !levels) return (uint8_t)value;
    job->next_edges = (const uint8_t *)edges + (levels - 1) * nmi_sample_bytes(job->samples);
    return nmi_code_of(edges, levels - 1, nmi_key_of_bits(value, job->samples), job->samples);
}

static nmi_status end_row(nmi_arrival *job, nmi_state *state, uint8_t label)
{
    const nmi_status status = nmi_push(state, job->row, label);
    job->column = 0;
    job->next_edges = job->edges;
    if (status == NMI_OK && ++job->pass_rows == job->rows) nmi_rank_begin(state);
    return status;
}

/* Values run on from byte to byte and from row to row, lowest bit first. */
static nmi_status take_row_bits(nmi_arrival *job, nmi_state *state, unsigned byte)
{
    nmi_status status = NMI_OK;
    for (unsigned left = 8; left && job->pass_rows < job->rows && status == NMI_OK;) {
        const unsigned levels = NMI_LEVELS(state)[job->column];
        const bool is_label = job->column == state->features;
        const unsigned wanted = value_width(job, levels, is_label) - job->value_bits;
        const unsigned taken = wanted < left ? wanted : left;

        job->value |= (uint32_t)(byte & ((1U << taken) - 1)) << job->value_bits;
        job->value_bits = (uint8_t)(job->value_bits + taken);
        if (taken < wanted) break;
        byte >>= taken;
        left -= taken;
        if (is_label)
            status = end_row(job, state, (uint8_t)job->value);
        else
            job->row[job->column++] = code_of(job, job->value, levels);
        job->value = job->value_bits = 0;
    }
    return status;
}

/* Takes bytes up to the end of the pass, or the first failure. */
void nmi_job_take(nmi_device *device, const uint8_t *bytes, size_t size)
{
    nmi_arrival *job = &device->as.job;
    for (; size-- && !device->failure; device->offset++) {
        if (device->stage == NMI_STAGE_DESCRIPTION) {
            device->memory[device->offset] = *bytes++;
            if (device->offset + 1 == job->description_size) device->failure = (uint8_t)device->start_job(device);
        } else if (job->pass_rows < job->rows) {
            device->failure = (uint8_t)take_row_bits(job, device->state, *bytes++);
        } else {
            break;
        }
    }
}
