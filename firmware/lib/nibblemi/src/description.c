/* A job's description, as the protocol and saved state carry it. */
#include "nmi_protocol.h"
#include "nmi_quantiser.h"

/* Where the header's groups of numbers start. They are in the order of nmi_config. */
enum { AT_SEED = 4, AT_SIZES = 8, AT_CHOICES = 20 };

/* Returns the end of the array. */
static uint8_t *to_native(uint8_t *bytes, uint32_t count, unsigned size, bool floats)
{
    for (; count--; bytes += size) {
        nmi_float item;
        item.bits = nmi_read_le(bytes, size);
        if (size == 2)
            *(uint16_t *)(void *)bytes = (uint16_t)item.bits;
        else if (floats)
            *(float *)(void *)bytes = item.value;
        else
            *(uint32_t *)(void *)bytes = item.bits;
    }
    return bytes;
}

static uint32_t count_edges(const nmi_config *config)
{
    uint32_t count = 0;
    for (unsigned feature = 0; config->samples && feature < config->features; feature++)
        if (config->levels[feature]) count += config->levels[feature] - 1U;
    return count;
}

bool nmi_read_description(uint8_t *bytes, size_t size, nmi_config *config, uint32_t *rows)
{
    if (size < NMI_DESCRIPTION_HEADER) return false;
    *rows = nmi_read_le(bytes, 4);
    to_native(bytes + AT_SEED, 1, 4, false);
    to_native(bytes + AT_SIZES, (AT_CHOICES - AT_SIZES) / 2, 2, false);
    nmi_copy((uint8_t *)config + offsetof(nmi_config, seed), bytes + AT_SEED, NMI_DESCRIPTION_HEADER - AT_SEED);
    if (config->samples > NMI_SAMPLE_FLOAT32 || config->log_table_bits > 10) return false;
    if (config->features > size - NMI_DESCRIPTION_HEADER) return false;
    config->levels = bytes + size - config->features;

    const unsigned edge_bytes = nmi_sample_bytes(config->samples);
    const uint32_t log_bytes = nmi_log_table_bytes(config->log_table_bits), edges = count_edges(config);
    const uint32_t commonest_bytes = config->layout == NMI_LAYOUT_COMPACT ? config->features + 1UL : 0;
    const uint32_t arrays = log_bytes + edges * edge_bytes + 2 * (uint32_t)config->keep_count + commonest_bytes;
    if (NMI_DESCRIPTION_HEADER + arrays + config->features != size) return false;

    bytes += NMI_DESCRIPTION_HEADER;
    config->log_table = (const void *)bytes;
    bytes = to_native(bytes, log_bytes / 4, 4, false);
    config->edges = bytes;
    bytes = to_native(bytes, edges, edge_bytes, true);
    config->keep = (const void *)bytes;
    config->commonest = to_native(bytes, config->keep_count, 2, false);
    return true;
}
