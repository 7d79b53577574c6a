#define _DEFAULT_SOURCE /* for madvise */
#include "blocks.h"

#include <stdlib.h>

#include "vectors.h"

#ifdef __linux__
#include <sys/mman.h>
#endif

#define HUGE_PAGE ((size_t)1 << 21)

/* The pointer that malloc gave is kept just before the block. */
void *block_new(size_t bytes)
{
    const bool large = bytes >= 2 * HUGE_PAGE;
    const size_t alignment = large ? HUGE_PAGE : CACHE_LINE;
    void *memory = malloc(sizeof memory + alignment + bytes);
    if (!memory) return NULL;
    void **block = (void **)round_up((uintptr_t)memory + sizeof memory, alignment);
    block[-1] = memory;
#ifdef MADV_HUGEPAGE
    /* Taking small pages from the system one at a time would cost more than filling them. */
    if (large) madvise(block, bytes, MADV_HUGEPAGE);
#endif
    return block;
}

void block_free(void *block)
{
    if (block) free(((void **)block)[-1]);
}
