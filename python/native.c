/* opconform._native: calls the library by an operation's name. It uses Python's stable ABI.
 *
 * It takes plain arrays and numbers as they are. Any other value goes through the kernel's `coerce`
 * in _kernels.py, which converts it or says what is wrong with it. */
#define PY_SSIZE_T_CLEAN
#define Py_LIMITED_API 0x030a0000
#define NPY_NO_DEPRECATED_API NPY_2_0_API_VERSION

#include <Python.h>
#include <numpy/arrayobject.h>

#include "core/binding.h"
#include "core/context.h"

enum {
    MOST_ARGUMENTS = 8,
    MOST_RESULTS = 2,
    DLPACK_READ_ONLY = 1,
    DLPACK_IS_COPIED = 2,
};

/* What a capsule holds from DLPack 1.0 on. An older one starts with its tensor. */
typedef struct {
    uint32_t major, minor;
    void *manager, (*deleter)(void *);
    uint64_t flags;
    DLTensor tensor;
} versioned_tensor;

/* It holds a reference to the object whose memory it describes. */
typedef struct {
    PyObject *object;
    oc_port_argument argument;
    DLTensor tensor;
    int64_t shape[NPY_MAXDIMS], strides[NPY_MAXDIMS];
} operand;

typedef struct {
    oc_port_call port; /* First, so that a callback finds the rest. */
    const oc_backend *backend;
    PyObject *coerce, *labels;
    PyObject *f, *to_bytes, *dtype; /* Borrowed, for apply's element form. */
    oc_port_function function;
    PyThreadState *thread; /* While the library runs without the GIL. */
    operand arguments[MOST_ARGUMENTS], results[MOST_RESULTS];
    PyObject *outs[MOST_RESULTS], *returned[MOST_RESULTS]; /* Borrowed. Any may be None. */
} invocation;

/* {dtype: number} and {number: dtype}, where the number is DLPack's code + 256 * its bits. */
static PyObject *numbers, *dtypes;

static int threads; /* As for oc_context_set_threads(). The GIL guards it. */

static bool read_dtype(PyObject *dtype, DLDataType *found)
{
    PyObject *number = PyDict_GetItem(numbers, dtype);
    long both = number ? PyLong_AsLong(number) : 0;
    *found = (DLDataType){(uint8_t)both, (uint8_t)(both >> 8), 1};
    return number;
}

/* A borrowed reference. */
static PyObject *numpy_dtype(DLDataType dtype)
{
    PyObject *number = PyLong_FromLong(dtype.code + 256L * dtype.bits);
    PyObject *found = number ? PyDict_GetItem(dtypes, number) : NULL;
    Py_XDECREF(number);
    return found ? found
                 : PyErr_Format(PyExc_TypeError, "NumPy lacks DLPack's type %d", dtype.code);
}

/* False if the dtype is unknown, or a stride splits an element. */
static bool read_array(operand *o)
{
    PyArrayObject *array = (PyArrayObject *)o->object;
    o->tensor = (DLTensor){.data = PyArray_DATA(array),
                           .device = {kDLCPU, 0},
                           .ndim = PyArray_NDIM(array),
                           .shape = o->shape,
                           .strides = o->strides};
    o->argument = (oc_port_argument){.kind = OC_PORT_TENSOR, .tensor = &o->tensor};
    if (!read_dtype((PyObject *)PyArray_DESCR(array), &o->tensor.dtype))
        return false;
    int64_t width = o->tensor.dtype.bits / 8, splits = 0;
    for (int axis = 0; axis < o->tensor.ndim; axis++) {
        o->shape[axis] = PyArray_DIM(array, axis);
        o->strides[axis] = PyArray_STRIDE(array, axis) / width;
        splits |= PyArray_STRIDE(array, axis) % width;
    }
    return splits == 0;
}

static bool read_number(operand *o, PyObject *label)
{
    if (PyFloat_Check(o->object)) {
        o->argument =
            (oc_port_argument){.kind = OC_PORT_FLOAT, .real = PyFloat_AsDouble(o->object)};
        return true;
    }
    int overflow;
    o->argument = (oc_port_argument){.kind = PyBool_Check(o->object) ? OC_PORT_BOOL : OC_PORT_INT,
                                     .integer = PyLong_AsLongLongAndOverflow(o->object, &overflow)};
    if (overflow)
        PyErr_Format(PyExc_OverflowError, "%S = %S does not fit in 64 bits", label, o->object);
    return !PyErr_Occurred();
}

/* The capsule is not marked as used, so it frees its tensor when the call lets go of it. An old
 * one cannot say whether it may be written to, and JAX's may not. */
static bool read_capsule(operand *o, bool is_written, PyObject *label)
{
    bool is_old = PyCapsule_IsValid(o->object, "dltensor");
    void *held = PyCapsule_GetPointer(o->object, is_old ? "dltensor" : "dltensor_versioned");
    const versioned_tensor *versioned = is_old ? NULL : held;
    if (!held)
        return false;
    if (versioned && versioned->major != 1)
        return PyErr_Format(PyExc_TypeError, "%S is of DLPack %u", label, versioned->major);
    if (is_written && (is_old || versioned->flags & (DLPACK_READ_ONLY | DLPACK_IS_COPIED)))
        return PyErr_Format(PyExc_ValueError, "%S is read-only", label);
    o->argument =
        (oc_port_argument){.kind = OC_PORT_TENSOR, .tensor = versioned ? &versioned->tensor : held};
    return true;
}

static bool read_tuple(operand *o)
{
    Py_ssize_t count = PyTuple_Size(o->object);
    if (count > NPY_MAXDIMS)
        return PyErr_Format(PyExc_ValueError, "a tuple has over %d numbers", NPY_MAXDIMS);
    for (Py_ssize_t i = 0; i < count && !PyErr_Occurred(); i++)
        o->shape[i] = PyLong_AsLongLong(PyTuple_GetItem(o->object, i));
    o->argument =
        (oc_port_argument){.kind = OC_PORT_TUPLE, .count = (int)count, .integers = o->shape};
    return !PyErr_Occurred();
}

/* A scalar of the very type that f was given needs no check, if that is one of NumPy's own. */
static bool store_element(const invocation *it, PyObject *result, PyTypeObject *type, void *out)
{
    int number = ((PyArray_Descr *)it->dtype)->type_num;
    if (Py_TYPE(result) == type && number >= 0 && number < NPY_NTYPES_LEGACY) {
        PyArray_ScalarAsCtype(result, out);
        return true;
    }
    PyObject *bytes = PyObject_CallFunctionObjArgs(it->to_bytes, result, it->dtype, NULL);
    const char *bits = bytes ? PyBytes_AsString(bytes) : NULL;
    if (bits)
        memcpy(out, bits, (size_t)PyBytes_Size(bytes));
    Py_XDECREF(bytes);
    return bits;
}

/* The library calls this and the next on the caller's thread. */
static int call_f(const void *in, void *out, void *user)
{
    invocation *it = user;
    PyEval_RestoreThread(it->thread);
    it->dtype = it->dtype ? it->dtype : numpy_dtype(it->arguments[0].argument.tensor->dtype);
    PyObject *x = it->dtype ? PyArray_Scalar((void *)in, (PyArray_Descr *)it->dtype, NULL) : NULL;
    PyObject *result = x ? PyObject_CallFunctionObjArgs(it->f, x, NULL) : NULL;
    bool is_stored = result && store_element(it, result, Py_TYPE(x), out);
    Py_XDECREF(x);
    Py_XDECREF(result);
    it->thread = PyEval_SaveThread();
    return !is_stored;
}

static const DLTensor *make_result(oc_port_call *port, int position, DLDataType type, int rank,
                                   const int64_t *shape)
{
    invocation *it = (invocation *)port;
    operand *result = &it->results[position];
    if (result->object) {
        it->returned[position] = it->outs[position];
        return result->argument.tensor;
    }
    PyEval_RestoreThread(it->thread);
    PyObject *dtype = PyErr_Occurred() ? NULL : numpy_dtype(type);
    npy_intp lengths[OC_MAX_RANK];
    for (int axis = 0; axis < rank; axis++)
        lengths[axis] = shape[axis];
    if (dtype)
        result->object = PyArray_Empty(rank, lengths, (PyArray_Descr *)Py_NewRef(dtype), 0);
    it->returned[position] = result->object;
    bool is_made = result->object && read_array(result);
    it->thread = PyEval_SaveThread();
    return is_made ? &result->tensor : NULL;
}

/* It is the address of a block function, or else the pair (f, to_bytes). */
static bool read_function(invocation *it, operand *o)
{
    o->argument = (oc_port_argument){.kind = OC_PORT_FUNCTION, .function = &it->function};
    if (PyLong_Check(o->object)) {
        // NOLINTNEXTLINE(performance-no-int-to-ptr): ctypes gives an address as an int.
        it->function = (oc_port_function){.block = (oc_block_function)PyLong_AsSize_t(o->object)};
        return true;
    }
    it->function = (oc_port_function){.element = call_f, .user = it};
    it->dtype = NULL;
    return PyArg_UnpackTuple(o->object, "f", 2, 2, &it->f, &it->to_bytes);
}

static bool read_coerced(invocation *it, operand *o, char takes, PyObject *label)
{
    PyObject *value = o->object;
    o->argument = (oc_port_argument){0};
    if (takes == 'f')
        return read_function(it, o);
    if (PyArray_Check(value)) {
        read_array(o); /* Only the strides of axes with one element can still split. */
    } else if (PyCapsule_CheckExact(value)) {
        return read_capsule(o, takes == 'w', label);
    } else if (PyLong_Check(value) || PyFloat_Check(value)) {
        return read_number(o, label);
    } else if (PyTuple_Check(value)) {
        return read_tuple(o);
    } else if (PyUnicode_Check(value)) {
        o->argument.kind = OC_PORT_WORD;
        return (o->argument.word = PyUnicode_AsUTF8AndSize(value, NULL));
    } else if (PyArray_DescrCheck(value)) {
        o->argument.kind = OC_PORT_DTYPE;
        read_dtype(value, &o->argument.dtype);
    }
    return true;
}

/* `takes` is a letter of LETTERS in _kernels.py. */
static bool read_operand(invocation *it, operand *o, PyObject *value, char takes, int position)
{
    PyObject *label = PyTuple_GetItem(it->labels, position);
    o->object = Py_NewRef(value);
    if (PyArray_CheckExact(value) && strchr("two", takes) && read_array(o) &&
        (takes != 'w' || PyArray_ISWRITEABLE((PyArrayObject *)value)))
        return true;
    if ((PyLong_CheckExact(value) && strchr("io", takes)) ||
        (PyFloat_CheckExact(value) && takes == 'o'))
        return read_number(o, label);
    if (takes == 'd' && PyArray_DescrCheck(value) && PyDict_GetItem(numbers, value))
        return read_coerced(it, o, takes, label);
    Py_DECREF(value);
    o->object = PyObject_CallFunction(it->coerce, "iO", position, value);
    return o->object && read_coerced(it, o, takes, label);
}

static bool run(invocation *it)
{
    oc_context *context;
    if (oc_context_create(it->backend, &context) != OC_OK)
        return PyErr_NoMemory();
    oc_context_set_threads(context, threads);
    it->thread = PyEval_SaveThread();
    oc_status status = oc_private_call(context, &it->port);
    PyEval_RestoreThread(it->thread);
    if (status != OC_OK && !PyErr_Occurred())
        PyErr_SetString(status == OC_ERROR_ARGUMENT ? PyExc_ValueError
                        : status == OC_ERROR_MEMORY ? PyExc_MemoryError
                                                    : PyExc_RuntimeError,
                        oc_context_error(context));
    oc_context_destroy(context);
    return !PyErr_Occurred();
}

/* See Form in _native.pyi. PyArg_ParseTuple() is slow beside a small call. */
static const char *read_form(invocation *it, PyObject *form)
{
    if (!(it->coerce = PyTuple_GetItem(form, 4)))
        return NULL;
    it->backend = PyTuple_GetItem(form, 0) == Py_True ? oc_backend_reference() : oc_backend_cpu();
    it->port.operation = PyBytes_AsString(PyTuple_GetItem(form, 1));
    it->labels = PyTuple_GetItem(form, 3);
    return it->port.operation ? PyBytes_AsString(PyTuple_GetItem(form, 2)) : NULL;
}

static PyObject *call(PyObject *module, PyObject *const *given, Py_ssize_t given_count)
{
    (void)module;
    if (given_count < 2)
        return PyErr_Format(PyExc_TypeError, "call() takes a form and values");
    invocation it; /* Most of it is never touched, so it is not cleared. */
    const oc_port_argument *arguments[MOST_ARGUMENTS];
    int count = 0;
    PyObject *values = given[1], *results = NULL;
    it.port = (oc_port_call){.arguments = arguments, .output = make_result};
    for (int i = 0; i < MOST_RESULTS; i++) {
        it.results[i].object = NULL;
        it.returned[i] = Py_None;
        it.outs[i] = 2 + i < given_count ? given[2 + i] : Py_None;
    }
    const char *takes = read_form(&it, given[0]);
    if (!takes)
        return NULL;
    Py_ssize_t wanted = PyTuple_Size(values);
    if (wanted > MOST_ARGUMENTS || (size_t)wanted != strlen(takes) ||
        PyTuple_Size(it.labels) != wanted + 1)
        return PyErr_Format(PyExc_TypeError, "%s has the wrong number of arguments",
                            it.port.operation);

    bool is_read = true;
    for (; is_read && count < wanted; count++) {
        operand *o = &it.arguments[count];
        is_read = read_operand(&it, o, PyTuple_GetItem(values, count), takes[count], count);
        arguments[count] = &o->argument;
    }
    it.port.argument_count = count;
    for (int i = 0; is_read && i < MOST_RESULTS; i++)
        is_read =
            it.outs[i] == Py_None || read_operand(&it, &it.results[i], it.outs[i], 'w', count);
    if (is_read && run(&it))
        results = PyTuple_Pack(MOST_RESULTS, it.returned[0], it.returned[1]);
    for (int i = 0; i < count; i++)
        Py_XDECREF(it.arguments[i].object);
    for (int i = 0; i < MOST_RESULTS; i++)
        Py_XDECREF(it.results[i].object);
    return results;
}

static PyObject *describe(PyObject *module, PyObject *unused)
{
    (void)module, (void)unused;
    PyObject *all = PyUnicode_FromString("");
    char text[512];
    for (int id = 0; all && oc_private_describe(id, text); id++)
        PyUnicode_AppendAndDel(&all, PyUnicode_FromFormat("%s\n", text));
    return all;
}

static PyObject *set_threads(PyObject *module, PyObject *given)
{
    (void)module;
    int wanted;
    if (!PyArg_ParseTuple(given, "i:set_threads", &wanted))
        return NULL;
    if (wanted < 0 || wanted > OC_MOST_THREADS)
        return PyErr_Format(PyExc_ValueError, "threads = %d is outside [0, %d]", wanted,
                            OC_MOST_THREADS);
    threads = wanted;
    Py_RETURN_NONE;
}

PyMODINIT_FUNC PyInit__native(void);

PyMODINIT_FUNC PyInit__native(void)
{
    static PyMethodDef methods[] = {
        {"call", (PyCFunction)(void (*)(void))call, METH_FASTCALL, NULL},
        {"describe", describe, METH_NOARGS, NULL},
        {"set_threads", set_threads, METH_VARARGS, "How many threads to use. 0 is the default."},
        {0}};
    static PyModuleDef definition = {PyModuleDef_HEAD_INIT, .m_name = "opconform._native",
                                     .m_size = -1, .m_methods = methods};
    import_array();
    PyObject *module = PyModule_Create(&definition);
    if (module && (PyModule_AddObjectRef(module, "NUMBERS", numbers = PyDict_New()) < 0 ||
                   PyModule_AddObjectRef(module, "DTYPES", dtypes = PyDict_New()) < 0))
        Py_CLEAR(module);
    return module;
}
