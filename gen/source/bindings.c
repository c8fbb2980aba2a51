// Class templates whose argument a header chooses, and not its user:
//
//     struct Circle : Shape<Circle> { double radius() const; };
//     using Closer = Caller<close_file>;
//
// libclang shows no members of such an instance, so the template's are read instead.
#include "source/trace.h"

// Whether what it compiles may depend on the argument, as with `if constexpr` or `if (D::is_fast)`.
static bool might_branch_on(const Trace *trace, CXCursor function, CXCursor parameter)
{
    Position start = cursor_position(trace->reader, function);
    Position end = cursor_end(trace->reader, function);
    if (!start.file || !start.file->text || end.file != start.file)
        return true;
    const char *name = cursor_spelling(trace->reader, parameter);
    bool is_type = parameter.kind == CXCursor_TemplateTypeParameter, follows_name = false;
    Lexer lexer = position_lexer(start, end.offset);
    for (Token token; (token = lexer_next_code(&lexer)).kind;) {
        if (token_is(token, "constexpr") || token_is(token, "requires") ||
            (follows_name && !token_is_sign(token, is_type ? "*&" : "()")))
            return true;
        follows_name = token_is(token, name);
    }
    return false;
}

// `derived` is the class that inherits the members and may hide some, or a null cursor.
static void trace_members(Trace *trace, CXCursor pattern, TemplateArgument binding,
                          CXCursor derived)
{
    const Clang *clang = trace->clang;
    Cursors methods = cursor_children_of_kind(trace->reader, pattern, CXCursor_CXXMethod);
    trace->is_uninstantiated = true;
    trace->scope = pattern;
    trace->binding = &binding;
    EACH (method, methods)
        if (!clang->CXXMethod_isVirtual(method) &&
            clang->getCXXAccessSpecifier(method) == CX_CXXPublic &&
            !declared_in(trace, derived, cursor_spelling(trace->reader, method)).count &&
            !might_branch_on(trace, method, binding.parameter))
            trace_body(trace, method);
    trace->binding = NULL;
}

// The function in `Caller<close_file>`, if it is the only value written; else a null cursor.
static CXCursor sole_function(const Trace *trace, CXCursor mention)
{
    Cursors children = cursor_children(trace->reader, mention), values = {0};
    size_t templates = 0;
    EACH (child, children) {
        templates += child.kind == CXCursor_TemplateRef;
        if (trace->clang->isExpression(child.kind))
            vec_push(trace->scratch, &values, unwrap(trace, child));
    }
    return templates == 1 && values.count == 1 && is_function_address(trace, values.items[0])
               ? values.items[0]
               : NULL_CURSOR;
}

// `mention` is an alias, or names a base of `derived`.
static void trace_instance(Trace *trace, CXCursor mention, CXCursor derived)
{
    const Clang *clang = trace->clang;
    CXType type = type_of(trace, mention);
    CXCursor instance = class_named(trace, type);
    CXCursor pattern = cursor_pattern(trace->reader, instance);
    // One with children is written out: specialised, or explicitly instantiated.
    if (pattern.kind != CXCursor_ClassTemplate || !is_in_project(trace, pattern) ||
        cursor_children(trace->reader, instance).count)
        return;
    CXCursor function = sole_function(trace, mention);
    Cursors parameters = cursor_children(trace->reader, pattern); // they come first
    for (unsigned i = 0; i < parameters.count; i++) {
        CXCursor parameter = parameters.items[i];
        if (parameter.kind == CXCursor_NonTypeTemplateParameter && !cursor_is_null(function)) {
            trace_members(trace, pattern, (TemplateArgument){parameter, function}, derived);
            function = NULL_CURSOR; // any later value is a default
        } else if (parameter.kind == CXCursor_TemplateTypeParameter && !cursor_is_null(derived) &&
                   clang->equalCursors(
                       class_of(trace, clang->Type_getTemplateArgumentAsType(type, i)), derived)) {
            trace_members(trace, pattern, (TemplateArgument){parameter, derived}, derived);
        }
    }
}

void trace_bindings(Trace *trace, CXCursor declaration)
{
    if (!cursor_is_class(declaration)) {
        trace_instance(trace, declaration, NULL_CURSOR);
        return;
    }
    Cursors bases = cursor_bases(trace->reader, declaration);
    EACH (base, bases)
        if (trace->clang->getCXXAccessSpecifier(base) == CX_CXXPublic)
            trace_instance(trace, base, declaration);
}
