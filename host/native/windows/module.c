/* nibblemi._windows: the library's window features and classifiers, over many windows; and growing trees.
 * Private: its callers pass contiguous arrays of the types in _windows.pyi, and windows that lie within the samples. */
#define PY_SSIZE_T_CLEAN
#include <Python.h>
#include <string.h>

#include "cart.h"
#include "nibblemi_window.h"

/* Every accumulator of one channel. */
typedef struct {
    int32_t sum;
    int64_t squares;
    nmi_window_limits limits;
    nmi_window_sides sides;
    nmi_window_steps steps;
    nmi_window_quarters quarters;
    nmi_window_powers powers;
    nmi_window_tone tone;
    int32_t levels[NMI_WINDOW_BANDS];
} accumulators;

/* The features of one channel: a name, how many there are of it, and the value of the i-th. */
#define FEATURES(ROW)                                                    \
    ROW("mean", 1, nmi_window_mean(w.sum, length))                       \
    ROW("std", 1, nmi_window_std(w.squares, w.sum, length))              \
    ROW("min", 1, nmi_window_min(&w.limits))                             \
    ROW("max", 1, nmi_window_max(&w.limits))                             \
    ROW("range", 1, nmi_window_range(&w.limits))                         \
    ROW("rms", 1, nmi_window_rms(w.squares, length))                     \
    ROW("crossings", 1, nmi_window_crossings(&w.sides))                  \
    ROW("band", NMI_WINDOW_BANDS, nmi_window_band(w.levels[i], frames))  \
    ROW("peak", 1, nmi_window_peak(&w.tone))                             \
    ROW("quarter", 4, nmi_window_quarter(&w.quarters, w.sum, length, i)) \
    ROW("centred", 4, nmi_window_centred(&w.quarters, w.sum, length, i)) \
    ROW("step", 1, nmi_window_step(&w.steps, length))                    \
    ROW("max_step", 1, nmi_window_max_step(&w.steps))                    \
    ROW("skew", 1, nmi_window_skew(&w.powers, length))                   \
    ROW("kurtosis", 1, nmi_window_kurtosis(&w.powers, length))

static void add_samples(accumulators *w, const int16_t *samples, uint16_t length) {
    for (uint16_t at = 0; at < length; at++) {
        int16_t sample = samples[at];
        nmi_window_add_sum(&w->sum, sample);
        nmi_window_add_product(&w->squares, sample, sample);
        nmi_window_add_limits(&w->limits, sample);
        nmi_window_add_sides(&w->sides, sample, w->sum, at);
        nmi_window_add_steps(&w->steps, sample, at);
        nmi_window_add_quarters(&w->quarters, w->sum, at, length);
        nmi_window_add_powers(&w->powers, sample, at);
    }
}

static void add_frames(accumulators *w, const int16_t *samples, uint16_t length) {
    uint16_t frame_length = nmi_window_frame_length(length);
    uint16_t size = nmi_window_frame_size(length);
    int16_t frame[NMI_WINDOW_TURN];
    for (uint16_t done = 0; done < nmi_window_frames(length); done++) {
        memcpy(frame, samples + done * frame_length, frame_length * sizeof *frame);
        int32_t gain = nmi_window_transform(frame, frame_length, size);
        for (uint8_t band = 0; band < NMI_WINDOW_BANDS; band++)
            nmi_window_add_band(&w->levels[band], frame, size, gain, band);
        nmi_window_add_tone(&w->tone, frame, size, gain);
    }
}

/* Returns the place after the last feature. */
static int32_t *write_features(const int16_t *samples, uint16_t length, int with_spectrum, int32_t *out) {
    accumulators w = {0};
    uint16_t frames = nmi_window_frames(length);
    add_samples(&w, samples, length);
    if (with_spectrum) add_frames(&w, samples, length);
#define WRITE(name, count, value) \
    for (uint8_t i = 0; i < (count); i++) *out++ = (value);
    FEATURES(WRITE)
    return out;
}

static int32_t correlation(const int16_t *first, const int16_t *second, uint16_t length) {
    int64_t products = 0, first_squares = 0, second_squares = 0;
    int32_t first_sum = 0, second_sum = 0;
    for (uint16_t at = 0; at < length; at++) {
        nmi_window_add_sum(&first_sum, first[at]);
        nmi_window_add_sum(&second_sum, second[at]);
        nmi_window_add_product(&first_squares, first[at], first[at]);
        nmi_window_add_product(&second_squares, second[at], second[at]);
        nmi_window_add_product(&products, first[at], second[at]);
    }
    return nmi_window_correlation(products, first_squares, first_sum, second_squares, second_sum, length);
}

static PyObject *release(Py_buffer *buffers, int count) {
    while (count--) PyBuffer_Release(buffers + count);
    Py_RETURN_NONE;
}

#define ITEMS(buffer, type) ((size_t)(buffer).len / sizeof(type))

static PyObject *features(PyObject *Py_UNUSED(module), PyObject *arguments) {
    enum { SAMPLES, LENGTHS, OUT, BUFFERS };
    Py_buffer b[BUFFERS];
    int with_spectrum;
    if (!PyArg_ParseTuple(arguments, "y*y*pw*", b + SAMPLES, b + LENGTHS, &with_spectrum, b + OUT)) return NULL;
    const int16_t *samples = b[SAMPLES].buf;
    const uint16_t *lengths = b[LENGTHS].buf;
    int32_t *out = b[OUT].buf;
    Py_BEGIN_ALLOW_THREADS
    for (size_t window = 0; window < ITEMS(b[LENGTHS], uint16_t); window++) {
        out = write_features(samples, lengths[window], with_spectrum, out);
        samples += lengths[window];
    }
    Py_END_ALLOW_THREADS
    return release(b, BUFFERS);
}

static PyObject *correlations(PyObject *Py_UNUSED(module), PyObject *arguments) {
    enum { FIRST, SECOND, LENGTHS, OUT, BUFFERS };
    Py_buffer b[BUFFERS];
    if (!PyArg_ParseTuple(arguments, "y*y*y*w*", b + FIRST, b + SECOND, b + LENGTHS, b + OUT)) return NULL;
    const int16_t *first = b[FIRST].buf, *second = b[SECOND].buf;
    const uint16_t *lengths = b[LENGTHS].buf;
    int32_t *out = b[OUT].buf;
    size_t start = 0;
    Py_BEGIN_ALLOW_THREADS
    for (size_t window = 0; window < ITEMS(b[LENGTHS], uint16_t); window++) {
        out[window] = correlation(first + start, second + start, lengths[window]);
        start += lengths[window];
    }
    Py_END_ALLOW_THREADS
    return release(b, BUFFERS);
}

static PyObject *inputs(PyObject *Py_UNUSED(module), PyObject *arguments) {
    enum { VALUES, CENTRES, SHIFTS, OUT, BUFFERS };
    Py_buffer b[BUFFERS];
    if (!PyArg_ParseTuple(arguments, "y*y*y*w*", b + VALUES, b + CENTRES, b + SHIFTS, b + OUT)) return NULL;
    const int32_t *values = b[VALUES].buf, *centres = b[CENTRES].buf;
    const uint8_t *shifts = b[SHIFTS].buf;
    int16_t *out = b[OUT].buf;
    size_t count = ITEMS(b[SHIFTS], uint8_t);
    size_t rows = count ? ITEMS(b[OUT], int16_t) / count : 0;
    for (size_t j = 0; j < count; j++)
        for (size_t row = 0; row < rows; row++) *out++ = nmi_model_input(*values++, centres[j], shifts[j]);
    return release(b, BUFFERS);
}

static PyObject *linear(PyObject *Py_UNUSED(module), PyObject *arguments) {
    enum { INPUTS, WEIGHTS, BIASES, OUT, BUFFERS };
    Py_buffer b[BUFFERS];
    unsigned char count;
    if (!PyArg_ParseTuple(arguments, "y*by*y*w*", b + INPUTS, &count, b + WEIGHTS, b + BIASES, b + OUT)) return NULL;
    const int16_t *rows = b[INPUTS].buf;
    uint8_t classes = (uint8_t)ITEMS(b[BIASES], int32_t), *out = b[OUT].buf;
    Py_BEGIN_ALLOW_THREADS
    for (size_t row = 0; row < ITEMS(b[OUT], uint8_t); row++)
        out[row] = (uint8_t)nmi_model_linear(rows + row * count, count, b[WEIGHTS].buf, b[BIASES].buf, classes);
    Py_END_ALLOW_THREADS
    return release(b, BUFFERS);
}

static PyObject *tree(PyObject *Py_UNUSED(module), PyObject *arguments) {
    enum { INPUTS, TESTS, OUT, BUFFERS };
    Py_buffer b[BUFFERS];
    unsigned char count;
    if (!PyArg_ParseTuple(arguments, "y*by*w*", b + INPUTS, &count, b + TESTS, b + OUT)) return NULL;
    const int16_t *rows = b[INPUTS].buf;
    uint8_t *out = b[OUT].buf;
    Py_BEGIN_ALLOW_THREADS
    for (size_t row = 0; row < ITEMS(b[OUT], uint8_t); row++)
        out[row] = (uint8_t)nmi_model_tree(rows + row * count, b[TESTS].buf);
    Py_END_ALLOW_THREADS
    return release(b, BUFFERS);
}

static PyObject *grow_tree(PyObject *Py_UNUSED(module), PyObject *arguments) {
    enum { VALUES, ORDER, LABELS, NODES, BUFFERS };
    Py_buffer b[BUFFERS];
    if (!PyArg_ParseTuple(arguments, "y*y*y*w*", b + VALUES, b + ORDER, b + LABELS, b + NODES)) return NULL;
    size_t rows = ITEMS(b[LABELS], uint8_t);
    cart_data data = {b[VALUES].buf, b[ORDER].buf, b[LABELS].buf, rows, ITEMS(b[VALUES], int16_t) / rows};
    size_t count;
    Py_BEGIN_ALLOW_THREADS
    count = cart_grow(&data, b[NODES].buf, ITEMS(b[NODES], cart_node));
    Py_END_ALLOW_THREADS
    Py_DECREF(release(b, BUFFERS));
    return count ? PyLong_FromSize_t(count) : PyErr_NoMemory();
}

static PyObject *columns(PyObject *Py_UNUSED(module), PyObject *Py_UNUSED(arguments)) {
#define FORMAT(name, count, value) "si"
#define NAME_AND_COUNT(name, count, value) , name, (int)(count)
    return Py_BuildValue("{" FEATURES(FORMAT) "}" FEATURES(NAME_AND_COUNT));
}

static PyObject *framing(PyObject *Py_UNUSED(module), PyObject *arguments) {
    unsigned short length;
    if (!PyArg_ParseTuple(arguments, "H", &length)) return NULL;
    return Py_BuildValue("iii", nmi_window_frames(length), nmi_window_frame_length(length),
                         nmi_window_frame_size(length));
}

static PyMethodDef methods[] = {
    {"features", features, METH_VARARGS, "All features of one channel, for windows that lie end to end."},
    {"correlations", correlations, METH_VARARGS, "The correlation of two channels in each window."},
    {"columns", columns, METH_NOARGS, "What `features` writes for a window: each name, and how many values it has."},
    {"framing", framing, METH_VARARGS, "The spectrum's frames in a window, their length, and their buffer's size."},
    {"inputs", inputs, METH_VARARGS, "Features as a model's int16 inputs, one column after another."},
    {"linear", linear, METH_VARARGS, "A linear model's class for each row of inputs."},
    {"tree", tree, METH_VARARGS, "A tree's class for each row of inputs."},
    {"grow_tree", grow_tree, METH_VARARGS, "Fills nodes as cart.h describes, and returns their number."},
    {NULL, NULL, 0, NULL},
};

static PyModuleDef definition = {PyModuleDef_HEAD_INIT, .m_name = "nibblemi._windows", .m_methods = methods};

PyMODINIT_FUNC PyInit__windows(void) {
    PyObject *module = PyModule_Create(&definition);
    if (module && (PyModule_AddIntConstant(module, "MAX_LENGTH", NMI_WINDOW_MAX_LENGTH) < 0 ||
                   PyModule_AddIntConstant(module, "FRACTION_BITS", NMI_WINDOW_FRACTION_BITS) < 0))
        Py_CLEAR(module);
    return module;
}
