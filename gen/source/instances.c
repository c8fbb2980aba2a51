// Whether a user who calls a function compiles it, or links to it. For a template's instance that
// depends on `extern template`, of which libclang shows little.
#include "source/trace.h"

// A definition that is not inline can be compiled only once, so the library has compiled it.
static bool is_strong_definition(const Trace *trace, CXCursor definition)
{
    const Clang *clang = trace->clang;
    return cursor_is_function(definition) && !clang->Cursor_isFunctionInlined(definition) &&
           clang->getCursorLinkage(definition) == CXLinkage_External &&
           !cursor_is_specialization(trace->reader, definition) &&
           !cursor_is_dependent(trace->reader, definition);
}

// A header may be read inside a source, whose own definitions no dependent has.
static CXCursor visible_definition(const Trace *trace, CXCursor declaration)
{
    CXCursor definition = trace->clang->getCursorDefinition(declaration);
    const Opened *file =
        trace->reader->request->source ? cursor_position(trace->reader, definition).file : NULL;
    return (file && file->is_source) || is_strong_definition(trace, definition) ? NULL_CURSOR
                                                                                : definition;
}

static bool is_defaulted_inline(const Trace *trace, CXCursor function)
{
    return trace->clang->CXXMethod_isDefaulted(function) && !is_strong_definition(trace, function);
}

bool function_is_inline(const Trace *trace, CXCursor function)
{
    const Clang *clang = trace->clang;
    return is_defaulted_inline(trace, function) || clang->Cursor_isFunctionInlined(function) ||
           !cursor_is_null(visible_definition(trace, function));
}

// Also reads inside #define, where such lines often are, and accepts `LIB_EXTERN template`.
Map instances_read_externs(const ClangReader *reader)
{
    Map words = {0};
    EACH (file, reader->files) {
        if (!file.text || !memmem(file.text, file.size, "template", strlen("template")))
            continue;
        Lexer lexer = {file.text, file.size, .at = 0};
        Token previous = {.text = ""};
        bool is_inside = false;
        for (Token token; (token = lexer_next(&lexer)).kind; previous = token) {
            if (token_is(token, ";") || token.in_directive != previous.in_directive)
                is_inside = false;
            else if (is_inside && token.kind == TOKEN_WORD)
                map_add(reader->scratch, &words, token_copy(reader->scratch, token));
            else if (token_is(token, "template") && previous.kind == TOKEN_WORD)
                is_inside = strcasestr(token_copy(reader->scratch, previous), "extern");
        }
    }
    return words;
}

static bool might_be_extern(const Trace *trace, CXCursor instance)
{
    const char *name = cursor_spelling(trace->reader, instance);
    return map_get(&trace->extern_words, text_starts(name, "operator") ? "operator" : name);
}

// What the compiler instantiates implicitly has the location of its pattern.
static bool is_implicit(const Trace *trace, CXCursor instance, CXCursor pattern)
{
    const Clang *clang = trace->clang;
    CXSourceLocation place = clang->getCursorLocation(instance);
    return clang->equalLocations(place, clang->getCursorLocation(pattern)) ||
           clang->equalLocations(place,
                                 clang->getCursorLocation(visible_definition(trace, pattern)));
}

static bool is_extern_class(const Trace *trace, CXCursor type)
{
    return cursor_is_class(type) && might_be_extern(trace, type) &&
           !is_implicit(trace, type, trace->clang->getSpecializedCursorTemplate(type));
}

bool instance_has_extern_destructor(const Trace *trace, CXCursor type)
{
    CXCursor pattern = cursor_pattern(trace->reader, type);
    return cursor_has_child(trace->reader, pattern, CXCursor_Destructor) &&
           is_extern_class(trace, type);
}

bool instance_is_in_extern_class(const Trace *trace, CXCursor member)
{
    const Clang *clang = trace->clang;
    CXCursor pattern = clang->getSpecializedCursorTemplate(member);
    if (cursor_is_null(pattern) || pattern.kind == CXCursor_FunctionTemplate ||
        clang->CXXMethod_isDefaulted(member) || !is_implicit(trace, member, pattern))
        return false;
    // It may be `always_inline`, which libclang does not tell from other attributes.
    if (clang->Cursor_isFunctionInlined(member) && clang->Cursor_hasAttrs(member))
        return false;
    return is_extern_class(trace, clang->getCursorSemanticParent(member));
}

CXCursor instance_code(const Trace *trace, CXCursor declaration)
{
    const Clang *clang = trace->clang;
    CXCursor definition = visible_definition(trace, declaration);
    if (!cursor_is_null(definition))
        return definition;
    if (is_defaulted_inline(trace, declaration))
        return declaration;
    // In instantiated code, only `extern template` leaves a callee without a body.
    if (!trace->is_uninstantiated && !clang->Cursor_isFunctionInlined(declaration) &&
        might_be_extern(trace, declaration))
        return definition;
    // A member template of a class template is two steps from its body.
    CXCursor pattern = clang->getSpecializedCursorTemplate(declaration);
    return cursor_is_null(pattern) || !is_implicit(trace, declaration, pattern)
               ? definition
               : instance_code(trace, pattern);
}
