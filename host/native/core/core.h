/* nibblemi._core: the device library, callable from Python. A job's block is a writable buffer that Python owns. */
#ifndef CORE_H
#define CORE_H

#include <Python.h>

#include "nmi_protocol.h"

/* For "O&": fills an nmi_state pointer. The caller's reference to the array keeps the memory alive. */
int as_state(PyObject *block, void *state);

/* Each file's functions. */
extern PyMethodDef call_methods[], node_methods[], column_methods[], device_methods[];

#endif
