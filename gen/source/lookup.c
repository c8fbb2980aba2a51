#include "obj/demangle.h"
#include "source/index.h"

// Appends the operator that `at` starts with.
static void copy_operator(Buffer *name, const char *at)
{
    size_t length = strlen("operator");
    if (text_starts(at + length, "()"))
        length += 2;
    else
        length +=
            at[length] == ' ' ? strcspn(at + length, "(") : strspn(at + length, "+-*/%^&|~!=<>[],");
    buffer_add_bytes(name, at, length);
}

static const char *skip_brackets(const char *at)
{
    size_t depth = 0;
    do {
        depth += !!strchr("<([", *at);
        depth -= !!strchr(">)]", *at);
    } while (*++at && depth);
    return at;
}

const char *index_plain_name(Arena *arena, const char *demangled)
{
    Buffer name = {.arena = arena};
    for (const char *at = demangled; *at && (*at != '(' || !name.size);) {
        bool starts_word = !name.size || name.data[name.size - 1] == ':';
        if (starts_word && text_starts(at, "operator") && at[8] &&
            strchr(" (+-*/%^&|~!=<>[,", at[8])) {
            copy_operator(&name, at);
            break;
        }
        if (strchr("<([", *at)) {
            at = skip_brackets(at);
        } else if (strchr(" *&", *at++)) {
            name.size = 0; // that was the return type, or "vtable for"
        } else {
            buffer_add_char(&name, at[-1]);
        }
    }
    return buffer_text(&name);
}

void index_file_under(Arena *arena, Map *map, const char *key, Declaration *declaration)
{
    void **slot = map_slot(arena, map, key);
    if (!*slot)
        *slot = NEW(arena, Declarations);
    vec_push(arena, (Declarations *)*slot, declaration);
}

Declarations index_filed_under(const Map *map, const char *key)
{
    const Declarations *found = map_get(map, key);
    return found ? *found : (Declarations){0};
}

bool index_is_thunk(const char *symbol)
{
    return text_starts(symbol, "_ZTh") || text_starts(symbol, "_ZTv") ||
           text_starts(symbol, "_ZTc");
}

// _ZThn8_N1A1fEv and _ZTv0_n24_N1A1fEv both lead to _ZN1A1fEv.
static const char *thunk_target(Arena *arena, const char *symbol)
{
    if (!index_is_thunk(symbol))
        return symbol;
    return text_concat(arena, "_Z", symbol + 4 + strspn(symbol + 4, "hvn0123456789_"));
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
                             index_plain_name(index->arena, index_demangle(index, symbol)));
}

// The type information of `const Error *` is as visible as that of Error.
static const char *without_pointers(Arena *arena, const char *symbol)
{
    if (!text_starts(symbol, "_ZTIP") && !text_starts(symbol, "_ZTSP"))
        return symbol;
    return text_format(arena, "%.4s%s", symbol, symbol + 4 + strspn(symbol + 4, "PKV"));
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
    const char *member = index_member_symbol(type), *name = strstr(table, " for ");
    return member && name &&
           text_starts(index_demangle(index, member),
                       text_concat(index->arena, name + strlen(" for "), "::"));
}

Declarations index_find(const Index *index, const char *symbol)
{
    symbol = without_pointers(index->arena, symbol);
    Declarations found = index_filed_under(&index->by_symbol, thunk_target(index->arena, symbol));
    if (found.count || (*symbol == '?' && !strstr(symbol, "?$")))
        return found;
    // A static in a function, a thread-local's wrapper, a guard.
    bool is_derived =
        text_starts(symbol, "_ZZ") || text_starts(symbol, "_ZT") || text_starts(symbol, "_ZG");
    const char *name = index_demangle(index, symbol);
    bool is_instance = memchr(name, '<', strcspn(name, "("));
    Declarations namesakes =
        index_filed_under(&index->by_name, index_plain_name(index->arena, name));
    EACH (declaration, namesakes)
        if (is_instance && is_specialization_for(index, declaration, name))
            vec_push(index->arena, &found, declaration);
    if (found.count)
        return found;
    EACH (declaration, namesakes)
        if (is_instance ? declaration->is_template && !index_member_symbol(declaration)
                        : is_derived)
            vec_push(index->arena, &found, declaration);
    return found;
}
