/* The library's calls for a node in the field, each over many rows. */
#include "core.h"

#include <string.h>

static Py_ssize_t raw_row_bytes(const nmi_state *state)
{
    return (Py_ssize_t)state->features * nmi_sample_bytes(state->samples);
}

static PyObject *quantise(PyObject *module, PyObject *args)
{
    nmi_state *state;
    Py_buffer samples, codes;
    (void)module;
    if (!PyArg_ParseTuple(args, "O&y*w*", as_state, &state, &samples, &codes)) return NULL;
    const Py_ssize_t rows = codes.len / state->features, row_bytes = raw_row_bytes(state);
    nmi_status status = samples.len == rows * row_bytes ? NMI_OK : NMI_BAD_ROW;
    Py_BEGIN_ALLOW_THREADS
    for (Py_ssize_t row = 0; row < rows && status == NMI_OK; row++)
        status = nmi_quantise(state, (char *)samples.buf + row * row_bytes,
                              (uint8_t *)codes.buf + row * state->features);
    Py_END_ALLOW_THREADS
    PyBuffer_Release(&samples);
    PyBuffer_Release(&codes);
    return PyLong_FromLong(status);
}

static PyObject *calibrating(PyObject *module, PyObject *block)
{
    nmi_state *state;
    (void)module;
    return as_state(block, &state) ? PyBool_FromLong(nmi_calibrating(state)) : NULL;
}

static PyObject *calibrate_push(PyObject *module, PyObject *args)
{
    nmi_state *state;
    Py_buffer samples;
    (void)module;
    if (!PyArg_ParseTuple(args, "O&y*", as_state, &state, &samples)) return NULL;
    const Py_ssize_t row_bytes = raw_row_bytes(state);
    nmi_status status = row_bytes && samples.len % row_bytes == 0 ? NMI_OK : NMI_BAD_ROW;
    for (Py_ssize_t at = 0; at < samples.len && status == NMI_OK; at += row_bytes)
        status = nmi_calibrate_push(state, (char *)samples.buf + at);
    PyBuffer_Release(&samples);
    return PyLong_FromLong(status);
}

static PyObject *calibrate_end(PyObject *module, PyObject *block)
{
    nmi_state *state;
    (void)module;
    return as_state(block, &state) ? PyLong_FromLong(nmi_calibrate_end(state)) : NULL;
}

static PyObject *predict(PyObject *module, PyObject *args)
{
    nmi_state *state;
    Py_buffer codes, labels, margins;
    nmi_prediction prediction = {0, 0};
    (void)module;
    if (!PyArg_ParseTuple(args, "O&y*w*w*", as_state, &state, &codes, &labels, &margins)) return NULL;
    const bool sizes_match = codes.len == labels.len * state->features && margins.len == 4 * labels.len;
    nmi_status status = sizes_match ? NMI_OK : NMI_BAD_ROW;
    Py_BEGIN_ALLOW_THREADS
    for (Py_ssize_t row = 0; row < labels.len && status == NMI_OK; row++) {
        status = nmi_predict(state, (uint8_t *)codes.buf + row * state->features, &prediction);
        ((uint8_t *)labels.buf)[row] = prediction.label;
        ((uint32_t *)margins.buf)[row] = prediction.margin;
    }
    Py_END_ALLOW_THREADS
    PyBuffer_Release(&codes);
    PyBuffer_Release(&labels);
    PyBuffer_Release(&margins);
    return PyLong_FromLong(status);
}

static PyObject *crowding(PyObject *module, PyObject *args)
{
    nmi_state *state;
    unsigned short feature;
    (void)module;
    if (!PyArg_ParseTuple(args, "O&H", as_state, &state, &feature)) return NULL;
    return PyLong_FromLong(nmi_crowding(state, feature));
}

static PyObject *saved_bytes(PyObject *module, PyObject *block)
{
    nmi_state *state;
    (void)module;
    return as_state(block, &state) ? PyLong_FromUnsignedLong(nmi_saved_bytes(state)) : NULL;
}

static bool write_piece(void *target, uint32_t offset, const uint8_t *bytes, size_t size)
{
    memcpy((char *)target + offset, bytes, size);
    return true;
}

static PyObject *save(PyObject *module, PyObject *args)
{
    nmi_state *state;
    unsigned long number;
    (void)module;
    if (!PyArg_ParseTuple(args, "O&k", as_state, &state, &number)) return NULL;
    PyObject *saved = PyBytes_FromStringAndSize(NULL, nmi_saved_bytes(state));
    if (!saved || nmi_save(state, (uint32_t)number, write_piece, PyBytes_AsString(saved)) == NMI_OK) return saved;
    Py_DECREF(saved);
    return PyErr_Format(PyExc_ValueError, "this job cannot be saved");
}

static bool read_piece(void *buffer, uint32_t offset, uint8_t *bytes, size_t size)
{
    const Py_buffer *source = buffer;
    if (offset + size > (size_t)source->len) return false;
    memcpy(bytes, (const char *)source->buf + offset, size);
    return true;
}

static PyObject *resume(PyObject *module, PyObject *args)
{
    nmi_state *state;
    Py_buffer saved;
    (void)module;
    if (!PyArg_ParseTuple(args, "O&y*", as_state, &state, &saved)) return NULL;
    const nmi_status status = nmi_resume(state, read_piece, &saved);
    PyBuffer_Release(&saved);
    return PyLong_FromLong(status);
}

PyMethodDef node_methods[] = {
    {"quantise", quantise, METH_VARARGS, NULL},
    {"calibrating", calibrating, METH_O, NULL},
    {"calibrate_push", calibrate_push, METH_VARARGS, NULL},
    {"calibrate_end", calibrate_end, METH_O, NULL},
    {"predict", predict, METH_VARARGS, NULL},
    {"crowding", crowding, METH_VARARGS, NULL},
    {"saved_bytes", saved_bytes, METH_O, NULL},
    {"save", save, METH_VARARGS, NULL},
    {"resume", resume, METH_VARARGS, NULL},
    {NULL, NULL, 0, NULL},
};
