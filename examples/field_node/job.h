/* Written by nibblemi export: mrmr at 16 bits, on 0 rows. */
#if defined(JOB_EXPORT_H) && JOB_EXPORT_H + 0 != 0xD242AA53
#error "Another header has the same prefix: export one of them again with --prefix"
#endif
#ifndef JOB_EXPORT_H
#define JOB_EXPORT_H 0xD242AA53

#include <stdint.h>
#include <nibblemi.h>


/* ---- The quantiser ---- */

#define JOB_FEATURES 4 /* the columns that were ranked, in order */
#define JOB_CLASSES 2
/* label 0: "ok" */
/* label 1: "fault" */

static const uint8_t job_levels[JOB_FEATURES] = {
    4, 4, 4, 4,
};

/* The chip learns the edges of these features: see nmi_calibrate_push.
 * 0: "vibration"
 * 1: "current"
 * 2: "temperature"
 * 3: "humidity"
 */

/* ---- Logarithms ---- */

/* log2(1 + i / 128), with 27 fraction bits. */
static const uint32_t job_log_table[130] = {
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
#define JOB_RAM_BYTES 1244
static const uint8_t job_commonest[] = {0, 0, 0, 0, 0};
static const nmi_config job_config = {
    job_levels,
    NULL, /* keep */
    NULL, /* log_table: the library's own */
    0U, /* seed */
    4U, /* features */
    2U, /* k */
    0U, /* keep_count */
    0U, /* tile */
    0U, /* partners */
    0U, /* reservoir */
    2U, /* classes */
    16U, /* bits */
    16U, /* relevance_bits */
    32U, /* log_bits */
    0U, /* log_table_bits */
    NMI_RESCALE, /* overflow */
    NMI_MRMR, /* criterion */
    NMI_LAYOUT_COMPACT, /* layout */
    NMI_SAMPLE_INT16, /* samples */
    1U, /* chance_last */
    0U, /* fit_margins */
    128U, /* calibration_rows */
    NULL, /* edges */
    job_commonest,
};

/* For nmi_device_show, with a size of sizeof job_names. */
static const char job_names[] =
    "vibration" "\0"
    "current" "\0"
    "temperature" "\0"
    "humidity" "\0"
    "ok" "\0"
    "fault";
#endif

#endif
