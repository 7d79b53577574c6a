/* nibblemi._kernels: the reference's functions, and those of the kernels beneath it. */
#include "functions.h"

#include <stdlib.h>

#include "cpu.h"
#include "search.h"

static int as_logarithms(PyObject *capsule, void *out) { return from_capsule(capsule, "logarithms", out); }
static int as_search(PyObject *capsule, void *out) { return from_capsule(capsule, "search", out); }
static int as_batcher(PyObject *capsule, void *out) { return from_capsule(capsule, "batcher", out); }

FUNCTION(logarithms)
{
    store *s;
    if (!PyArg_ParseTuple(args, "O&", as_store, &s)) return NULL;
    logarithms *logs = malloc(sizeof *logs);
    if (!logs) return PyErr_NoMemory();
    logarithms_init(logs, s->total);
    const double unit = logs->unit;
    return Py_BuildValue("Nd", wrap(logs, "logarithms", args, free), unit);
}

FUNCTION(criteria)
{
    if (!PyArg_ParseTuple(args, "")) return NULL;
    PyObject *rows = PyList_New(0);
    for (const criterion *c = criteria; rows && c < criteria + criterion_count; c++) {
        PyObject *row = Py_BuildValue("siii", c->name, c->number, c->term != NULL, c->by_class);
        if (!row || PyList_Append(rows, row) < 0) Py_CLEAR(rows);
        Py_XDECREF(row);
    }
    return rows;
}

FUNCTION(own_entropies)
{
    store *s;
    const logarithms *logs;
    Py_ssize_t first, last;
    entropy *plain, *with_class;
    uint8_t *levels_seen;
    counter c;
    if (!PyArg_ParseTuple(args, "O&O&nnO&O&O&", as_store, &s, as_logarithms, &logs, &first, &last, as_pointer, &plain,
                          as_pointer, &with_class, as_pointer, &levels_seen))
        return NULL;
    if (!counter_init(&c, s, (size_t)s->most_levels * s->classes)) return PyErr_NoMemory();
    Py_BEGIN_ALLOW_THREADS
    for (size_t x = (size_t)first; x < (size_t)last; x++)
        plain[x] = own_entropy(logs, &c, x, &with_class[x], &levels_seen[x]);
    Py_END_ALLOW_THREADS
    counter_free(&c);
    Py_RETURN_NONE;
}

static void release_batcher(void *b)
{
    batcher_free(b);
    free(b);
}

FUNCTION(batcher)
{
    store *s;
    const logarithms *logs;
    matrix features;
    if (!PyArg_ParseTuple(args, "O&O&O&", as_store, &s, as_logarithms, &logs, as_matrix, &features)) return NULL;
    batcher *b = calloc(1, sizeof *b);
    if (b && !batcher_init(b, s, logs, s->by_class, item_at(&features, 0, 0), features.rows)) {
        release_batcher(b);
        return PyErr_NoMemory();
    }
    return wrap(b, "batcher", args, release_batcher);
}

FUNCTION(entropies)
{
    batcher *b;
    Py_ssize_t partner, first;
    joint_entropies *out;
    if (!PyArg_ParseTuple(args, "O&nnO&", as_batcher, &b, &partner, &first, as_pointer, &out)) return NULL;
    Py_BEGIN_ALLOW_THREADS
    batcher_scan(b, (uint32_t)partner, (size_t)first, out);
    Py_END_ALLOW_THREADS
    Py_RETURN_NONE;
}

static void release_search(void *s)
{
    search_free(s);
    free(s);
}

FUNCTION(search)
{
    store *codes;
    const logarithms *logs;
    search setup = {0};
    int number;
    matrix features;
    if (!PyArg_ParseTuple(args, "O&O&idIO&O&O&", as_store, &codes, as_logarithms, &logs, &number, &setup.now.beta,
                          &setup.k, as_pointer, &setup.own, as_pointer, &setup.with_class, as_matrix, &features))
        return NULL;
    setup.criterion = criterion_numbered(number);
    if (!setup.criterion) return PyErr_Format(PyExc_ValueError, "no criterion has the number %d", number);
    search *s = malloc(sizeof *s);
    if (!s) return PyErr_NoMemory();
    *s = setup;
    if (search_init(s, codes, logs, item_at(&features, 0, 0), features.rows))
        return wrap(s, "search", args, release_search);
    release_search(s);
    return PyErr_NoMemory();
}

FUNCTION(step)
{
    search *s;
    const uint32_t *picks;
    unsigned made;
    Py_ssize_t tables;
    bool finished;
    if (!PyArg_ParseTuple(args, "O&O&In", as_search, &s, as_pointer, &picks, &made, &tables)) return NULL;
    Py_BEGIN_ALLOW_THREADS
    finished = search_step(s, picks, made, (size_t)tables);
    Py_END_ALLOW_THREADS
    if (!finished) Py_RETURN_NONE;
    if (!s->best) return PyTuple_New(0);
    return Py_BuildValue("Iddd", s->best->feature, s->best_score, s->best->tally.relevance, search_redundancy(s));
}

static PyMethodDef methods[] = {
    METHOD(logarithms), METHOD(criteria), METHOD(own_entropies), METHOD(batcher),
    METHOD(entropies),  METHOD(search),   METHOD(step),          END_OF_METHODS,
};

static PyModuleDef definition = {PyModuleDef_HEAD_INIT, "nibblemi._kernels", NULL, 0, methods, NULL, NULL, NULL, NULL};

PyMODINIT_FUNC PyInit__kernels(void)
{
    const instruction_set *sets[MOST_SETS];
    usable_sets(sets);
    chosen_set = sets[0];
    panels_init();
    PyObject *module = PyModule_Create(&definition);
    if (!module) return NULL;
    if (PyModule_AddFunctions(module, binning_functions) < 0 || PyModule_AddFunctions(module, store_functions) < 0)
        Py_CLEAR(module);
    return module;
}
