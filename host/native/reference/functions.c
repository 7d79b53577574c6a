/* The reference's part of nibblemi._kernels. */
#include "binding.h"
#include "search.h"

#include <stdlib.h>

static int as_logarithms(PyObject *capsule, void *out)
{
    return (*(logarithms **)out = PyCapsule_GetPointer(capsule, "logarithms")) != NULL;
}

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

FUNCTION(entropies)
{
    store *s;
    const logarithms *logs;
    Py_ssize_t first, last, partner;
    entropy *plain, *with_class;
    counter c;
    if (!PyArg_ParseTuple(args, "O&O&nnnO&O&", as_store, &s, as_logarithms, &logs, &first, &last, &partner, as_pointer,
                          &plain, as_pointer, &with_class))
        return NULL;
    if (!counter_init(&c, s, (size_t)s->most_levels * s->classes)) return PyErr_NoMemory();
    Py_BEGIN_ALLOW_THREADS
    for (size_t x = (size_t)first; x < (size_t)last; x++)
        plain[x] = joint_entropy(logs, &c, x, (size_t)partner, with_class ? &with_class[x] : NULL);
    Py_END_ALLOW_THREADS
    counter_free(&c);
    Py_RETURN_NONE;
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

static void release_search(void *pointer)
{
    search *s = pointer;
    counter_free(&s->counter);
    free(s->candidates);
    free(s);
}

FUNCTION(search)
{
    store *codes;
    search setup = {0}, *s;
    int number;
    matrix features;
    if (!PyArg_ParseTuple(args, "O&O&idO&O&O&", as_store, &codes, as_logarithms, &setup.logs, &number, &setup.now.beta,
                          as_pointer, &setup.own, as_pointer, &setup.with_class, as_matrix, &features))
        return NULL;
    setup.criterion = criterion_numbered(number);
    if (!setup.criterion) return PyErr_Format(PyExc_ValueError, "no criterion has the number %d", number);
    if (!(s = malloc(sizeof *s))) return PyErr_NoMemory();
    *s = setup;
    s->count = features.rows;
    if (!(s->candidates = calloc(s->count + 1, sizeof(candidate))) || !counter_init(&s->counter, codes, 0)) {
        release_search(s);
        return PyErr_NoMemory();
    }
    search_start(s, (const uint32_t *)features.first);
    return wrap(s, "search", args, release_search);
}

FUNCTION(step)
{
    PyObject *capsule;
    const uint32_t *picks;
    unsigned made;
    Py_ssize_t tables;
    bool finished;
    if (!PyArg_ParseTuple(args, "OO&In", &capsule, as_pointer, &picks, &made, &tables)) return NULL;
    search *s = PyCapsule_GetPointer(capsule, "search");
    if (!s) return NULL;
    Py_BEGIN_ALLOW_THREADS
    finished = search_step(s, picks, made, (size_t)tables);
    Py_END_ALLOW_THREADS
    if (!finished) Py_RETURN_NONE;
    if (!s->best) return PyTuple_New(0);
    return Py_BuildValue("Iddd", s->best->feature, s->best_score, s->best->tally.relevance, search_redundancy(s));
}
