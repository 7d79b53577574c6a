/* The module, and the library's numbers, so that Python keeps no copy of them. */
#include "core.h"
#include "nmi_information.h"

#define CONSTANT(name) {#name, NMI_##name}

static const struct {
    const char *name;
    unsigned long value;
} constants[] = {
    CONSTANT(MAX_FEATURES), CONSTANT(MAX_CELLS), CONSTANT(MAX_RESERVOIR), CONSTANT(MAX_ROWS), CONSTANT(MAX_RAM),
    CONSTANT(MAX_LEVELS), CONSTANT(CLASS), CONSTANT(VARIES), CONSTANT(BLOCK_ROWS), CONSTANT(LOG_POINT),
    CONSTANT(FLASH_TABLE_BITS), CONSTANT(MARGIN_UNIT), CONSTANT(SAVED_VERSION), CONSTANT(PROTOCOL_VERSION),
    CONSTANT(MIN_FRAME), CONSTANT(CRC_SIZE), CONSTANT(MOST_STEPS), CONSTANT(RESTART),
    /* nmi_status */
    CONSTANT(OK), CONSTANT(BUSY), CONSTANT(REPLAY), CONSTANT(BAD_CONFIG), CONSTANT(NO_ROOM), CONSTANT(BAD_ROW),
    CONSTANT(FULL), CONSTANT(NOT_HELD), CONSTANT(BAD_REQUEST), CONSTANT(NO_SESSION), CONSTANT(DAMAGED),
    CONSTANT(OTHER_JOB), CONSTANT(NOT_WRITTEN),
    /* nmi_command */
    CONSTANT(HELLO), CONSTANT(BEGIN), CONSTANT(DATA), CONSTANT(RANK), CONSTANT(SUMMARY), CONSTANT(GET_PICKS),
    CONSTANT(GET_CLASSES), CONSTANT(GET_STUCK), CONSTANT(GET_NAMES), CONSTANT(GET_COUNTS), CONSTANT(GET_CROWDING),
    CONSTANT(GET_STATE),
};

static PyModuleDef definition = {PyModuleDef_HEAD_INIT, "nibblemi._core", NULL, 0, NULL, NULL, NULL, NULL, NULL};

PyMODINIT_FUNC PyInit__core(void)
{
    PyMethodDef *const methods[] = {call_methods, node_methods, column_methods, device_methods};
    PyObject *module = PyModule_Create(&definition);

    for (size_t at = 0; module && at < sizeof methods / sizeof *methods; at++)
        if (PyModule_AddFunctions(module, methods[at]) < 0) Py_CLEAR(module);
    for (size_t at = 0; module && at < sizeof constants / sizeof *constants; at++) {
        PyObject *value = PyLong_FromUnsignedLong(constants[at].value);
        if (PyModule_AddObjectRef(module, constants[at].name, value) < 0) Py_CLEAR(module);
        Py_XDECREF(value);
    }
    if (module && PyModule_AddStringConstant(module, "VERSION", NMI_VERSION) < 0) Py_CLEAR(module);
    return module;
}
