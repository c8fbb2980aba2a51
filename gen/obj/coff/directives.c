// A COFF object has no mark for exports. It carries options for the linker, as text:
//
//     -export:"counter",data  /EXPORT:"?f@@YAXXZ"  /INCLUDE:anchor  /alternatename:hook=no_hook
#include "obj/coff/coff.h"

#include <ctype.h>

#include "base/buffer.h"
#include "base/map.h"

static char *take_option(Arena *arena, View *text)
{
    Buffer option = {.arena = arena};
    for (bool quoted = false; text->size; *text = view_from(*text, 1)) {
        uint8_t c = text->data[0];
        quoted ^= c == '"';
        if (c && (quoted || !isspace(c)))
            buffer_add_char(&option, (char)c);
        else if (option.size)
            break;
    }
    return buffer_text(&option);
}

void coff_read_directives(Arena *arena, View text, CoffDirectives *directives)
{
    if (BYTES_START(view_bytes(text), "\xEF\xBB\xBF"))
        text = view_from(text, 3);
    while (text.size) {
        const char *option = take_option(arena, &text),
                   *plain = text_replace(arena, option, "\"", "");
        if (*plain != '/' && *plain != '-')
            continue;
        size_t length = strcspn(plain, ":");
        const char *name = text_lower(arena, text_slice(arena, plain + 1, length - 1));
        vec_push(arena, directives,
                 (CoffDirective){option, name, plain + length + (plain[length] != 0)});
    }
}

static Symbol named(const Reading *reading, const char *option, const char *name, size_t length)
{
    Symbol symbol = {.name = text_slice(reading->arena, name, length)};
    if (*option == '/') // GNU's options are not decorated
        coff_undecorate(reading->object, &symbol);
    return symbol;
}

void coff_apply_directives(const Reading *reading, View text)
{
    CoffDirectives directives = {0};
    coff_read_directives(reading->scratch, text, &directives);
    Map exports = {0};
    Strings names = {0};
    EACH (directive, directives) {
        const char *option = directive.text, *value = directive.value;
        if (text_equal(directive.name, "export")) {
            Symbol symbol = named(reading, option, value, strcspn(value, ",="));
            if (value[strcspn(value, ",=")] != '=') {
                if (map_add(reading->scratch, &exports, symbol.name))
                    vec_push(reading->scratch, &names, symbol.name);
                continue;
            }
            // A second name, or a forwarder.
            symbol.flags = SYMBOL_DEFINED | SYMBOL_EXPORTED | SYMBOL_DECLARED_WEAK;
            symbol.binding = BINDING_WEAK;
            reading_add_symbol(reading, symbol);
        } else if (text_equal(directive.name, "include")) {
            reading_add_symbol(reading, named(reading, option, value, strlen(value)));
        } else if (text_equal(directive.name, "alternatename")) {
            Symbol symbol = named(reading, option, value, strcspn(value, "="));
            symbol.flags = SYMBOL_DEFINED;
            symbol.binding = BINDING_WEAK;
            reading_add_symbol(reading, symbol);
        }
    }
    Map defined = {0};
    EACH_REF (symbol, reading->object->symbols) {
        if (symbol->flags & SYMBOL_DEFINED && symbol->binding != BINDING_LOCAL &&
            map_get(&exports, symbol->name)) {
            symbol->flags |= SYMBOL_EXPORTED;
            map_add(reading->scratch, &defined, symbol->name);
        }
    }
    // Any object of the link may export what another defines.
    EACH (name, names)
        if (!map_get(&defined, name))
            reading_add_symbol(reading, (Symbol){name, .flags = SYMBOL_EXPORTED});
}
