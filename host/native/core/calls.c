/* The library's calls that count and rank, one for one. */
#include "core.h"

/* With a block, starts the job in it and gives the status; without, gives the size that it needs. */
static PyObject *configure(PyObject *description, bool holds_edges, Py_buffer *block)
{
    nmi_config config;
    uint32_t rows;
    unsigned long result = block ? NMI_BAD_CONFIG : 0;
    PyObject *copy = PyByteArray_FromObject(description);
    if (!copy) return NULL;
    if (nmi_read_description((uint8_t *)PyByteArray_AsString(copy), (size_t)PyByteArray_Size(copy), &config, &rows)) {
        if (!holds_edges) config.samples = NMI_SAMPLE_CODES;
        result = block ? nmi_init(block->buf, (size_t)block->len, &config) : nmi_ram_bytes(&config);
    }
    Py_DECREF(copy);
    return PyLong_FromUnsignedLong(result);
}

static PyObject *ram_bytes(PyObject *module, PyObject *args)
{
    PyObject *description;
    int holds_edges = false;
    (void)module;
    if (!PyArg_ParseTuple(args, "O|p", &description, &holds_edges)) return NULL;
    return configure(description, holds_edges, NULL);
}

static PyObject *init(PyObject *module, PyObject *args)
{
    Py_buffer block;
    PyObject *description;
    int holds_edges = false;
    (void)module;
    if (!PyArg_ParseTuple(args, "w*O|p", &block, &description, &holds_edges)) return NULL;
    PyObject *status = configure(description, holds_edges, &block);
    PyBuffer_Release(&block);
    return status;
}

static PyObject *push(PyObject *module, PyObject *args)
{
    nmi_state *state;
    Py_buffer codes, labels;
    nmi_status status = NMI_OK;
    (void)module;
    if (!PyArg_ParseTuple(args, "O&y*y*", as_state, &state, &codes, &labels)) return NULL;
    if (codes.len != labels.len * state->features) status = NMI_BAD_ROW;
    Py_BEGIN_ALLOW_THREADS
    for (Py_ssize_t row = 0; row < labels.len && status == NMI_OK; row++)
        status = nmi_push(state, (uint8_t *)codes.buf + row * state->features, ((uint8_t *)labels.buf)[row]);
    Py_END_ALLOW_THREADS
    PyBuffer_Release(&codes);
    PyBuffer_Release(&labels);
    return PyLong_FromLong(status);
}

static PyObject *rank_begin(PyObject *module, PyObject *block)
{
    nmi_state *state;
    (void)module;
    if (!as_state(block, &state)) return NULL;
    nmi_rank_begin(state);
    Py_RETURN_NONE;
}

static PyObject *rank_steps(PyObject *module, PyObject *args)
{
    nmi_state *state;
    long steps;
    nmi_status status = NMI_BUSY;
    (void)module;
    if (!PyArg_ParseTuple(args, "O&l", as_state, &state, &steps)) return NULL;
    Py_BEGIN_ALLOW_THREADS
    while (steps-- > 0 && status == NMI_BUSY) status = nmi_rank_step(state);
    Py_END_ALLOW_THREADS
    return PyLong_FromLong(status);
}

static PyObject *pick(PyObject *module, PyObject *args)
{
    nmi_state *state;
    unsigned short position;
    nmi_pick found;
    (void)module;
    if (!PyArg_ParseTuple(args, "O&H", as_state, &state, &position)) return NULL;
    if (nmi_get_pick(state, position, &found) != NMI_OK) Py_RETURN_NONE;
    return Py_BuildValue("HLklN", found.index, (long long)found.score, (unsigned long)found.relevance,
                         (long)found.redundancy, PyBool_FromLong(found.by_chance));
}

static PyObject *counts(PyObject *module, PyObject *args)
{
    nmi_state *state;
    unsigned short feature, partner;
    nmi_counts table;
    (void)module;
    if (!PyArg_ParseTuple(args, "O&HH", as_state, &state, &feature, &partner)) return NULL;
    if (nmi_get_counts(state, feature, partner, &table) != NMI_OK) Py_RETURN_NONE;
    Py_ssize_t size = (Py_ssize_t)sizeof *table.cells * table.levels[0] * table.levels[1] * table.levels[2];
    return Py_BuildValue("(HHH)BN", table.levels[0], table.levels[1], table.levels[2], table.exponent,
                         PyBytes_FromStringAndSize((const char *)table.cells, size));
}

static PyObject *stuck_levels(PyObject *module, PyObject *block)
{
    nmi_state *state;
    (void)module;
    if (!as_state(block, &state)) return NULL;
    return PyBytes_FromStringAndSize((const char *)NMI_STUCK(state), state->features);
}

static PyObject *class_rows(PyObject *module, PyObject *args)
{
    nmi_state *state;
    unsigned char label;
    (void)module;
    if (!PyArg_ParseTuple(args, "O&b", as_state, &state, &label)) return NULL;
    return PyLong_FromUnsignedLong(nmi_class_rows(state, label));
}

PyMethodDef call_methods[] = {
    {"ram_bytes", ram_bytes, METH_VARARGS, NULL},
    {"init", init, METH_VARARGS, NULL},
    {"push", push, METH_VARARGS, NULL},
    {"rank_begin", rank_begin, METH_O, NULL},
    {"rank_steps", rank_steps, METH_VARARGS, NULL},
    {"pick", pick, METH_VARARGS, NULL},
    {"counts", counts, METH_VARARGS, NULL},
    {"stuck_levels", stuck_levels, METH_O, NULL},
    {"class_rows", class_rows, METH_VARARGS, NULL},
    {NULL, NULL, 0, NULL},
};
