/* nibblemi._learners. Private: its callers pass contiguous arrays of the types and ranges in the headers. */
#define PY_SSIZE_T_CLEAN
#include <Python.h>
#include <stdlib.h>

#include "neighbours.h"
#include "tree.h"

static void release(Py_buffer *buffers, int count) {
    while (count--) PyBuffer_Release(buffers + count);
}

static PyObject *nearest_rows(PyObject *module, PyObject *arguments) {
    enum { TRAIN, TEST, SUBSETS, NEAREST, BUFFERS };
    Py_buffer b[BUFFERS];
    Py_ssize_t columns, size, k;
    bool ok;
    (void)module;
    if (!PyArg_ParseTuple(arguments, "y*y*y*w*nnn", b + TRAIN, b + TEST, b + SUBSETS, b + NEAREST, &columns, &size, &k))
        return NULL;
    knn_job job = {.train = b[TRAIN].buf,
                   .test = b[TEST].buf,
                   .train_rows = b[TRAIN].len / sizeof(float) / columns,
                   .test_rows = b[TEST].len / sizeof(float) / columns,
                   .columns = columns,
                   .k = k};
    Py_BEGIN_ALLOW_THREADS
    ok = knn_search(&job, b[SUBSETS].buf, b[SUBSETS].len / sizeof(int32_t) / size, size, b[NEAREST].buf);
    Py_END_ALLOW_THREADS
    release(b, BUFFERS);
    return ok ? Py_NewRef(Py_None) : PyErr_NoMemory();
}

static PyObject *vote(PyObject *module, PyObject *arguments) {
    enum { NEAREST, LABELS, DIVISORS, PREDICTIONS, BUFFERS };
    Py_buffer b[BUFFERS];
    (void)module;
    if (!PyArg_ParseTuple(arguments, "y*y*y*w*", b + NEAREST, b + LABELS, b + DIVISORS, b + PREDICTIONS)) return NULL;
    const int32_t *nearest = b[NEAREST].buf;
    int32_t *predictions = b[PREDICTIONS].buf;
    size_t count = b[PREDICTIONS].len / sizeof *predictions;
    size_t k = count ? b[NEAREST].len / b[PREDICTIONS].len : 0;
    Py_BEGIN_ALLOW_THREADS
    for (size_t i = 0; i < count; i++) predictions[i] = knn_vote(nearest + i * k, k, b[LABELS].buf, b[DIVISORS].buf);
    Py_END_ALLOW_THREADS
    release(b, BUFFERS);
    Py_RETURN_NONE;
}

static tree_data data_of(const Py_buffer *codes, const Py_buffer *levels, Py_ssize_t classes, bool binary) {
    return (tree_data){codes->buf, levels->buf, codes->len / levels->len, levels->len, classes, binary};
}

static void fit(tree *t, const uint8_t *labels) {
    tree_case *cases = malloc((t->data.rows + 1) * sizeof *cases);
    t->out_of_memory = !cases;
    if (!cases) return;
    /* In order of class, which descending keeps in long runs: one class's counts then stay in the cache. */
    size_t next[UINT8_MAX + 2] = {0};
    for (size_t row = 0; row < t->data.rows; row++) next[labels[row] + 1]++;
    for (size_t label = 1; label < t->data.classes; label++) next[label] += next[label - 1];
    for (size_t row = 0; row < t->data.rows; row++)
        cases[next[labels[row]]++] = (tree_case){1, (uint32_t)row, labels[row]};
    tree_grow(t, cases, t->data.rows);
    if (t->confidence > 0 && !t->out_of_memory) tree_prune(t, cases, t->data.rows);
    free(cases);
}

/* The tree is binary unless `ordered` is empty. */
static PyObject *grow_tree(PyObject *module, PyObject *arguments) {
    enum { CODES, LEVELS, LABELS, ORDERED, BUFFERS };
    Py_buffer b[BUFFERS];
    Py_ssize_t classes;
    tree t = {0};
    (void)module;
    if (!PyArg_ParseTuple(arguments, "y*y*y*y*ndddd", b + CODES, b + LEVELS, b + LABELS, b + ORDERED, &classes,
                          &t.min_rows, &t.min_errors, &t.confidence, &t.deviate))
        return NULL;
    t.data = data_of(b + CODES, b + LEVELS, classes, b[ORDERED].len > 0);
    t.ordered = b[ORDERED].buf;
    Py_BEGIN_ALLOW_THREADS
    fit(&t, b[LABELS].buf);
    Py_END_ALLOW_THREADS
    release(b, BUFFERS);
    Py_ssize_t node_bytes = t.size * sizeof *t.nodes;
    Py_ssize_t count_bytes = t.size * classes * sizeof *t.counts;
    PyObject *result =
        t.out_of_memory ? PyErr_NoMemory() : Py_BuildValue("y#y#", t.nodes, node_bytes, t.counts, count_bytes);
    free(t.nodes);
    free(t.counts);
    return result;
}

/* The tree is binary unless `ranges` is empty. */
static PyObject *tree_votes(PyObject *module, PyObject *arguments) {
    enum { CODES, LEVELS, FEATURE, FIRST, RANGES, SHARE, VOTES, TOTALS, BUFFERS };
    Py_buffer b[BUFFERS];
    (void)module;
    if (!PyArg_ParseTuple(arguments, "y*y*y*y*y*y*y*w*", b + CODES, b + LEVELS, b + FEATURE, b + FIRST, b + RANGES,
                          b + SHARE, b + VOTES, b + TOTALS))
        return NULL;
    tree_data data = data_of(b + CODES, b + LEVELS, b[VOTES].len / b[SHARE].len, b[RANGES].len > 0);
    fitted_tree t = {b[FEATURE].buf, b[FIRST].buf, b[RANGES].buf, b[SHARE].buf, b[VOTES].buf};
    Py_BEGIN_ALLOW_THREADS
    tree_predict(&t, &data, b[TOTALS].buf);
    Py_END_ALLOW_THREADS
    release(b, BUFFERS);
    Py_RETURN_NONE;
}

static PyMethodDef methods[] = {
    {"nearest_rows", nearest_rows, METH_VARARGS, "Find each test row's neighbours, on each subset of columns."},
    {"vote", vote, METH_VARARGS, "The class that each set of neighbours votes for."},
    {"grow_tree", grow_tree, METH_VARARGS, "The nodes and class counts of a C4.5 tree; confidence 0 skips pruning."},
    {"tree_votes", tree_votes, METH_VARARGS, "Add each row's votes to the totals."},
    {NULL, NULL, 0, NULL},
};

static PyModuleDef definition = {PyModuleDef_HEAD_INIT, .m_name = "nibblemi._learners", .m_methods = methods};

PyMODINIT_FUNC PyInit__learners(void) {
    PyObject *module = PyModule_Create(&definition);
    if (module && (PyModule_AddIntConstant(module, "UNKNOWN", TREE_UNKNOWN) < 0 ||
                   PyModule_AddIntConstant(module, "LEAF", TREE_LEAF) < 0 ||
                   PyModule_AddIntConstant(module, "SHARE_BITS", TREE_SHARE_BITS) < 0))
        Py_CLEAR(module);
    return module;
}
