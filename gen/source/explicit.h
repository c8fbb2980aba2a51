// Explicit instantiations, found in the text, since libclang shows none of a function's:
//
//     extern template class API Box<int>;       template API int twice<int>(int);
#pragma once

#include "base/text.h"

typedef struct {
    bool is_extern, is_class;
    size_t macro_offset, name_offset; // a written macro may be anywhere between the two
    const char *name;                 // unqualified
    const char *written;              // from the name on, to the end of its line at most
    const char *spelling;             // from the name on, without spaces and qualifiers
} Explicit;

typedef VEC(Explicit) Explicits;

// Passes over each named namespace that is not among `scopes`, unless there are none.
Explicits explicit_scan(Arena *arena, const char *text, size_t size, Strings scopes);

// The pieces of a demangled symbol's qualified name.
Strings explicit_scopes(Arena *arena, const char *demangled);

// Whether a symbol with these scopes comes from the same template.
bool explicit_has_name(const Explicit *found, Strings scopes);

// Whether the symbol is a member of just that class, and no template of its own.
bool explicit_has_member(Arena *arena, const Explicit *found, const char *demangled);

// Whether the symbol has the same arguments. A typedef in the source may hide that.
bool explicit_is_spelled_in(Arena *arena, const Explicit *found, const char *demangled);
