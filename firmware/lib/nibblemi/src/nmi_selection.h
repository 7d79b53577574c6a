/* Greedy selection. It asks for one table at a time, and knows nothing of where tables are kept. */
#ifndef NMI_SELECTION_H
#define NMI_SELECTION_H

#include "nmi_information.h"

/* criteria.c. X is the candidate, W an earlier pick, and `picks` the number made before X's turn. */

/* The term from X's table against W. */
uint32_t nmi_pair_term(const nmi_state *state, const nmi_logs *logs, const nmi_counts *counts, bool pick_first);
void nmi_fold_term(const nmi_state *state, nmi_feature *feature, uint32_t term);
int64_t nmi_score(const nmi_state *state, const nmi_feature *feature, unsigned picks);
/* Of a pick that has a term against each of the picks before it, of which there is at least one. */
uint32_t nmi_redundancy(const nmi_state *state, const nmi_feature *feature, unsigned picks);

/* selection.c */
void nmi_select_restart(nmi_state *state);

/* Names the table that is needed next, or makes a pick and returns false. If `lazy`, which needs NMI_ONLY_FALLS, a
 * feature that already trails gets no more tables in this round; the picks are still those of scoring everything. */
bool nmi_select_next(nmi_state *state, bool lazy, uint16_t *feature, uint16_t *partner);

/* Takes that table. */
void nmi_select_fold(nmi_state *state, const nmi_logs *logs, const nmi_counts *counts, uint16_t feature,
                     uint16_t partner);

/* The feature not yet taken that stands highest on the terms so far, or NMI_NONE. */
uint16_t nmi_select_likeliest(const nmi_state *state);

#endif
