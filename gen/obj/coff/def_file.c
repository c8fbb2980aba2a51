#include "obj/coff/def_file.h"

#include <strings.h>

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

// False if the word is neither an ordinal nor a keyword that follows a name.
static bool take_attribute(const char *word, DefExport *export)
{
    Strings keywords =
        STRINGS("DATA", "NONAME", "PRIVATE", "CONSTANT", "data", "noname", "private", "constant");
    if (!word[strspn(word, "@0123456789")]) {
        export->ordinal = (unsigned)strtoul(word + (*word == '@'), NULL, 10);
        return true;
    }
    if (!strings_contain(keywords, word))
        return false;
    export->is_data |= !strcasecmp(word, "data") || !strcasecmp(word, "constant");
    export->is_private |= !strcasecmp(word, "private");
    export->has_no_name |= !strcasecmp(word, "noname");
    return true;
}

void def_file_read(Arena *arena, const char *text, DefFile *file)
{
    Strings words = split_words(arena, text);
    bool in_exports = false;
    DefExport none = {0}, *last = &none;
    for (size_t i = 0; i < words.count; i++) {
        const char *word = words.items[i];
        in_exports = starts_section(word) ? text_equal(word, "EXPORTS") : in_exports;
        if (!in_exports) {
            vec_push(arena, &file->others, *word == '"' ? text_concat(arena, word, "\"") : word);
        } else if (*word == '=') {
            const char *value = ++i < words.count ? unquoted(words.items[i]) : last->name;
            *(word[1] ? &last->import_name : &last->target) = value;
        } else if (!starts_section(word) && !take_attribute(word, last)) {
            vec_push(arena, &file->exports, (DefExport){unquoted(word), .target = unquoted(word)});
            last = &vec_last(file->exports);
        }
    }
}

void def_file_write(Buffer *out, const DefFile *file)
{
    buffer_printf(out, "%s\nEXPORTS\n", strings_join(out->arena, file->others, " "));
    EACH_REF (export, file->exports) {
        buffer_printf(out, "\"%s\"", export->name);
        if (!text_equal(export->name, export->target))
            buffer_printf(out, " = \"%s\"", export->target);
        if (export->ordinal)
            buffer_printf(out, " @%u", export->ordinal);
        buffer_printf(out, "%s%s%s", export->has_no_name ? " NONAME" : "",
                      export->is_data ? " DATA" : "", export->is_private ? " PRIVATE" : "");
        if (export->import_name)
            buffer_printf(out, " == \"%s\"", export->import_name);
        buffer_add_char(out, '\n');
    }
}

void def_file_parse(Arena *arena, const char *text, Object *object)
{
    DefFile file = {0};
    def_file_read(arena, text, &file);
    EACH_REF (export, file.exports) {
        Symbol symbol = {export->name, .flags = SYMBOL_EXPORTED};
        if (!text_equal(export->target, export->name)) {
            symbol.flags |= SYMBOL_DEFINED | SYMBOL_DECLARED_WEAK;
            symbol.binding = BINDING_WEAK;
            if (!strchr(export->target, '.'))
                vec_push(arena, &object->symbols, (Symbol){.name = export->target});
        }
        vec_push(arena, &object->symbols, symbol);
    }
}
