// A COFF object has no mark for exports. It carries options for the linker, as text:
//
//     -export:"counter",data  /EXPORT:"?f@@YAXXZ"  /INCLUDE:anchor  /alternatename:hook=no_hook
#include "obj/coff/coff.h"

#include <ctype.h>
#include <strings.h>

#include "base/buffer.h"
#include "base/map.h"

// The next option, without its quotes.
static char *take_option(Arena *arena, View *text)
{
    Buffer option = {.arena = arena};
    for (bool quoted = false; text->size; *text = view_from(*text, 1)) {
        uint8_t c = text->data[0];
        if (c == '"')
            quoted = !quoted;
        else if (c && (quoted || !isspace(c)))
            buffer_add_char(&option, (char)c);
        else if (option.size)
            break;
    }
    return buffer_text(&option);
}

// What follows `/name:` or `-name:`, in any case; or NULL.
static char *value_of(char *option, const char *name)
{
    size_t length = strlen(name);
    bool matches = (*option == '/' || *option == '-') && strncasecmp(option + 1, name, length) == 0;
    return matches && option[length + 1] == ':' ? option + length + 2 : NULL;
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
    if (BYTES_START(view_bytes(text), "\xEF\xBB\xBF"))
        text = view_from(text, 3);
    Map exports = {0};
    Strings names = {0};
    while (text.size) {
        char *option = take_option(reading->scratch, &text), *value;
        if ((value = value_of(option, "export"))) {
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
        } else if ((value = value_of(option, "include"))) {
            reading_add_symbol(reading, named(reading, option, value, strlen(value)));
        } else if ((value = value_of(option, "alternatename"))) {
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
