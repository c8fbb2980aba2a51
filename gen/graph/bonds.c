#include "graph/bonds.h"

#include "obj/synthetic.h"

typedef struct {
    Arena *arena, *scratch;
    const Graph *graph;
    const Node *node;
    Bonds bonds;
} BondFinder;

static void add(BondFinder *finder, BondKind kind, const char *name, const Unit *user,
                const Unit *definer)
{
    if (user != definer)
        vec_push(finder->arena, &finder->bonds, (Bond){kind, name, user, definer});
}

static const Definition *definition_of(const BondFinder *finder, const char *name)
{
    return graph_definition(graph_find(finder->graph, name), finder->node);
}

static void bond_mention(BondFinder *finder, const Mention *mention)
{
    const Definition *definition = mention->definition;
    const Symbol *symbol = mention->use.symbol, *winner = definition->symbol;
    const char *name = definition->name->text;
    const Unit *user = mention->use.unit;
    bool is_copy = symbol->flags & SYMBOL_DEFINED;
    if (user == definition->unit || (is_copy && synthetic_is_per_image(name)))
        return;
    if (definition->name->on_device)
        add(finder, BOND_DEVICE, name, user, definition->unit);
    else if (symbol->flags & SYMBOL_NEAR)
        add(finder, is_copy ? BOND_COPY : BOND_NEAR, name, user, definition->unit);
    else if (winner->flags & SYMBOL_CONFINED)
        add(finder, winner->kind == SYMBOL_FUNCTION ? BOND_EARLY : BOND_NEAR, name, user,
            definition->unit);
    else if (symbol->version || (is_copy && winner->version))
        add(finder, BOND_VERSION, name, user, definition->unit);
    else if (is_copy && strings_contain(finder->node->policy.wrapped, name))
        add(finder, BOND_WRAP, name, user, definition->unit);
}

// Which of a unit's functions call what is not known, so all that the unit uses may be run early.
static void bond_early_uses(BondFinder *finder)
{
    VEC(const Unit *) queue = {0};
    Map queued = {0};
    EACH_REF (mention, finder->node->mentions) {
        const Unit *definer = mention->definition->unit;
        if (!(mention->use.symbol->flags & SYMBOL_EARLY) || definer == mention->use.unit)
            continue;
        add(finder, BOND_EARLY, mention->definition->name->text, mention->use.unit, definer);
        vec_push(finder->scratch, &queue, definer);
    }
    for (size_t i = 0; i < queue.count; i++) {
        const Unit *unit = queue.items[i];
        if (!map_add(finder->scratch, &queued, text_format(finder->scratch, "%p", (void *)unit)))
            continue;
        EACH_REF (symbol, unit->object->symbols) {
            const Definition *definition =
                symbol->binding == BINDING_LOCAL ? NULL : definition_of(finder, symbol->name);
            if (!definition || definition->unit == unit || synthetic_is_per_image(symbol->name))
                continue;
            add(finder, BOND_EARLY, symbol->name, unit, definition->unit);
            vec_push(finder->scratch, &queue, definition->unit);
        }
    }
}

// Of a name that no unit defines.
static Uses uses_of(const BondFinder *finder, const char *text)
{
    const Import *import = graph_import(graph_find(finder->graph, text), finder->node);
    return import ? import->uses : (Uses){0};
}

// One that adds to the section too is bonded for that.
static bool bond_walkers(BondFinder *finder, const char *section, const Unit *first)
{
    Map walkers = {0};
    Strings brackets = synthetic_section_brackets(finder->scratch, section);
    EACH (bracket, brackets) {
        Uses uses = uses_of(finder, bracket);
        EACH (use, uses)
            if (map_add(finder->scratch, &walkers,
                        text_format(finder->scratch, "%p", (void *)use.unit)) &&
                !strings_contain(use.unit->object->gathered, section))
                add(finder, BOND_SECTION, section, use.unit, first);
    }
    return walkers.count;
}

static void bond_sections(BondFinder *finder)
{
    Map seen = {0}, firsts = {0};
    EACH (unit, finder->node->units) {
        EACH (section, unit->object->gathered) {
            if (map_add(finder->scratch, &seen, section) && !synthetic_is_per_image(section) &&
                (bond_walkers(finder, section, unit) ||
                 synthetic_section_is_always_walked(section)))
                map_put(finder->scratch, &firsts, section, unit);
            const Unit *first = map_get(&firsts, section);
            if (first)
                add(finder, BOND_SECTION, section, unit, first);
        }
    }
}

// lld and mold also redirect the uses that lie in the same object as the definition.
static void bond_wrappers(BondFinder *finder)
{
    EACH (name, finder->node->policy.wrapped) {
        const Definition *real = definition_of(finder, name),
                         *wrapper =
                             definition_of(finder, text_concat(finder->scratch, "__wrap_", name));
        if (real && wrapper)
            add(finder, BOND_WRAP, name, wrapper->unit, real->unit);
    }
}

static void bond_assignments(BondFinder *finder)
{
    const LinkPolicy *policy = &finder->node->line.policy;
    for (size_t i = 0; i < policy->assigned.count; i++) {
        const char *name = policy->assigned.items[i], *from = policy->assigned_from.items[i];
        const Definition *original = from ? definition_of(finder, from) : NULL;
        Uses uses = original ? uses_of(finder, name) : (Uses){0};
        EACH (use, uses)
            add(finder, BOND_ALIAS, name, use.unit, original->unit);
    }
}

Bonds bonds_find(Arena *arena, const Graph *graph, const Node *node)
{
    Arena scratch = {0};
    BondFinder finder = {arena, &scratch, graph, .node = node};
    EACH_REF (mention, node->mentions)
        bond_mention(&finder, mention);
    bond_early_uses(&finder);
    bond_sections(&finder);
    bond_wrappers(&finder);
    bond_assignments(&finder);
    arena_free(&scratch);
    return finder.bonds;
}

const char *bond_reason(BondKind kind)
{
    static const char *const reasons[] = {
        [BOND_NEAR] = "which it addresses directly",
        [BOND_COPY] = "whose one hidden copy it addresses directly",
        [BOND_SECTION] = "a section that must stay one list",
        [BOND_EARLY] = "which the loader needs to resolve an indirect function",
        [BOND_VERSION] = "which has several versions",
        [BOND_WRAP] = "which --wrap redirects",
        [BOND_ALIAS] = "which --defsym makes of a symbol",
        [BOND_DEVICE] = "which is GPU code",
    };
    return reasons[kind];
}
