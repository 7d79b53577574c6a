/* How selection gets its tables. A layout is a file that defines an nmi_layout_code, and a row in nmi_traits.h. */
#ifndef NMI_LAYOUT_H
#define NMI_LAYOUT_H

#include "nmi_state.h"

/* Sums over the level counts of a job's features. */
typedef struct {
    uint32_t most, second; /* the two highest */
    uint32_t sum;
    uint32_t products; /* over all pairs; UINT32_MAX stands for any more */
    uint32_t bits;     /* in the codes of one row */
    uint32_t used;     /* features that are not dropped */
} nmi_sums;

/* Puts the bytes that the layout needs of each part, from NMI_TOTALS on, in job->offset[part], and sets the fields of
 * the header that are its own. False if the settings do not suit it. */
typedef bool nmi_size_function(nmi_state *job, const nmi_config *config, const nmi_sums *sums);

/* Takes a valid row, whose number in this pass is state->pass_rows. */
typedef void nmi_take_function(nmi_state *state, const uint8_t *codes, uint8_t label);

/* Puts the table of two columns in NMI_COPY, with its dimensions in column order, and without changing any count. False
 * if the table is not held. Pair tables are asked for only under an NMI_PAIRED criterion. */
typedef bool nmi_table_function(nmi_state *state, unsigned feature, unsigned partner, nmi_counts *counts);

/* Starts the pass that counts a table which is not held. */
typedef void nmi_plan_function(nmi_state *state, uint16_t feature, uint16_t partner);

struct nmi_layout_code {
    nmi_size_function *size;
    nmi_take_function *take;
    nmi_table_function *table;
    nmi_plan_function *plan; /* NULL if the layout sees each row once, and so holds every table */
};

/* The block records its layout's code by where that lies in the program, relative to this. */
extern const uint8_t nmi_code_origin NMI_FLASH;

static inline const nmi_layout_code *nmi_code_of_job(const nmi_state *state)
{
    return (const nmi_layout_code *)((uintptr_t)&nmi_code_origin + (uintptr_t)(intptr_t)state->layout_code);
}

/* One of the four functions. */
#ifdef __AVR__
#define NMI_FUNCTION(code, which) ((nmi_##which##_function *)NMI_READ_FLASH_16(&(code)->which))
#else
#define NMI_FUNCTION(code, which) ((code)->which)
#endif

static inline bool nmi_layout_table(nmi_state *state, unsigned feature, unsigned partner, nmi_counts *counts)
{
    counts->cells = NMI_PART(uint16_t, state, NMI_COPY);
    counts->exponent = 0;
    return NMI_FUNCTION(nmi_code_of_job(state), table)(state, feature, partner, counts);
}

/* sizes.c. nmi_sum_levels counts `fewer` levels less for each feature. */
void nmi_sum_levels(const uint8_t *levels, unsigned features, unsigned fewer, nmi_sums *sums);
/* The bytes that hold `count` times `bits` bits in whole 16-bit words; NMI_MAX_RAM if they are more. */
uint32_t nmi_packed_bytes(uint32_t count, uint32_t bits);
/* Makes a part at least so large. */
void nmi_need(nmi_state *job, unsigned part, uint32_t bytes);
uint32_t nmi_pair_tables(const nmi_state *job);

#endif
