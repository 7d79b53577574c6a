/* nibblemi._kernels. _kernels.pyi describes each function. */
#include "binding.h"

#include <stdlib.h>

#include "table_source.h"

#if defined(X86_64) && !defined(__GNUC__)
#include <windows.h>
#endif

const instruction_set *chosen_set;

/* Fills `sets` with those that this CPU runs, the fastest first, and returns how many. */
static int usable_sets(const instruction_set **sets)
{
    int count = 0;
#if defined(X86_64) && defined(__GNUC__)
    if (__builtin_cpu_supports("avx512vpopcntdq") && __builtin_cpu_supports("avx512bw") &&
        __builtin_cpu_supports("avx512vl") && __builtin_cpu_supports("avx512dq"))
        sets[count++] = &avx512_set;
    if (__builtin_cpu_supports("avx2")) sets[count++] = &avx2_set;
#elif defined(X86_64)
    if (IsProcessorFeaturePresent(PF_AVX2_INSTRUCTIONS_AVAILABLE)) sets[count++] = &avx2_set;
#endif
    sets[count++] = &portable_set;
    return count;
}

static FUNCTION(instruction_sets)
{
    const instruction_set *sets[3];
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

int as_matrix(PyObject *array, void *out)
{
    Py_buffer view;
    if (PyObject_GetBuffer(array, &view, PyBUF_RECORDS_RO) < 0) return 0;
    const bool flat = view.ndim == 1;
    *(matrix *)out = (matrix){view.buf, (size_t)view.shape[0], flat ? 1 : (size_t)view.shape[1],
                              view.strides[0], flat ? 0 : view.strides[1], (size_t)view.itemsize,
                              view.format[strlen(view.format) - 1]};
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

int as_store(PyObject *capsule, void *out) { return (*(store **)out = PyCapsule_GetPointer(capsule, "store")) != NULL; }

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

static uint8_t *column_of(const matrix *m, size_t j) { return (uint8_t *)m->first + (ptrdiff_t)j * m->column_step; }

static FUNCTION(transpose)
{
    matrix in, out;
    if (!PyArg_ParseTuple(args, "O&O&", as_matrix, &in, as_matrix, &out)) return NULL;
    Py_BEGIN_ALLOW_THREADS
    transpose_bytes(&in, column_of(&out, 0), (size_t)out.column_step);
    Py_END_ALLOW_THREADS
    Py_RETURN_NONE;
}

static FUNCTION(cut_sorted)
{
    matrix values, counts;
    const int64_t *starts, *ends;
    unsigned bins;
    int equal_width;
    double *edges;
    bool *has_missing;
    if (!PyArg_ParseTuple(args, "O&O&O&IpO&O&O&", as_matrix, &values, as_pointer, &starts, as_pointer, &ends, &bins,
                          &equal_width, as_pointer, &edges, as_matrix, &counts, as_pointer, &has_missing))
        return NULL;
    Py_BEGIN_ALLOW_THREADS
    for (size_t j = 0; j < counts.rows; j++) {
        const size_t first = (size_t)starts[j];
        const sorted_column column = {values.first + first * values.item_size, values.type == 'f',
                                      (size_t)starts[j + 1] - first, ends ? ends + first : NULL,
                                      ends && first ? ends[first - 1] : 0};
        column_of(&counts, 0)[j] =
            (uint8_t)cut_sorted(column, bins, equal_width, edges + j * (bins - 1), &has_missing[j]);
    }
    Py_END_ALLOW_THREADS
    Py_RETURN_NONE;
}

static FUNCTION(cut_bytes)
{
    matrix values;
    unsigned bins;
    int equal_width;
    double *edges;
    uint8_t *counts;
    bool *are_codes;
    if (!PyArg_ParseTuple(args, "O&IpO&O&O&", as_matrix, &values, &bins, &equal_width, as_pointer, &edges, as_pointer,
                          &counts, as_pointer, &are_codes))
        return NULL;
    Py_BEGIN_ALLOW_THREADS
    for (size_t j = 0; j < values.columns; j++)
        counts[j] = (uint8_t)cut_bytes(chosen_set, column_of(&values, j), values.rows, bins, equal_width,
                                       edges + j * (bins - 1), &are_codes[j]);
    Py_END_ALLOW_THREADS
    Py_RETURN_NONE;
}

static FUNCTION(code)
{
    matrix values, out;
    const double *edges;
    const int64_t *starts;
    const uint8_t *missing;
    if (!PyArg_ParseTuple(args, "O&O&O&O&O&", as_matrix, &values, as_pointer, &edges, as_pointer, &starts, as_pointer,
                          &missing, as_matrix, &out))
        return NULL;
    Py_BEGIN_ALLOW_THREADS
    code_matrix(chosen_set, &values, edges, starts, missing, column_of(&out, 0), (size_t)out.column_step);
    Py_END_ALLOW_THREADS
    Py_RETURN_NONE;
}

static void release_store(void *s) { store_free(s); }

static FUNCTION(store)
{
    matrix levels, labels;
    const uint32_t *weights;
    int by_class;
    sparse_codes sparse = {0};
    if (!PyArg_ParseTuple(args, "O&O&O&p|O&O&O&O&", as_matrix, &levels, as_matrix, &labels, as_pointer, &weights,
                          &by_class, as_pointer, &sparse.starts, as_pointer, &sparse.rows, as_pointer, &sparse.codes,
                          as_pointer, &sparse.usual))
        return NULL;
    return wrap(store_new(chosen_set, labels.rows, levels.rows - 2, column_of(&levels, 0), column_of(&labels, 0),
                          weights, by_class, sparse.starts ? &sparse : NULL),
                "store", args, release_store);
}

static FUNCTION(fill)
{
    store *s;
    Py_ssize_t first;
    matrix codes;
    counter c;
    bool filled = true;
    if (!PyArg_ParseTuple(args, "O&nO&", as_store, &s, &first, as_matrix, &codes)) return NULL;
    if (codes.rows != s->rows || (size_t)first + codes.columns > s->features + 2)
        return PyErr_Format(PyExc_ValueError, "the codes do not match the labels and levels");
    if (!counter_init(&c, s, 0)) return PyErr_NoMemory();
    Py_BEGIN_ALLOW_THREADS
    for (size_t j = 0; filled && j < codes.columns; j++)
        filled = store_fill(s, &c, (size_t)first + j, column_of(&codes, j));
    Py_END_ALLOW_THREADS
    counter_free(&c);
    return filled ? Py_NewRef(Py_None) : PyErr_Format(PyExc_ValueError, "a code is not below its level count");
}

static FUNCTION(hold)
{
    store *s;
    Py_ssize_t feature;
    int held;
    if (!PyArg_ParseTuple(args, "O&np", as_store, &s, &feature, &held)) return NULL;
    if (!held) store_release(s, (size_t)feature);
    return !held || store_hold(s, (size_t)feature) ? Py_NewRef(Py_None) : PyErr_NoMemory();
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

static FUNCTION(table_source)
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

#define METHOD(name) {#name, py_##name, METH_VARARGS, NULL}

static PyMethodDef methods[] = {
    METHOD(instruction_sets), METHOD(transpose), METHOD(cut_sorted), METHOD(cut_bytes), METHOD(code),
    METHOD(store), METHOD(fill), METHOD(hold), METHOD(table_source),
    METHOD(logarithms), METHOD(own_entropies), METHOD(entropies), METHOD(criteria), METHOD(search), METHOD(step),
    {NULL, NULL, 0, NULL},
};

static PyModuleDef definition = {PyModuleDef_HEAD_INIT, "nibblemi._kernels", NULL, 0, methods, NULL, NULL, NULL, NULL};

PyMODINIT_FUNC PyInit__kernels(void)
{
    const instruction_set *sets[3];
    usable_sets(sets);
    chosen_set = sets[0];
    return PyModule_Create(&definition);
}
