#include "check/pic.h"

#include "check/advice.h"
#include "check/checker.h"
#include "obj/demangle.h"

enum { MOST_NOTES = 5 };

// Code for an executable addresses data as if it were near. A shared library can honour that only
// for a symbol that it defines and that nothing can replace.
static bool may_be_elsewhere(const Graph *graph, const Node *node, const Symbol *symbol)
{
    const Name *name = graph_find(graph, symbol->name);
    const Definition *definition = graph_definition(name, node);
    if (definition)
        return definition_is_interposable(graph, definition);
    const Import *import = graph_import(name, node);
    return import && import->linked && !(import->flags & SYMBOL_INTERNAL) &&
           (import->provider->symbol->flags & SYMBOL_EXPORTED);
}

const char *pic_obstacle(Arena *arena, const Graph *graph, const Node *node, const Unit *unit)
{
    if (unit->object->non_pic)
        return unit->object->non_pic;
    EACH_REF (symbol, unit->object->symbols)
        if ((symbol->flags & SYMBOL_DIRECT) && symbol->binding != BINDING_LOCAL &&
            may_be_elsewhere(graph, node, symbol))
            return text_format(arena, "it addresses %s as only an executable may",
                               demangle(arena, symbol->name));
    return NULL;
}

static void report(const Checker *checker, const Node *node, const Unit *unit, const char *reason)
{
    Findings *findings = checker->findings;
    Finding *finding = findings_add(findings, CODE_NON_PIC_OBJECT, "", unit->home->name);
    finding_add_user(findings, finding, node->name, unit->label);
    if (finding->notes.count < MOST_NOTES)
        finding_note(findings, finding, "%s: %s", unit->label, reason);
    if (finding->message)
        return;
    finding->location = advice_place(unit->home);
    finding->message = text_format(
        checker->arena, "%s is not position-independent, so it cannot go into the %s %s",
        unit->label, node_is_program(node) ? "position-independent program" : "shared library",
        node->name);
    finding->help = node_is_program(node)
                        ? "compile it with -fPIE, or link the program with -no-pie"
                        : "compile it with -fPIC, and without -fno-pic or -fPIE after that";
}

// A program that addresses a library's data as its own needs a copy of it, which the library
// would not use if the data is protected.
static void check_protected_data(const Checker *checker, const Import *import)
{
    if (import->optional || !import_is_satisfied(import) ||
        import->provider->symbol->kind != SYMBOL_DATA ||
        !(import->provider->symbol->flags & SYMBOL_PROTECTED) || !(import->flags & SYMBOL_DIRECT))
        return;
    Finding *finding = findings_add_about(checker->findings, CODE_NON_PIC_OBJECT, import->provider);
    finding_add_import(checker->findings, finding, import);
    finding->message =
        text_format(checker->arena, "%s addresses %s directly, but it is protected data of %s",
                    import->node->name, finding->name, finding->image);
    finding->help = "give it default visibility, or compile its users with -fPIC";
}

void check_pic(const Checker *checker)
{
    EACH (node, checker->graph->nodes) {
        for (size_t i = 0; node_is_program(node) && i < node->imports.count; i++)
            check_protected_data(checker, node->imports.items[i]);
        EACH (unit, node->units)
            if (node_is_program(node) && node->policy.is_pie && unit->object->is_absolute &&
                !link_policy_may_drop_code(&node->policy))
                report(checker, node, unit, unit->object->non_pic);
        if (!node_is_shared(node))
            continue;
        EACH (unit, node->units) {
            const char *reason = pic_obstacle(checker->arena, checker->graph, node, unit);
            if (reason)
                report(checker, node, unit, reason);
        }
    }
}
