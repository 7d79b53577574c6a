/* Packed counters, and the halving of a table that keeps an exponent. */
#include "nmi_counting.h"

void nmi_open_table(nmi_table *table, uint16_t *words, uint8_t width)
{
    table->words = words;
    table->first = 0;
    table->width = width;
    table->limit = (uint16_t)(0xFFFFU >> (16 - width));
}

/* Adds `amount`, modulo 2^32, if the sum is within the limit, and gives the sum. A counter lies in one word or two. */
static inline uint32_t try_to_add(const nmi_table *table, size_t cell, uint32_t amount)
{
    const uint32_t bit = (table->first + (uint32_t)cell) * table->width, shift = bit % 16;
    uint16_t *low = table->words + bit / 16, *high = low + (shift + table->width - 1) / 16;
    uint32_t window = *low | (uint32_t)*high << 16;
    const uint32_t sum = (window >> shift & table->limit) + amount;
    if (amount && sum <= table->limit) {
        window += amount << shift;
        *high = (uint16_t)(window >> 16);
        *low = (uint16_t)window;
    }
    return sum;
}

uint32_t nmi_get_counter(const nmi_table *table, size_t cell)
{
    if (NMI_HOST_SHORT_CUTS && nmi_is_plain(table)) return table->words[table->first + cell];
    return try_to_add(table, cell, 0);
}

void nmi_set_counter(const nmi_table *table, size_t cell, uint32_t count)
{
    nmi_add_to_counter(table, cell, count - nmi_get_counter(table, cell));
}

bool nmi_add_to_counter(const nmi_table *table, size_t cell, uint32_t amount)
{
    if (NMI_HOST_SHORT_CUTS && nmi_is_plain(table)) {
        uint16_t *counter = table->words + table->first + cell;
        const uint32_t sum = *counter + amount;
        if (sum > table->limit) return false;
        *counter = (uint16_t)sum;
        return true;
    }
    return try_to_add(table, cell, amount) <= table->limit;
}

static uint8_t *byte_counter(uint16_t *words, size_t at)
{
    return (uint8_t *)words + nmi_native_offset(at, sizeof *words);
}

void nmi_unpack(const nmi_table *table, uint16_t *counts)
{
    uint16_t *const words = table->words;
    const size_t first = (size_t)table->first, cells = table->cells;
    size_t cell = 0;

    if (nmi_is_plain(table)) {
        do counts[cell] = words[first + cell];
        while (++cell != cells);
    } else if (NMI_SHORT_CUTS && table->width == 8) {
        do counts[cell] = *byte_counter(words, first + cell);
        while (++cell != cells);
    } else {
        do counts[cell] = (uint16_t)nmi_get_counter(table, cell);
        while (++cell != cells);
    }
}

/* nmi_add_rounded, for counters of 16 bits, of 8, and of any width. */

static bool add_to_words(const nmi_table *table, uint16_t *amounts, uint32_t dither, unsigned shift)
{
    uint16_t *counter = table->words + table->first, *const end = counter + table->cells;
    const unsigned limit = table->limit;
    do {
        const uint32_t sum = *counter + ((*amounts + dither) >> shift);
        if (sum > limit) return false;
        *counter++ = (uint16_t)sum;
        *amounts++ = 0;
    } while (counter != end);
    return true;
}

static bool add_to_bytes(const nmi_table *table, uint16_t *amounts, uint32_t dither, unsigned shift)
{
    uint16_t *const words = table->words, *const end = amounts + table->cells;
    size_t at = (size_t)table->first;
    do {
        uint8_t *counter = byte_counter(words, at++);
        const uint32_t sum = *counter + ((*amounts + dither) >> shift);
        if (sum > UINT8_MAX) return false;
        *counter = (uint8_t)sum;
        *amounts++ = 0;
    } while (amounts != end);
    return true;
}

static bool add_to_packed(const nmi_table *table, uint16_t *amounts, uint32_t dither, unsigned shift)
{
    size_t cell = 0;
    do {
        const uint32_t amount = (amounts[cell] + dither) >> shift;
        if (amount && try_to_add(table, cell, amount) > table->limit) return false;
        amounts[cell] = 0;
    } while (++cell != table->cells);
    return true;
}

bool nmi_add_rounded(const nmi_table *table, uint16_t *amounts, uint32_t dither, unsigned shift)
{
    if (nmi_is_plain(table)) return add_to_words(table, amounts, dither, shift);
    if (NMI_SHORT_CUTS && table->width == 8) return add_to_bytes(table, amounts, dither, shift);
    return add_to_packed(table, amounts, dither, shift);
}

/* Halves each counter together with its excess, and passes an odd unit on to the next cell. */
static void halve(const nmi_table *table, uint16_t *excess, uint32_t carry)
{
    for (size_t cell = 0; cell < table->cells; cell++) {
        uint32_t whole = nmi_get_counter(table, cell) + excess[cell] + (carry & 1);
        uint32_t held = whole / 2 < table->limit ? whole / 2 : table->limit;
        nmi_set_counter(table, cell, held);
        excess[cell] = (uint16_t)(whole / 2 - held);
        carry = whole;
    }
}

void nmi_add_rescaling(const nmi_table *table, uint16_t *amounts, uint32_t phase)
{
    while (!nmi_add_rounded(table, amounts, 0, 0)) {
        /* The first carry comes from the phase: the dither that just rounded a cell up would round it up again. */
        halve(table, amounts, phase >> *table->exponent);
        if (*table->exponent < NMI_LAST_EXPONENT) ++*table->exponent;
    }
}

/* Golden-ratio steps spread the dither evenly; a fresh start every 256 blocks keeps periodic data out of step. */
uint32_t nmi_draw(uint32_t phase, uint32_t index)
{
    return nmi_hash(phase + (index >> 8)) + index * NMI_GOLDEN;
}
