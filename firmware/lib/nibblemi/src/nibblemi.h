/* nibblemi: feature selection by mutual information, with 4- to 16-bit counters.
 *
 * Describe a job in an nmi_config, give nmi_init a block of nmi_ram_bytes bytes, push rows, rank, read the picks.
 * The library uses no heap, floating point, stdio, recursion or writable statics. It takes no locks: call it for one
 * block from one thread at a time. docs/reference/arithmetic.md defines every result to the bit. */
#ifndef NIBBLEMI_H
#define NIBBLEMI_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "nmi_traits.h"

#ifdef __cplusplus
extern "C" {
#endif

#define NMI_VERSION "0.2.0"

#define NMI_MAX_FEATURES 65534U
#define NMI_MAX_LEVELS 255U   /* of a feature, and of the class */
#define NMI_MAX_CELLS 65536UL /* of one table */
#define NMI_MAX_RESERVOIR 65504U
#define NMI_MAX_ROWS 0xFFFFFFFFUL
#define NMI_MAX_RAM 0x10000000UL

/* Stands for the class where a feature's index is expected. */
#define NMI_CLASS 0xFFFFU
/* From nmi_stuck_level: the feature has shown more than one level. */
#define NMI_VARIES 0xFFU

/* Declares a suitably aligned block of at least `bytes` bytes. */
#define NMI_BLOCK(name, bytes) uint64_t name[((bytes) + 7) / 8]

/* The numbers of these enums travel on the wire. */
typedef enum {
    NMI_OK = 0,
    NMI_BUSY = 1,        /* the ranking needs more steps */
    NMI_REPLAY = 2,      /* the ranking needs every row again, in the same order */
    NMI_BAD_CONFIG = 3,  /* a setting is out of range, or the block is not 8-byte aligned */
    NMI_NO_ROOM = 4,     /* the block is too small */
    NMI_BAD_ROW = 5,     /* a code or label is not below its level count; the row was not counted */
    NMI_FULL = 6,        /* NMI_MAX_ROWS reached, or more rows in a later pass than in the first */
    NMI_NOT_HELD = 7,    /* no such pick or table, or none yet */
    NMI_BAD_REQUEST = 8, /* out of turn, such as a push before the edges are learned; in the protocol also malformed */
    NMI_NO_SESSION = 9,  /* protocol: the device has no job under this token, as after a reboot */
    NMI_DAMAGED = 10,    /* saved state is absent, cut short or changed, or of another format version */
    NMI_OTHER_JOB = 11,  /* saved state is whole, but has other settings or edges */
    NMI_NOT_WRITTEN = 12 /* the function that writes saved state failed */
} nmi_status;

typedef enum { NMI_RESCALE = 0, NMI_HALVE = 1, NMI_HALVE_CELL = 2 } nmi_overflow;
typedef enum { NMI_SAMPLE_CODES = 0, NMI_SAMPLE_INT16 = 1, NMI_SAMPLE_FLOAT32 = 2 } nmi_samples;

/* nmi_init copies what the pointers refer to. */
typedef struct {
    const uint8_t *levels;     /* per feature, 1 to 255; 0 drops the feature. A table has a cell per pair of levels. */
    const uint16_t *keep;      /* keep_count features, picked first in this order */
    const uint32_t *log_table; /* 2^log_table_bits + 2 entries, 4 bytes of RAM each; unused if log_table_bits is 0 */
    uint32_t seed;             /* for rounding and sampling */
    uint16_t features;         /* 1 to NMI_MAX_FEATURES; 14 bytes each, besides their tables */
    uint16_t k;                /* picks, kept ones included: 1 to the number of features not dropped; 2 bytes each */
    uint16_t keep_count;       /* 0 to k */
    uint16_t tile;             /* replay: features counted in one pass, 1 to features */
    uint16_t partners;         /* replay: picks, made or likely, counted against in one pass, 1 to features */
    uint16_t reservoir;        /* sample: rows kept, a multiple of 32 up to NMI_MAX_RESERVOIR */
    uint8_t classes;           /* 2 to 255; 4 bytes each */
    uint8_t bits;              /* per counter, 4 to 16 */
    uint8_t relevance_bits;    /* per counter of the feature-against-class tables, 4 to 16 */
    uint8_t log_bits;          /* width of a logarithm, 4 to 32; see nmi_fraction_bits */
    uint8_t log_table_bits;    /* 1 to 10, or 0 for the table in flash */
    uint8_t overflow;          /* an nmi_overflow; compact needs NMI_RESCALE */
    uint8_t criterion;         /* an nmi_criterion. JMI and CMIM multiply pair tables by `classes`; not in compact */
    uint8_t layout;            /* an nmi_layout */

    /* Each of the rest may be left out. */
    uint8_t samples;          /* an nmi_samples. For raw samples the block holds the edges, 2 or 4 bytes each. */
    uint8_t chance_last;      /* 1: under MIM, mRMR and MIQ, features that are no better than chance come last */
    uint8_t fit_margins;      /* sample, 1: scale the sample to the class tables. Needs NMI_RESCALE, 16 bits there. */
    uint8_t calibration_rows; /* 0, or the raw rows to keep while the edges are learned on site: 128 is enough */
    const void *edges;        /* with `samples`, unless they are learned: see nmi_quantise */
    const uint8_t *commonest; /* compact: the commonest level of each feature, then the commonest class; NULL for 0 */
} nmi_config;

/* An exported header sets a config by position, and may end before the fields that can be left out. */
#ifdef __GNUC__
#pragma GCC diagnostic ignored "-Wmissing-field-initializers"
#endif

/* Scores and information are fixed-point numbers of bits, with nmi_fraction_bits after the point. */
typedef struct {
    int64_t score;
    uint32_t relevance; /* I(feature; class) */
    int32_t redundancy; /* what the criterion took off for overlap with earlier picks */
    uint16_t index;
    bool by_chance; /* alone, it tells no more about the class than noise would (G-test, p = 0.01) */
} nmi_pick;

/* A table as the ranking sees it: cell (a, b, c) is at (a * levels[1] + b) * levels[2] + c. */
typedef struct {
    const uint16_t *cells; /* valid until the next call that takes the state as non-const */
    uint16_t levels[3];
    uint8_t exponent; /* a cell stands for 2^exponent rows */
} nmi_counts;

/* The caller's block, once nmi_init has accepted it. It holds no addresses, so it may be moved; but it belongs to the
 * build of the firmware that started it. nmi_save keeps a job beyond that. */
typedef struct nmi_state nmi_state;

/* ---- Counting ---- */

/* The size of the block for `config`, the same on every CPU. 0 if the config is invalid; UINT32_MAX if it needs more
 * than NMI_MAX_RAM, or a table of more than NMI_MAX_CELLS. */
static inline uint32_t nmi_ram_bytes(const nmi_config *config);

/* Starts a job with no rows in `state`, a block of `size` bytes aligned to 8. If the compiler can see that
 * `config` is constant, the program links the code of that layout alone. */
static inline nmi_status nmi_init(nmi_state *state, size_t size, const nmi_config *config);

/* Raw samples, of the job's type, to codes by the job's edges, without an FPU. There are levels - 1 ascending edges for
 * each feature in turn, and a sample equal to an edge falls below it. A last edge of NaN (INT16_MAX) gives the feature
 * a last level for missing samples, which are NaN (INT16_MIN). Without one, INT16_MIN is a reading like any other, and
 * NaN gets a code that nmi_push refuses, unless the feature has one level. NMI_NOT_HELD if the job has no edges yet. */
nmi_status nmi_quantise(const nmi_state *state, const void *samples, uint8_t *codes);

/* The same, by edges that the caller keeps. */
void nmi_quantise_float(const nmi_state *state, const float *edges, const float *samples, uint8_t *codes);
void nmi_quantise_int16(const nmi_state *state, const int16_t *edges, const int16_t *samples, uint8_t *codes);

/* Counts one row: a code per feature, and its class. Rows gather in a block of 32 (under compact, 64 to 256), and the
 * row that fills it does the counting for all. */
nmi_status nmi_push(nmi_state *state, const uint8_t *codes, uint8_t label);

/* ---- Ranking ---- */

/* Starts a ranking of the rows so far, and leaves the counts as they are. With the replay layout this ends the first
 * pass, and later calls do nothing. */
void nmi_rank_begin(nmi_state *state);

/* Scores at most one table. Gives NMI_BUSY until the picks are ready, then NMI_OK. After NMI_REPLAY, push all rows
 * again and go on stepping. The other layouts take new rows between steps. */
nmi_status nmi_rank_step(nmi_state *state);

/* nmi_rank_begin, then steps until the status is not NMI_BUSY. */
nmi_status nmi_rank(nmi_state *state);

/* The pick at `position`, from 0; NMI_NOT_HELD if it has not been made. */
nmi_status nmi_get_pick(const nmi_state *state, uint16_t position, nmi_pick *pick);

/* The table of `feature` against `partner`, another feature or NMI_CLASS, unfinished block included. */
nmi_status nmi_get_counts(nmi_state *state, uint16_t feature, uint16_t partner, nmi_counts *counts);

uint8_t nmi_fraction_bits(const nmi_state *state);

/* ---- Signs that a ranking is not to be trusted ---- */

uint32_t nmi_rows(const nmi_state *state);
uint32_t nmi_class_rows(const nmi_state *state, uint8_t label);

/* The only code that a feature has shown, or NMI_VARIES. One bad read makes it vary: see nmi_crowding. */
uint8_t nmi_stuck_level(const nmi_state *state, uint16_t feature);

/* The percentage of rows in a feature's fullest bin, with each class weighing the same. Near 100, the sensor is stuck
 * or its edges do not suit the site. 0 without rows or without its class table. */
uint8_t nmi_crowding(nmi_state *state, uint16_t feature);

/* ---- Learning the edges on site ---- */

/* A job with `calibration_rows` starts without edges: push it unlabelled samples, and end when it has seen the whole
 * range of the site. It keeps an even sample of them in the RAM that later holds the counts. */
bool nmi_calibrating(const nmi_state *state);

/* One raw row, of the job's type. NMI_BAD_ROW for a NaN; NMI_BAD_REQUEST if the job is not calibrating. */
nmi_status nmi_calibrate_push(nmi_state *state, const void *samples);

/* The rows pushed since calibration began; 0 once it has ended. */
uint32_t nmi_calibration_seen(const nmi_state *state);

/* Sets the edges at the sample's quantiles, and starts counting. NMI_BAD_REQUEST if it has had no row. */
nmi_status nmi_calibrate_end(nmi_state *state);

/* Forgets the edges and every count, to calibrate again. NMI_BAD_REQUEST for a job with given edges. */
nmi_status nmi_calibrate_begin(nmi_state *state);

/* ---- Predicting ---- */

#define NMI_MARGIN_UNIT 1024U /* one bit */

typedef struct {
    uint32_t margin; /* log2 of the odds of `label` against the next likeliest class; 0 if only one was ever seen */
    uint8_t label;
} nmi_prediction;

/* The likeliest class, by naive Bayes over the picks of the last ranking. It reads only the picks' codes, and leaves
 * out one that is out of range, as a NaN's is. NMI_BUSY until a ranking has finished; NMI_NOT_HELD without rows, or
 * under replay. */
nmi_status nmi_predict(nmi_state *state, const uint8_t *codes, nmi_prediction *prediction);

/* ---- Saving and resuming, in the format of docs/reference/saved-state.md ---- */

#define NMI_SAVED_VERSION 1
#define NMI_SAVED_PIECE 32U

/* Each moves one piece of at most NMI_SAVED_PIECE bytes, and returns false if it cannot, as past the end of its store.
 * Pieces come in order, and each `offset` is a multiple of NMI_SAVED_PIECE. */
typedef bool nmi_writer(void *context, uint32_t offset, const uint8_t *bytes, size_t size);
typedef bool nmi_reader(void *context, uint32_t offset, uint8_t *bytes, size_t size);

/* The bytes that nmi_save writes now, which are fewer than the block's. */
uint32_t nmi_saved_bytes(const nmi_state *state);

/* Writes the job, its edges and its counts, at any row. `number` is the caller's, to tell the newer of two saves.
 * NMI_BAD_REQUEST under replay. */
nmi_status nmi_save(const nmi_state *state, uint32_t number, nmi_writer *write, void *context);

/* Whether nmi_resume would take this saved state, and if so its number. */
nmi_status nmi_check_saved(const nmi_state *state, nmi_reader *read, void *context, uint32_t *number);

/* Replaces the counts of a job, started by nmi_init, with saved ones of the same job; rank again for the picks. It
 * checks every byte before it changes any. If the store then fails on the second reading, the job is left empty. */
nmi_status nmi_resume(nmi_state *state, nmi_reader *read, void *context);

/* ---- Private: a layout's code is chosen here, in the caller, so that the linker can drop the others ---- */

typedef struct nmi_layout_code nmi_layout_code;
#define NMI_DECLARE_CODE(name, number, code) extern const nmi_layout_code code;
NMI_LAYOUTS(NMI_DECLARE_CODE)
extern const nmi_layout_code nmi_fitted_sample_code;

uint32_t nmi_ram_bytes_with(const nmi_config *config, const nmi_layout_code *code);
nmi_status nmi_init_with(nmi_state *state, size_t size, const nmi_config *config, const nmi_layout_code *code);

#ifdef __GNUC__
#define NMI_ALWAYS_INLINE static inline __attribute__((always_inline))
#else
#define NMI_ALWAYS_INLINE static inline
#endif

NMI_ALWAYS_INLINE const nmi_layout_code *nmi_code_for(const nmi_config *config)
{
#define NMI_CASE_OF_CODE(name, number, code) \
    if (config->layout == name) return &code;
    if (config->layout == NMI_LAYOUT_SAMPLE && config->fit_margins) return &nmi_fitted_sample_code;
    NMI_LAYOUTS(NMI_CASE_OF_CODE)
    return NULL;
}

NMI_ALWAYS_INLINE uint32_t nmi_ram_bytes(const nmi_config *config)
{
    return nmi_ram_bytes_with(config, nmi_code_for(config));
}

NMI_ALWAYS_INLINE nmi_status nmi_init(nmi_state *state, size_t size, const nmi_config *config)
{
    return nmi_init_with(state, size, config, nmi_code_for(config));
}

#ifdef __cplusplus
}
#endif
#endif
