#include "functions.h"

#include "codes.h"
#include "cpu.h"
#include "cutting.h"
#include "mdl.h"
#include "tiles.h"

FUNCTION(transpose)
{
    matrix in, out;
    if (!PyArg_ParseTuple(args, "O&O&", as_matrix, &in, as_matrix, &out)) return NULL;
    Py_BEGIN_ALLOW_THREADS
    transpose_bytes(&in, item_at(&out, 0, 0), (size_t)out.column_step);
    Py_END_ALLOW_THREADS
    Py_RETURN_NONE;
}

static int as_cutting(PyObject *request, void *out)
{
    cutting *job = out;
    int equal_width = 0;
    const int parsed = PyArg_ParseTuple(request, "IpO&O&O&O&O&O&O&", &job->rule.bins, &equal_width, as_pointer,
                                        &job->weights, as_pointer, &job->edges, as_pointer, &job->counts, as_pointer,
                                        &job->has_missing, as_pointer, &job->are_codes, as_pointer, &job->distinct,
                                        as_matrix, &job->codes);
    job->set = chosen_set;
    job->by_value = NULL;
    job->rule.equal_width = equal_width;
    return parsed;
}

FUNCTION(cut)
{
    matrix values;
    cutting job, by_value = {0};
    bool done;
    if (!PyArg_ParseTuple(args, "O&O&|O&", as_matrix, &values, as_cutting, &job, as_cutting, &by_value)) return NULL;
    if (by_value.rule.bins) job.by_value = &by_value;
    Py_BEGIN_ALLOW_THREADS
    done = cut_matrix(&job, &values);
    Py_END_ALLOW_THREADS
    return done ? Py_NewRef(Py_None) : PyErr_NoMemory();
}

FUNCTION(cut_by_class)
{
    matrix values;
    cutting job;
    const uint8_t *labels;
    unsigned classes;
    bool done;
    if (!PyArg_ParseTuple(args, "O&O&O&I", as_matrix, &values, as_cutting, &job, as_pointer, &labels, &classes))
        return NULL;
    Py_BEGIN_ALLOW_THREADS
    done = cut_by_class(&job, &values, labels, classes);
    Py_END_ALLOW_THREADS
    return done ? Py_NewRef(Py_None) : PyErr_NoMemory();
}

static int as_sparse(PyObject *arrays, void *out)
{
    sparse_matrix *m = out;
    matrix starts;
    if (!PyArg_ParseTuple(arrays, "O&O&O&", as_matrix, &starts, as_pointer, &m->rows, as_pointer, &m->values)) return 0;
    m->starts = item_at(&starts, 0, 0);
    m->columns = starts.rows - 1;
    return 1;
}

FUNCTION(cut_sparse)
{
    sparse_matrix values;
    long long total;
    cutting job;
    bool done;
    if (!PyArg_ParseTuple(args, "O&LO&", as_sparse, &values, &total, as_cutting, &job)) return NULL;
    values.total = total;
    Py_BEGIN_ALLOW_THREADS
    done = cut_sparse(&job, &values);
    Py_END_ALLOW_THREADS
    return done ? Py_NewRef(Py_None) : PyErr_NoMemory();
}

FUNCTION(pack_edges)
{
    matrix edges;
    const uint8_t *counts;
    double *packed;
    int64_t *starts;
    if (!PyArg_ParseTuple(args, "O&O&O&O&", as_matrix, &edges, as_pointer, &counts, as_pointer, &packed, as_pointer,
                          &starts))
        return NULL;
    starts[0] = 0;
    for (size_t j = 0; j < edges.rows; j++) {
        const unsigned used = MAX(counts[j], 1U) - 1;
        memcpy(packed + starts[j], item_at(&edges, j, 0), used * sizeof *packed);
        starts[j + 1] = starts[j] + used;
    }
    return PyLong_FromLongLong(starts[edges.rows]);
}

FUNCTION(code)
{
    matrix values, out;
    coder c = {.set = chosen_set};
    if (!PyArg_ParseTuple(args, "O&O&O&O&O&", as_matrix, &values, as_pointer, &c.edges, as_pointer, &c.starts,
                          as_pointer, &c.missing, as_matrix, &out))
        return NULL;
    Py_BEGIN_ALLOW_THREADS
    code_matrix(&c, &values, &out);
    Py_END_ALLOW_THREADS
    Py_RETURN_NONE;
}

FUNCTION(code_sparse)
{
    const double zero = 0;
    sparse_matrix m;
    coder c = {.set = chosen_set};
    uint8_t *listed, *usual;
    if (!PyArg_ParseTuple(args, "O&O&O&O&O&O&", as_sparse, &m, as_pointer, &c.edges, as_pointer, &c.starts, as_pointer,
                          &c.missing, as_pointer, &listed, as_pointer, &usual))
        return NULL;
    Py_BEGIN_ALLOW_THREADS
    for (size_t j = 0; j < m.columns; j++) {
        code_values(&c, j, m.values + m.starts[j], (size_t)(m.starts[j + 1] - m.starts[j]), listed + m.starts[j]);
        code_values(&c, j, &zero, 1, &usual[j]);
    }
    Py_END_ALLOW_THREADS
    Py_RETURN_NONE;
}

FUNCTION(class_tables)
{
    const uint8_t *codes, *labels;
    const int64_t *starts, *weights;
    const uint32_t *rows;
    Py_ssize_t classes;
    matrix tables;
    if (!PyArg_ParseTuple(args, "O&O&O&O&O&nO&", as_pointer, &codes, as_pointer, &starts, as_pointer, &rows, as_pointer,
                          &labels, as_pointer, &weights, &classes, as_matrix, &tables))
        return NULL;
    Py_BEGIN_ALLOW_THREADS
    for (size_t j = 0; j < tables.rows; j++)
        add_to_class_table(codes + starts[j], rows ? rows + starts[j] : NULL, (size_t)(starts[j + 1] - starts[j]),
                           labels, weights, (size_t)classes, item_at(&tables, j, 0));
    Py_END_ALLOW_THREADS
    Py_RETURN_NONE;
}

PyMethodDef binning_functions[] = {
    METHOD(transpose), METHOD(cut), METHOD(cut_by_class), METHOD(cut_sparse), METHOD(pack_edges), METHOD(code),
    METHOD(code_sparse), METHOD(class_tables), END_OF_METHODS,
};
