/* What lies in the caller's block. Inside the library the class is column `features`. */
#ifndef NMI_STATE_H
#define NMI_STATE_H

#include "nibblemi.h"
#include "nmi_bits.h"

#define NMI_BLOCK_ROWS 32U
#define NMI_NONE 0xFFFFU

/* After the header comes an nmi_feature for each feature, and then these parts. Each is aligned by those before it. */
enum {
    NMI_LOG_TABLE, /* uint32_t[], if one was given */
    NMI_EDGES,     /* float[] or int16_t[], for raw samples */
    NMI_PICKS,     /* uint16_t[k] */
    NMI_COLUMNS,   /* uint8_t[]: see NMI_LEVELS. Padded to 4. */

    /* While the edges are being learned, the raw rows lie here in place of the rest. */
    NMI_TOTALS,      /* uint32_t[]: the rows of each class; then compact's margins */
    NMI_PLANES,      /* uint32_t[rows / 32][row_planes]: sample's reservoir, or compact's block */
    NMI_PARTNERS,    /* uint16_t[partners] */
    NMI_COPY,        /* uint16_t[largest table]: the table being scored */
    NMI_ADDS,        /* uint16_t[largest table]: the counts of one block of codes; all zero between uses */
    NMI_CLASS_CELLS, /* packed counters. Replay holds one kind at a time, so there both kinds start here. */
    NMI_PAIR_CELLS,  /* packed counters */
    NMI_EXPONENTS,   /* one for each table, class tables first: bytes, or under compact packed like counters */
    NMI_BLOCK_CODES, /* uint8_t[tile + partners + 1][32]: the rows not yet counted, by column */
    NMI_END
};

typedef enum { NMI_COUNTING, NMI_CALIBRATING, NMI_REPLAYING } nmi_stage;

/* A feature's standing in the selection. The criterion's sum has 46 bits, for up to 2^16 terms of 30 bits. */
typedef struct {
    uint32_t relevance;
    uint32_t sum_low;
    unsigned sum_high : 14;
    unsigned taken : 1;     /* picked or dropped */
    unsigned by_chance : 1; /* its relevance failed the G-test */
    unsigned terms : 16;    /* folded in so far: the relevance, then one for each pick in order */
} nmi_feature;

/* No CPU pads this. Its first 32 bytes are those of a job's description: the rows, then the numbers of nmi_config. */
struct nmi_state {
    uint32_t rows, seed;
    uint16_t features, k, keep_count, tile, partners, reservoir;
    uint8_t classes, bits, relevance_bits, log_bits, log_table_bits, overflow, criterion, layout;
    uint8_t samples, chance_last, fit_margins, calibration_rows;

    int64_t best_standing;     /* of `best` */
    int32_t layout_code;       /* see nmi_code_of_job */
    uint32_t pass_rows;        /* rows in this pass of replay, or in the calibration; else the same as `rows` */
    uint32_t row_planes;       /* bits in a row of NMI_PLANES */
    uint16_t tile_first;       /* replay: the first feature being counted */
    uint16_t partners_held;    /* replay: the entries of NMI_PARTNERS in use; 0 in a pass against the class */
    uint16_t picked;           /* picks made in this ranking */
    uint16_t lead;             /* the likeliest winner of the round, until it has been scored; else NMI_NONE */
    uint16_t cursor;           /* the next feature to look at; NMI_NONE between rounds */
    uint16_t best;             /* the best feature so far in the round */
    uint16_t rankings;         /* rankings begun, so that a host can tell one's picks from the next's */
    uint8_t traits;            /* of the criterion and of the layout, and NMI_SAME_LEVELS */
    uint8_t stage;             /* an nmi_stage */
    uint8_t depth;             /* a pair table's third dimension: the classes under NMI_BY_CLASS, else 1 */
    uint8_t all_vary;          /* no feature is stuck, so rows need not be checked for that */
    uint8_t least_exponent[2]; /* at most the least among the class tables, and among the pair tables */
    uint32_t offset[NMI_END + 1];
};

#define NMI_PART(type, state, part) ((type *)(void *)((uint8_t *)(state) + (state)->offset[part]))
#define NMI_PART_BYTES(state, part) ((state)->offset[(part) + 1] - (state)->offset[part])
#define NMI_FEATURE(state, index) ((nmi_feature *)(void *)((state) + 1) + (index))

/* The levels of each column; each feature's only code so far, or NMI_VARIES; under compact, each column's commonest. */
#define NMI_LEVELS(state) NMI_PART(uint8_t, state, NMI_COLUMNS)
#define NMI_STUCK(state) (NMI_LEVELS(state) + (state)->features + 1)
#define NMI_COMMONEST(state) (NMI_STUCK(state) + (state)->features)

/* Features that were binned alike have equal level counts, so loops over them need not read those. */
#define NMI_SAME_LEVELS 128U

NMI_HOT_INLINE bool nmi_same_levels(const nmi_state *state)
{
    return NMI_SHORT_CUTS && state->traits & NMI_SAME_LEVELS;
}

/* The features that such a loop can take four at a time. */
NMI_HOT_INLINE size_t nmi_alike_in_fours(const nmi_state *state)
{
    return nmi_same_levels(state) ? state->features & ~3U : 0;
}

/* The start of every random choice. */
static inline uint32_t nmi_phase(const nmi_state *state)
{
    return nmi_hash(state->seed);
}

/* Bytes in a raw sample or an edge. */
static inline unsigned nmi_sample_bytes(unsigned samples)
{
    return 2 * samples;
}

static inline uint32_t nmi_log_table_bytes(unsigned table_bits)
{
    return table_bits ? (4U << table_bits) + 8 : 0;
}

/* Of the rows that are kept while the edges are learned. */
static inline uint32_t nmi_raw_bytes(const nmi_state *state)
{
    return (uint32_t)state->features * state->calibration_rows * nmi_sample_bytes(state->samples);
}

/* The job's nmi_ram_bytes. */
static inline uint32_t nmi_block_bytes(const nmi_state *state)
{
    const uint32_t raw_end = state->offset[NMI_TOTALS] + nmi_raw_bytes(state);
    return raw_end > state->offset[NMI_END] ? raw_end : state->offset[NMI_END];
}

/* memory.c: empties a job, but for its settings and edges, and raises `rankings`. */
void nmi_forget(nmi_state *state, nmi_stage stage);

#endif
