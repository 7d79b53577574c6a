/* The command handler and the loader of saved state, past their CRCs.
 * The input is a script: most of its moves are those of a well-behaved host, so that
 * jobs of every layout get far, and the others are arbitrary requests at any point of such a job. */
#include "host.h"

enum { MOST_FEATURES = 24, MOST_MEMORY = 8192, MOST_ROWS_A_SCRIPT = 3000, MOST_MOVES = 48 };

static const uint8_t *script;
static size_t script_left;
static uint32_t session, offset, noise, rows_left;

static uint8_t description[32 + 4 * 1026 + MOST_FEATURES * (4 * 254 + 4) + 1];
static size_t description_size;
static uint8_t levels[MOST_FEATURES + 1], samples;
static uint32_t features, rows;
static nmi_state *live;

/* The script's next bytes as a number; zeros once it has run out. */
static uint32_t next(unsigned size)
{
    unsigned taken = size < script_left ? size : (unsigned)script_left;
    script += taken, script_left -= taken;
    return nmi_read_le(script - taken, taken);
}

static uint32_t between(uint32_t least, uint32_t most)
{
    return least + next(most - least < 256 ? 1 : 2) % (most - least + 1);
}

static uint32_t random_bits(void)
{
    noise = noise * 1664525U + 1013904223U;
    return noise ^ noise >> 15;
}

static uint8_t level_count(uint8_t least)
{
    uint32_t choice = next(1);
    return (uint8_t)(choice < 240 ? least + (choice + 2) % 7 : between(least, 255));
}

static void describe(uint32_t value, unsigned size)
{
    nmi_write_le(description + description_size, value, size);
    description_size += size;
}

/* A description that is nearly always valid, though its log table and edges are senseless. */
static void make_description(void)
{
    uint32_t used = 0, edges = 0;
    features = between(1, MOST_FEATURES);
    for (uint32_t index = 0; index < features; index++) {
        levels[index] = level_count(0);
        if (levels[index]) used++, edges += levels[index] - 1U;
    }
    uint32_t k = between(1, used ? used : 1), kept = between(0, k), first_kept = next(1);
    uint32_t table_bits = next(1) & 1 ? between(1, 10) : 0;

    description_size = 0;
    describe(rows = between(1, 700), 4);
    describe(noise = next(4), 4);
    describe(features, 2), describe(k, 2), describe(kept, 2);
    describe(between(1, features), 2), describe(between(1, features), 2), describe(32 * between(1, 8), 2);
    describe(levels[features] = level_count(2), 1);
    const uint32_t layout = between(0, NMI_LAYOUT_COMPACT), fit_margins = layout == NMI_LAYOUT_SAMPLE && next(1) & 1;
    const bool compact = layout == NMI_LAYOUT_COMPACT;
    describe(between(4, 16), 1);
    describe(fit_margins ? 16 : between(4, 16), 1);
    describe(between(4, 32), 1);
    describe(table_bits, 1);
    describe(compact || fit_margins ? NMI_RESCALE : between(0, NMI_HALVE_CELL), 1);
    describe(between(0, compact ? NMI_MIQ : NMI_CMIM), 1);
    describe(layout, 1);
    describe(samples = (uint8_t)between(0, NMI_SAMPLE_FLOAT32), 1);
    describe(next(1) & 1, 1);
    describe(fit_margins, 1);
    describe(samples && next(1) > 200 ? between(1, 40) : 0, 1);
    for (uint32_t entry = table_bits ? (1U << table_bits) + 2 : 0; entry--;) describe(random_bits(), 4);
    while (edges--) describe(random_bits(), 2U * samples);
    while (kept--) describe((first_kept + kept) % features, 2);
    for (uint32_t column = 0; compact && column <= features; column++)
        describe(levels[column] ? random_bits() % levels[column] : 0, 1);
    for (uint32_t index = 0; index < features; index++) describe(levels[index], 1);
}

/* The size of the description's block, or 0. `config` is valid until the next call. */
static size_t block_bytes(nmi_config *config)
{
    static uint32_t copy[sizeof description / 4 + 1];
    uint32_t described_rows;
    memcpy(copy, description, description_size);
    if (!nmi_read_description((uint8_t *)copy, description_size, config, &described_rows)) return 0;
    return nmi_ram_bytes(config) <= MOST_MEMORY ? nmi_ram_bytes(config) : 0;
}

static int send_data(uint32_t at, const uint8_t *bytes, size_t size)
{
    int status = ask(NMI_DATA, session, at, bytes, size);
    if (status == NMI_OK) offset = nmi_read_le(reply + REPLY_HEADER, 4);
    return status;
}

static bool send_stream(const uint8_t *bytes, size_t size)
{
    size_t room = frame_size - REQUEST_HEADER - NMI_CRC_SIZE;
    for (size_t at = 0; at < size; at += room)
        if (send_data(offset, bytes + at, size - at < room ? size - at : room) != NMI_OK) return false;
    return true;
}

static void forget_live_job(void)
{
    free(live);
    live = NULL;
}

/* Either on a device with not a byte to spare, or over whatever job came before. */
static void begin_job(void)
{
    nmi_config config;
    make_description();
    for (uint32_t flaws = next(1); flaws > 252; flaws--) description[next(1) % description_size] = (uint8_t)next(1);
    if (next(1) < 192) {
        power_on(frame_size, (description_size + 7) / 8 * 8 + block_bytes(&config));
        forget_live_job();
    }
    offset = 0;
    if (ask(NMI_BEGIN, ++session, (uint32_t)description_size, NULL, 0) == NMI_OK) send_stream(description, description_size);
}

/* Some features are constant, and the rest lean to one code, so that counters overflow. */
static uint32_t random_code(uint32_t column)
{
    return !levels[column] || column % 5 == 4 || random_bits() % 4 == 0 ? 0 : random_bits() % levels[column];
}

/* Each pass has other rows, which no honest host would send. */
static bool send_pass(void)
{
    static uint8_t bytes[700 * (4 * MOST_FEATURES + 1)];
    size_t bit = 0;
    if (!rows || rows > rows_left) return false;
    rows_left -= rows;
    for (uint32_t row = 0; row < rows; row++) {
        for (uint32_t column = 0; column <= features; column++) {
            bool raw = samples && levels[column] && column < features;
            unsigned width = raw ? 16U * samples : samples && column == features ? 8 : nmi_code_bits(levels[column]);
            for (uint32_t value = raw ? random_bits() : random_code(column); width--; value >>= 1, bit++)
                bytes[bit / 8] = (uint8_t)((bit % 8 ? bytes[bit / 8] : 0) | (value & 1) << bit % 8);
        }
    }
    return send_stream(bytes, (bit + 7) / 8);
}

/* A ranking must end, whatever the tables hold. */
static void rank_to_the_end(void)
{
    for (uint32_t requests = 0;; requests++) {
        int status = ask(NMI_RANK, session, 16, NULL, 0);
        if (status == NMI_REPLAY ? !send_pass() : status != NMI_BUSY) return;
        assert(requests <= 3U * (device.state->features + 1U) * device.state->k);
    }
}

static void read_results(void)
{
    for (uint8_t command = NMI_SUMMARY; command <= NMI_GET_STATE; command++) ask(command, session, 0, NULL, 0);
}

static void go_live(void)
{
    static const char names[] = "x\0y\0z\0a rather long name, which takes more than one of the smallest frames";
    nmi_config config;
    make_description();
    size_t size = block_bytes(&config);
    nmi_state *state = malloc(size);
    power_on(frame_size, 0);
    forget_live_job();
    live = state;
    if (size && nmi_init(live, size, &config) == NMI_OK)
        nmi_device_show(&device, live, next(1) & 1 ? names : NULL, sizeof names);
    else
        forget_live_job();
}

/* What firmware does between requests. */
static void run_firmware(void)
{
    uint8_t codes[MOST_FEATURES] = {0};
    uint32_t raw[MOST_FEATURES] = {0};
    nmi_prediction prediction;
    if (!live) return;
    for (uint32_t count = next(1); count && rows_left; count--, rows_left--) {
        for (uint32_t column = 0; column < MOST_FEATURES; column++) codes[column] = (uint8_t)random_code(column);
        nmi_push(live, codes, (uint8_t)random_code(features));
        for (uint32_t column = 0; column < MOST_FEATURES; column++) raw[column] = random_bits();
        nmi_calibrate_push(live, raw);
    }
    if (next(1) & 1) nmi_calibrate_end(live);
    if (next(1) & 1) nmi_rank_begin(live);
    for (uint32_t steps = next(1); steps--;) nmi_rank_step(live);
    nmi_quantise(live, raw, codes);
    nmi_predict(live, codes, &prediction);
}

static uint8_t saved[MOST_MEMORY];
static size_t saved_size;

static bool write_saved(void *context, uint32_t at, const uint8_t *bytes, size_t size)
{
    memcpy((uint8_t *)context + at, bytes, size);
    return true;
}

static bool read_saved(void *context, uint32_t at, uint8_t *bytes, size_t size)
{
    if (at + size > saved_size) return false;
    memcpy(bytes, (uint8_t *)context + at, size);
    return true;
}

/* Saves the live job, changes any bytes, mends the CRC, and resumes. What is refused must leave the block as it was. */
static void resume_changed_state(void)
{
    static uint8_t before[MOST_MEMORY];
    if (!live || nmi_save(live, 0, write_saved, saved) != NMI_OK) return;
    saved_size = nmi_saved_bytes(live);
    const uint32_t changes = next(1) % 16;
    for (uint32_t change = 0; change < changes; change++) {
        const size_t at = next(2) % saved_size, count = next(1) % 9;
        memset(saved + at, (int)next(1), count < saved_size - at ? count : saved_size - at);
    }
    nmi_write_le(saved + saved_size - 4, nmi_crc32(0, saved, saved_size - 4), 4);
    memcpy(before, live, nmi_block_bytes(live));
    if (nmi_resume(live, read_saved, saved) != NMI_OK) assert(changes && !memcmp(before, live, nmi_block_bytes(live)));
    run_firmware();
}

/* Small numbers are the likely ones. */
static uint32_t number(void)
{
    uint32_t choice = next(1);
    return choice < 224 ? choice % 32 : choice < 240 ? UINT32_MAX : next(4);
}

static void move(void)
{
    uint8_t extra[4];
    uint32_t choice = between(0, 11), size = next(1), argument = number();
    if (size > script_left) size = (uint32_t)script_left;

    switch (choice) {
    case 0: begin_job(); break;
    case 1: send_pass(); break;
    case 2: rank_to_the_end(), read_results(); break;
    case 3: go_live(); break;
    case 4: run_firmware(); break;
    case 5: send_data(offset - argument, script, size); break;
    case 6: send_message(script, size); break;
    case 7: ask(NMI_BEGIN, ++session, argument + size, NULL, 0), offset = 0; break;
    case 8: ask((uint8_t)between(0, NMI_GET_STATE + 1), session, argument, NULL, 0); break;
    case 9:
    case 10: resume_changed_state(); break;
    default:
        nmi_write_le(extra, number(), 2), nmi_write_le(extra + 2, number(), 2);
        ask(NMI_GET_COUNTS, session, argument, extra, sizeof extra);
    }
    if (choice == 5 || choice == 6) script += size, script_left -= size;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    script = data, script_left = size;
    session = offset = noise = rows = features = 0;
    rows_left = MOST_ROWS_A_SCRIPT;
    memset(levels, 0, sizeof levels);
    power_on(NMI_MIN_FRAME + next(1), between(0, MOST_MEMORY));
    for (unsigned moves = 0; script_left && moves < MOST_MOVES; moves++) move();
    expect_greeting();
    power_off();
    forget_live_job();
    return 0;
}
