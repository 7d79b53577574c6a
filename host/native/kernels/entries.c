/* A quicksort that leaves alone the parts in which no wanted row lies. */
#include "entries.h"

#include "cpu.h"

/* Those that are wanted within a part, which has `before` rows ahead of it. NULL rows stand for all. */
typedef struct {
    const int64_t *rows;
    size_t count;
    int64_t before;
} wanted_rows;

static void swap(entry *a, entry *b)
{
    const entry kept = *a;
    *a = *b;
    *b = kept;
}

/* An entry's place is the number of values below it, which is its code with all the values as edges. That takes many
 * comparisons, but in vectors and with no branch. */
static void sort_few(entry *entries, size_t count)
{
    entry copy[FEW_ENTRIES];
    double values[FEW_ENTRIES];
    uint8_t below[FEW_ENTRIES], equals_placed[FEW_ENTRIES] = {0};
    size_t in_order = 1;
    while (in_order < count && entries[in_order - 1].value <= entries[in_order].value) in_order++;
    if (in_order >= count) return;
    memcpy(copy, entries, count * sizeof *entries);
    for (size_t at = 0; at < count; at++) values[at] = entries[at].value;
    chosen_set->code_doubles(values, count, values, count, 0, below);
    for (size_t at = 0; at < count; at++) entries[below[at] + equals_placed[below[at]]++] = copy[at];
}

static void put_extremes_at_ends(entry *entries, size_t count)
{
    size_t least = 0, most = 0;
    double low = entries[0].value, high = low;
    for (size_t at = 1; at < count; at++) {
        const double value = entries[at].value;
        least = value < low ? at : least;
        most = value > high ? at : most;
        low = MIN(value, low);
        high = MAX(value, high);
    }
    swap(&entries[0], &entries[least]);
    swap(&entries[count - 1], &entries[most == 0 ? least : most]);
}

/* The median of three entries at places that follow no pattern, so that no order of the data is slow. */
static double pivot_of(const entry *entries, size_t count, uint64_t *random)
{
    double three[3];
    for (unsigned nth = 0; nth < 3; nth++) {
        *random = *random * UINT64_C(6364136223846793005) + 1;
        three[nth] = entries[(*random >> 32) * count >> 32].value;
    }
    const double low = MIN(three[0], three[1]), high = MAX(three[0], three[1]), third = MIN(high, three[2]);
    return MAX(low, third);
}

/* Moves to the front those below the pivot, or up to it. Returns how many they are, and adds their weight. No branch
 * depends on a value. */
INLINE size_t partition(entry *entries, size_t count, double pivot, const bool inclusive, int64_t *weight)
{
    size_t front = 0;
    int64_t moved = 0;
    for (size_t at = 0; at < count; at++) {
        const bool moves = inclusive ? entries[at].value <= pivot : entries[at].value < pivot;
        moved += entries[at].weight * moves;
        swap(&entries[at], &entries[front]);
        front += moves;
    }
    *weight += moved;
    return front;
}

static void sort_part(entry *entries, size_t count, wanted_rows wanted, uint64_t *random)
{
    while (count > FEW_ENTRIES && wanted.count) {
        const double pivot = pivot_of(entries, count, random);
        int64_t through = wanted.before;
        size_t front = partition(entries, count, pivot, false, &through);
        const bool pivot_is_least = front == 0;
        if (pivot_is_least) front = partition(entries, count, pivot, true, &through);

        wanted_rows in_front = wanted;
        if (wanted.rows) {
            in_front.count = 0;
            while (in_front.count < wanted.count && wanted.rows[in_front.count] <= through) in_front.count++;
            wanted = (wanted_rows){wanted.rows + in_front.count, wanted.count - in_front.count, through};
        }
        if (!pivot_is_least) sort_part(entries, front, in_front, random);
        entries += front;
        count -= front;
    }
    if (wanted.count)
        sort_few(entries, count);
    else if (count)
        put_extremes_at_ends(entries, count);
}

void sort_around(entry *entries, size_t count, const int64_t *rows, size_t row_count)
{
    uint64_t random = 1;
    sort_part(entries, count, (wanted_rows){rows, row_count, 0}, &random);
}

void sort_entries(entry *entries, size_t count) { sort_around(entries, count, NULL, 1); }
