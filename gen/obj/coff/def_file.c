#include "obj/coff/def_file.h"

// `=` and `==` are words, and a quoted word keeps its opening quote.
static Strings split_words(Arena *arena, const char *at)
{
    Strings words = {0};
    while (*(at += strspn(at, " \t\r\n,"))) {
        size_t length = *at == ';'   ? strcspn(at, "\r\n")
                        : *at == '=' ? strspn(at, "=")
                        : *at == '"' ? 1 + strcspn(at + 1, "\"")
                                     : strcspn(at, " \t\r\n,;=");
        if (*at != ';')
            vec_push(arena, &words, text_slice(arena, at, length));
        at += length + (*at == '"' && at[length]);
    }
    return words;
}

static const char *unquoted(const char *word)
{
    return word + (*word == '"');
}

static bool starts_section(const char *word)
{
    return strings_contain(STRINGS("EXPORTS", "LIBRARY", "NAME", "DESCRIPTION", "HEAPSIZE",
                                   "IMPORTS", "SECTIONS", "STACKSIZE", "STUB", "VERSION"),
                           word);
}

// An ordinal, or a keyword that follows a name.
static bool is_attribute(const char *word)
{
    Strings keywords =
        STRINGS("DATA", "NONAME", "PRIVATE", "CONSTANT", "data", "noname", "private", "constant");
    return !word[strspn(word, "@0123456789")] || strings_contain(keywords, word);
}

void def_file_parse(Arena *arena, const char *text, Object *object)
{
    Strings words = split_words(arena, text);
    bool in_exports = false;
    for (size_t i = 0; i < words.count; i++) {
        const char *word = words.items[i];
        if (starts_section(word)) {
            in_exports = text_equal(word, "EXPORTS");
        } else if (*word == '=') {
            i++; // what importers call it
        } else if (in_exports && !is_attribute(word)) {
            Symbol symbol = {unquoted(word), .flags = SYMBOL_EXPORTED};
            bool is_renamed = i + 2 < words.count && text_equal(words.items[i + 1], "=");
            const char *target = is_renamed ? unquoted(words.items[i += 2]) : symbol.name;
            if (!text_equal(target, symbol.name)) {
                symbol.flags |= SYMBOL_DEFINED | SYMBOL_DECLARED_WEAK;
                symbol.binding = BINDING_WEAK;
                if (!strchr(target, '.'))
                    vec_push(arena, &object->symbols, (Symbol){.name = target});
            }
            vec_push(arena, &object->symbols, symbol);
        }
    }
}
