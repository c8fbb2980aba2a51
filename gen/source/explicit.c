#include "source/explicit.h"

#include "base/buffer.h"
#include "obj/cxx_readable.h"
#include "source/lexer.h"

// Without spaces and qualifiers, a type is mostly spelled the same in a source and by the
// demangler.
static const char *normalize(Arena *arena, const char *text, size_t size)
{
    Buffer reduced = {.arena = arena};
    Lexer lexer = {text, size, .mid_line = true};
    for (Token token; (token = lexer_next_code(&lexer)).kind;) {
        bool is_qualifier =
            token.kind == TOKEN_WORD && text_starts(token.text + token.length, "::");
        if (!is_qualifier && !token_is(token, ":"))
            buffer_add_bytes(&reduced, token.text, token.length);
    }
    return buffer_text(&reduced);
}

// Reads from after `template` to the semicolon. The name is the last word outside any brackets
// before the parameters.
static Explicit read_instantiation(Arena *arena, Lexer *lexer, Token first)
{
    Explicit found = {.macro_offset = first.offset};
    Token name = {.text = ""}, token = first;
    bool has_parameters = false, has_key = token_is(first, "class") || token_is(first, "struct");
    if (has_key)
        token = lexer_next_code(lexer);
    size_t after_key = token.offset, end = 0;
    for (; token.kind && !token_is_sign(token, ";{"); token = lexer_next_code(lexer)) {
        if (token.kind == TOKEN_WORD && !has_parameters && !token_is(name, "operator"))
            name = token;
        // The demangler writes neither a trailing result type nor `noexcept`.
        if (has_parameters && !end && (token_is(token, "-") || token_is(token, "noexcept")))
            end = token.offset;
        has_parameters |= token_is(token, "(");
        if (token_is(token, "(") || (token_is(token, "<") && !token_is(name, "operator")))
            lexer_skip_group(lexer, token);
    }
    found.is_class = has_key && !has_parameters;
    found.macro_offset = found.is_class ? after_key : found.macro_offset;
    found.name_offset = name.offset;
    found.name = token_copy(arena, name);
    end = end ? end : token.offset;
    size_t size = name.kind ? end - name.offset : 0, line = strcspn(name.text, "\r\n");
    found.written = text_slice(arena, name.text, line < size ? line : size);
    found.spelling = normalize(arena, name.text, size);
    return found;
}

bool explicit_has_name(const Explicit *found, Strings scopes)
{
    if (found->is_class)
        return strings_contain(scopes, found->name);
    const char *last = scopes.count ? vec_last(scopes) : "";
    return text_equal(found->name, text_starts(last, "operator") ? "operator" : last);
}

static void skip_namespace(Lexer *lexer)
{
    Token token = lexer_find(lexer, "{;");
    if (token_is(token, "{"))
        lexer_skip_group(lexer, token);
}

Explicits explicit_scan(Arena *arena, const char *text, size_t size, Strings scopes)
{
    Explicits all = {0};
    if (!memmem(text, size, "template", strlen("template")))
        return all;
    Lexer lexer = {text, size, .at = 0};
    Token previous = {.text = ""};
    for (Token token; (token = lexer_next_code(&lexer)).kind; previous = token) {
        if (scopes.count && token_is(previous, "namespace") && token.kind == TOKEN_WORD &&
            !strings_contain(scopes, token_copy(arena, token)))
            skip_namespace(&lexer);
        if (!token_is(token, "template") || token_is_sign(previous, ".>:"))
            continue;
        Token first = lexer_next_code(&lexer);
        if (token_is(first, "<"))
            continue;
        Explicit found = read_instantiation(arena, &lexer, first);
        found.is_extern = token_is(previous, "extern");
        vec_push(arena, &all, found);
    }
    return all;
}

Strings explicit_scopes(Arena *arena, const char *demangled)
{
    return text_split(arena, cxx_readable_plain_name(arena, demangled), ":");
}

// `twice<int>(int)` is told by its arguments, and `twice(int)` by its parameters.
bool explicit_is_spelled_in(Arena *arena, const Explicit *found, const char *demangled)
{
    const char *symbol = normalize(arena, demangled, strlen(demangled));
    const char *rest = found->spelling + strlen(found->name);
    if (*rest == '(')
        return strstr(symbol, rest);
    return strstr(symbol, text_until(arena, found->spelling, "("));
}

bool explicit_has_member(Arena *arena, const Explicit *found, const char *demangled)
{
    CxxReadable parts = cxx_readable_parse(demangled);
    const char *scope = normalize(arena, parts.name, (size_t)(parts.identifier - parts.name));
    return *parts.identifier_end != '<' && text_equal(scope, found->spelling);
}
