/* Reading a matrix of any type and memory order, a cache-sized tile at a time. */
#ifndef TILES_H
#define TILES_H

#include "matrix.h"

#define TILE_ROWS 256 /* the most in one call of a reader */

/* Takes `count` values of a column, from row `top` on. Each column comes from its top down. */
typedef void tile_reader(void *context, size_t column, size_t top, const double *values, size_t count);

void read_tiles(const matrix *m, tile_reader *reader, void *context);

/* Reads some rows of one column. */
void read_rows(const matrix *m, size_t column, const uint32_t *rows, size_t count, double *out);

/* Copies a matrix of bytes whose rows are contiguous. Column j goes to out + j * out_step. */
void transpose_bytes(const matrix *m, uint8_t *out, size_t out_step);

#endif
