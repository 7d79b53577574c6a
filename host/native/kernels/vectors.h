/* The inner loops, compiled once for each instruction set and chosen at run time. loops.h has their bodies. */
#ifndef VECTORS_H
#define VECTORS_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

#if defined(__x86_64__) || defined(_M_X64)
#define X86_64
#endif

#ifdef __GNUC__
#define INLINE static inline __attribute__((always_inline))
#define COMPILED_FOR(features) __attribute__((target(features)))
#define PREFETCH(address) __builtin_prefetch(address, 0, 2)
#else
#define INLINE static __forceinline
#define COMPILED_FOR(features)
#define PREFETCH(address) ((void)(address))
#endif

#if defined(__BYTE_ORDER__) && __BYTE_ORDER__ == __ORDER_BIG_ENDIAN__
#define HIGH_BYTE_FIRST
#define BYTE_OF_WORD(nth) (7 - (nth)) /* where the nth lowest byte lies, and the reverse */
#else
#define BYTE_OF_WORD(nth) (nth)
#endif

#define MIN(a, b) ((a) < (b) ? (a) : (b))
#define MAX(a, b) ((a) > (b) ? (a) : (b))

#define CACHE_LINE 64    /* bytes */
#define WIDEST_VECTOR 8  /* 64-bit words */
#define PIECE_VECTORS 31 /* the most that byte-wide popcounts can add up */
#define MASKED_LEVELS 32 /* the most that count_pairs takes */
#define MASK_WORDS (2 * MASKED_LEVELS * PIECE_VECTORS * WIDEST_VECTOR)

#define PANEL_WORDS WIDEST_VECTOR      /* in a row of a panel */
#define PANEL_SLOTS (64 * PANEL_WORDS) /* bits in that row */
#define CHUNK_ROWS 2048                /* the most that count_slots takes */
#define SQUARE 64                      /* rows and columns that pack_square takes */

typedef struct key_rule key_rule; /* in keys.h */

/* A column of codes as bit planes: bit b of row r is bit r % 64 of words[b * stride + r / 64]. */
typedef struct {
    uint64_t *words;
    size_t stride;
    unsigned levels, bits;
} planes;

/* One level of one column. */
typedef struct {
    const planes *column;
    unsigned level;
} slot;

/* Cache lines to fetch while other work goes on. */
typedef struct {
    const char *next, *end;
    unsigned pace; /* how many for each 16 vectors that are summed */
} fetching;

typedef struct {
    const char *name;
    unsigned lanes; /* words in a vector */

    /* Times, in units of counting one row of one table on its own. */
    float cell_cost; /* of count_pairs, for one cell over one vector */
    float slot_cost; /* of count_slots, for one vector of one row */

    /* Writes `words` words of each of `bits` planes from 64 codes a word. */
    void (*pack)(const uint8_t *codes, size_t words, unsigned bits, uint64_t *out, size_t stride);

    /* The same for a square of codes stored by rows. Plane b of column j goes to out[b][j]. */
    void (*pack_square)(const uint8_t *codes, unsigned bits, uint64_t (*out)[SQUARE]);

    /* Writes x * w.levels + w for every row of the first `words` words. */
    void (*cell_numbers)(const planes *x, const planes *w, size_t words, uint16_t *out);

    /* Adds the rows set in `rows` to cells[a * w.levels + b], for a and b above 0. `masks` is MASK_WORDS of scratch. */
    void (*count_pairs)(const planes *x, const planes *w, const uint64_t *rows, size_t vectors, uint64_t *masks,
                        uint32_t *cells);

    /* Writes a panel's rows, each with a bit for each slot. `rows` is rounded up to a whole vector of rows. */
    void (*fill_panel)(const slot *slots, unsigned slot_count, size_t rows, uint64_t *panel);

    /* Adds to counts[s] how many of the rows that start at panel[offsets[...]] have the bit of slot s.
     * It goes on with `upcoming` meanwhile, since a CPU cannot foresee this order of rows. */
    void (*count_slots)(const uint64_t *panel, unsigned slot_count, const uint16_t *offsets, size_t rows,
                        uint32_t *counts, fetching *upcoming);

    /* Each code is the number of edges below its value, or `missing` for NaN. */
    void (*code_doubles)(const double *values, size_t count, const double *edges, size_t edge_count, uint8_t missing,
                         uint8_t *codes);
    void (*code_bytes)(const uint8_t *values, size_t count, const double *edges, size_t edge_count, uint8_t *codes);

    /* keys_of, in keys.h. */
    bool (*make_keys)(const double *values, size_t count, const key_rule *rule, uint16_t *keys);

    /* Widens least[at] and most[at] to take in the value at `at` of each row. Rows are `step` bytes apart. */
    void (*widen_ranges)(const uint8_t *values, size_t rows, ptrdiff_t step, size_t width, uint8_t *least,
                         uint8_t *most);
    void (*byte_range)(const uint8_t *values, size_t count, uint8_t *least, uint8_t *most);
} instruction_set;

extern const instruction_set portable_set, avx2_set, avx512_set;

INLINE size_t divide_up(size_t count, size_t unit) { return (count + unit - 1) / unit; }
INLINE size_t round_up(size_t count, size_t unit) { return divide_up(count, unit) * unit; }

/* The same column, from row 64 * word on. */
INLINE planes from_word(const planes *column, size_t word)
{
    return (planes){column->words + word, column->stride, column->levels, column->bits};
}

/* Eight bytes as a word, the first one lowest. */
INLINE uint64_t little_endian(uint64_t word)
{
#ifdef HIGH_BYTE_FIRST
    return __builtin_bswap64(word);
#else
    return word;
#endif
}

INLINE uint64_t read_bytes(const uint8_t *bytes)
{
    uint64_t word;
    memcpy(&word, bytes, sizeof word);
    return little_endian(word);
}

INLINE void write_bytes(uint8_t *bytes, uint64_t word)
{
    word = little_endian(word);
    memcpy(bytes, &word, sizeof word);
}

#endif
