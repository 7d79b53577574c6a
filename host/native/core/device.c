/* The firmware's command handler, in this process. */
#include "core.h"

#define CAPSULE "nibblemi.device"

typedef struct {
    nmi_device device;
    char board[33];
    uint8_t *frame;
    void *memory;
    int sends_more;  /* whether the firmware calls nmi_device_more */
    PyObject *shown; /* keeps a live job's block and names alive */
} simulated;

static void destroy(simulated *self)
{
    PyMem_Free(self->frame);
    PyMem_Free(self->memory);
    Py_XDECREF(self->shown);
    PyMem_Free(self);
}

static void release(PyObject *capsule)
{
    destroy(PyCapsule_GetPointer(capsule, CAPSULE));
}

static PyObject *device_new(PyObject *module, PyObject *args)
{
    const char *board;
    Py_ssize_t ram, frame;
    (void)module;
    if (!PyArg_ParseTuple(args, "snn", &board, &ram, &frame)) return NULL;
    if (ram < 0 || (size_t)ram > NMI_MAX_RAM || frame < (Py_ssize_t)NMI_MIN_FRAME || frame > UINT16_MAX)
        return PyErr_Format(PyExc_ValueError, "ram must be at most %lu, and frame from %u to 65535",
                            NMI_MAX_RAM, NMI_MIN_FRAME);

    simulated *self = PyMem_Calloc(1, sizeof *self);
    if (!self) return PyErr_NoMemory();
    self->frame = PyMem_Malloc((size_t)frame);
    self->memory = PyMem_Malloc((size_t)ram);
    PyObject *capsule = self->frame && self->memory ? PyCapsule_New(self, CAPSULE, release) : PyErr_NoMemory();
    if (!capsule) {
        destroy(self);
        return NULL;
    }
    PyOS_snprintf(self->board, sizeof self->board, "%s", board);
    nmi_device_init(&self->device, self->board, self->frame, (uint16_t)frame, self->memory, (size_t)ram);
    return capsule;
}

static PyObject *device_show(PyObject *module, PyObject *args)
{
    PyObject *capsule, *names;
    nmi_state *state;
    int sends_more = true;
    (void)module;
    if (!PyArg_ParseTuple(args, "OO&S|p", &capsule, as_state, &state, &names, &sends_more)) return NULL;
    simulated *self = PyCapsule_GetPointer(capsule, CAPSULE);
    if (!self) return NULL;
    Py_XDECREF(self->shown);
    self->shown = PyTuple_GetSlice(args, 1, 3);
    if (!self->shown) return NULL;
    self->sends_more = sends_more;
    nmi_device_show(&self->device, state, PyBytes_AsString(names), (size_t)PyBytes_Size(names));
    Py_RETURN_NONE;
}

static PyObject *device_feed(PyObject *module, PyObject *args)
{
    PyObject *capsule;
    Py_buffer input;
    (void)module;
    if (!PyArg_ParseTuple(args, "Oy*", &capsule, &input)) return NULL;
    simulated *self = PyCapsule_GetPointer(capsule, CAPSULE);
    PyObject *output = self ? PyBytes_FromString("") : NULL;
    for (Py_ssize_t at = 0; output && at < input.len; at++) {
        uint16_t length = nmi_device_feed(&self->device, ((uint8_t *)input.buf)[at]);
        for (; length && output; length = self->sends_more ? nmi_device_more(&self->device) : 0)
            PyBytes_ConcatAndDel(&output, PyBytes_FromStringAndSize((char *)self->frame, length));
    }
    PyBuffer_Release(&input);
    return output;
}

PyMethodDef device_methods[] = {
    {"device_new", device_new, METH_VARARGS, NULL},
    {"device_show", device_show, METH_VARARGS, NULL},
    {"device_feed", device_feed, METH_VARARGS, NULL},
    {NULL, NULL, 0, NULL},
};
