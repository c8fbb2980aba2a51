#include "loader/load.h"

enum { MOST_FORWARDS = 32 };

bool load_order_holds(LoadOrder order, const Loaded *library)
{
    return vec_any(order, loaded, loaded == library);
}

Loaded *load_find(const Load *load, const Binary *binary)
{
    EACH (loaded, load->order)
        if (loaded->binary == binary)
            return loaded;
    return NULL;
}

static Loaded *add(Load *load, Binary *binary, const Loaded *parent)
{
    Loaded *loaded = load_find(load, binary);
    if (!loaded) {
        loaded = NEW(load->finder->arena, Loaded);
        *loaded = (Loaded){.binary = binary, .parent = parent};
        vec_push(load->finder->arena, &load->order, loaded);
    }
    return loaded;
}

static Loaded *request(Load *load, const Loaded *user, const char *name);

// The loader searches them where their umbrella stands, and not after its neighbours.
static void request_parts(Load *load, const Loaded *umbrella)
{
    EACH (part, umbrella->binary->image->parts)
        request(load, umbrella, part);
}

static Loaded *request(Load *load, const Loaded *user, const char *name)
{
    Arena *arena = load->finder->arena;
    Loaded *found = strchr(name, '$') || *name == '@' ? NULL : map_get(&load->by_name, name);
    if (found)
        return found;
    EACH (loaded, load->order)
        if (finder_answers_to(loaded->binary, name))
            return loaded;
    Binaries chain = {0};
    for (const Loaded *link = user; link; link = link->parent)
        vec_push(arena, &chain, link->binary);
    Binary *library = finder_find(load->finder, chain, name);
    bool is_new = library && !load_find(load, library);
    found = library ? add(load, library, user) : NULL;
    map_put(arena, &load->by_name, name, found);
    if (is_new)
        request_parts(load, found);
    return found;
}

static Loaded *note_if_missing(Load *load, Loaded *library, const char *name)
{
    if (!library)
        strings_add(load->finder->arena, &load->missing, name);
    return library;
}

static void request_needs(Load *load, Loaded *user)
{
    EACH (name, user->binary->image->needed) {
        Loaded *library = note_if_missing(load, request(load, user, name), name);
        vec_push(load->finder->arena, &user->needs, library);
    }
}

static void request_lazy_parts(Load *load, Loaded *user)
{
    Arena *arena = load->finder->arena;
    EACH (name, user->binary->image->lazy_parts) {
        Loaded *part = request(load, user, text_concat(arena, "$ORIGIN/", name));
        vec_push(arena, &user->lazy_parts, note_if_missing(load, part, name));
    }
}

Load *load_simulate(LibraryFinder *finder, Binary *root)
{
    Load *load = NEW(finder->arena, Load);
    load->finder = finder;
    add(load, root, NULL);
    for (size_t started = 0, called = 0; called < load->order.count;) {
        if (started < load->order.count)
            request_needs(load, load->order.items[started++]);
        else
            request_lazy_parts(load, load->order.items[called++]);
    }
    return load;
}

bool load_is_umbrella(const Binary *library)
{
    return library->image->kind == OBJECT_SHARED && library->format == FORMAT_ELF &&
           (library->image->parts.count ||
            (!library->image->is_automatic &&
             !vec_any(library->image->symbols, symbol, binary_is_own_export(&symbol))));
}

static bool stands_for(const Loaded *library, size_t need)
{
    const Object *image = library->binary->image;
    if (image->parts.count)
        return strings_contain(image->parts, image->needed.items[need]);
    return load_is_umbrella(library->binary) ||
           strings_contain(image->reexported, image->needed.items[need]);
}

LoadOrder load_family(Load *load, Loaded *library)
{
    LoadOrder family = {0};
    vec_push(load->finder->arena, &family, library);
    for (size_t i = 0; i < family.count; i++) {
        const Loaded *member = family.items[i];
        for (size_t j = 0; j < member->needs.count; j++) {
            Loaded *need = member->needs.items[j];
            if (need && stands_for(member, j) && !load_order_holds(family, need))
                vec_push(load->finder->arena, &family, need);
        }
        EACH (part, member->lazy_parts)
            if (part && !load_order_holds(family, part))
                vec_push(load->finder->arena, &family, part);
    }
    return family;
}

// As glibc has it: an import with no version, made before there were any, also takes the oldest.
static bool version_fits(const Object *library, const Symbol *export, const Symbol *import)
{
    if (!export->version)
        return true;
    if (import->version)
        return text_equal(import->version, export->version);
    return !(export->flags & SYMBOL_OLD_VERSION) ||
           (library->versions.count && text_equal(export->version, library->versions.items[0]));
}

bool load_provides(Arena *arena, Binary *library, const Symbol *import)
{
    for (const VersionedExport *at = binary_exports(arena, library, import->name); at;
         at = at->next)
        if (version_fits(library->image, at->symbol, import))
            return true;
    return false;
}

static Loaded *first_provider(Load *load, LoadOrder order, const Loaded *user, const Symbol *import)
{
    EACH (library, order)
        if (library != user && load_provides(load->finder->arena, library->binary, import))
            return library;
    return NULL;
}

static Resolution look_everywhere(Load *load, const Loaded *user, const Symbol *import)
{
    // The library that a version came from must still know it, wherever the symbol now is.
    const Loaded *source = import->library ? map_get(&load->by_name, import->library) : NULL;
    Strings versions = source ? source->binary->image->versions : (Strings){0};
    if (versions.count && !strings_contain(versions, import->version))
        return (Resolution){.library = import->library};
    Loaded *provider = first_provider(load, load->order, user, import);
    return (Resolution){provider, NULL, !provider && load->missing.count};
}

static Resolution look_in_dylib(Load *load, const Loaded *user, const Symbol *import)
{
    Loaded *library = request(load, user, import->library);
    if (!library)
        return (Resolution){NULL, import->library, true};
    LoadOrder family = load_family(load, library);
    Resolution lookup = {first_provider(load, family, user, import), import->library, false};
    EACH (member, family)
        for (size_t i = 0; i < member->needs.count; i++)
            lookup.is_unknown |=
                !lookup.provider && !member->needs.items[i] && stands_for(member, i);
    return lookup;
}

static Resolution look_in_dll(Load *load, const Loaded *user, const Symbol *import)
{
    const char *library = import->library, *name = import->name;
    for (int hops = 0; hops < MOST_FORWARDS; hops++) {
        Loaded *dll = request(load, user, library);
        const VersionedExport *export =
            dll ? binary_exports(load->finder->arena, dll->binary, name) : NULL;
        if (!export || !export->symbol->library)
            return (Resolution){export ? dll : NULL, library, !dll};
        library = export->symbol->library;
        name = export->symbol->renamed;
    }
    return (Resolution){.library = library};
}

Resolution load_look_up(Load *load, const Loaded *user, const Symbol *import)
{
    Format format = user->binary->format;
    if (format == FORMAT_ELF || !import->library)
        return look_everywhere(load, user, import);
    return format == FORMAT_COFF ? look_in_dll(load, user, import)
                                 : look_in_dylib(load, user, import);
}
