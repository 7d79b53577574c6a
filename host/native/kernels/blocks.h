/* Memory for vectors. */
#ifndef BLOCKS_H
#define BLOCKS_H

#include <stddef.h>

/* Uninitialised, and aligned to a cache line. NULL if memory runs out. */
void *block_new(size_t bytes);
void block_free(void *block);

#endif
