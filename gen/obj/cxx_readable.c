#include "obj/cxx_readable.h"

#include "base/buffer.h"

#define OPERATOR_SIGNS "+-*/%^&|~!=<>[],"

// Past the words for a role: "vtable for", "reference temporary #0 for", "virtual thunk to".
static const char *skip_role(const char *text)
{
    for (const char *at = text; text_is_word_character(*at) || (*at && strchr(" -#", *at)); at++) {
        if (*at == ' ' && text_starts(at, " for "))
            return at + strlen(" for ");
        if (*at == ' ' && text_starts(at, " thunk to "))
            return at + strlen(" thunk to ");
    }
    return text;
}

static bool is_opening(char c)
{
    return c == '<' || c == '(' || c == '[';
}

static const char *skip_brackets(const char *at)
{
    size_t depth = 0;
    do {
        depth += is_opening(*at);
        depth -= *at == '>' || *at == ')' || *at == ']';
    } while (*++at && depth);
    return at;
}

// The end of the operator's name that `at` starts with, or NULL.
static const char *skip_operator(const char *at)
{
    const char *sign = text_after(at, "operator");
    if (!sign || !*sign || !strchr(" (" OPERATOR_SIGNS, *sign))
        return NULL;
    if (text_starts(sign, "()"))
        return sign + 2;
    return sign + (*sign == ' ' ? strcspn(sign, "(") : strspn(sign, OPERATOR_SIGNS));
}

size_t cxx_readable_stem_length(const char *demangled)
{
    const char *close = strrchr(demangled, ')');
    // In `f()::instance` and `Box<void (int)>::count`, the brackets are not the symbol's own.
    if (!close || strpbrk(close, ":>"))
        return strlen(demangled);
    size_t depth = 0;
    for (const char *at = close; at > demangled; at--) {
        depth += *at == ')';
        if (*at == '(' && --depth == 0)
            return (size_t)(at - demangled);
    }
    return strlen(demangled);
}

CxxReadable cxx_readable_parse(const char *demangled)
{
    const char *at = skip_role(demangled), *end = at + cxx_readable_stem_length(at);
    CxxReadable parts = {at, at, at, at, end, false};
    bool has_result_type = *end && end[-1] == '>';
    while (at < end) {
        const char *operator_end = at == parts.identifier ? skip_operator(at) : NULL;
        if (operator_end) {
            parts.identifier_end = operator_end < end ? operator_end : end;
            break;
        }
        if (is_opening(*at)) {
            at = skip_brackets(at);
            parts.in_template |= at[-1] == '>' && *at == ':';
            continue;
        }
        char c = *at++;
        parts.identifier_end = at;
        if (c == ':' || c == ' ')
            parts.identifier = at;
        if (c == ' ' && has_result_type) {
            parts.name = at;
            parts.in_template = false;
        }
    }
    return parts;
}

const char *cxx_readable_stem(Arena *arena, const char *demangled)
{
    return text_slice(arena, demangled, cxx_readable_stem_length(demangled));
}

const char *cxx_readable_identifier(Arena *arena, const char *demangled)
{
    CxxReadable parts = cxx_readable_parse(demangled);
    return text_slice(arena, parts.identifier, (size_t)(parts.identifier_end - parts.identifier));
}

const char *cxx_readable_plain_name(Arena *arena, const char *demangled)
{
    Buffer name = {.arena = arena};
    for (const char *at = demangled; *at && (*at != '(' || !name.size);) {
        bool starts_word = !name.size || name.data[name.size - 1] == ':';
        const char *operator_end = starts_word ? skip_operator(at) : NULL;
        if (operator_end) {
            buffer_add_bytes(&name, at, (size_t)(operator_end - at));
            break;
        }
        if (is_opening(*at))
            at = skip_brackets(at);
        else if (strchr(" *&", *at++))
            name.size = 0; // that was the result type, or "vtable for"
        else
            buffer_add_char(&name, at[-1]);
    }
    return buffer_text(&name);
}
