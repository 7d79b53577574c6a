/* Written by nibblemi export: miq at 16 bits, on 96 rows. */
#ifndef PUMP_EXPORT_H
#define PUMP_EXPORT_H

#include <stdint.h>
#include <nibblemi.h>

/* ---- The picks ---- */

#define PUMP_COLUMNS 4 /* feature columns in the data; the label is not one */
#define PUMP_PICKS 4

/* Columns, best first. */
static const uint16_t pump_picks[PUMP_PICKS] = {
    3, /* "humidity" */
    0, /* "vibration" */
    1, /* "current" */
    2, /* "temperature" */
};

/* Copies the picks' raw values out of a row of all columns. They come in column order, as a model in Python gets them. */
static inline void pump_gather(const int16_t *columns, int16_t *picked)
{
    picked[0] = columns[0]; /* "vibration" */
    picked[1] = columns[1]; /* "current" */
    picked[2] = columns[2]; /* "temperature" */
    picked[3] = columns[3]; /* "humidity" */
}

/* ---- The quantiser ---- */

#define PUMP_FEATURES 4 /* the columns that were ranked, in order */
#define PUMP_CLASSES 2
/* label 0: "idle" */
/* label 1: "running" */

static const uint8_t pump_levels[PUMP_FEATURES] = {
    4, 4, 4, 4,
};

/* For nmi_quantise_int16: levels - 1 edges for each feature. A sample equal to an edge falls below it. */
static const int16_t pump_edges[] = {
    45, 89, 129, /* 0: "vibration" */
    47, 71, 93, /* 1: "current" */
    225, 256, 271, /* 2: "temperature" */
    427, 451, 470, /* 3: "humidity" */
};

/* ---- Logarithms ---- */

/* log2(1 + i / 128), with 27 fraction bits. */
static const uint32_t pump_log_table[130] = {
    0, 1506897, 3002157, 4485959, 5958478, 7419883, 8870341, 10310015, 11739064, 13157643,
    14565906, 15964001, 17352073, 18730265, 20098718, 21457568, 22806948, 24146989, 25477821, 26799568,
    28112355, 29416301, 30711525, 31998142, 33276268, 34546011, 35807483, 37060790, 38306037, 39543328,
    40772762, 41994439, 43208457, 44414912, 45613895, 46805501, 47989818, 49166935, 50336940, 51499918,
    52655953, 53805127, 54947521, 56083215, 57212287, 58334813, 59450870, 60560530, 61663868, 62760955,
    63851860, 64936654, 66015405, 67088179, 68155043, 69216061, 70271296, 71320812, 72364671, 73402932,
    74435656, 75462901, 76484725, 77501185, 78512338, 79518237, 80518939, 81514495, 82504959, 83490382,
    84470816, 85446310, 86416915, 87382679, 88343650, 89299875, 90251402, 91198275, 92140541, 93078244,
    94011428, 94940136, 95864411, 96784295, 97699830, 98611056, 99518014, 100420744, 101319285, 102213676,
    103103955, 103990159, 104872326, 105750491, 106624693, 107494965, 108361343, 109223863, 110082557, 110937460,
    111788605, 112636026, 113479754, 114319821, 115156260, 115989101, 116818375, 117644113, 118466345, 119285100,
    120100407, 120912296, 121720795, 122525933, 123327736, 124126233, 124921451, 125713416, 126502156, 127287695,
    128070061, 128849278, 129625372, 130398368, 131168291, 131935164, 132699012, 133459859, 134217728, 134972642,
};

/* ---- The job, for the nibblemi library ---- */

#ifdef NIBBLEMI_H
#define PUMP_RAM_BYTES 889
static const uint16_t pump_keep[] = {3};
static const nmi_config pump_config = {
    pump_levels,
    pump_keep,
    NULL, /* log_table: the library's own */
    0U, /* seed */
    4U, /* features */
    4U, /* k */
    1U, /* keep_count */
    0U, /* tile */
    0U, /* partners */
    384U, /* reservoir */
    2U, /* classes */
    16U, /* bits */
    16U, /* relevance_bits */
    32U, /* log_bits */
    0U, /* log_table_bits */
    NMI_RESCALE, /* overflow */
    NMI_MIQ, /* criterion */
    NMI_LAYOUT_SAMPLE, /* layout */
};

/* For nmi_device_show, with a size of sizeof pump_names. */
static const char pump_names[] =
    "vibration" "\0"
    "current" "\0"
    "temperature" "\0"
    "humidity" "\0"
    "idle" "\0"
    "running";
#endif

#endif
