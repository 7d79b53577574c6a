/* Selection over columns in memory. A pass costs nothing here, so only the tables that it asks for are counted. */
#include "core.h"

#include "column_tables.h"
#include "nmi_selection.h"

/* For "O&": the start of a contiguous array, or NULL for None. The caller's tuple keeps it alive. */
static int as_pointer(PyObject *array, void *pointer)
{
    Py_buffer view = {0};
    if (array != Py_None && PyObject_GetBuffer(array, &view, PyBUF_SIMPLE) < 0) return 0;
    *(void **)pointer = view.buf;
    PyBuffer_Release(&view);
    return 1;
}

/* One thread's work: fewbit.columns.Columns. */
typedef struct {
    columns data;
    uint32_t *surprises; /* of each count below `known`, in a table that holds every row */
    Py_ssize_t known;
} work;

static int as_work(PyObject *tuple, void *pointer)
{
    work *job = pointer;
    columns *data = &job->data;
    PyObject *source;
    Py_ssize_t rows;
    if (!PyArg_ParseTuple(tuple, "nO&O&O&pO&nOO&O&O&O&O&", &rows, as_pointer, &data->labels, as_pointer, &data->codes,
                          as_pointer, &data->commonest, &data->sampled, as_pointer, &job->surprises, &job->known,
                          &source, as_pointer, &data->starts, as_pointer, &data->stored_rows, as_pointer, &data->usual,
                          as_pointer, &data->block_classes, as_pointer, &data->dense))
        return 0;
    data->rows = (size_t)rows;
    data->exact = PyCapsule_GetPointer(source, TABLE_SOURCE);
    return data->exact != NULL;
}

/* Goes on to the next pick, and says whether that took at most so many tables. */
static bool make_pick(const work *job, nmi_state *state, long tables)
{
    uint16_t feature, partner;
    nmi_counts counts;
    nmi_logs logs;

    nmi_open_logs(state, &logs);
    logs.surprises = job->surprises;
    while (nmi_select_next(state, state->traits & NMI_ONLY_FALLS, &feature, &partner)) {
        if (!tables--) return false;
        logs.known = count_columns(&job->data, state, feature, partner, &counts) ? (size_t)job->known : 0;
        nmi_select_fold(state, &logs, &counts, feature, partner);
    }
    return true;
}

/* Runs the round on a copy of the state, among every `shares`th feature, and hands back the terms that it found.
 * Threads thus count ahead of the true round, which still makes the pick. */
static bool scout(const work *job, nmi_state *copy, long tables, nmi_state *original, unsigned share, unsigned shares)
{
    bool any = false;
    for (unsigned index = 0; index < copy->features; index++) {
        if (index % shares != share) NMI_FEATURE(copy, index)->taken = true;
        any |= !NMI_FEATURE(copy, index)->taken;
    }
    if (!any || copy->picked < copy->keep_count) return true;
    const bool finished = make_pick(job, copy, tables);
    for (unsigned index = share; index < copy->features; index += shares) {
        nmi_feature found = *NMI_FEATURE(copy, index);
        found.taken = NMI_FEATURE(original, index)->taken;
        *NMI_FEATURE(original, index) = found;
    }
    return finished;
}

/* Fills `surprises`. Unless the rows have been pushed, sets what that would have. */
static PyObject *start_columns(PyObject *module, PyObject *args)
{
    nmi_state *state;
    nmi_logs logs;
    work job;
    (void)module;
    if (!PyArg_ParseTuple(args, "O&O&", as_state, &state, as_work, &job)) return NULL;
    if (!job.data.rows) return PyErr_Format(PyExc_ValueError, "there are no rows");

    if (!job.data.sampled) {
        state->rows = (uint32_t)job.data.rows;
        for (size_t feature = 0; feature < state->features; feature++)
            NMI_STUCK(state)[feature] = only_code(&job.data, feature);
    }
    nmi_open_logs(state, &logs);
    const uint32_t log_rows = nmi_log(&logs, (uint32_t)job.data.rows);
    for (uint32_t count = 1; count < job.known; count++) job.surprises[count] = nmi_surprise(&logs, count, log_rows);
    Py_RETURN_NONE;
}

static PyObject *pick_from_columns(PyObject *module, PyObject *args)
{
    nmi_state *state, *original = NULL;
    work job;
    long tables;
    unsigned share = 0, shares = 1;
    bool finished;
    (void)module;
    if (!PyArg_ParseTuple(args, "O&O&l|O&II", as_state, &state, as_work, &job, &tables,
                          as_state, &original, &share, &shares))
        return NULL;
    if (state->picked == state->k) return PyErr_Format(PyExc_ValueError, "the ranking is finished");
    Py_BEGIN_ALLOW_THREADS
    finished = original ? scout(&job, state, tables, original, share, shares) : make_pick(&job, state, tables);
    Py_END_ALLOW_THREADS
    return PyBool_FromLong(finished);
}

/* Fills an array of uint32 with the row that each slot of a reservoir holds at the end. */
static PyObject *fill_reservoir(PyObject *module, PyObject *args)
{
    uint32_t *held;
    unsigned size, rows, seed;
    (void)module;
    if (!PyArg_ParseTuple(args, "O&III", as_pointer, &held, &size, &rows, &seed)) return NULL;
    for (uint32_t row = 0; row < rows; row++) {
        const uint32_t slot = nmi_sample_slot(row, size, seed);
        if (slot < size) held[slot] = row;
    }
    Py_RETURN_NONE;
}

PyMethodDef column_methods[] = {
    {"fill_reservoir", fill_reservoir, METH_VARARGS, NULL},
    {"start_columns", start_columns, METH_VARARGS, NULL},
    {"pick_from_columns", pick_from_columns, METH_VARARGS, NULL},
    {NULL, NULL, 0, NULL},
};
