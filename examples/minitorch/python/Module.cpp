// The CPython module `_C`. A tensor is a list of numbers on this side.
#define Py_LIMITED_API 0x03080000 // one binary for Python 3.8 and later
#include <Python.h>

#include "c10/Error.h"
#include "c10/Registry.h"
#include "torch/Arguments.h"

namespace {

// Thrown once a Python exception has been set.
struct PythonError {};

c10::DispatchKey key_of(const std::string &device) {
    if (device != "cpu" && device != "cuda")
        throw c10::Error("unknown device '" + device + "': use cpu or cuda");
    return device == "cpu" ? c10::DispatchKey::CPU : c10::DispatchKey::CUDA;
}

float number_of(PyObject *object) {
    double number = PyFloat_AsDouble(object);
    if (PyErr_Occurred())
        throw PythonError();
    return static_cast<float>(number);
}

torch::Arguments::Value value_of(PyObject *object, c10::DispatchKey key) {
    if (!PyList_Check(object))
        return number_of(object);
    c10::Tensor tensor{{}, key};
    for (Py_ssize_t i = 0; i < PyList_Size(object); i++)
        tensor.values.push_back(number_of(PyList_GetItem(object, i)));
    return tensor;
}

template <typename Items, typename Convert> PyObject *list_of(const Items &items, Convert convert) {
    PyObject *list = PyList_New(static_cast<Py_ssize_t>(items.size()));
    for (size_t i = 0; list && i < items.size(); i++) {
        PyObject *item = convert(items[i]);
        if (!item || PyList_SetItem(list, static_cast<Py_ssize_t>(i), item) < 0)
            Py_CLEAR(list);
    }
    return list;
}

PyObject *call(PyObject *arguments) {
    const char *name, *device = "cpu";
    PyObject *list;
    if (!PyArg_ParseTuple(arguments, "sO!|s", &name, &PyList_Type, &list, &device))
        return nullptr;
    c10::DispatchKey key = key_of(device);
    std::vector<torch::Arguments::Value> values;
    for (Py_ssize_t i = 0; i < PyList_Size(list); i++)
        values.push_back(value_of(PyList_GetItem(list, i), key));
    c10::Tensor result = torch::call(name, torch::Arguments(std::move(values)));
    return list_of(result.values, PyFloat_FromDouble);
}

PyObject *define(PyObject *arguments) {
    const char *schema, *alias_analysis = "";
    if (!PyArg_ParseTuple(arguments, "s|s", &schema, &alias_analysis))
        return nullptr;
    return PyUnicode_FromString(c10::define(schema, alias_analysis).c_str());
}

// Equal, and hashed alike, for schemas that differ only in spacing and argument names.
PyObject *comparison_key(PyObject *arguments) {
    const char *text;
    if (!PyArg_ParseTuple(arguments, "s", &text))
        return nullptr;
    c10::Schema schema = c10::parse_schema(text);
    PyObject *types = list_of(schema.arguments, [](const c10::Argument &argument) {
        return PyUnicode_FromString(argument.type.c_str());
    });
    if (!types)
        return nullptr;
    PyObject *tuple = PyList_AsTuple(types);
    Py_DECREF(types);
    return Py_BuildValue("(sNs)", schema.name.c_str(), tuple, schema.result.c_str());
}

// No C++ exception may unwind into the interpreter.
template <auto function> PyObject *guarded(PyObject *, PyObject *arguments) {
    try {
        return function(arguments);
    } catch (const PythonError &) {
        return nullptr;
    } catch (const c10::Error &error) {
        return PyErr_Format(PyExc_ValueError, "%s", error.what());
    } catch (const std::exception &error) {
        return PyErr_Format(PyExc_RuntimeError, "%s", error.what());
    }
}

PyMethodDef methods[] = {
    {"call", guarded<call>, METH_VARARGS, "call(name, arguments, device='cpu') -> list"},
    {"define", guarded<define>, METH_VARARGS, "define(schema, alias_analysis='') -> name"},
    {"comparison_key", guarded<comparison_key>, METH_VARARGS, "comparison_key(schema) -> tuple"},
    {},
};

PyModuleDef definition = {PyModuleDef_HEAD_INIT,
                          "_C",
                          "minitorch's operators",
                          -1,
                          methods,
                          nullptr,
                          nullptr,
                          nullptr,
                          nullptr};

} // namespace

PyMODINIT_FUNC PyInit__C() {
    return PyModule_Create(&definition);
}
