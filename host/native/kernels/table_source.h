/* How another extension asks the kernels for exact tables: _kernels.table_source gives this in a capsule. */
#ifndef TABLE_SOURCE_H
#define TABLE_SOURCE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define TABLE_SOURCE "table source"

typedef struct table_source {
    /* As count_table in count.h. The cells are valid until the next call. One thread at a time; needs no GIL. */
    const uint32_t *(*count)(struct table_source *self, size_t x, size_t w, bool split);
} table_source;

#endif
