#include "split/elf/umbrella.h"

#include "base/embedded.h"
#include "base/file.h"
#include "base/map.h"
#include "base/output.h"
#include "obj/elf/filter.h"
#include "obj/synthetic.h"
#include "split/elf/version_map.h"

static void add_exports(Arena *arena, ElfInterface *whole, const ElfInterface *part, uint32_t file,
                        Map *defined)
{
    vec_append(arena, &whole->warnings, part->warnings);
    EACH (version, part->versions)
        strings_add(arena, &whole->versions, version);
    EACH (symbol, part->symbols) {
        if (!symbol.storage || !map_add(arena, defined, symbol.name))
            continue;
        if (symbol.version)
            map_add(arena, defined, text_format(arena, "%s@%s", symbol.name, symbol.version));
        symbol.file = file;
        // No program depends on which functions share an address, and under --icf any edit changes
        // it.
        if (placeholder_is_function(&symbol))
            symbol.section = 0;
        vec_push(arena, &whole->symbols, symbol);
    }
}

// A program exports what its libraries leave undefined, so the umbrella must leave the same.
static void add_imports(Arena *arena, ElfInterface *whole, const ElfInterface *part,
                        const Map *defined, Map *imported)
{
    EACH (symbol, part->symbols) {
        if (symbol.storage || map_get(defined, symbol.name))
            continue;
        // Where one part names a version and another does not, the one symbol serves both.
        Placeholder **known =
            (Placeholder **)map_slot(arena, imported, placeholder_plain_name(arena, &symbol));
        if (!*known) {
            vec_push(arena, &whole->symbols, symbol);
            *known = &vec_last(whole->symbols);
        } else if (placeholder_is_weak(*known) && !placeholder_is_weak(&symbol)) {
            (*known)->info = symbol.info;
            (*known)->is_sought = symbol.is_sought;
        } else if (!placeholder_is_weak(&symbol)) {
            (*known)->is_sought |= symbol.is_sought;
        }
    }
}

ElfInterface umbrella_interface(Arena *arena, const ElfInterface *parts, size_t part_count,
                                const char *private_mark)
{
    ElfInterface whole = {.machine = parts[0].machine, .encoding = parts[0].encoding};
    Map defined = {0}, imported = {0};
    size_t most = 0;
    for (size_t i = 0; i < part_count; i++)
        most += parts[i].symbols.count;
    vec_reserve(arena, &whole.symbols, most); // so that they do not move
    for (size_t i = 0; i < part_count; i++)
        add_exports(arena, &whole, &parts[i], (uint32_t)i, &defined);
    for (size_t i = 0; i < part_count; i++)
        add_imports(arena, &whole, &parts[i], &defined, &imported);
    vec_filter(&whole.symbols, symbol, !private_mark || !strstr(symbol.name, private_mark));
    return whole;
}

const char *umbrella_unwinding_source(Arena *arena, const char *soname)
{
    const char *quoted = text_c_literal(arena, soname);
    return embedded_fill(arena, "templates/split/unwinding.c.in", STRINGS("PART", quoted));
}

Strings umbrella_needing(Arena *arena, Strings libraries, bool looks_beside_itself)
{
    Strings words = {0};
    if (looks_beside_itself)
        vec_push(arena, &words, "-Wl,-rpath,$ORIGIN");
    vec_push(arena, &words, "-Wl,--push-state,--no-as-needed");
    vec_append(arena, &words, libraries);
    vec_push(arena, &words, "-Wl,--pop-state");
    return words;
}

// GNU ld drops a plain name that lies where an old version of it does.
static void spell_default_versions(Arena *arena, Placeholders symbols)
{
    Map with_old = {0};
    EACH_REF (symbol, symbols)
        if (symbol->storage && strchr(symbol->name, '@'))
            map_add(arena, &with_old, placeholder_plain_name(arena, symbol));
    EACH_REF (symbol, symbols)
        if (symbol->storage && symbol->version && map_get(&with_old, symbol->name))
            symbol->name = text_format(arena, "%s@@%s", symbol->name, symbol->version);
}

bool umbrella_prepare(Arena *arena, const Umbrella *umbrella, UmbrellaWords *words, Diags *diags)
{
    const char *object = text_concat(arena, umbrella->stem, ".o"),
               *script = text_concat(arena, umbrella->stem, ".map");
    Strings made = LINKER_MADE_NAMES;
    Buffer bytes = {.arena = arena}, text = {.arena = arena};
    version_map_write(&text, &umbrella->interface, made, umbrella->linker);
    ElfInterface own = {.machine = umbrella->interface.machine,
                        .encoding = umbrella->interface.encoding,
                        .warnings = umbrella->interface.warnings};
    // The linker defines its own names if they are asked for, and a start file may define the rest.
    EACH (symbol, umbrella->interface.symbols) {
        // gold needs no asking, and would then give the name no default version.
        if (umbrella->linker == LINKER_GOLD && strings_contain(made, symbol.name) &&
            synthetic_marks_place_in_file(symbol.name))
            continue;
        if (strings_contain(made, symbol.name))
            symbol = synthetic_marks_place_in_file(symbol.name) ? placeholder_optional(symbol.name)
                                                                : placeholder_weakened(symbol);
        vec_push(arena, &own.symbols, symbol);
    }
    spell_default_versions(arena, own.symbols);
    placeholders_write(&bytes, &own);

    *words = (UmbrellaWords){.first = umbrella_needing(arena, umbrella->parts, true)};
    vec_push(arena, &words->objects, object);
    Strings *last = &words->last;
    EACH (soname, umbrella->sonames) {
        vec_append(arena, last, STRINGS("-Xlinker", "-f", "-Xlinker", soname));
    }
    if (text.size) {
        vec_push(arena, last, "-Xlinker");
        vec_push(arena, last, text_concat(arena, "--version-script=", script));
    }
    vec_push(arena, last, "-Wl,--hash-style=gnu,--no-gc-sections");
    vec_push(arena, last, "-Wl,--init=" NO_FUNCTION ",--fini=" NO_FUNCTION);
    return output_replace(object, bytes.data, bytes.size, diags) &&
           output_replace(script, text.data, text.size, diags);
}

bool umbrella_finish(const Umbrella *umbrella, const char *path, Diags *diags)
{
    Arena scratch = {0};
    Buffer library = {.arena = &scratch};
    library.data = file_read(&scratch, path, &library.size, diags);
    bool is_done = library.data && filter_finish(path, &library, &umbrella->trampolines, diags) &&
                   output_replace(path, library.data, library.size, diags);
    arena_free(&scratch);
    return is_done;
}
