// The parts of a demangled name, as pointers into it:
//
//     virtual thunk to long ns::Box<int>::get<long>(long) const
//                      ^    ^             ^  ^     ^
//                subject    name  identifier |     parameters
//                                            identifier_end
#pragma once

#include "base/text.h"

typedef struct {
    const char *subject;
    const char *name; // only a function template's has a result type before it
    const char *identifier, *identifier_end;
    const char *parameters; // for a variable or a type, the end of the text
    bool in_template;       // one of its scopes has template arguments
} CxxReadable;

// Takes any text; a C name is its own identifier.
CxxReadable cxx_readable_parse(const char *demangled);

// All that comes before the parameters: "long ns::Box<int>::get<long>".
size_t cxx_readable_stem_length(const char *demangled);
const char *cxx_readable_stem(Arena *arena, const char *demangled);

// "get".
const char *cxx_readable_identifier(Arena *arena, const char *demangled);

// "ns::Box::get": the name of the declaration, with no arguments or ABI tags. Whatever is local to
// a function goes by that function's.
const char *cxx_readable_plain_name(Arena *arena, const char *demangled);
