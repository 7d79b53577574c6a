/* An even sample of the rows, as bit planes, from which pair tables are counted exactly when they are needed. */
#ifndef NMI_RESERVOIR_H
#define NMI_RESERVOIR_H

#include "nmi_layout.h"
#include "nmi_planes.h"

/* `labels` is the classes if each row keeps its label, else 1. False if a reservoir is needed, and is invalid. */
bool nmi_size_reservoir(nmi_state *job, const nmi_config *config, const nmi_sums *sums, uint8_t labels);
/* An empty slot for the row being pushed, or NMI_NONE if it is not kept. */
unsigned nmi_slot_for_row(nmi_state *state);
/* Of two features in column order, with a third dimension of `depth`: 1, or the classes. */
void nmi_count_reservoir(nmi_state *state, const unsigned features[2], uint8_t depth, nmi_counts *counts);

#endif
