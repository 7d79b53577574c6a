#include "functions.h"

#include <stdlib.h>

#include "count.h"
#include "cpu.h"
#include "fill.h"
#include "sparse.h"
#include "table_source.h"

FUNCTION(instruction_sets)
{
    const instruction_set *sets[MOST_SETS];
    const int count = usable_sets(sets);
    const char *wanted = "";
    if (!PyArg_ParseTuple(args, "|s", &wanted)) return NULL;
    PyObject *names = PyTuple_New(count);
    for (int at = 0; names && at < count; at++) {
        if (!strcmp(wanted, sets[at]->name)) chosen_set = sets[at];
        PyTuple_SetItem(names, at, PyUnicode_FromString(sets[at]->name));
    }
    return names;
}

static void release_store(void *s) { store_free(s); }

FUNCTION(store)
{
    matrix levels, labels;
    const uint32_t *weights;
    int by_class;
    sparse_codes sparse = {0};
    if (!PyArg_ParseTuple(args, "O&O&O&p|O&O&O&O&", as_matrix, &levels, as_matrix, &labels, as_pointer, &weights,
                          &by_class, as_pointer, &sparse.starts, as_pointer, &sparse.rows, as_pointer, &sparse.codes,
                          as_pointer, &sparse.usual))
        return NULL;
    store *s = store_new(chosen_set, labels.rows, levels.rows - 2, item_at(&levels, 0, 0), item_at(&labels, 0, 0),
                         weights, by_class, sparse.starts ? &sparse : NULL);
    const unsigned most_levels = s ? s->most_levels : 0;
    return Py_BuildValue("NI", wrap(s, "store", args, release_store), most_levels);
}

FUNCTION(fill)
{
    store *s;
    Py_ssize_t first;
    matrix codes;
    fill_status status;
    if (!PyArg_ParseTuple(args, "O&nO&", as_store, &s, &first, as_matrix, &codes)) return NULL;
    if (codes.rows != s->rows || (size_t)first + codes.columns > s->features + 2)
        return PyErr_Format(PyExc_ValueError, "the codes do not match the labels and levels");
    Py_BEGIN_ALLOW_THREADS
    status = store_fill(s, (size_t)first, &codes);
    Py_END_ALLOW_THREADS
    if (status == CODE_TOO_LARGE) return PyErr_Format(PyExc_ValueError, "a code is not below its level count");
    if (status == FILL_OUT_OF_MEMORY) return PyErr_NoMemory();
    Py_RETURN_NONE;
}

FUNCTION(hold)
{
    store *s;
    Py_ssize_t feature;
    int held;
    if (!PyArg_ParseTuple(args, "O&np", as_store, &s, &feature, &held)) return NULL;
    if (!held)
        store_release(s, (size_t)feature);
    else if (!store_hold(s, (size_t)feature))
        return PyErr_NoMemory();
    Py_RETURN_NONE;
}

typedef struct {
    table_source source;
    counter counter;
} counting_source;

static const uint32_t *count_for_source(table_source *self, size_t x, size_t w, bool split)
{
    counter *c = &((counting_source *)self)->counter;
    count_table(c, x, w, split);
    return c->cells;
}

static void release_source(void *source)
{
    counter_free(&((counting_source *)source)->counter);
    free(source);
}

FUNCTION(table_source)
{
    store *s;
    Py_ssize_t cells;
    if (!PyArg_ParseTuple(args, "O&n", as_store, &s, &cells)) return NULL;
    counting_source *made = malloc(sizeof *made);
    if (!made || !counter_init(&made->counter, s, (size_t)cells)) {
        free(made);
        return PyErr_NoMemory();
    }
    made->source.count = count_for_source;
    return wrap(made, TABLE_SOURCE, args, release_source);
}

PyMethodDef store_functions[] = {
    METHOD(instruction_sets), METHOD(store), METHOD(fill), METHOD(hold), METHOD(table_source), END_OF_METHODS,
};
