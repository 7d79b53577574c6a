/* Each vector lane holds one test row and its best neighbours, so compilers vectorise the plain loops over lanes.
 * Sums keep their order and are never fused: every CPU gives the same answer. */
#include "neighbours.h"

#include <stdlib.h>
#include <string.h>

#include "vectors.h"

enum {
    LANES = 64,  /* test rows searched at once */
    VECTOR = 16, /* floats in the widest vector */
    STRIDE = 4,  /* columns added at once */
    BATCH = 4,   /* training rows measured at once, which share each load of the test rows */
    CACHE_LINE = 64
};

/* The i-th nearest neighbour of each lane. A distance is kept as its float's bits, which order the same way. */
typedef struct {
    int32_t distance[LANES], row[LANES];
} place;

typedef struct {
    size_t size;     /* columns, padded with zeros to a multiple of STRIDE */
    float *train;    /* rows (padded for BATCH) x (size + 1): -2 times each value, then the squared length */
    float *test;     /* (size + 1) x LANES: the values, then the squared lengths */
    float *distance; /* BATCH x LANES */
    place *nearest;  /* k */
} packed;

static size_t round_up(size_t count, size_t step) { return (count + step - 1) / step * step; }

/* A mask, since compilers turn ?: on a store back into a branch. */
INLINE int32_t choose(bool first, int32_t a, int32_t b) { return b ^ ((a ^ b) & -(int32_t)first); }

INLINE int32_t bits_of(float value) {
    int32_t bits;
    memcpy(&bits, &value, sizeof bits);
    return bits;
}

INLINE float four_products(const float *test, const float *row) {
    return (test[0] * row[0] + test[LANES] * row[1]) + (test[2 * LANES] * row[2] + test[3 * LANES] * row[3]);
}

/* The squared distances from BATCH training rows to each lane. |a|^2 + |b|^2 - 2ab takes half the time of (a - b)^2,
 * and is precise enough for columns centred near 0. */
INLINE void measure(float *restrict distance, const float *restrict test, const float *restrict rows, size_t size,
                    size_t lanes) {
    for (size_t lane = 0; lane < lanes; lane++)
        for (size_t at = 0; at < BATCH; at++) {
            const float *row = rows + at * (size + 1);
            distance[at * LANES + lane] = (test[size * LANES + lane] + row[size]) + four_products(test + lane, row);
        }
    for (size_t column = STRIDE; column < size; column += STRIDE)
        for (size_t lane = 0; lane < lanes; lane++)
            for (size_t at = 0; at < BATCH; at++)
                distance[at * LANES + lane] +=
                    four_products(test + column * LANES + lane, rows + at * (size + 1) + column);
}

/* One step of an insertion: `here` takes the new row, or the one that it pushes out of the place in front. */
INLINE void offer(place *restrict here, const place *restrict in_front, const float *restrict distances, int32_t row,
                  size_t lanes) {
    for (size_t lane = 0; lane < lanes; lane++) {
        int32_t distance = bits_of(distances[lane]);
        int32_t held = here->distance[lane];
        int32_t arriving = row;
        bool moves = distance < held;
        if (in_front) {
            arriving = choose(distance < in_front->distance[lane], in_front->row[lane], row);
            distance = in_front->distance[lane] > distance ? in_front->distance[lane] : distance;
        }
        here->row[lane] = choose(moves, arriving, here->row[lane]);
        here->distance[lane] = distance < held ? distance : held;
    }
}

INLINE bool any_nearer(const place *last, const float *distances, size_t lanes) {
    int32_t any = 0;
    for (size_t lane = 0; lane < lanes; lane++) any |= -(int32_t)(bits_of(distances[lane]) < last->distance[lane]);
    return any;
}

INLINE void search_lanes(const knn_job *job, packed p, size_t lanes) {
    place *last = p.nearest + job->k - 1;
    for (place *here = p.nearest; here <= last; here++)
        for (size_t lane = 0; lane < lanes; lane++) here->distance[lane] = INT32_MAX;
    for (size_t row = 0; row < job->train_rows; row++) {
        if (row % BATCH == 0) measure(p.distance, p.test, p.train + row * (p.size + 1), p.size, lanes);
        const float *distances = p.distance + row % BATCH * LANES;
        if (!any_nearer(last, distances, lanes)) continue;
        for (place *here = last; here > p.nearest; here--) offer(here, here - 1, distances, (int32_t)row, lanes);
        offer(p.nearest, NULL, distances, (int32_t)row, lanes);
    }
}

/* Loops of a known length are unrolled. */
INLINE void search(const knn_job *job, packed p, size_t lanes) {
    if (lanes == LANES) search_lanes(job, p, LANES);
    else search_lanes(job, p, lanes);
}

DEFINE_FASTEST(search, (const knn_job *job, packed p, size_t lanes), (job, p, lanes))

/* Copies the subset's values of one row, `step` apart and times `scale`, and returns their squared length. */
static float pack(const float *row, const int32_t *subset, size_t size, float scale, float *to, size_t step) {
    float length = 0;
    for (size_t i = 0; i < size; i++) {
        float value = row[subset[i]];
        to[i * step] = scale * value;
        length += value * value;
    }
    return length;
}

static void search_subset(const knn_job *job, packed p, const int32_t *subset, size_t size, int32_t *nearest) {
    for (size_t row = 0; row < job->train_rows; row++) {
        float *to = p.train + row * (p.size + 1);
        to[p.size] = pack(job->train + row * job->columns, subset, size, -2, to, 1);
    }
    for (size_t first = 0; first < job->test_rows; first += LANES) {
        size_t lanes = job->test_rows - first < LANES ? job->test_rows - first : LANES;
        for (size_t lane = 0; lane < lanes; lane++) {
            const float *row = job->test + (first + lane) * job->columns;
            p.test[p.size * LANES + lane] = pack(row, subset, size, 1, p.test + lane, LANES);
        }
        fastest_search(job, p, round_up(lanes, VECTOR));
        for (size_t lane = 0; lane < lanes; lane++)
            for (size_t rank = 0; rank < job->k; rank++) *nearest++ = p.nearest[rank].row[lane];
    }
}

bool knn_search(const knn_job *job, const int32_t *subsets, size_t count, size_t size, int32_t *nearest) {
    packed p = {.size = round_up(size, STRIDE)};
    size_t floats = BATCH * LANES + (LANES + round_up(job->train_rows, BATCH)) * (p.size + 1);
    char *block = calloc(1, CACHE_LINE + job->k * sizeof(place) + floats * sizeof(float));
    if (!block) return false;
    /* Vectors that straddle cache lines load at half speed. */
    p.nearest = (place *)(block + CACHE_LINE - (uintptr_t)block % CACHE_LINE);
    p.distance = (float *)(p.nearest + job->k);
    p.test = p.distance + BATCH * LANES;
    p.train = p.test + LANES * (p.size + 1);
    for (size_t i = 0; i < count; i++)
        search_subset(job, p, subsets + i * size, size, nearest + i * job->test_rows * job->k);
    free(block);
    return true;
}

int32_t knn_vote(const int32_t *rows, size_t k, const int32_t *labels, const int64_t *divisors) {
    int32_t winner = labels[rows[0]];
    int32_t winner_votes = 0;
    for (size_t rank = 0; rank < k; rank++) {
        int32_t label = labels[rows[rank]];
        int32_t votes = 0;
        for (size_t other = rank; other < k; other++) votes += labels[rows[other]] == label;
        bool better = votes * divisors[winner] > winner_votes * divisors[label];
        winner = choose(better, label, winner);
        winner_votes = choose(better, votes, winner_votes);
    }
    return winner;
}
