/* From a table of counts to information, in fixed point. */
#ifndef NMI_INFORMATION_H
#define NMI_INFORMATION_H

#include "nmi_state.h"

#define NMI_LOG_POINT 27 /* fraction bits of the log table */
#define NMI_FLASH_TABLE_BITS 7

/* How a job takes logarithms. */
typedef struct {
    const uint32_t *table;
    bool in_flash;
    uint8_t table_bits;
    uint8_t dropped_bits; /* NMI_LOG_POINT less the fraction bits of a surprise */
    uint32_t largest;     /* surprise */
    /* A caller whose tables all have one total may give the surprise of each count below `known`, to save time.
     * Only a laptop looks. */
    const uint32_t *surprises;
    size_t known;
} nmi_logs;

/* logarithm.c, log_table.c */
extern const uint32_t nmi_log_table[(1 << NMI_FLASH_TABLE_BITS) + 2] NMI_FLASH;
void nmi_open_logs(const nmi_state *state, nmi_logs *logs);
/* log2(count) for count >= 1, with NMI_LOG_POINT fraction bits. */
uint32_t nmi_log(const nmi_logs *logs, uint32_t count);
/* -log2(count / total), rounded to nmi_fraction_bits and saturating. */
uint32_t nmi_surprise(const nmi_logs *logs, uint32_t count, uint32_t log_total);
/* Each count times its surprise, summed over one or more counts. */
uint64_t nmi_sum_surprises(const nmi_logs *logs, const uint16_t *counts, const uint16_t *end, uint32_t log_total);

/* A table's dimensions: its two columns in order, and the class. Sets of these can be added with `|`. */
enum { NMI_Y = 1, NMI_B = 2, NMI_A = 4 };
/* The entropy of a set of dimensions, as a member of a set of entropies. */
#define NMI_H(dimensions) (1U << (dimensions))

/* information.c: the entropies `added` less those `taken`, and at least 0, with nmi_fraction_bits. */
uint32_t nmi_information(const nmi_logs *logs, const nmi_counts *counts, unsigned added, unsigned taken);
/* H(A) + H(B) - H(AB), of a table with no third dimension. */
uint32_t nmi_mutual_information(const nmi_logs *logs, const nmi_counts *counts);

/* chance.c: whether `relevance`, from this class table, is no more than noise would reach in the job's rows. */
bool nmi_is_chance(const nmi_state *state, const nmi_counts *counts, uint32_t relevance);

#endif
