#include "core.h"

int as_state(PyObject *block, void *state)
{
    Py_buffer view;
    if (PyObject_GetBuffer(block, &view, PyBUF_WRITABLE) < 0) return 0;
    bool whole = (size_t)view.len >= sizeof(nmi_state) && (size_t)view.len >= nmi_block_bytes(view.buf);
    *(nmi_state **)state = view.buf;
    PyBuffer_Release(&view);
    if (!whole) PyErr_SetString(PyExc_ValueError, "not a job's block");
    return whole;
}
