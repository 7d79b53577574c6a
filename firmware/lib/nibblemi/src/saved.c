/* One list of sections serves to write, to check and to load saved state. */
#include "nmi_saved.h"

#include "nmi_counting.h"

#define MAGIC 0x53494D4EUL /* "NMIS" */
#define LARGEST_SAVED (2 * NMI_MAX_RAM)

/* Where each number of the prefix is. */
enum { AT_MAGIC = 0, AT_VERSION = 4, AT_CALIBRATING = 6, AT_NUMBER = 8, AT_SIZE = 12, AT_DESCRIPTION_SIZE = 16 };

/* In the order of the file. Up to LEVELS they are the job's description. */
typedef enum {
    ROWS_AND_SEED, SIZES, CHOICES, LOG_TABLE, EDGES, KEEP, COMMONEST, LEVELS,
    CALIBRATION_SEEN, RAW_ROWS,
    STUCK, TOTALS, PLANES, CLASS_CELLS, PAIR_CELLS, EXPONENTS, BLOCK_CODES,
    AFTER_SECTIONS
} section_name;

typedef struct {
    uint32_t start; /* in the block */
    uint32_t bytes;
    unsigned item; /* bytes in each of its numbers */
} section;

static section whole_part(const nmi_state *state, unsigned part, unsigned item)
{
    return (section){state->offset[part], NMI_PART_BYTES(state, part), item};
}

static section section_of(const nmi_state *state, section_name name, bool calibrating)
{
    const uint32_t features = state->features, levels = state->offset[NMI_COLUMNS];
    const unsigned sample = nmi_sample_bytes(state->samples);
    const bool compact = state->layout == NMI_LAYOUT_COMPACT;
    const section none = {0, 0, 1};

    if (name > LEVELS && calibrating != (name < STUCK)) return none;
    switch (name) {
    case ROWS_AND_SEED: return (section){offsetof(nmi_state, rows), 8, 4};
    case SIZES: return (section){offsetof(nmi_state, features), 12, 2};
    case CHOICES: return (section){offsetof(nmi_state, classes), 12, 1};
    case LOG_TABLE: return whole_part(state, NMI_LOG_TABLE, 4);
    case EDGES: return whole_part(state, NMI_EDGES, sample);
    case KEEP: return (section){state->offset[NMI_PICKS], 2 * (uint32_t)state->keep_count, 2};
    case COMMONEST: return (section){levels + 2 * features + 1, compact ? features + 1 : 0, 1};
    case LEVELS: return (section){levels, features, 1};
    case CALIBRATION_SEEN: return (section){offsetof(nmi_state, pass_rows), 4, 4};
    case RAW_ROWS: return (section){state->offset[NMI_TOTALS], nmi_raw_bytes(state), sample};
    case STUCK: return (section){levels + features + 1, features, 1};
    case TOTALS: return whole_part(state, NMI_TOTALS, 4);
    case PLANES: return whole_part(state, NMI_PLANES, 4);
    case CLASS_CELLS: return whole_part(state, NMI_CLASS_CELLS, 2);
    case PAIR_CELLS: return whole_part(state, NMI_PAIR_CELLS, 2);
    case EXPONENTS: return whole_part(state, NMI_EXPONENTS, compact ? 2 : 1);
    case BLOCK_CODES: return whole_part(state, NMI_BLOCK_CODES, 1);
    default: return none;
    }
}

/* A byte of the sections. */
typedef struct {
    section_name name;
    section within;
    uint32_t at; /* in its section */
    bool calibrating;
} place;

/* Goes on by `bytes`. After the sections, `at` counts the bytes beyond them. */
static void advance(const nmi_state *state, place *here, uint32_t bytes)
{
    for (here->at += bytes; here->name < AFTER_SECTIONS && here->at >= here->within.bytes;) {
        here->at -= here->within.bytes;
        here->name++;
        here->within = section_of(state, here->name, here->calibrating);
    }
}

static void seek(const nmi_state *state, bool calibrating, uint32_t offset, place *here)
{
    here->name = ROWS_AND_SEED;
    here->within = section_of(state, ROWS_AND_SEED, calibrating);
    here->at = 0;
    here->calibrating = calibrating;
    advance(state, here, offset);
}

static size_t offset_in_block(const place *here)
{
    return (size_t)here->within.start + nmi_native_offset((size_t)here->at, here->within.item);
}

static uint32_t bytes_before(const nmi_state *state, section_name end, bool calibrating)
{
    uint32_t bytes = 0;
    for (section_name name = ROWS_AND_SEED; name < end; name++) bytes += section_of(state, name, calibrating).bytes;
    return bytes;
}

static uint32_t saved_bytes(const nmi_state *state, bool calibrating)
{
    return NMI_SAVED_PREFIX + bytes_before(state, AFTER_SECTIONS, calibrating) + NMI_SAVED_CRC;
}

uint32_t nmi_saved_bytes(const nmi_state *state)
{
    return saved_bytes(state, state->stage == NMI_CALIBRATING);
}

/* The largest byte that a place may hold. Counting would leave the block with a larger one. */
static unsigned largest_at(const nmi_state *state, const place *here)
{
    if (here->name == EXPONENTS && here->within.item == 1) return NMI_LAST_EXPONENT;
    if (here->name != COMMONEST && here->name != BLOCK_CODES) return UINT8_MAX;
    const unsigned levels = NMI_LEVELS(state)[here->name == COMMONEST ? here->at : here->at / NMI_BLOCK_ROWS];
    return levels - (levels != 0);
}

static uint8_t byte_at(const nmi_state *state, const place *here)
{
    /* The block still has rows that are counted, and the codes of dropped features. */
    const bool stale = here->name == BLOCK_CODES &&
                       (here->at % NMI_BLOCK_ROWS >= state->rows % NMI_BLOCK_ROWS || !largest_at(state, here));
    return stale ? 0 : ((const uint8_t *)state)[offset_in_block(here)];
}

void nmi_copy_saved(const nmi_state *state, uint32_t number, uint32_t offset, uint8_t *bytes, size_t size)
{
    const bool calibrating = state->stage == NMI_CALIBRATING;
    uint8_t prefix[NMI_SAVED_PREFIX];
    place here;

    nmi_write_le(prefix + AT_MAGIC, MAGIC, 4);
    nmi_write_le(prefix + AT_VERSION, NMI_SAVED_VERSION, 2);
    nmi_write_le(prefix + AT_CALIBRATING, calibrating, 2);
    nmi_write_le(prefix + AT_NUMBER, number, 4);
    nmi_write_le(prefix + AT_SIZE, nmi_saved_bytes(state), 4);
    nmi_write_le(prefix + AT_DESCRIPTION_SIZE, bytes_before(state, CALIBRATION_SEEN, calibrating), 4);
    for (; size && offset < NMI_SAVED_PREFIX; size--) *bytes++ = prefix[offset++];
    seek(state, calibrating, offset - NMI_SAVED_PREFIX, &here);
    for (; size; size--) {
        *bytes++ = byte_at(state, &here);
        advance(state, &here, 1);
    }
}

/* Of the piece at `offset`: its bytes that come before `end`. */
static size_t piece_before(uint32_t offset, uint32_t end)
{
    if (offset >= end) return 0;
    return end - offset < NMI_SAVED_PIECE ? (size_t)(end - offset) : NMI_SAVED_PIECE;
}

nmi_status nmi_save(const nmi_state *state, uint32_t number, nmi_writer *write, void *context)
{
    const uint32_t size = nmi_saved_bytes(state);
    uint8_t piece[NMI_SAVED_PIECE];
    uint32_t crc = 0;

    if (!(state->traits & NMI_ONE_PASS)) return NMI_BAD_REQUEST;
    for (uint32_t offset = 0; offset < size; offset += NMI_SAVED_PIECE) {
        const size_t length = piece_before(offset, size), covered = piece_before(offset, size - NMI_SAVED_CRC);
        nmi_copy_saved(state, number, offset, piece, covered);
        crc = nmi_crc32(crc, piece, covered);
        for (size_t at = covered; at < length; at++, crc >>= 8) piece[at] = (uint8_t)crc;
        if (!write(context, offset, piece, length)) return NMI_NOT_WRITTEN;
    }
    return NMI_OK;
}

/* Whether a place is part of the job, which must be the same; the others are what it has learned. */
static bool is_setting(const nmi_state *state, section_name name)
{
    if (name == EDGES) return !state->calibration_rows;
    return name <= LEVELS && name != ROWS_AND_SEED && name != COMMONEST;
}

/* Whether the job can take this byte. If so, and `into` is its block, stores it. */
static bool take_byte(const nmi_state *state, const place *here, uint8_t byte, uint8_t *into)
{
    if (here->name == AFTER_SECTIONS) return true;
    if (is_setting(state, here->name)) return byte == byte_at(state, here);
    if (byte > largest_at(state, here)) return false;
    if (into) into[offset_in_block(here)] = byte;
    return true;
}

static bool prefix_suits(const nmi_state *state, const uint8_t *prefix)
{
    const uint32_t calibrating = nmi_read_le(prefix + AT_CALIBRATING, 2);
    if (calibrating > 1 || (calibrating && !state->calibration_rows)) return false;
    if (nmi_read_le(prefix + AT_DESCRIPTION_SIZE, 4) != bytes_before(state, CALIBRATION_SEEN, false)) return false;
    return nmi_read_le(prefix + AT_SIZE, 4) >= saved_bytes(state, calibrating);
}

static nmi_status read_saved(const nmi_state *state, nmi_reader *read, void *context, uint8_t *into, uint8_t *prefix)
{
    const uint32_t crc_of_bytes_and_their_crc = 0x2144DF1CUL;
    uint8_t piece[NMI_SAVED_PIECE];
    uint32_t size = NMI_SAVED_PIECE, crc = 0;
    bool same_job = state->traits & NMI_ONE_PASS;
    place here;

    for (uint32_t offset = 0; offset < size; offset += NMI_SAVED_PIECE) {
        const size_t length = piece_before(offset, size);
        if (!read(context, offset, piece, length)) return NMI_DAMAGED;
        crc = nmi_crc32(crc, piece, length);
        if (!offset) {
            nmi_copy(prefix, piece, NMI_SAVED_PREFIX);
            size = nmi_read_le(prefix + AT_SIZE, 4);
            const bool known = nmi_read_le(prefix + AT_MAGIC, 4) == MAGIC &&
                               nmi_read_le(prefix + AT_VERSION, 2) == NMI_SAVED_VERSION;
            if (!known || size > LARGEST_SAVED) return NMI_DAMAGED;
            if (!prefix_suits(state, prefix)) same_job = false;
            seek(state, prefix[AT_CALIBRATING], 0, &here);
        }
        for (size_t at = offset ? 0 : NMI_SAVED_PREFIX; at < length && same_job; at++) {
            same_job = take_byte(state, &here, piece[at], into);
            advance(state, &here, 1);
        }
    }
    if (crc != crc_of_bytes_and_their_crc) return NMI_DAMAGED;
    return same_job ? NMI_OK : NMI_OTHER_JOB;
}

nmi_status nmi_check_saved(const nmi_state *state, nmi_reader *read, void *context, uint32_t *number)
{
    uint8_t prefix[NMI_SAVED_PREFIX];
    const nmi_status status = read_saved(state, read, context, NULL, prefix);
    if (status == NMI_OK) *number = nmi_read_le(prefix + AT_NUMBER, 4);
    return status;
}

nmi_status nmi_resume(nmi_state *state, nmi_reader *read, void *context)
{
    uint8_t prefix[NMI_SAVED_PREFIX];
    nmi_status status = read_saved(state, read, context, NULL, prefix);
    if (status != NMI_OK) return status;

    nmi_forget(state, NMI_COUNTING);
    status = read_saved(state, read, context, (uint8_t *)state, prefix);
    if (status != NMI_OK) {
        nmi_forget(state, state->calibration_rows ? NMI_CALIBRATING : NMI_COUNTING);
    } else if (prefix[AT_CALIBRATING]) {
        state->stage = NMI_CALIBRATING;
        state->rows = 0;
    } else {
        state->pass_rows = state->rows;
    }
    return status;
}
