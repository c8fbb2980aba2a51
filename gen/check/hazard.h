// What makes a split with a marked boundary behave unlike its merged link, told from symbols alone.
// `check` gives an error for each of these between two parts, and `plan` keeps the two together.
// For the order of initialisers, see check/startup.h.
#pragma once

#include "check/likeness.h"
#include "obj/cxx_name.h"
#include "obj/object.h"

// The implementation owns these names, and no user can repair them. Guards, temporaries and class
// tables are judged with the thing that they serve.
static inline bool hazard_is_reserved(const char *name)
{
    return cxx_name_is_reserved(name) || cxx_name_role(name) != CXX_PLAIN;
}

// A hidden weak definition that nothing refers to, such as a header plants to check a link.
static inline bool hazard_is_unused(unsigned flags)
{
    return (flags & (SYMBOL_UNREFERENCED | SYMBOL_REFERENCED | SYMBOL_EXPORTED)) ==
           SYMBOL_UNREFERENCED;
}

// duplicate-state: a definition of which one link keeps one copy, and whose copies can be told
// apart. `flags` are those of all the name's symbols together, since any one use may show a tag.
static inline bool hazard_is_shared_state(const Symbol *symbol, unsigned flags)
{
    return (symbol->binding == BINDING_WEAK || symbol->binding == BINDING_COMMON) &&
           (flags & (SYMBOL_WRITABLE | SYMBOL_TAG | SYMBOL_TAG_OR_EMPTY)) &&
           !hazard_is_unused(flags);
}

// A cached value's copies agree unless what it was worked out from has changed meanwhile. A source
// can be mended, so only a prebuilt object gets the benefit of that doubt.
static inline bool hazard_is_excused_cache(const Symbol *symbol, bool is_prebuilt)
{
    return is_prebuilt && (symbol->flags & SYMBOL_CACHE);
}

// lost-override, or odr-violation for a template: in one link, `winner` replaces `loser`.
static inline bool hazard_overrides(const Symbol *winner, const Symbol *loser)
{
    return winner->binding == BINDING_STRONG && loser->binding == BINDING_WEAK &&
           !(winner->flags & (SYMBOL_OLD_VERSION | SYMBOL_SYNTHETIC)) &&
           cxx_name_role(winner->name) == CXX_PLAIN;
}

// lost-override: two weak defaults that are not one, such as a header would give.
static inline bool hazard_defaults_differ(const Symbol *first, const Symbol *second,
                                          Likeness likeness)
{
    const Fingerprint *a = first->fingerprint, *b = second->fingerprint;
    if (!a || !b || !(first->flags & second->flags & SYMBOL_DECLARED_WEAK) ||
        (a->bytes == b->bytes && a->references == b->references && a->calls == b->calls))
        return false;
    if (a->origin && b->origin && a->origin != b->origin)
        return true;
    if (a->references == b->references && first->kind != SYMBOL_FUNCTION)
        return true;
    return likeness == BUILT_UNOPTIMISED ||
           (likeness == BUILT_ALIKE && a->references == b->references);
}

// lost-override: no link fails for want of its definition, so it becomes null unnoticed.
static inline bool hazard_is_weak_reference(const Symbol *symbol)
{
    return symbol->binding == BINDING_WEAK && cxx_name_role(symbol->name) == CXX_PLAIN &&
           !(symbol->flags & (SYMBOL_DEFINED | SYMBOL_SYNTHETIC));
}

// split-section: sanitizers and profilers walk theirs image by image, and mean to.
static inline bool hazard_is_users_section(const char *section)
{
    return !text_starts(section, "__llvm") && !text_starts(section, "__sancov") &&
           !text_starts(section, "xray_") && !text_ends(section, "asan_globals");
}

// split-type-identity. Closures, function types and the library's own types have type information
// that std::function and std::shared_ptr refer to, but nothing throws or casts them.
static inline bool hazard_is_users_class(Arena *arena, const char *type_info)
{
    return !cxx_name_is_reserved(type_info) && !cxx_name_is_callable_type(arena, type_info);
}

// odr-violation: whether two copies of an inline function or variable come from different source.
// An optimiser makes different code of the same source, so then only debug information can tell.
static inline bool hazard_copies_differ(const Symbol *first, const Symbol *second,
                                        Likeness likeness)
{
    const Fingerprint *a = first->fingerprint, *b = second->fingerprint;
    if (!a || !b ||
        (a->bytes == b->bytes && a->references == b->references && first->size == second->size))
        return false;
    if (a->origin && b->origin && a->origin != b->origin)
        return true;
    if (first->kind != SYMBOL_FUNCTION) // what is optimised may move from code into the data
        return likeness >= BUILT_ALIKE && !cxx_name_is_reserved(first->name) &&
               (first->size != second->size ||
                (a->references == b->references && !cxx_name_is_local(first->name)));
    return likeness == BUILT_UNOPTIMISED &&
           (a->references == b->references ||
            (a->calls != b->calls && !cxx_name_is_reserved(first->name)));
}
