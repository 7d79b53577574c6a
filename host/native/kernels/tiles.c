#include "tiles.h"

#define BAND_ROWS 128
#define BAND_BYTES 512

/* Does READ(type) for the C type of a matrix's items. */
#define FOR_TYPE_OF(m, READ) \
    if (m->type == 'd') READ(double); \
    else if (m->type == 'f') READ(float); \
    else if (m->type == 'B') READ(uint8_t); \
    else if (m->item_size == 1) READ(int8_t); \
    else if (m->item_size == 2) READ(int16_t); \
    else if (m->item_size == 4) READ(int32_t); \
    else READ(int64_t)

void read_rows(const matrix *m, size_t column, const uint32_t *rows, size_t count, double *out)
{
#define READ_LISTED(type) \
    for (size_t at = 0; at < count; at++) out[at] = (double)*(const type *)item_at(m, rows[at], column)
    FOR_TYPE_OF(m, READ_LISTED);
}

static const double *as_doubles(const matrix *m, const char *first, size_t count, double *out)
{
    const ptrdiff_t step = m->row_step;
    if (m->type == 'd' && step == sizeof(double)) return (const double *)first;
#define READ_RUN(type) \
    for (size_t row = 0; row < count; row++) out[row] = (double)*(const type *)(first + (ptrdiff_t)row * step)
    FOR_TYPE_OF(m, READ_RUN);
    return out;
}

/* A matrix stored by rows is read in tiles that fit the first cache, and each fetches the next as it goes. */
void read_tiles(const matrix *m, tile_reader *reader, void *context)
{
    const bool by_columns = has_contiguous_columns(m);
    const size_t band = by_columns ? 1 : BAND_BYTES / m->item_size, height = by_columns ? TILE_ROWS : BAND_ROWS;
    const size_t per_line = CACHE_LINE / m->item_size;
    for (size_t left = 0; left < m->columns; left += band)
        for (size_t top = 0; top < m->rows; top += height)
            for (size_t j = left; j < MIN(left + band, m->columns); j++) {
                double buffer[TILE_ROWS];
                const size_t count = MIN(m->rows - top, height);
                if (!by_columns && top + 2 * height <= m->rows)
                    for (size_t row = j & (per_line - 1); row < height; row += per_line)
                        PREFETCH(item_at(m, top + height + row, j));
                reader(context, j, top, as_doubles(m, item_at(m, top, j), count, buffer), count);
            }
}

/* Swaps the off-diagonal blocks of `size` by `size` bytes. */
INLINE void swap_blocks(uint64_t *rows, const unsigned size, const uint64_t mask)
{
    for (unsigned row = 0; row < 8; row++)
        if (!(row & size)) {
            const uint64_t differ = (rows[row] >> 8 * size ^ rows[row + size]) & mask;
            rows[row + size] ^= differ;
            rows[row] ^= differ << 8 * size;
        }
}

INLINE void transpose_square(const uint8_t *in, ptrdiff_t in_step, uint8_t *out, size_t out_step)
{
    uint64_t rows[8];
    for (int row = 0; row < 8; row++) rows[row] = read_bytes(in + row * in_step);
    swap_blocks(rows, 4, UINT64_C(0x00000000FFFFFFFF));
    swap_blocks(rows, 2, UINT64_C(0x0000FFFF0000FFFF));
    swap_blocks(rows, 1, UINT64_C(0x00FF00FF00FF00FF));
    for (unsigned row = 0; row < 8; row++) write_bytes(out + row * out_step, rows[row]);
}

void transpose_bytes(const matrix *m, uint8_t *out, size_t out_step)
{
    const uint8_t *in = (const uint8_t *)m->first;
    const size_t rows = m->rows, columns = m->columns;
    const ptrdiff_t step = m->row_step;
    if (rows < 8 || columns < 8) {
        for (size_t j = 0; j < columns; j++)
            for (size_t row = 0; row < rows; row++) out[j * out_step + row] = in[(ptrdiff_t)row * step + (ptrdiff_t)j];
        return;
    }
    /* The last square in each direction overlaps the one before it. */
    for (size_t top = 0; top < rows; top += TILE_ROWS)
        for (size_t left = 0; left < columns; left += 8)
            for (size_t next = top; next < MIN(top + TILE_ROWS, rows); next += 8) {
                const size_t row = MIN(next, rows - 8), j = MIN(left, columns - 8);
                /* Neither side is read in an order that a CPU foresees: fetch lines for later squares. */
                if (left + 72 <= columns) {
                    PREFETCH(in + (ptrdiff_t)(row + left / 8 % 8) * step + left + 64);
                    PREFETCH(out + (left + 32 + next / 8 % 8) * out_step + row);
                }
                transpose_square(in + (ptrdiff_t)row * step + j, step, out + j * out_step + row, out_step);
            }
}
