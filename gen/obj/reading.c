#include "obj/reading.h"

#include "obj/synthetic.h"

Reading *reading_alone(Arena *scratch, const char *path, Bytes bytes, Diags *diags)
{
    Reading *reading = NEW(scratch, Reading);
    *reading = (Reading){scratch,
                         scratch,
                         diags,
                         .options.borrows = true,
                         .object = NEW(scratch, Object),
                         view_of(bytes, NEW(scratch, bool))};
    reading->object->path = path;
    return reading;
}

bool reading_fail(const Reading *reading, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    const char *message = text_vformat(reading->scratch, format, arguments);
    va_end(arguments);
    const char *name = object_name(reading->scratch, reading->object);
    return diag_error(reading->diags, IN_FILE(name), "%s", message);
}

bool reading_damaged(const Reading *reading)
{
    *reading->file.damaged = true;
    return false;
}

View reading_keep(const Reading *reading, View strings)
{
    if (strings.size && !reading->options.borrows)
        strings.data =
            memcpy(arena_chars(reading->arena, strings.size), strings.data, strings.size);
    return strings;
}

const char *reading_unprefixed(const char *name)
{
    return name + (*name == '_');
}

void reading_split_version(const Reading *reading, Symbol *symbol)
{
    const char *at = strchr(symbol->name, '@');
    if (!at || at == symbol->name || reading->object->format != FORMAT_ELF)
        return;
    symbol->version = at + strspn(at, "@");
    symbol->name = text_slice(reading->arena, symbol->name, (size_t)(at - symbol->name));
    if (at[1] != '@' && symbol->flags & SYMBOL_DEFINED)
        symbol->flags |= SYMBOL_OLD_VERSION;
}

size_t reading_add_symbol(const Reading *reading, Symbol symbol)
{
    bool is_local = symbol.binding == BINDING_LOCAL;
    if (!*symbol.name ||
        (is_local && (reading->options.symbols_only || !(symbol.flags & SYMBOL_WRITABLE))))
        return NOT_LISTED;
    if (synthetic_name(symbol.name)) {
        if (is_local)
            return NOT_LISTED;
        symbol.flags = (symbol.flags | SYMBOL_SYNTHETIC) & ~(unsigned)SYMBOL_WRITABLE;
    }
    vec_push(reading->arena, &reading->object->symbols, symbol);
    return reading->object->symbols.count - 1;
}
