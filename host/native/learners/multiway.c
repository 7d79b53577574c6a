/* C4.5's test: a branch for each level of the feature with the best gain ratio. */
#include <stdlib.h>
#include <string.h>

#include "logs.h"
#include "splits.h"

#define UNROLLED 8

typedef struct {
    double gain, ratio; /* gain is negative if the test is not allowed */
} merit;

/* A line is the weight of the cases in each cell. A feature's cells are the unknown, then each level. */
struct multiway_workspace {
    size_t *offsets; /* per feature, into a line */
    size_t width;    /* of a line */
    double *lines;   /* one for each class */
    double *sums;    /* a line for all classes together */
    double *by_cell; /* a line of x log x of the sums */
    double *by_both; /* a line of x log x, added over the classes */
    double *known;   /* per feature: the weight with a known value, of one class or of all */
    double *by_class, *by_known; /* per feature: x log x of `known` added over the classes, and of all together */
    merit *merits;               /* per feature */
};

multiway_workspace *multiway_new(const tree_data *data) {
    multiway_workspace *w = calloc(1, sizeof *w);
    if (!w) return NULL;
    for (size_t feature = 0; feature < data->features; feature++) w->width += data->levels[feature] + 1u;
    w->offsets = calloc(data->features, sizeof *w->offsets);
    w->merits = malloc(data->features * sizeof *w->merits);
    w->lines = malloc(((data->classes + 3) * w->width + 3 * data->features) * sizeof *w->lines);
    if (!w->offsets || !w->merits || !w->lines) {
        multiway_free(w);
        return NULL;
    }
    for (size_t feature = 1; feature < data->features; feature++)
        w->offsets[feature] = w->offsets[feature - 1] + data->levels[feature - 1] + 1u;
    /* take_logs clears everything from `sums` up to `known` at once. */
    w->sums = w->lines + data->classes * w->width;
    w->by_cell = w->sums + w->width;
    w->by_both = w->by_cell + w->width;
    w->by_class = w->by_both + w->width;
    w->by_known = w->by_class + data->features;
    w->known = w->by_known + data->features;
    return w;
}

void multiway_free(multiway_workspace *w) {
    if (!w) return;
    free(w->offsets);
    free(w->merits);
    free(w->lines);
    free(w);
}

static void add_cases(const tree *t, const multiway_workspace *w, double *lines, const tree_case *cases,
                      size_t count) {
    size_t features = t->data.features;
    const size_t *offsets = w->offsets;
    for (size_t i = 0; i < count; i++) {
        const uint8_t *codes = t->data.codes + cases[i].row * features;
        double *line = lines + cases[i].label * w->width;
        double weight = cases[i].weight;
        size_t feature = 0;
        /* TREE_UNKNOWN wraps round to 0. A loop of fixed length is unrolled. */
        for (; feature + UNROLLED <= features; feature += UNROLLED)
            for (size_t j = 0; j < UNROLLED; j++)
                line[offsets[feature + j] + (uint8_t)(codes[feature + j] + 1)] += weight;
        for (; feature < features; feature++) line[offsets[feature] + (uint8_t)(codes[feature] + 1)] += weight;
    }
}

/* Fills the lines of the classes present. Every child of a test gets the same unknown cases, at its own share, so
 * they are tabulated once for all, unless they are so few that copying the lines would take longer. */
static void tabulate(const tree *t, const multiway_workspace *w, tree_arrivals in, const double *counts,
                     double **unknown_lines) {
    size_t cells = t->data.classes * w->width;
    if (!*unknown_lines && 8 * in.shared * t->data.features > cells) {
        *unknown_lines = calloc(cells, sizeof *w->lines);
        if (*unknown_lines) add_cases(t, w, *unknown_lines, in.unknown, in.shared);
    }
    const double *unknown = *unknown_lines;
    for (size_t label = 0; label < t->data.classes; label++) {
        if (counts[label] <= 0) continue;
        double *line = w->lines + label * w->width;
        if (!unknown) memset(line, 0, w->width * sizeof *line);
        else
            for (size_t cell = 0; cell < w->width; cell++) line[cell] = in.share * unknown[label * w->width + cell];
    }
    add_cases(t, w, w->lines, in.cases, in.count - (unknown ? in.shared : 0));
}

static void add_known(const tree *t, const multiway_workspace *w, double *totals, const double *line, double rows) {
    for (size_t feature = 0; feature < t->data.features; feature++)
        w->known[feature] = rows - line[w->offsets[feature]];
    add_x_log_x(totals, w->known, t->data.features);
}

/* From the lines, all the terms that `merit_of` needs. */
static void take_logs(const tree *t, const multiway_workspace *w, const double *counts, double rows) {
    memset(w->sums, 0, (size_t)(w->known - w->sums) * sizeof *w->sums);
    for (size_t label = 0; label < t->data.classes; label++) {
        if (counts[label] <= 0) continue;
        const double *line = w->lines + label * w->width;
        for (size_t cell = 0; cell < w->width; cell++) w->sums[cell] += line[cell];
        add_x_log_x(w->by_both, line, w->width);
        add_known(t, w, w->by_class, line, counts[label]);
    }
    add_x_log_x(w->by_cell, w->sums, w->width);
    add_known(t, w, w->by_known, w->sums, rows);
}

/* Gain is measured on the known rows and scaled by their share; the unknown rows count as a branch of the split. */
static merit merit_of(const tree *t, const multiway_workspace *w, size_t feature, double rows, double by_rows) {
    size_t unknown = w->offsets[feature], large = 0;
    double by_level = 0, by_both = 0;
    for (size_t cell = unknown + 1; cell <= unknown + t->data.levels[feature]; cell++) {
        large += w->sums[cell] >= t->min_rows - ROUNDING;
        by_level += w->by_cell[cell];
        by_both += w->by_both[cell];
    }
    if (large < 2) return (merit){-1, 0};
    double gain = w->by_known[feature] - w->by_class[feature] - by_level + by_both;
    if (gain < ROUNDING) return (merit){0, 0};
    return (merit){gain / rows, gain / (by_rows - by_level - w->by_cell[unknown])};
}

/* The highest gain ratio among tests of at least average gain. */
static int32_t best_feature(const tree *t, const multiway_workspace *w, double rows) {
    double gains = 0, allowed = 0, best_ratio = 0, by_rows = 0;
    add_x_log_x(&by_rows, &rows, 1);
    int32_t best = TREE_LEAF;
    for (size_t feature = 0; feature < t->data.features; feature++) {
        w->merits[feature] = merit_of(t, w, feature, rows, by_rows);
        if (w->merits[feature].gain < 0) continue;
        gains += w->merits[feature].gain;
        allowed++;
    }
    for (size_t feature = 0; feature < t->data.features; feature++) {
        merit m = w->merits[feature];
        if (m.ratio > best_ratio * (1 + ROUNDING) && m.gain >= gains / allowed - NEGLIGIBLE) {
            best = (int32_t)feature;
            best_ratio = m.ratio;
        }
    }
    return best;
}

tree_node multiway_test(const tree *t, multiway_workspace *w, tree_arrivals in, const double *counts, double rows,
                        double **unknown_lines) {
    tabulate(t, w, in, counts, unknown_lines);
    take_logs(t, w, counts, rows);
    return (tree_node){.feature = best_feature(t, w, rows)};
}
