// Follows inline code to the symbols that a compiler would refer to in emitting it. Private to
// source/. entries.c finds where to start; expressions.c reads the code that is written out, and
// objects.c what C++ adds to it; calls.c finds the functions that libclang leaves open; and
// bindings.c reads a template with the argument that a header gives it.
#pragma once

#include "source/reader.h"

typedef enum {
    STEP_CALL,      // a function
    STEP_DEFAULTS,  // a function's default arguments
    STEP_RESULT,    // the object that a function returns, which its caller destroys
    STEP_READ,      // a variable
    STEP_BIND,      // an alias or a class, for the templates that it gives arguments to
    STEP_CONSTRUCT, // these take a class
    STEP_COPY,
    STEP_MOVE,
    STEP_DESTROY,
    STEP_VTABLE,
    STEP_TYPE_INFO,
    STEP_KIND_COUNT,
} TraceStepKind;

typedef struct {
    TraceStepKind kind;
    CXCursor cursor;
    bool is_uninstantiated; // met in a template or a default argument
} TraceStep;

// A template's parameter, and the class or function that a header puts in its place.
typedef struct {
    CXCursor parameter, argument;
} TemplateArgument;

typedef struct {
    ClangReader *reader;
    const Clang *clang;
    Arena *scratch;
    Need need;                       // all but the symbols, for the entry point being followed
    bool is_uninstantiated;          // as in TraceStep
    const TemplateArgument *binding; // of the template being read, or NULL
    CXCursor scope;                  // the parent of the function being read, or a null cursor
    Map extern_words;                // the identifiers in the project's `extern template` lines
    VEC(TraceStep) pending;
    CXCursorSet taken[STEP_KIND_COUNT];      // from any entry point that every user can reach
    CXCursorSet taken_here[STEP_KIND_COUNT]; // from this one, if only some can
} Trace;

// trace.c

// Queues a step, unless it has been taken or its cursor is null.
void trace_step(Trace *trace, TraceStepKind kind, CXCursor cursor);

// Records the need for a symbol of `declaration`, if that is the project's.
void trace_symbols(Trace *trace, CXCursor declaration, Strings symbols);

bool is_in_project(const Trace *trace, CXCursor cursor);
bool function_is_deleted(const Trace *trace, CXCursor function);

// entries.c

// An entry point: public code, and how a user would come to compile it.
typedef struct {
    TraceStepKind kind;
    CXCursor cursor;
    Strings via; // as in Need
} EntryPoint;

typedef VEC(EntryPoint) EntryPoints;

// Takes the translation unit's children.
EntryPoints entries_find(const Trace *trace, Cursors top);

// instances.c

Map instances_read_externs(const ClangReader *reader);

// Whether its body is in the translation unit, or the compiler generates it.
bool function_is_inline(const Trace *trace, CXCursor function);

// The definition that a user compiles, which may be a template's; else a null cursor.
CXCursor instance_code(const Trace *trace, CXCursor declaration);

// Such a member needs its symbol even if it is inline, unless the user optimises.
bool instance_is_in_extern_class(const Trace *trace, CXCursor member);

// Whether the library, and not the user, destroys the fields of such a class.
bool instance_has_extern_destructor(const Trace *trace, CXCursor type);

// bindings.c

void trace_bindings(Trace *trace, CXCursor declaration);

// branches.c

typedef enum { TRUTH_UNKNOWN, TRUTH_TRUE, TRUTH_FALSE } Truth;

Truth branches_truth(const Trace *trace, CXCursor code);

// The children of a statement or expression, but for those that cannot be reached.
Cursors branches_live_parts(const Trace *trace, CXCursor code);

// expressions.c

void trace_code(Trace *trace, CXCursor code);
void trace_body(Trace *trace, CXCursor function);

// `value` initialises an object of class `type`, perhaps with a list that is not resolved yet.
void trace_initializer(Trace *trace, CXCursor type, CXCursor value, CXCursor parent);

bool is_function_address(const Trace *trace, CXCursor code);

// Looks through implicit conversions and parentheses.
CXCursor unwrap(const Trace *trace, CXCursor code);

// calls.c

Cursors declared_in(const Trace *trace, CXCursor scope, const char *name);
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
CXCursor underlying_class(const Trace *trace, CXCursor cursor);

// The definition of the class that a value of this type is, or is an array of; else a null cursor.
CXCursor class_of(const Trace *trace, CXType type);

// The same for the type of a cursor.
CXCursor class_of_cursor(const Trace *trace, CXCursor cursor);

// As class_of, but also a template's instance that the headers name without instantiating it.
CXCursor class_named(const Trace *trace, CXType type);

// Whether it has, or inherits, a virtual destructor.
bool class_destroys_virtually(const Trace *trace, CXCursor type);

// False if a base or field has constructors but no default one.
bool class_constructs_by_default(const Trace *trace, CXCursor type);

// STEP_COPY, STEP_MOVE, or else STEP_CONSTRUCT.
TraceStepKind constructor_kind(const Trace *trace, CXCursor constructor);

void trace_constructor(Trace *trace, CXCursor constructor);

// What an inherited constructor and std::make_shared call, which no body shows.
void trace_implicit_calls(Trace *trace, CXCursor function);

void trace_destructor(Trace *trace, CXCursor destructor);
void trace_deletion(Trace *trace, CXCursor type);

// The steps on a class.
void trace_construction(Trace *trace, TraceStepKind kind, CXCursor type);
void trace_destruction(Trace *trace, CXCursor type);
void trace_tables(Trace *trace, TraceStepKind kind, CXCursor type);
