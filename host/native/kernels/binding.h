/* What the files of nibblemi._kernels share. The module is private: its Python callers see to types and sizes. */
#ifndef BINDING_H
#define BINDING_H

#include <Python.h>

#include "binning.h"
#include "store.h"

extern const instruction_set *chosen_set;

/* For "O&". The arguments of a call keep its arrays alive, so no buffer needs to stay open. */
int as_matrix(PyObject *array, void *out);  /* a matrix, of one or two dimensions */
int as_pointer(PyObject *array, void *out); /* the start of a contiguous array; NULL for None */
int as_store(PyObject *capsule, void *out);

/* A capsule that keeps `owners` alive. Frees `pointer` on failure. */
PyObject *wrap(void *pointer, const char *name, PyObject *owners, void (*release)(void *));

#define FUNCTION(name) PyObject *py_##name(PyObject *Py_UNUSED(module), PyObject *args)

/* ../reference/functions.c */
FUNCTION(logarithms);
FUNCTION(own_entropies);
FUNCTION(entropies);
FUNCTION(criteria);
FUNCTION(search);
FUNCTION(step);

#endif
