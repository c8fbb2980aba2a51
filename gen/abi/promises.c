// A program that sees `extern template struct Box<int>;` relies on the library for Box<int>::get,
// yet in the library's objects that looks like any copy of a template. Two things give it away:
//
// - A compiler emits a copy only where it is used. So an instance that nothing in its object refers
//   to was asked for, and so was the rest of its class. This sees through macros and includes.
// - The source says `template struct Box<int>;`. This finds those that the object uses too.
#include "abi/promises.h"

#include "obj/cxx_name.h"
#include "obj/cxx_readable.h"
#include "obj/demangle.h"
#include "source/explicit.h"
#include "source/lexer.h"

typedef struct {
    const Symbol *symbol;
    const char *readable;
    const char *identifier;
    const char *owner; // `ns::Box<int>::`, if instantiating that class gives this; else NULL
} Instance;

typedef VEC(Instance) Instances;

static Instance describe(Arena *arena, const Symbol *symbol)
{
    const char *readable = demangle(arena, symbol->name);
    CxxReadable parts = cxx_readable_parse(readable);
    Instance instance = {symbol, readable, cxx_readable_identifier(arena, readable), NULL};
    if (cxx_name_is_table(symbol->name))
        instance.owner = text_concat(arena, parts.name, "::");
    else if (parts.in_template && *parts.identifier_end != '<')
        instance.owner = text_slice(arena, parts.name, (size_t)(parts.identifier - parts.name));
    return instance;
}

// `ns::Box<int>::` is of the template Box.
static const char *template_of(Arena *arena, const char *owner)
{
    return cxx_readable_identifier(arena, text_slice(arena, owner, strlen(owner) - strlen("::")));
}

// All the variants of a constructor or destructor are emitted if one is used.
static bool was_asked_for(Arena *arena, Instance instance)
{
    bool is_structor =
        *instance.identifier == '~' ||
        (instance.owner && text_equal(instance.identifier, template_of(arena, instance.owner)));
    return (instance.symbol->flags & SYMBOL_UNREFERENCED) && !is_structor &&
           cxx_name_role(instance.symbol->name) == CXX_PLAIN;
}

static void add_unreferenced(Arena *arena, Instances instances, Map *promised)
{
    Map classes = {0};
    EACH (instance, instances) {
        if (!was_asked_for(arena, instance))
            continue;
        map_add(arena, promised, instance.symbol->name);
        if (instance.owner)
            map_add(arena, &classes, instance.owner);
    }
    EACH (instance, instances)
        if (instance.owner && map_get(&classes, instance.owner))
            map_add(arena, promised, instance.symbol->name);
}

// A typedef hides the arguments that symbols spell. Then every instance of the template counts.
static void add_instantiated(Arena *arena, const Explicit *wanted, Instances instances,
                             Map *promised)
{
    Strings exact = {0}, all = {0};
    EACH (instance, instances) {
        const char *text = wanted->is_class ? instance.owner : instance.readable;
        if (!text || !strstr(text, wanted->name) ||
            !text_equal(wanted->name,
                        wanted->is_class ? template_of(arena, text) : instance.identifier))
            continue;
        vec_push(arena, &all, instance.symbol->name);
        if (explicit_is_spelled_in(arena, wanted, text))
            vec_push(arena, &exact, instance.symbol->name);
    }
    Strings names = exact.count ? exact : all;
    EACH (name, names)
        map_add(arena, promised, name);
}

static void add_from_source(Arena *arena, const char *path, Instances instances, Map *promised)
{
    Lexer file = lexer_open(arena, path);
    Explicits explicits = explicit_scan(arena, file.text, file.size, (Strings){0});
    EACH_REF (found, explicits)
        if (!found->is_extern)
            add_instantiated(arena, found, instances, promised);
}

// A part's needs are left out, or splitting a library would change what it promises.
static bool serves_another_library(const Definition *definition)
{
    for (const Import *at = definition->imported ? definition->name->imports : NULL; at;
         at = at->next)
        if (at->provider == definition &&
            at->node->image->target != definition->node->image->target)
            return true;
    return false;
}

static bool defines_member(const Object *object, const char *vtable)
{
    return vec_any(object->symbols, symbol,
                   (symbol.flags & SYMBOL_DEFINED) && symbol.binding == BINDING_STRONG &&
                       cxx_name_is_member(symbol.name, vtable));
}

// GCC makes a vtable weak even beside its key function, where the only one is. Nothing there may
// use it, whereas a copy is emitted only for a constructor or destructor that does.
static void add_keyed_tables(Arena *arena, const Object *object, Map *promised)
{
    EACH_REF (symbol, object->symbols) {
        if (cxx_name_role(symbol->name) == CXX_VTABLE && (symbol->flags & SYMBOL_DEFINED) &&
            (symbol->flags & SYMBOL_UNREFERENCED) && defines_member(object, symbol->name)) {
            map_add(arena, promised, symbol->name);
            map_add(arena, promised, cxx_name_type_info(arena, symbol->name));
        }
    }
}

Map promises_find(Arena *arena, const Graph *graph, const Node *node)
{
    Map promised = {0};
    // Under MSVC's rules, programs import even inline functions.
    bool imports_copies = model_rules(graph->model)->has_msvc_rules;
    EACH (definition, node->definitions)
        if (imports_copies || serves_another_library(definition) ||
            (definition->symbol->flags & SYMBOL_DECLARED_WEAK &&
             cxx_name_role(definition->name->text) == CXX_PLAIN))
            map_add(arena, &promised, definition->name->text);
    EACH (unit, node->units) {
        Instances instances = {0};
        EACH_REF (symbol, unit->object->symbols) {
            const char *name = symbol->name;
            CxxRole role = cxx_name_role(name);
            if (symbol->binding == BINDING_WEAK && (symbol->flags & SYMBOL_DEFINED) &&
                (role == CXX_PLAIN || role == CXX_VTABLE || role == CXX_TYPE_INFO) &&
                cxx_name_is_instance(name) && !cxx_name_is_standard(name) &&
                !cxx_name_is_local(name))
                vec_push(arena, &instances, describe(arena, symbol));
        }
        add_unreferenced(arena, instances, &promised);
        add_keyed_tables(arena, unit->object, &promised);
        if (instances.count && unit_compile(unit))
            add_from_source(arena, model_source_path(arena, graph->model, unit->source->path),
                            instances, &promised);
    }
    return promised;
}
