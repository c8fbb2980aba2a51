// Starts from all the inline code in the public headers that a user can get at. In
//
//     class Arguments {
//     public:
//         int number() const { return cached() ? number_ : parse(); }
//     private:
//         bool cached() const { return number_ >= 0; }
//         bool stale() const { return expired(); }
//
// that is `number`, which leads to `cached` and needs the symbol of `parse`. Nothing leads to
// `stale`, so `expired` may stay hidden.
#include "source/trace.h"

void trace_step(Trace *trace, StepKind kind, CXCursor cursor)
{
    const Clang *clang = trace->clang;
    if (cursor_is_null(cursor) || clang->CXCursorSet_contains(trace->taken[kind], cursor))
        return;
    CXCursorSet taken = trace->origin.gate.count ? trace->taken_gated[kind] : trace->taken[kind];
    if (clang->CXCursorSet_contains(taken, cursor))
        return;
    clang->CXCursorSet_insert(taken, cursor);
    vec_push(trace->reader->scratch, &trace->pending, (Step){kind, cursor, trace->is_lazy});
}

bool is_in_project(const Trace *trace, CXCursor cursor)
{
    const Opened *file = cursor_position(trace->reader, cursor).file;
    return file && file->is_project;
}

void trace_symbols(Trace *trace, CXCursor declaration, Strings symbols)
{
    Need need = trace->origin;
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

static bool runs_only_on_device(Cursors children)
{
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
        cursor_is_null(clang->getSpecializedCursorTemplate(function)))
        return;
    trace_unwritten_calls(trace, function);
    CXCursor definition = instance_code(trace, function);
    // In C, a call to an inline function that is not static may go to its symbol.
    if (cursor_is_null(definition) || trace->reader->request->language == LANGUAGE_C ||
        instance_is_in_extern_class(trace, function))
        trace_own_symbol(trace, function);
    if (cursor_is_null(definition))
        return;
    Cursors children = cursor_children(trace->reader, definition);
    if (runs_only_on_device(children))
        return;
    trace->is_lazy = cursor_is_dependent(trace->reader, definition);
    trace->scope = clang->getCursorSemanticParent(definition);
    if (definition.kind == CXCursor_Destructor)
        trace_destructor(trace, definition);
    else
        trace_constructor(trace, definition, children);
    if (children.count && clang->isStatement(vec_last(children).kind))
        trace_code(trace, vec_last(children));
}

static void trace_defaults(Trace *trace, CXCursor function)
{
    Cursors children = cursor_children(trace->reader, function);
    trace->is_lazy = true;
    EACH (child, children)
        if (child.kind == CXCursor_ParmDecl)
            trace_code(trace, trace->clang->Cursor_getVarDeclInitializer(child));
}

static void trace_result(Trace *trace, CXCursor function)
{
    const Clang *clang = trace->clang;
    CXCursor type = class_named(trace, clang->getCursorResultType(function));
    Cursors members = cursor_is_null(type) ? (Cursors){0} : cursor_children(trace->reader, type);
    EACH (member, members)
        if (member.kind == CXCursor_Destructor &&
            clang->getCXXAccessSpecifier(member) != CX_CXXPublic)
            return; // only a friend can call the function
    trace->is_lazy = true;
    trace_step(trace, STEP_DESTROY, type);
}

static void trace_variable(Trace *trace, CXCursor variable)
{
    CXCursor definition = instance_code(trace, variable);
    if (cursor_is_null(definition) || instance_is_in_extern_class(trace, variable)) {
        trace_own_symbol(trace, variable);
    } else {
        trace->is_lazy = cursor_is_dependent(trace->reader, definition);
        trace_code(trace, definition);
    }
}

// Public code, and how a user would come to compile it.
typedef struct {
    StepKind kind;
    CXCursor cursor;
    Strings gate;
} Origin;

typedef VEC(Origin) Origins;

static void follow(Trace *trace, Origin origin)
{
    Reader *reader = trace->reader;
    Position at = cursor_position(reader, origin.cursor);
    const char *user = cursor_qualified_name(reader, origin.cursor);
    if (origin.kind == STEP_DEFAULTS)
        user = text_concat(reader->arena, "a default argument of ", user);
    else if (origin.kind == STEP_RESULT)
        user = text_concat(reader->arena, "the result of ", user);
    else if (origin.kind == STEP_BIND)
        user = text_concat(reader->arena, "a member of ", user);
    else if (cursor_is_class(origin.cursor))
        user = text_format(reader->arena, "the implicit %s of %s",
                           origin.kind == STEP_DESTROY ? "destructor" : "constructor", user);
    trace->origin =
        (Need){.user = user, .place = {at.file->input.path, at.line}, .gate = origin.gate};
    trace->is_lazy = false;
    for (size_t i = 0; i < STEP_KIND_COUNT; i++)
        trace->taken_gated[i] = trace->clang->createCXCursorSet();
    trace_step(trace, origin.kind, origin.cursor);
    while (trace->pending.count) {
        Step step = trace->pending.items[--trace->pending.count];
        trace->is_lazy = step.is_lazy;
        trace->scope = trace->clang->getNullCursor();
        if (step.kind == STEP_CALL)
            trace_function(trace, step.cursor);
        else if (step.kind == STEP_DEFAULTS)
            trace_defaults(trace, step.cursor);
        else if (step.kind == STEP_RESULT)
            trace_result(trace, step.cursor);
        else if (step.kind == STEP_BIND)
            trace_bindings(trace, step.cursor);
        else if (step.kind == STEP_READ)
            trace_variable(trace, step.cursor);
        else
            trace_class(trace, step.kind, step.cursor);
    }
    for (size_t i = 0; i < STEP_KIND_COUNT; i++)
        trace->clang->disposeCXCursorSet(trace->taken_gated[i]);
}

// What it takes for a user to make an object of a class, or of one derived from it.
typedef struct {
    bool is_possible;
    Strings gate;
    bool has_constructor, has_destructor;
} Creation;

// A class with no constructor of its own, and every member hidden, is the library's own business.
// A private helper says nothing either way.
static Creation study_creation(const Trace *trace, Cursors members)
{
    const Clang *clang = trace->clang;
    Arena *arena = trace->reader->arena;
    Creation creation = {0};
    Cursors constructors = {0}, others = {0};
    bool has_inline_constructor = false;
    EACH (member, members) {
        bool is_constructor = member.kind == CXCursor_Constructor;
        creation.has_constructor |= is_constructor;
        creation.has_destructor |= member.kind == CXCursor_Destructor;
        if (!cursor_is_function(member) || function_is_deleted(trace, member) ||
            clang->CXXMethod_isPureVirtual(member) ||
            (is_constructor && (cursor_is_private(trace->reader, member) ||
                                clang->CXXConstructor_isCopyConstructor(member) ||
                                clang->CXXConstructor_isMoveConstructor(member))))
            continue;
        if (function_is_inline(trace, member))
            has_inline_constructor |= is_constructor;
        else if (!cursor_is_private(trace->reader, member) || clang->CXXMethod_isVirtual(member))
            vec_push(trace->reader->scratch, is_constructor ? &constructors : &others, member);
    }
    creation.is_possible =
        !creation.has_constructor || has_inline_constructor || constructors.count;
    Cursors keys = creation.has_constructor ? constructors : others;
    for (size_t i = 0; i < keys.count && !has_inline_constructor; i++) {
        Strings symbols = cursor_symbols(trace->reader, keys.items[i]);
        vec_append(arena, &creation.gate, symbols);
    }
    return creation;
}

static bool has_defaults(const Trace *trace, CXCursor function)
{
    const Clang *clang = trace->clang;
    int count = clang->Cursor_getNumArguments(function);
    if (count <= 0)
        return function.kind == CXCursor_FunctionTemplate;
    CXCursor last = clang->Cursor_getArgument(function, (unsigned)count - 1);
    return !cursor_is_null(clang->Cursor_getVarDeclInitializer(last));
}

static void add_result(const Trace *trace, Origins *origins, CXCursor function, bool is_inline)
{
    if (cursor_is_private(trace->reader, function) ||
        cursor_is_null(class_named(trace, trace->clang->getCursorResultType(function))))
        return;
    Strings gate = is_inline ? (Strings){0} : cursor_symbols(trace->reader, function);
    if (is_inline || gate.count)
        vec_push(trace->reader->scratch, origins, (Origin){STEP_RESULT, function, gate});
}

static void add_function(const Trace *trace, Origins *origins, CXCursor function, Creation creation)
{
    const Reader *reader = trace->reader;
    // Which overload a template will call is not known, so all its members count.
    bool is_open = !cursor_is_private(reader, function) ||
                   cursor_is_dependent(reader, trace->clang->getCursorSemanticParent(function));
    bool is_inline = function_is_inline(trace, function);
    if (function_is_deleted(trace, function))
        return;
    if (is_open && has_defaults(trace, function))
        vec_push(reader->scratch, origins,
                 (Origin){STEP_DEFAULTS, function,
                          is_inline ? (Strings){0} : cursor_symbols(reader, function)});
    // An inline virtual function is no sign that a user can get an object to call it on.
    add_result(trace, origins, function, is_inline && !trace->clang->CXXMethod_isVirtual(function));
    if (!is_inline)
        return;
    // On the library's objects, a virtual call runs the library's copy.
    if (trace->clang->CXXMethod_isVirtual(function) ? creation.is_possible : is_open)
        vec_push(
            reader->scratch, origins,
            (Origin){STEP_CALL, function,
                     trace->clang->CXXMethod_isVirtual(function) ? creation.gate : (Strings){0}});
}

static void add_scope(const Trace *trace, Origins *origins, Cursors scope,
                      const Creation *creation);

static void add_class(const Trace *trace, Origins *origins, CXCursor type)
{
    Cursors members = cursor_children(trace->reader, type);
    Creation creation = study_creation(trace, members);
    bool is_deleted = !creation.has_constructor && !class_constructs_by_default(trace, type);
    // It may still be an aggregate, or inherit constructors.
    if (is_deleted && class_destroys_virtually(trace, type) &&
        !cursor_has_child(trace->reader, type, CXCursor_UsingDeclaration))
        creation.is_possible = false;
    add_scope(trace, origins, members, &creation);
    if (cursor_has_child(trace->reader, type, CXCursor_CXXBaseSpecifier))
        vec_push(trace->reader->scratch, origins, (Origin){STEP_BIND, type, {0}});
    if (!creation.is_possible || trace->clang->CXXRecord_isAbstract(type))
        return;
    if (!creation.has_constructor && !is_deleted)
        vec_push(trace->reader->scratch, origins, (Origin){STEP_CONSTRUCT, type, creation.gate});
    if (!creation.has_destructor)
        vec_push(trace->reader->scratch, origins, (Origin){STEP_DESTROY, type, creation.gate});
}

static bool is_open_specialization(const Trace *trace, CXCursor member)
{
    CXCursor pattern = trace->clang->getSpecializedCursorTemplate(member);
    return !cursor_is_null(pattern) && !cursor_is_private(trace->reader, pattern);
}

// A private class is still the user's to call, as an iterator is, if a public member hands it out.
static bool is_handed_out(const Trace *trace, CXCursor type, Cursors scope)
{
    const Clang *clang = trace->clang;
    EACH (member, scope) {
        CXType given = cursor_is_function(member) ? clang->getCursorResultType(member)
                                                  : clang->getCursorType(member);
        if (!cursor_is_private(trace->reader, member) && member.kind != CXCursor_FriendDecl &&
            member.kind != CXCursor_CXXAccessSpecifier &&
            clang->equalCursors(class_of(trace, given), type))
            return true;
    }
    return false;
}

// `creation` is NULL outside a class.
static void add_scope(const Trace *trace, Origins *origins, Cursors scope, const Creation *creation)
{
    const Reader *reader = trace->reader;
    const Clang *clang = trace->clang;
    EACH (cursor, scope) {
        if (cursor_is_container(cursor)) {
            add_scope(trace, origins, cursor_children(reader, cursor), NULL);
            continue;
        }
        bool is_alias =
            cursor.kind == CXCursor_TypedefDecl || cursor.kind == CXCursor_TypeAliasDecl;
        if (!is_alias && !cursor_is_class(cursor) && !cursor_is_function(cursor) &&
            cursor.kind != CXCursor_VarDecl)
            continue;
        const Opened *file = cursor_position(reader, cursor).file;
        if (!file || !file->is_public || clang->isInvalidDeclaration(cursor))
            continue;
        if (is_alias) {
            if (!cursor_is_private(reader, cursor))
                vec_push(reader->scratch, origins, (Origin){STEP_BIND, cursor, {0}});
        } else if (cursor_is_function(cursor)) {
            // A member that is defined outside its class was met inside it, unless it specialises.
            if (creation || !cursor_is_class(clang->getCursorSemanticParent(cursor)) ||
                is_open_specialization(trace, cursor))
                add_function(trace, origins, cursor, creation ? *creation : (Creation){0});
        } else if (clang->isCursorDefinition(cursor)) {
            if (cursor.kind == CXCursor_VarDecl)
                vec_push(reader->scratch, origins, (Origin){STEP_READ, cursor, {0}});
            else if (!cursor_is_private(reader, cursor) ||
                     (creation && is_handed_out(trace, cursor, scope)))
                add_class(trace, origins, cursor);
        }
    }
}

void read_needs(Reader *reader, Cursors top)
{
    if (!reader->request->headers.count)
        return;
    Trace trace = {reader, reader->clang, .extern_words = instances_read_externs(reader)};
    Origins origins = {0};
    add_scope(&trace, &origins, top, NULL);
    for (size_t i = 0; i < STEP_KIND_COUNT; i++)
        trace.taken[i] = trace.clang->createCXCursorSet();
    // What every user can reach goes first, and is then not followed again behind each gate.
    EACH (origin, origins)
        if (!origin.gate.count)
            follow(&trace, origin);
    EACH (origin, origins)
        if (origin.gate.count)
            follow(&trace, origin);
    for (size_t i = 0; i < STEP_KIND_COUNT; i++)
        trace.clang->disposeCXCursorSet(trace.taken[i]);
}
