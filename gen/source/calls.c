// Calls whose target libclang does not name: those that wait for a template's arguments, and those
// behind a range-based `for`.
#include "source/trace.h"

enum { DEEPEST_BASE = 16 }; // a template may derive from itself

void trace_callee(Trace *trace, CXCursor function)
{
    trace_step(trace, STEP_CALL, function);
    // The others' default arguments are public code in their own right.
    if (cursor_is_private(trace->reader, function))
        trace_step(trace, STEP_DEFAULTS, function);
}

static bool is_accessible(const Trace *trace, CXCursor member)
{
    return !cursor_is_private(trace->reader, member) ||
           trace->clang->equalCursors(trace->clang->getCursorSemanticParent(member), trace->scope);
}

static bool is_number(CXType type)
{
    return type.kind > CXType_Bool && type.kind <= CXType_LongDouble;
}

// As underlying_class, but `Box<T>` stands for the template.
static CXCursor underlying_pattern(const Trace *trace, CXCursor cursor)
{
    CXType type = without_indirection(trace, type_of(trace, cursor));
    CXCursor found = trace->clang->getCursorDefinition(trace->clang->getTypeDeclaration(type));
    return cursor_is_class(found) ? found : NULL_CURSOR;
}

// Whether the class could turn into another type.
static bool has_conversion(const Trace *trace, CXCursor type)
{
    Cursors members = cursor_children(trace->reader, type);
    EACH (member, members)
        if (member.kind == CXCursor_CXXBaseSpecifier ||
            text_starts(cursor_spelling(trace->reader, member), "operator "))
            return true;
    return !members.count; // an instance or a lambda, whose members are not shown
}

// Whether another type could turn into the class.
static bool has_converting_constructor(const Trace *trace, CXCursor type)
{
    const Clang *clang = trace->clang;
    Cursors members = cursor_children(trace->reader, type);
    EACH (member, members)
        if (member.kind == CXCursor_FunctionTemplate || member.kind == CXCursor_UsingDeclaration ||
            (clang->CXXConstructor_isConvertingConstructor(member) &&
             constructor_kind(trace, member) == STEP_CONSTRUCT &&
             clang->Cursor_getNumArguments(member) > 0))
            return true;
    return cursor_is_specialization(trace->reader, type);
}

// Even a dependent argument may rule a parameter out: no `T *` converts to a number.
static bool never_converts(const Trace *trace, CXCursor argument, CXType wanted)
{
    CXType given = type_of(trace, argument), target = without_indirection(trace, wanted);
    // A user has no object of a class that the headers never define.
    if (target.kind == CXType_Record && cursor_is_null(class_of(trace, target)) &&
        without_indirection(trace, given).kind != CXType_Record)
        return true;
    bool is_address = given.kind == CXType_Pointer || given.kind == CXType_ConstantArray;
    if (wanted.kind == CXType_LValueReference || wanted.kind == CXType_RValueReference)
        wanted = target;
    CXCursor from = is_address ? NULL_CURSOR : underlying_pattern(trace, argument);
    CXCursor to = class_of(trace, wanted);
    bool is_inconvertible = !cursor_is_null(from) && !has_conversion(trace, from);
    if (!cursor_is_null(to))
        return (is_address || is_number(given) || is_inconvertible) &&
               !trace->clang->equalCursors(from, to) && !has_converting_constructor(trace, to);
    if (is_number(wanted))
        return is_address || is_inconvertible;
    return wanted.kind == CXType_Pointer && (is_number(given) || is_inconvertible);
}

// Whether some instantiation might pass these arguments to `function`.
static bool might_accept(const Trace *trace, CXCursor function, Cursors arguments)
{
    const Clang *clang = trace->clang;
    EACH (argument, arguments)
        if (argument.kind == CXCursor_PackExpansionExpr)
            return true;
    Cursors parameters = cursor_children_of_kind(trace->reader, function, CXCursor_ParmDecl);
    for (size_t i = 0; i < parameters.count; i++)
        if (i < arguments.count
                ? never_converts(trace, arguments.items[i], type_of(trace, parameters.items[i]))
                : cursor_is_null(clang->Cursor_getVarDeclInitializer(parameters.items[i])))
            return false;
    return parameters.count >= arguments.count || clang->Cursor_isVariadic(function) ||
           function.kind == CXCursor_FunctionTemplate;
}

// How many arguments have just the type of their parameter, whatever the template's arguments.
static size_t exact_matches(const Trace *trace, CXCursor function, Cursors arguments)
{
    const Clang *clang = trace->clang;
    size_t matches = 0;
    for (int i = 0; i < clang->Cursor_getNumArguments(function) && (size_t)i < arguments.count;
         i++) {
        CXType wanted = type_of(trace, clang->Cursor_getArgument(function, (unsigned)i));
        CXType given = type_of(trace, arguments.items[i]);
        if (wanted.kind == CXType_LValueReference)
            wanted = without_indirection(trace, wanted);
        bool is_builtin = given.kind >= CXType_Bool && given.kind <= CXType_LongDouble;
        matches += is_builtin ? given.kind == wanted.kind : clang->equalTypes(given, wanted);
    }
    return matches;
}

static CXCursor resolve_field(const Trace *trace, CXCursor code);

// A call in a template is resolved only once the template is used: keep the likely candidates.
static void trace_candidates(Trace *trace, Cursors candidates, Cursors values)
{
    Cursors best = {0}, arguments = {0};
    size_t most = 0;
    EACH (value, values)
        vec_push(trace->scratch, &arguments, resolve_field(trace, value));
    EACH (candidate, candidates) {
        if (!cursor_is_function(candidate) || !might_accept(trace, candidate, arguments))
            continue;
        size_t matches = exact_matches(trace, candidate, arguments);
        if (matches > most)
            best.count = 0, most = matches;
        if (matches == most)
            vec_push(trace->scratch, &best, candidate);
    }
    EACH (function, best)
        if (!trace->clang->CXXMethod_isVirtual(function))
            trace_callee(trace, function);
}

static Cursors overloads_of(const Trace *trace, CXCursor overloads)
{
    const Clang *clang = trace->clang;
    Cursors candidates = {0};
    for (unsigned i = 0, count = clang->getNumOverloadedDecls(overloads); i < count; i++)
        vec_push(trace->scratch, &candidates, clang->getOverloadedDecl(overloads, i));
    return candidates;
}

void trace_overloads(Trace *trace, CXCursor overloads, Cursors arguments)
{
    trace_candidates(trace, overloads_of(trace, overloads), arguments);
}

void trace_unresolved_constructor(Trace *trace, CXCursor type, Cursors children)
{
    Cursors constructors = cursor_children_of_kind(trace->reader, type, CXCursor_Constructor);
    Cursors candidates = {0}, arguments = {0};
    EACH (constructor, constructors)
        if (is_accessible(trace, constructor) &&
            constructor_kind(trace, constructor) == STEP_CONSTRUCT)
            vec_push(trace->scratch, &candidates, constructor);
    EACH (child, children)
        if (trace->clang->isExpression(child.kind))
            vec_push(trace->scratch, &arguments, child);
    trace_candidates(trace, candidates, arguments);
}

Cursors declared_in(const Trace *trace, CXCursor scope, const char *name)
{
    Cursors members = cursor_children(trace->reader, scope), found = {0};
    EACH (member, members)
        if (text_equal(cursor_spelling(trace->reader, member), name))
            vec_push(trace->scratch, &found, member);
    return found;
}

static Cursors members_named(const Trace *trace, CXCursor type, const char *name, unsigned depth)
{
    Cursors found = declared_in(trace, type, name);
    Cursors bases = depth < DEEPEST_BASE ? cursor_bases(trace->reader, type) : (Cursors){0};
    for (size_t i = 0; i < bases.count && !found.count; i++)
        found = members_named(trace, underlying_pattern(trace, bases.items[i]), name, depth + 1);
    return found;
}

void trace_sole_member(Trace *trace, CXCursor type, const char *name)
{
    Cursors found = members_named(trace, type, name, 0);
    if (found.count == 1 && !trace->clang->CXXMethod_isVirtual(found.items[0]))
        trace_callee(trace, found.items[0]);
}

// libclang does not spell a dependent member.
static const char *member_name(const Trace *trace, CXCursor code)
{
    return position_word_before(trace->reader, cursor_end(trace->reader, code), "");
}

// Before version 16, libclang has no other way to drop a `const`.
static const char *type_name(const Trace *trace, CXType type)
{
    const char *name =
        libclang_text(trace->scratch, trace->clang, trace->clang->getTypeSpelling(type));
    return text_starts(name, "const ") ? name + strlen("const ") : name;
}

// Whether it is of the bound class, as `static_cast<D *>(this)` is, or a call such as `self()`.
static bool is_bound(const Trace *trace, CXCursor object)
{
    const Clang *clang = trace->clang;
    CXType type = type_of(trace, object);
    Cursors call = cursor_children(trace->reader, object);
    if (object.kind == CXCursor_CallExpr && call.count == 1) {
        Cursors callees = declared_in(trace, trace->scope, member_name(trace, call.items[0]));
        if (callees.count)
            type = clang->getCanonicalType(clang->getCursorResultType(callees.items[0]));
    }
    return text_equal(type_name(trace, without_indirection(trace, type)),
                      type_name(trace, type_of(trace, trace->binding->parameter)));
}

// In a template `this` is dependent, and so is all that is reached through it, as `this->log->put`.
static Cursors dependent_members(const Trace *trace, CXCursor use)
{
    Cursors children = cursor_children(trace->reader, use);
    const char *name = member_name(trace, use);
    if (use.kind != CXCursor_MemberRefExpr || children.count != 1 || !*name)
        return (Cursors){0};
    CXCursor object = resolve_field(trace, children.items[0]);
    if (trace->binding && cursor_is_class(trace->binding->argument) && is_bound(trace, object)) {
        Cursors members = members_named(trace, trace->binding->argument, name, 0);
        return members.count == 1 ? members : (Cursors){0};
    }
    return members_named(trace, underlying_pattern(trace, object), name, 0);
}

// The field that `this->log` names, whose type may be known; else `code` itself.
static CXCursor resolve_field(const Trace *trace, CXCursor code)
{
    Cursors fields = type_of(trace, code).kind == CXType_Dependent ? dependent_members(trace, code)
                                                                   : (Cursors){0};
    return fields.count == 1 ? fields.items[0] : code;
}

void trace_dependent_member(Trace *trace, CXCursor use, Cursors arguments)
{
    Cursors members = dependent_members(trace, use), candidates = {0};
    EACH (member, members)
        if (is_accessible(trace, member) || members.count == 1)
            vec_push(trace->scratch, &candidates, member);
    trace_candidates(trace, candidates, arguments);
}

// "operator<<", from what is written between the operands.
static const char *operator_between(const Trace *trace, CXCursor left, CXCursor right)
{
    Position from = cursor_end(trace->reader, left), to = cursor_start(trace->reader, right);
    Buffer name = {.arena = trace->scratch};
    buffer_add(&name, "operator");
    Lexer lexer = position_lexer(from, from.file == to.file ? to.offset : 0);
    for (Token token; (token = lexer_next_code(&lexer)).kind;)
        buffer_add_bytes(&name, token.text, token.length);
    return buffer_text(&name);
}

static bool takes_first(const Trace *trace, CXCursor function, CXCursor type)
{
    return trace->clang->Cursor_getNumArguments(function) > 0 &&
           trace->clang->equalCursors(
               underlying_class(trace, trace->clang->Cursor_getArgument(function, 0)), type);
}

static bool takes_project_class_last(const Trace *trace, CXCursor function)
{
    int count = trace->clang->Cursor_getNumArguments(function);
    CXCursor last = trace->clang->Cursor_getArgument(function, (unsigned)count - 1);
    CXType type = without_indirection(trace, type_of(trace, last));
    return is_in_project(trace, trace->clang->getTypeDeclaration(type));
}

// Every operator in scope is a candidate, so only those count that belong to the left operand's
// class. One that is chosen for the right operand, as in `std::cout << value`, is the user's
// choice.
void trace_dependent_operator(Trace *trace, CXCursor left, CXCursor overloads, CXCursor right)
{
    CXCursor type = class_of_cursor(trace, left), operands[] = {left, right};
    if (cursor_is_null(type) || !is_in_project(trace, type))
        return;
    Cursors in_scope = overloads_of(trace, overloads), candidates = {0};
    EACH (function, in_scope)
        if (takes_first(trace, function, type) && !takes_project_class_last(trace, function))
            vec_push(trace->scratch, &candidates, function);
    trace_candidates(trace, candidates, (Cursors){operands, 2, 0});
    Cursors members = members_named(trace, type, operator_between(trace, left, right), 0);
    candidates.count = 0;
    EACH (member, members)
        if (!cursor_is_private(trace->reader, member) && !takes_project_class_last(trace, member))
            vec_push(trace->scratch, &candidates, member);
    trace_candidates(trace, candidates, (Cursors){operands + 1, 1, 0});
}

// The variable that the compiler makes up for the iterator, which `code` dereferences.
static CXCursor find_iterator(const Trace *trace, CXCursor code)
{
    if (code.kind == CXCursor_DeclRefExpr &&
        text_starts(cursor_spelling(trace->reader, code), "__begin"))
        return trace->clang->getCursorReferenced(code);
    CXCursor found = NULL_CURSOR;
    Cursors children = cursor_children(trace->reader, code);
    EACH (child, children)
        found = cursor_is_null(found) ? find_iterator(trace, child) : found;
    return found;
}

void trace_range(Trace *trace, CXCursor variable)
{
    const Clang *clang = trace->clang;
    CXCursor iterator = find_iterator(trace, variable);
    if (iterator.kind != CXCursor_VarDecl)
        return;
    CXCursor call = unwrap(trace, clang->Cursor_getVarDeclInitializer(iterator));
    CXCursor begin = clang->getCursorReferenced(call);
    if (call.kind != CXCursor_CallExpr || !cursor_is_function(begin))
        return;
    trace_code(trace, call);
    Cursors ends = declared_in(trace, clang->getCursorSemanticParent(begin), "end");
    EACH (end, ends)
        if (clang->equalTypes(type_of(trace, end), type_of(trace, begin)) &&
            !clang->CXXMethod_isVirtual(end))
            trace_callee(trace, end);
    CXCursor type = class_of_cursor(trace, iterator);
    trace_candidates(trace, members_named(trace, type, "operator++", 0), (Cursors){0});
    trace_sole_member(trace, type, "operator!=");
    trace_step(trace, STEP_DESTROY, type);
}
