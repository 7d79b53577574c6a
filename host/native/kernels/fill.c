#include "fill.h"

#include "count.h"
#include "sparse.h"

#define BATCH 4096                  /* rows of one column that are packed at a time */
#define STRIP (64 * CACHE_LINE / 8) /* rows that make a cache line of a plane */

static bool fits_levels(const store *s, size_t index, const uint8_t *codes, size_t count)
{
    uint8_t least, most;
    s->set->byte_range(codes, count, &least, &most);
    return most < levels_of(s, index);
}

static void gather(const uint8_t *codes, const uint32_t *order, size_t count, uint8_t *out)
{
    size_t row = 0;
    for (; row + 8 <= count; row += 8) {
        uint64_t eight = 0;
        for (unsigned at = 0; at < 8; at++) eight |= (uint64_t)codes[order[row + at]] << 8 * at;
        write_bytes(out + row, eight);
    }
    for (; row < count; row++) out[row] = codes[order[row]];
}

static bool pack_column(store *s, size_t index, const uint8_t *codes)
{
    const planes *p = &s->columns[index].planes;
    for (size_t first = 0; first < s->rows; first += BATCH) {
        uint8_t buffer[BATCH];
        const size_t count = MIN(s->rows - first, BATCH), padded = round_up(count, 64);
        const bool as_they_lie = !s->order && count == padded;
        if (s->order)
            gather(codes, s->order + first, count, buffer);
        else if (!as_they_lie)
            memcpy(buffer, codes + first, count);
        memset(buffer + count, 0, padded - count);
        const uint8_t *batch = as_they_lie ? codes + first : buffer;
        if (!fits_levels(s, index, batch, padded)) return false;
        s->set->pack(batch, padded / 64, p->bits, p->words + first / 64, s->stride);
    }
    return true;
}

/* Copies up to SQUARE rows and columns, in the store's order of rows, and pads them with 0. */
static void read_square(const store *s, const matrix *codes, size_t top, size_t left, uint8_t (*square)[SQUARE])
{
    const size_t height = MIN(s->rows - top, SQUARE), width = MIN(codes->columns - left, SQUARE);
    if (height < SQUARE || width < SQUARE) memset(square, 0, SQUARE * sizeof *square);
    for (size_t row = 0; row < height; row++) {
        const uint8_t *source = item_at(codes, s->order ? s->order[top + row] : top + row, left);
        if (width < SQUARE) {
            memcpy(square[row], source, width);
        } else {
            memcpy(square[row], source, SQUARE);
            PREFETCH(source + 2 * SQUARE - 1);
        }
    }
}

/* Packs a strip of rows of up to SQUARE columns, from `left` on, which are the store's from `index` on. */
static bool pack_strip(store *s, size_t index, const matrix *codes, size_t top, size_t left)
{
    const size_t width = MIN(codes->columns - left, SQUARE), words = divide_up(MIN(s->rows - top, STRIP), 64);
    uint64_t packed[STRIP / 64][8][SQUARE];
    uint8_t square[SQUARE][SQUARE], least[SQUARE] = {0}, most[SQUARE] = {0};
    unsigned bits = 0;
    for (size_t j = 0; j < width; j++) {
        const planes *p = &s->columns[index + j].planes;
        bits = MAX(bits, p->bits);
        for (unsigned bit = 0; bit < p->bits; bit++) PREFETCH(p->words + bit * p->stride + top / 64);
    }
    for (size_t word = 0; word < words; word++) {
        read_square(s, codes, top + 64 * word, left, square);
        s->set->widen_ranges((uint8_t *)square, SQUARE, SQUARE, SQUARE, least, most);
        s->set->pack_square((uint8_t *)square, bits, packed[word]);
    }
    for (size_t j = 0; j < width; j++) {
        const planes p = from_word(&s->columns[index + j].planes, top / 64);
        if (most[j] >= p.levels) return false;
        for (unsigned bit = 0; bit < p.bits; bit++)
            for (size_t word = 0; word < words; word++) p.words[bit * p.stride + word] = packed[word][bit][j];
    }
    return true;
}

static bool pack_rows(store *s, size_t first, const matrix *codes)
{
    for (size_t top = 0; top < s->rows; top += STRIP)
        for (size_t left = 0; left < codes->columns; left += SQUARE)
            if (!pack_strip(s, first + left, codes, top, left)) return false;
    return true;
}

static fill_status fill_planes(store *s, size_t first, const matrix *codes)
{
    const bool by_columns = has_contiguous_columns(codes);
    counter c;
    if (!counter_init(&c, s, 0)) return FILL_OUT_OF_MEMORY;
    bool fits = by_columns || pack_rows(s, first, codes);
    for (size_t j = 0; fits && j < codes->columns; j++) {
        if (by_columns) fits = pack_column(s, first + j, item_at(codes, 0, j));
        count_margins(&c, first + j);
    }
    counter_free(&c);
    return fits ? FILLED : CODE_TOO_LARGE;
}

fill_status store_fill(store *s, size_t first, const matrix *codes)
{
    if (!is_sparse(s)) return fill_planes(s, first, codes);
    const uint8_t *only_column = item_at(codes, 0, 0);
    if (!fits_levels(s, first, only_column, s->rows)) return CODE_TOO_LARGE;
    return sparse_fill(s, first, only_column) ? FILLED : FILL_OUT_OF_MEMORY;
}
