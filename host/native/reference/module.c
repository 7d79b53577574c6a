/* nibblemi._kernels: the reference's functions, and those of the kernels beneath it. */
#include "functions.h"

#include <stdlib.h>

#include "cpu.h"
#include "search.h"
#include "sparse.h"
#include "tiers.h"

#define MOST_PICKS_A_RUN 64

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
    own_entropies *own;
    counter c;
    if (!PyArg_ParseTuple(args, "O&O&nnO&", as_store, &s, as_logarithms, &logs, &first, &last, as_pointer, &own))
        return NULL;
    if (!counter_init(&c, s, (size_t)s->most_levels * s->classes)) return PyErr_NoMemory();
    Py_BEGIN_ALLOW_THREADS
    for (size_t x = (size_t)first; x < (size_t)last; x++) own[x] = column_entropies(logs, &c, x);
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

FUNCTION(chance_limit)
{
    long long df;
    if (!PyArg_ParseTuple(args, "L", &df)) return NULL;
    return df > 0 ? PyLong_FromLongLong(chance_limit(df)) : PyErr_Format(PyExc_ValueError, "df must be above 0");
}

FUNCTION(tiers)
{
    store *s;
    const logarithms *logs;
    const own_entropies *own;
    if (!PyArg_ParseTuple(args, "O&O&O&", as_store, &s, as_logarithms, &logs, as_pointer, &own)) return NULL;
    PyObject *tiers = PyBytes_FromStringAndSize(NULL, (Py_ssize_t)s->features);
    if (tiers) find_tiers(s, logs, own, (uint8_t *)PyBytes_AsString(tiers));
    return tiers;
}

static void release_search(void *s)
{
    search_free(s);
    free(s);
}

FUNCTION(search)
{
    const logarithms *logs;
    int number;
    matrix features;
    search *s = calloc(1, sizeof *s);
    if (!s) return PyErr_NoMemory();
    if (!PyArg_ParseTuple(args, "O&O&O&idIO&", as_store, &s->store, as_logarithms, &logs, as_pointer, &s->own, &number,
                          &s->now.beta, &s->k, as_matrix, &features)) {
        free(s);
        return NULL;
    }
    s->criterion = criterion_numbered(number);
    s->count = features.rows;
    s->features = malloc((s->count + 1) * sizeof *s->features);
    for (size_t at = 0; s->features && at < s->count; at++)
        s->features[at] = (uint32_t)*(const Py_ssize_t *)item_at(&features, at, 0);
    if (s->criterion && s->features && search_init(s, logs)) return wrap(s, "search", args, release_search);
    release_search(s);
    return criterion_numbered(number) ? PyErr_NoMemory() : PyErr_Format(PyExc_ValueError, "no criterion %d", number);
}

static PyObject *as_tuple(pick p) { return Py_BuildValue("Iddd", p.feature, p.score, p.relevance, p.redundancy); }

FUNCTION(step)
{
    search *s;
    const uint32_t *picks;
    unsigned made;
    Py_ssize_t most_tables;
    bool finished;
    if (!PyArg_ParseTuple(args, "O&O&In", as_search, &s, as_pointer, &picks, &made, &most_tables)) return NULL;
    size_t tables = (size_t)most_tables;
    Py_BEGIN_ALLOW_THREADS
    finished = search_step(s, picks, made, &tables);
    Py_END_ALLOW_THREADS
    if (!finished) Py_RETURN_NONE;
    return s->best ? as_tuple(search_winner(s)) : PyTuple_New(0);
}

FUNCTION(look_ahead)
{
    PyObject *searches;
    unsigned picked;
    search *s;
    guesses likely = {.count = 0};
    if (!PyArg_ParseTuple(args, "O!I", &PyList_Type, &searches, &picked)) return NULL;
    for (Py_ssize_t at = 0; at < PyList_Size(searches); at++) {
        if (!as_search(PyList_GetItem(searches, at), &s)) return NULL;
        search_guess(s, picked, &likely);
    }
    for (Py_ssize_t at = 0; at < PyList_Size(searches) && as_search(PyList_GetItem(searches, at), &s); at++)
        s->likely = likely;
    Py_RETURN_NONE;
}

FUNCTION(run)
{
    search *s;
    uint32_t *picks;
    unsigned made;
    Py_ssize_t most_tables, count = 0;
    double threshold;
    if (!PyArg_ParseTuple(args, "O&O&Ind", as_search, &s, as_pointer, &picks, &made, &most_tables, &threshold))
        return NULL;
    size_t tables = (size_t)most_tables;
    pick found[MOST_PICKS_A_RUN];
    bool held = true;
    Py_BEGIN_ALLOW_THREADS
    while (held && count < MOST_PICKS_A_RUN && made < s->k && search_step(s, picks, made, &tables) && s->best) {
        const pick winner = search_winner(s);
        found[count++] = winner;
        picks[made++] = winner.feature;
        held = !s->criterion->term || store_hold(s->store, winner.feature);
        if (winner.score < threshold) break;
        s->likely.count = 0;
        search_guess(s, winner.feature, &s->likely);
    }
    Py_END_ALLOW_THREADS
    PyObject *list = held ? PyList_New(count) : PyErr_NoMemory();
    for (Py_ssize_t at = 0; list && at < count; at++) {
        PyObject *tuple = as_tuple(found[at]);
        if (!tuple || PyList_SetItem(list, at, tuple) < 0) Py_CLEAR(list);
    }
    return list;
}

static PyMethodDef methods[] = {
    METHOD(logarithms), METHOD(criteria), METHOD(own_entropies), METHOD(batcher), METHOD(entropies),
    METHOD(chance_limit), METHOD(tiers), METHOD(search), METHOD(step), METHOD(look_ahead), METHOD(run), END_OF_METHODS,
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
    if (PyModule_AddFunctions(module, binning_functions) < 0 || PyModule_AddFunctions(module, store_functions) < 0 ||
        PyModule_AddIntMacro(module, PANEL_SLOTS) < 0)
        Py_CLEAR(module);
    return module;
}
