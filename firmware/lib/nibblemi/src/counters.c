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
NMI_HOT_INLINE uint32_t try_to_add(const nmi_table *table, size_t cell, uint32_t amount)
{
    uint32_t bit = (table->first + (uint32_t)cell) * table->width, shift = bit % 16;
    uint16_t *low = table->words + bit / 16, *high = low + (shift + table->width - 1) / 16;
    uint32_t window = *low | (uint32_t)*high << 16;
    uint32_t sum = (window >> shift & table->limit) + amount;
    if (amount && sum <= table->limit) {
        window += amount << shift;
        *high = (uint16_t)(window >> 16);
        *low = (uint16_t)window;
    }
    return sum;
}

uint32_t nmi_get_counter(const nmi_table *table, size_t cell)
{
    return try_to_add(table, cell, 0);
}

void nmi_set_counter(const nmi_table *table, size_t cell, uint32_t count)
{
    nmi_add_to_counter(table, cell, count - nmi_get_counter(table, cell));
}

bool nmi_add_to_counter(const nmi_table *table, size_t cell, uint32_t amount)
{
    return try_to_add(table, cell, amount) <= table->limit;
}

void nmi_unpack(const nmi_table *table, uint16_t *counts)
{
    const unsigned width = table->width, limit = table->limit;
    const uint32_t bit = table->first * width;
    const uint16_t *word = table->words + bit / 16, *const end = counts + table->cells;
    uint32_t window = (uint32_t)*word++ >> bit % 16;
    unsigned held = 16 - bit % 16;

    do {
        if (held < width) {
            window |= (uint32_t)*word++ << held;
            held += 16;
        }
        *counts++ = (uint16_t)(window & limit);
        window >>= width;
        held -= width;
    } while (counts != end);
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
    for (;;) {
        bool all_fit = true;
        for (size_t cell = 0; cell < table->cells; cell++) {
            if (!amounts[cell]) continue;
            if (try_to_add(table, cell, amounts[cell]) <= table->limit)
                amounts[cell] = 0;
            else
                all_fit = false;
        }
        if (all_fit) return;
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
