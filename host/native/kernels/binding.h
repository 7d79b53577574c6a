/* What the Python functions of nibblemi._kernels share. _kernels.pyi describes each of them. The module is private:
 * its callers see to types and sizes. */
#ifndef BINDING_H
#define BINDING_H

#include <Python.h>

#include "matrix.h"

#define FUNCTION(name) static PyObject *py_##name(PyObject *Py_UNUSED(module), PyObject *args)
#define METHOD(name) {#name, py_##name, METH_VARARGS, NULL}
#define END_OF_METHODS {NULL, NULL, 0, NULL}

/* For "O&". The arguments of a call keep its arrays alive, so no buffer needs to stay open. */
int as_matrix(PyObject *array, void *out);  /* a matrix, of one or two dimensions */
int as_pointer(PyObject *array, void *out); /* the start of a contiguous array; NULL for None */
int as_store(PyObject *capsule, void *out);

/* Leaves the pointer of a capsule of that name in `out`, as a converter for "O&" does. */
int from_capsule(PyObject *capsule, const char *name, void *out);

/* A capsule that keeps `owners` alive. Frees `pointer` on failure, and takes NULL to mean that memory ran out. */
PyObject *wrap(void *pointer, const char *name, PyObject *owners, void (*release)(void *));

#endif
