#include "entropy.h"

#include <math.h>

static entropy computed_term(const logarithms *logs, uint32_t count)
{
    return count ? (entropy)(count * log2(count) * logs->scale) : 0;
}

static entropy term(const logarithms *logs, uint32_t count)
{
    return count < logs->tabulated ? logs->terms[count] : computed_term(logs, count);
}

void logarithms_init(logarithms *logs, uint32_t total)
{
    int exponent;
    frexp(total * log2(total) + 1, &exponent);
    logs->scale = ldexp(1, 60 - exponent);
    logs->unit = 1 / (logs->scale * total);
    logs->tabulated = total < TABULATED_COUNTS ? total + 1 : TABULATED_COUNTS;
    for (uint32_t count = 0; count < logs->tabulated; count++) logs->terms[count] = computed_term(logs, count);
    logs->whole = term(logs, total);
}

static entropy entropy_of(const logarithms *logs, const uint32_t *cells, size_t count)
{
    entropy sum = 0;
    for (size_t cell = 0; cell < count; cell++) sum += term(logs, cells[cell]);
    return logs->whole - sum;
}

static entropy table_entropy(const logarithms *logs, counter *c, size_t x, size_t w, size_t cells, bool split)
{
    if (mostly_empty(c->store, cells))
        cells = count_occupied(c, x, w, split);
    else
        count_table(c, x, w, split);
    return entropy_of(logs, c->cells, cells);
}

entropy joint_entropy(const logarithms *logs, counter *c, size_t x, size_t w, entropy *with_class)
{
    const store *s = c->store;
    const size_t size = (size_t)s->columns[x].planes.levels * s->columns[w].planes.levels;
    if (with_class) *with_class = table_entropy(logs, c, x, w, size * s->classes, true);
    if (!with_class || mostly_empty(s, size * s->classes)) return table_entropy(logs, c, x, w, size, false);
    for (unsigned label = 1; label < s->classes; label++)
        for (size_t cell = 0; cell < size; cell++) c->cells[cell] += c->cells[label * size + cell];
    return entropy_of(logs, c->cells, size);
}

entropy own_entropy(const logarithms *logs, counter *c, size_t x, entropy *with_class, uint8_t *levels_seen)
{
    const store *s = c->store;
    const unsigned levels = s->columns[x].planes.levels;
    count_table(c, x, CLASS_COLUMN(s), false);
    *with_class = entropy_of(logs, c->cells, (size_t)levels * s->classes);
    *levels_seen = 0;
    for (unsigned level = 0; level < levels; level++) {
        uint32_t rows = 0;
        for (unsigned label = 0; label < s->classes; label++) rows += c->cells[level * s->classes + label];
        c->cells[level] = rows;
        *levels_seen += rows > 0;
    }
    return entropy_of(logs, c->cells, levels);
}
