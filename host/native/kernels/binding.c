#include "binding.h"

int as_matrix(PyObject *array, void *out)
{
    Py_buffer view;
    if (PyObject_GetBuffer(array, &view, PyBUF_RECORDS_RO) < 0) return 0;
    matrix m = {view.buf, (size_t)view.shape[0], 1, view.strides[0], 0, (size_t)view.itemsize, 0};
    m.type = view.format[strlen(view.format) - 1];
    if (view.ndim == 2) {
        m.columns = (size_t)view.shape[1];
        m.column_step = view.strides[1];
    }
    *(matrix *)out = m;
    PyBuffer_Release(&view);
    return 1;
}

int as_pointer(PyObject *array, void *out)
{
    Py_buffer view = {0};
    if (array != Py_None && PyObject_GetBuffer(array, &view, PyBUF_SIMPLE) < 0) return 0;
    memcpy(out, &view.buf, sizeof view.buf);
    PyBuffer_Release(&view);
    return 1;
}

int from_capsule(PyObject *capsule, const char *name, void *out)
{
    void *pointer = PyCapsule_GetPointer(capsule, name);
    memcpy(out, &pointer, sizeof pointer);
    return pointer != NULL;
}

int as_store(PyObject *capsule, void *out) { return from_capsule(capsule, "store", out); }

typedef struct {
    PyObject *owners;
    void (*release)(void *);
} keeping;

static void unwrap(PyObject *capsule)
{
    keeping *kept = PyCapsule_GetContext(capsule);
    kept->release(PyCapsule_GetPointer(capsule, PyCapsule_GetName(capsule)));
    Py_DECREF(kept->owners);
    PyMem_Free(kept);
}

PyObject *wrap(void *pointer, const char *name, PyObject *owners, void (*release)(void *))
{
    keeping *kept = pointer ? PyMem_Malloc(sizeof *kept) : NULL;
    PyObject *capsule = kept ? PyCapsule_New(pointer, name, unwrap) : NULL;
    if (!capsule) {
        if (pointer) release(pointer);
        PyMem_Free(kept);
        return PyErr_NoMemory();
    }
    *kept = (keeping){Py_NewRef(owners), release};
    PyCapsule_SetContext(capsule, kept);
    return capsule;
}
