// What a C++ symbol's name means. The questions about a mangled name take any symbol at all, answer
// for the Itanium ABI (GCC, Clang) and for MSVC alike, read only its first few characters as a
// rule, and allocate nothing. They see through the prefix that MinGW gives a thread-local.
// For demangled names, see obj/cxx_readable.h.
#pragma once

#include "base/text.h"

typedef enum { MANGLING_NONE, MANGLING_ITANIUM, MANGLING_MSVC } Mangling;

typedef enum {
    CXX_PLAIN, // a function or a variable, in C too; the rest are made by the compiler
    CXX_VTABLE,
    CXX_VTT,
    CXX_TYPE_INFO,
    CXX_TYPE_NAME,
    CXX_OTHER_TABLE, // a construction vtable, a template parameter object, the rest of MSVC's RTTI
    CXX_THUNK,       // MSVC's adjustor thunks are not told from their functions
    CXX_COVARIANT_THUNK,
    CXX_TLS_FUNCTION, // a thread-local's wrapper or initialiser
    CXX_GUARD,
    CXX_TEMPORARY, // one that a reference keeps alive
    CXX_MODULE_INITIALIZER,
    CXX_CLONE, // of a function, for transactional memory
} CxxRole;

Mangling cxx_name_mangling(const char *name);
CxxRole cxx_name_role(const char *name);

// Any role from CXX_VTABLE to CXX_OTHER_TABLE.
bool cxx_name_is_table(const char *name);

// Either kind of thunk.
bool cxx_name_is_thunk(const char *name);

// A table, a thunk, or another of MSVC's special names, such as a deleting destructor's.
bool cxx_name_is_special(const char *name);

// A thread-local under MinGW, which is plain data to the linker.
bool cxx_name_is_emulated_tls(const char *name);

// The global `operator new` and `operator delete`, which any program may replace.
bool cxx_name_is_replaceable(const char *name);

// For a table, a thunk or a guard, the next four answer for the thing that it serves.

// Declared in a function.
bool cxx_name_is_local(const char *name);

// An instance of a template, or a member of one.
bool cxx_name_is_instance(const char *name);

// In `std` or `__gnu_cxx`. Of MSVC's names, only those of variables and types are recognised.
bool cxx_name_is_standard(const char *name);

// The implementation's: standard, or with an outermost name that starts with two underscores.
bool cxx_name_is_reserved(const char *name);

// The Itanium mangling of that thing from its outermost scope on: "St6locale2id..."; else "".
const char *cxx_name_outermost(const char *name);

// Related names, in the Itanium ABI.

// The guard of a variable.
const char *cxx_name_guard(Arena *arena, const char *variable);

// The type information of the class that has this vtable.
const char *cxx_name_type_info(Arena *arena, const char *vtable);

// From a vtable, type information or a type name: _ZN2ns5ShapeD0Ev for _ZTVN2ns5ShapeE. Else NULL.
const char *cxx_name_deleting_destructor(Arena *arena, const char *table);

// Whether the function is a member of the class that has this vtable, or of one nested in it.
bool cxx_name_is_member(const char *function, const char *vtable);

// The variable that a guard serves, or the function that a thunk leads to; else `name` itself.
const char *cxx_name_owner(Arena *arena, const char *name);

// For the type information or type name of `const Error *`, that of Error; else `name` itself.
const char *cxx_name_without_pointers(Arena *arena, const char *name);

// Whether the type information is that of a closure, a function or a pointer to a member.
bool cxx_name_is_callable_type(Arena *arena, const char *type_info);

// A table of a class that is no template. `scopes` ends with the class: {"ns", "Shape"}.
const char *cxx_name_table(Arena *arena, CxxRole role, Strings scopes);

// The same for any class, from the symbol of a member function, whose `identifier` starts with `~`
// if it is the destructor. `is_nested` is false for a class of the global namespace. May be NULL.
const char *cxx_name_table_by_member(Arena *arena, CxxRole role, const char *member,
                                     const char *identifier, bool is_nested);
