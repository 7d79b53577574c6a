/* Where a column's data starts, in arrays that have some of it for each column in turn. */
#ifndef NMI_POSITIONS_H
#define NMI_POSITIONS_H

#include "nmi_state.h"

/* Sums over the features before `column`: of their levels, of all levels but one of each, and of their codes' bits. */
uint32_t nmi_levels_before(const nmi_state *state, unsigned column);
size_t nmi_stored_before(const nmi_state *state, unsigned column);
size_t nmi_planes_before(const nmi_state *state, unsigned column);

#endif
