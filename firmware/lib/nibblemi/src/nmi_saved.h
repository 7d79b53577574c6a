/* Saved state is a prefix, then a list of sections that are each an array in the block, then any names and a CRC-32. */
#ifndef NMI_SAVED_H
#define NMI_SAVED_H

#include "nmi_state.h"

#define NMI_SAVED_PREFIX 20U
#define NMI_SAVED_CRC 4U

/* Copies `size` bytes, from `offset` on, of what nmi_save would write before its CRC. */
void nmi_copy_saved(const nmi_state *state, uint32_t number, uint32_t offset, uint8_t *bytes, size_t size);

#endif
