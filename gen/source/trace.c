// Follows each entry point of the public headers, step by step, to the symbols that it needs.
//
// Compiling a probe that calls each entry point would be simpler. But libclang must parse the
// headers anyway, and a compile on top of that more than doubles the cost. For GoogleTest's 38
// headers the whole check took 2.0 s of CPU, and `g++ -c -fkeep-inline-functions` alone 4.2 s.
#include "source/trace.h"

void trace_step(Trace *trace, TraceStepKind kind, CXCursor cursor)
{
    const Clang *clang = trace->clang;
    if (cursor_is_null(cursor) || clang->CXCursorSet_contains(trace->taken[kind], cursor))
        return;
    CXCursorSet taken = trace->need.via.count ? trace->taken_here[kind] : trace->taken[kind];
    if (clang->CXCursorSet_insert(taken, cursor))
        vec_push(trace->scratch, &trace->pending,
                 (TraceStep){kind, cursor, trace->is_uninstantiated});
}

bool is_in_project(const Trace *trace, CXCursor cursor)
{
    const Opened *file = cursor_position(trace->reader, cursor).file;
    return file && file->is_project;
}

void trace_symbols(Trace *trace, CXCursor declaration, Strings symbols)
{
    Need need = trace->need;
    need.symbols = symbols;
    if (symbols.count && is_in_project(trace, declaration))
        vec_push(trace->reader->arena, &trace->reader->digest->needs, need);
}

static void trace_own_symbol(Trace *trace, CXCursor declaration)
{
    if (is_in_project(trace, declaration))
        trace_symbols(trace, declaration, cursor_symbols(trace->reader, declaration));
}

bool function_is_deleted(const Trace *trace, CXCursor function)
{
    return trace->clang->getCursorAvailability(function) == CXAvailability_NotAvailable;
}

static bool runs_only_on_device(const Trace *trace, CXCursor function)
{
    Cursors children = cursor_children(trace->reader, function);
    bool device = false, host = false;
    EACH (child, children) {
        device |= child.kind == CXCursor_CUDADeviceAttr || child.kind == CXCursor_CUDAGlobalAttr;
        host |= child.kind == CXCursor_CUDAHostAttr;
    }
    return device && !host;
}

static void trace_function(Trace *trace, CXCursor function)
{
    const Clang *clang = trace->clang;
    // Only through a template can the system's code lead back to the project.
    if (!is_in_project(trace, function) && !clang->CXXMethod_isDefaulted(function) &&
        !cursor_is_specialization(trace->reader, function))
        return;
    trace_implicit_calls(trace, function);
    CXCursor definition = instance_code(trace, function);
    // In C, a call to an inline function that is not static may go to its symbol.
    if (cursor_is_null(definition) || trace->reader->request->language == LANGUAGE_C ||
        instance_is_in_extern_class(trace, function))
        trace_own_symbol(trace, function);
    if (cursor_is_null(definition) || runs_only_on_device(trace, definition))
        return;
    trace->is_uninstantiated = cursor_is_dependent(trace->reader, definition);
    trace->scope = clang->getCursorSemanticParent(definition);
    if (definition.kind == CXCursor_Destructor)
        trace_destructor(trace, definition);
    else if (definition.kind == CXCursor_Constructor ||
             clang->getTemplateCursorKind(definition) == CXCursor_Constructor)
        trace_constructor(trace, definition);
    trace_body(trace, definition);
}

static void trace_defaults(Trace *trace, CXCursor function)
{
    Cursors parameters = cursor_children_of_kind(trace->reader, function, CXCursor_ParmDecl);
    trace->is_uninstantiated = true;
    EACH (parameter, parameters)
        trace_code(trace, trace->clang->Cursor_getVarDeclInitializer(parameter));
}

static void trace_result(Trace *trace, CXCursor function)
{
    const Clang *clang = trace->clang;
    CXCursor type = class_named(trace, clang->getCursorResultType(function));
    Cursors destructors = cursor_children_of_kind(trace->reader, type, CXCursor_Destructor);
    EACH (destructor, destructors)
        if (clang->getCXXAccessSpecifier(destructor) != CX_CXXPublic)
            return; // only a friend can call the function
    trace->is_uninstantiated = true;
    trace_step(trace, STEP_DESTROY, type);
}

static void trace_variable(Trace *trace, CXCursor variable)
{
    CXCursor definition = instance_code(trace, variable);
    if (cursor_is_null(definition) || instance_is_in_extern_class(trace, variable)) {
        trace_own_symbol(trace, variable);
    } else {
        trace->is_uninstantiated = cursor_is_dependent(trace->reader, definition);
        trace_code(trace, definition);
    }
}

static void take_step(Trace *trace, TraceStep step)
{
    trace->is_uninstantiated = step.is_uninstantiated;
    trace->scope = NULL_CURSOR;
    if (step.kind == STEP_CALL)
        trace_function(trace, step.cursor);
    else if (step.kind == STEP_DEFAULTS)
        trace_defaults(trace, step.cursor);
    else if (step.kind == STEP_RESULT)
        trace_result(trace, step.cursor);
    else if (step.kind == STEP_READ)
        trace_variable(trace, step.cursor);
    else if (step.kind == STEP_BIND)
        trace_bindings(trace, step.cursor);
    else if (step.kind == STEP_DESTROY)
        trace_destruction(trace, step.cursor);
    else if (step.kind == STEP_VTABLE || step.kind == STEP_TYPE_INFO)
        trace_tables(trace, step.kind, step.cursor);
    else
        trace_construction(trace, step.kind, step.cursor);
}

static void follow(Trace *trace, EntryPoint entry)
{
    static const char *const descriptions[STEP_KIND_COUNT] = {
        [STEP_CALL] = "",
        [STEP_READ] = "",
        [STEP_DEFAULTS] = "a default argument of ",
        [STEP_RESULT] = "the result of ",
        [STEP_BIND] = "a member of ",
        [STEP_CONSTRUCT] = "the implicit constructor of ",
        [STEP_DESTROY] = "the implicit destructor of ",
    };
    ClangReader *reader = trace->reader;
    Position at = cursor_position(reader, entry.cursor);
    const char *user = text_concat(reader->arena, descriptions[entry.kind],
                                   cursor_qualified_name(reader, entry.cursor));
    trace->need = (Need){.user = user, .place = {at.file->input.path, at.line}, .via = entry.via};
    trace->is_uninstantiated = false;
    for (size_t i = 0; i < STEP_KIND_COUNT; i++)
        trace->taken_here[i] = trace->clang->createCXCursorSet();
    trace_step(trace, entry.kind, entry.cursor);
    while (trace->pending.count)
        take_step(trace, trace->pending.items[--trace->pending.count]);
    for (size_t i = 0; i < STEP_KIND_COUNT; i++)
        trace->clang->disposeCXCursorSet(trace->taken_here[i]);
}

void read_needs(ClangReader *reader, Cursors top)
{
    if (!reader->request->traces)
        return;
    Trace trace = {reader, reader->clang, reader->scratch,
                   .extern_words = instances_read_externs(reader)};
    EntryPoints entries = entries_find(&trace, top);
    for (size_t i = 0; i < STEP_KIND_COUNT; i++)
        trace.taken[i] = trace.clang->createCXCursorSet();
    // What every user can reach goes first, so that the other entry points need not repeat it.
    EACH (entry, entries)
        if (!entry.via.count)
            follow(&trace, entry);
    EACH (entry, entries)
        if (entry.via.count)
            follow(&trace, entry);
    for (size_t i = 0; i < STEP_KIND_COUNT; i++)
        trace.clang->disposeCXCursorSet(trace.taken[i]);
}
