// Follows inline code to the symbols that a compiler would refer to in emitting it. Private to
// decl/. Code that is written out is read by expressions.c; what C++ adds to it, by objects.c;
// and calls.c finds the functions that libclang leaves open.
#pragma once

#include "decl/reader.h"

typedef enum {
    STEP_CALL,      // a function
    STEP_DEFAULTS,  // a function's default arguments
    STEP_READ,      // a variable
    STEP_CONSTRUCT, // these take a class
    STEP_COPY,
    STEP_MOVE,
    STEP_DESTROY,
    STEP_VTABLE,
    STEP_TYPE_INFO,
    STEP_KIND_COUNT,
} StepKind;

typedef struct {
    StepKind kind;
    CXCursor cursor;
    bool is_lazy; // taken in a template or default argument, which instantiates nothing yet
} Step;

typedef struct {
    Reader *reader;
    const Clang *clang;
    Need origin; // the public code being followed
    bool is_lazy;
    VEC(Step) pending;
    CXCursorSet taken[STEP_KIND_COUNT];       // from any origin with no gate
    CXCursorSet taken_gated[STEP_KIND_COUNT]; // from this origin, if it has one
} Trace;

// trace.c

// Queues a step, unless it has been taken or its cursor is null.
void trace_step(Trace *trace, StepKind kind, CXCursor cursor);

// Records the need for a symbol of `declaration`, if that is the project's.
void trace_symbols(Trace *trace, CXCursor declaration, Strings symbols);

bool is_in_project(const Trace *trace, CXCursor cursor);
bool function_is_deleted(const Trace *trace, CXCursor function);

// Whether its code is in the translation unit, or is the compiler's to write.
bool function_is_inline(const Trace *trace, CXCursor function);

// expressions.c

void trace_code(Trace *trace, CXCursor code);

// `value` initialises an object of class `type`, perhaps with a list that is not resolved yet.
void trace_initializer(Trace *trace, CXCursor type, CXCursor value, CXCursor parent);

// Looks through implicit conversions and parentheses.
CXCursor unwrap(const Trace *trace, CXCursor code);

// calls.c

void trace_callee(Trace *trace, CXCursor function);
void trace_overloads(Trace *trace, CXCursor overloads, Cursors arguments);
void trace_unresolved_constructor(Trace *trace, CXCursor type, Cursors children);
void trace_dependent_member(Trace *trace, CXCursor use, Cursors arguments);
void trace_dependent_operator(Trace *trace, CXCursor left, CXCursor overloads, CXCursor right);

// Calls the member function of that name, unless it is overloaded.
void trace_sole_member(Trace *trace, CXCursor type, const char *name);

// Takes the variable of a range-based `for`.
void trace_range(Trace *trace, CXCursor variable);

// objects.c

CXType type_of(const Trace *trace, CXCursor cursor);
CXType without_indirection(const Trace *trace, CXType type);

// The class that `cursor` is, points to or refers to; else a null cursor.
CXCursor class_behind(const Trace *trace, CXCursor cursor);

// The definition of the class that a value of this type is, or is an array of; else a null cursor.
CXCursor class_of(const Trace *trace, CXType type);

// Whether it has, or inherits, a virtual destructor.
bool class_destroys_virtually(const Trace *trace, CXCursor type);

void trace_constructor(Trace *trace, CXCursor constructor, Cursors children);

// What an inherited constructor and std::make_shared call, which no body shows.
void trace_unwritten_calls(Trace *trace, CXCursor function);

void trace_destructor(Trace *trace, CXCursor destructor);
void trace_deletion(Trace *trace, CXCursor type);

// Takes any of the steps on a class.
void trace_class(Trace *trace, StepKind kind, CXCursor type);
