#include "obj/cxx_name.h"
#include "obj/cxx_readable.h"
#include "obj/demangle.h"
#include "source/index.h"

void index_file_under(Arena *arena, Map *map, const char *key, Declaration *declaration)
{
    Declarations *filed = MAP_VALUE(arena, map, key, Declarations);
    vec_push(arena, filed, declaration);
}

Declarations index_filed_under(const Map *map, const char *key)
{
    const Declarations *found = map_get(map, key);
    return found ? *found : (Declarations){0};
}

void index_expect(Index *index, Strings symbols)
{
    demangle_ahead(index->arena, &index->demangled, symbols);
}

const char *index_demangle(const Index *index, const char *symbol)
{
    return demangle_known(index->arena, &index->demangled, symbol);
}

Declarations index_find_namesakes(const Index *index, const char *symbol)
{
    return index_filed_under(&index->by_name,
                             cxx_readable_plain_name(index->arena, index_demangle(index, symbol)));
}

const char *index_member_symbol(const Declaration *type)
{
    EACH (member, type->members)
        if (member->kind != DECLARED_CLASS && member->symbols.count)
            return member->symbols.items[0];
    return NULL;
}

// `table` reads "vtable for Box<int>". The class has no symbols to go by, but its members do.
static bool is_specialization_for(const Index *index, const Declaration *type, const char *table)
{
    const char *member = index_member_symbol(type), *name = cxx_readable_parse(table).subject;
    return member && name != table &&
           text_starts(index_demangle(index, member), text_concat(index->arena, name, "::"));
}

Declarations index_find(const Index *index, const char *symbol)
{
    // The type information of `const Error *` is as visible as that of Error.
    symbol = cxx_name_without_pointers(index->arena, symbol);
    const char *declared =
        cxx_name_is_thunk(symbol) ? cxx_name_owner(index->arena, symbol) : symbol;
    Declarations found = index_filed_under(&index->by_symbol, declared);
    bool is_msvc = cxx_name_mangling(symbol) == MANGLING_MSVC;
    bool is_instance = cxx_name_is_instance(symbol);
    // A static in a function, a thread-local's wrapper, a guard.
    bool is_derived = !is_msvc && (cxx_name_is_local(symbol) || cxx_name_role(symbol) != CXX_PLAIN);
    if (found.count || (!is_instance && !is_derived))
        return found;
    const char *name = index_demangle(index, symbol);
    Declarations namesakes = index_find_namesakes(index, symbol);
    EACH (declaration, namesakes)
        if (is_instance && is_specialization_for(index, declaration, name))
            vec_push(index->arena, &found, declaration);
    if (found.count)
        return found;
    EACH (declaration, namesakes)
        if (!is_instance || (declaration->is_template && !index_member_symbol(declaration)))
            vec_push(index->arena, &found, declaration);
    return found;
}
