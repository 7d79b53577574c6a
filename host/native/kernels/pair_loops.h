/* Part of loops.h: the table of two columns. */

#define MASK_STRIDE (PIECE_VECTORS * LANES)
#define TILE 4

/* `bits` is a constant wherever this is inlined, so the tree of masks stays in registers. */
TARGET INLINE void split_levels(const planes *column, const unsigned bits, const uint64_t *rows, size_t vectors,
                                uint64_t *masks)
{
    const uint64_t *words = column->words;
    const size_t stride = column->stride;
    const unsigned levels = column->levels;
    for (size_t at = 0; at < vectors * LANES; at += LANES) {
        vector level[MASKED_LEVELS];
        level[0] = load(rows + at);
        for (unsigned bit = 0; bit < bits; bit++) {
            const vector plane = load(words + bit * stride + at);
            for (unsigned low = 0; low < 1U << bit; low++) {
                level[low + (1U << bit)] = both(level[low], plane);
                level[low] = without(level[low], plane);
            }
        }
        for (unsigned code = 1; code < 1U << bits; code++) {
            const bool in_every_such_column = code <= 1U << (bits - 1); /* known when this is compiled */
            if (in_every_such_column || code < levels) store(masks + (code - 1) * MASK_STRIDE + at, level[code]);
        }
    }
}

/* A mask of rows for each level but 0. */
TARGET static void level_masks(const planes *column, const uint64_t *rows, size_t vectors, uint64_t *masks)
{
    switch (column->bits) {
    case 1: split_levels(column, 1, rows, vectors, masks); break;
    case 2: split_levels(column, 2, rows, vectors, masks); break;
    case 3: split_levels(column, 3, rows, vectors, masks); break;
    case 4: split_levels(column, 4, rows, vectors, masks); break;
    case 5: split_levels(column, 5, rows, vectors, masks); break;
    default: break;
    }
}

/* A tile of cells, summed in registers. A piece has under 2^16 rows, so four counts share one horizontal sum. */
TARGET INLINE void count_tile(const uint64_t *x, const unsigned height, const uint64_t *w, const unsigned width,
                              size_t vectors, uint32_t *cells, size_t row_length)
{
    vector sums[TILE][TILE];
    for (unsigned a = 0; a < height; a++)
        for (unsigned b = 0; b < width; b++) sums[a][b] = zero();
    for (size_t at = 0; at < vectors * LANES; at += LANES)
        for (unsigned a = 0; a < height; a++)
            for (unsigned b = 0; b < width; b++)
                sums[a][b] = add_common(sums[a][b], load(x + a * MASK_STRIDE + at), load(w + b * MASK_STRIDE + at));
    for (unsigned a = 0; a < height; a++) {
        vector fields = zero();
        for (unsigned b = 0; b < width; b++) fields = either(fields, shift_left(lane_counts(sums[a][b]), 16 * b));
        const uint64_t counts = total(fields);
        for (unsigned b = 0; b < width; b++) cells[a * row_length + b] += (uint16_t)(counts >> 16 * b);
    }
}

#define TILE_CASE(height, width) \
    case height * TILE + width: count_tile(x_tile, height, w_tile, width, vectors, corner, w_levels); break;
#define TILE_CASES(height) TILE_CASE(height, 1) TILE_CASE(height, 2) TILE_CASE(height, 3) TILE_CASE(height, 4)

TARGET static void count_pairs(const planes *x, const planes *w, const uint64_t *rows, size_t vectors, uint64_t *masks,
                               uint32_t *cells)
{
    const unsigned x_levels = x->levels, w_levels = w->levels;
    uint64_t *w_masks = masks + (x_levels - 1) * MASK_STRIDE;
    level_masks(x, rows, vectors, masks);
    level_masks(w, rows, vectors, w_masks);
    for (unsigned a = 1; a < x_levels; a += TILE)
        for (unsigned b = 1; b < w_levels; b += TILE) {
            const uint64_t *x_tile = masks + (a - 1) * MASK_STRIDE, *w_tile = w_masks + (b - 1) * MASK_STRIDE;
            uint32_t *corner = cells + a * w_levels + b;
            switch (MIN(x_levels - a, TILE) * TILE + MIN(w_levels - b, TILE)) {
                TILE_CASES(1) TILE_CASES(2) TILE_CASES(3) TILE_CASES(4)
            }
        }
}

TARGET static void cell_numbers(const planes *x, const planes *w, size_t words, uint16_t *out)
{
    const uint16_t row_length = (uint16_t)w->levels;
    for (size_t word = 0; word < words; word++, out += 64) {
        uint8_t a[64], b[64];
        spread(x, word, a);
        spread(w, word, b);
        for (unsigned row = 0; row < 64; row++) out[row] = (uint16_t)(a[row] * row_length + b[row]);
    }
}
