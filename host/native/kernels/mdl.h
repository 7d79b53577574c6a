/* Fayyad and Irani's edges: cuts that lower the entropy of the class by more than it takes to describe them. */
#ifndef MDL_H
#define MDL_H

#include "cutting.h"

/* Cuts again the columns that have more distinct values than bins, where cut_matrix has filled `job`. The best cuts
 * come first, and the first is always made, since a column that varies must not collapse. False if memory runs out. */
bool cut_by_class(const cutting *job, const matrix *m, const uint8_t *labels, unsigned classes);

#endif
