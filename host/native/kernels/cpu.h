/* Which instruction sets this CPU runs. */
#ifndef CPU_H
#define CPU_H

#include "vectors.h"

#define MOST_SETS 3

/* The one that new work uses. */
extern const instruction_set *chosen_set;

/* Fills `sets`, the fastest first, and returns how many there are. */
int usable_sets(const instruction_set **sets);

#endif
