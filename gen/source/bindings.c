// Class templates whose argument a header chooses, and not its user:
//
//     struct Circle : Shape<Circle> { double radius() const; };
//     using Closer = Caller<close_file>;
//
// libclang shows no members of such an instance, so the template's are read in their stead.
#include "source/trace.h"

// Whether what it compiles may turn on the argument, as with `if constexpr` or `if (D::is_fast)`.
static bool might_choose(const Trace *trace, CXCursor function, CXCursor parameter)
{
    Position start = cursor_position(trace->reader, function);
    Position end = cursor_end(trace->reader, function);
    if (!start.file || !start.file->text || end.file != start.file)
        return true;
    const char *name = cursor_spelling(trace->reader, parameter);
    bool is_type = parameter.kind == CXCursor_TemplateTypeParameter, follows_name = false;
    Lexer lexer = {start.file->text, end.offset, start.offset, .mid_line = true};
    for (Token token; (token = lexer_next_code(&lexer)).kind;) {
        if (token_is(token, "constexpr") || token_is(token, "requires") ||
            (follows_name && !token_is_sign(token, is_type ? "*&" : "()")))
            return true;
        follows_name = token_is(token, name);
    }
    return false;
}

// `heir` is the class that inherits the members and may hide some, or a null cursor.
static void trace_members(Trace *trace, CXCursor pattern, Binding binding, CXCursor heir)
{
    const Clang *clang = trace->clang;
    Cursors members = cursor_children(trace->reader, pattern);
    trace->is_lazy = true;
    trace->scope = pattern;
    trace->binding = &binding;
    EACH (member, members) {
        if (member.kind != CXCursor_CXXMethod || clang->CXXMethod_isVirtual(member) ||
            clang->getCXXAccessSpecifier(member) != CX_CXXPublic ||
            declared_in(trace, heir, cursor_spelling(trace->reader, member)).count ||
            might_choose(trace, member, binding.parameter))
            continue;
        Cursors children = cursor_children(trace->reader, member);
        if (children.count && clang->isStatement(vec_last(children).kind))
            trace_code(trace, vec_last(children));
    }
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
            vec_push(trace->reader->scratch, &values, unwrap(trace, child));
    }
    return templates == 1 && values.count == 1 && is_function_address(trace, values.items[0])
               ? values.items[0]
               : trace->clang->getNullCursor();
}

// `mention` is an alias, or names a base of `heir`.
static void trace_instance(Trace *trace, CXCursor mention, CXCursor heir)
{
    const Clang *clang = trace->clang;
    CXType type = type_of(trace, mention);
    CXCursor instance = class_named(trace, type);
    CXCursor pattern = clang->getCursorDefinition(clang->getSpecializedCursorTemplate(instance));
    // One with children is written out: specialised, or explicitly instantiated.
    if (pattern.kind != CXCursor_ClassTemplate || !is_in_project(trace, pattern) ||
        cursor_children(trace->reader, instance).count)
        return;
    CXCursor function = sole_function(trace, mention);
    Cursors parameters = cursor_children(trace->reader, pattern); // they come first
    for (unsigned i = 0; i < parameters.count; i++) {
        CXCursor parameter = parameters.items[i];
        if (parameter.kind == CXCursor_NonTypeTemplateParameter && !cursor_is_null(function)) {
            trace_members(trace, pattern, (Binding){parameter, function}, heir);
            function = clang->getNullCursor(); // any later value is a default
        } else if (parameter.kind == CXCursor_TemplateTypeParameter && !cursor_is_null(heir) &&
                   clang->equalCursors(
                       class_of(trace, clang->Type_getTemplateArgumentAsType(type, i)), heir)) {
            trace_members(trace, pattern, (Binding){parameter, heir}, heir);
        }
    }
}

void trace_bindings(Trace *trace, CXCursor declaration)
{
    if (!cursor_is_class(declaration)) {
        trace_instance(trace, declaration, trace->clang->getNullCursor());
        return;
    }
    Cursors members = cursor_children(trace->reader, declaration);
    EACH (member, members)
        if (member.kind == CXCursor_CXXBaseSpecifier &&
            trace->clang->getCXXAccessSpecifier(member) == CX_CXXPublic)
            trace_instance(trace, member, declaration);
}
