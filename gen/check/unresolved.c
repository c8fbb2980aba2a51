#include "check/advice.h"
#include "check/checker.h"
#include "check/near_names.h"
#include "obj/demangle.h"

static const char *advise_definition(const Import *import)
{
    const char *name = import->name->text;
    if (!import->uses.count)
        return "add the source or library that defines main";
    if (text_starts(name, "_ZTV") || demangle_is_type_info(name))
        return "define the class's first virtual function that is neither inline nor pure";
    if (!advice_has_manifest(import->node->image))
        return "add its source with target_sources, or its library with target_link_libraries";
    if (import->node->image->kind == KIND_MODULE)
        return "add its source or library, or list it in `allow_undefined` if the host provides it";
    return "add the source that defines it to `sources`, or its library to `links`";
}

// Another image's link line may have shown where the name lives.
static bool offer_outside_library(const Checker *checker, Finding *finding, const Import *import)
{
    for (const Definition *at = import->name->definitions; at; at = at->next) {
        if (!at->node->image && !(at->symbol->flags & SYMBOL_OLD_VERSION)) {
            finding->help = text_format(checker->arena, "%s defines it: link that into %s",
                                        at->node->name, import->node->name);
            return true;
        }
    }
    return false;
}

static bool links_a_runtime(const Node *node)
{
    EACH (edge, node->links)
        if (edge.node->is_toolchain)
            return true;
    return false;
}

static const char *describe_unread(Arena *arena, const Graph *graph)
{
    Strings names = {0};
    EACH (node, graph->nodes)
        if (!node_is_whole(node))
            vec_push(arena, &names, node->name);
    return names.count ? advice_list(arena, names, 3) : NULL;
}

// nvcc keeps a template kernel's launch stub within its object, where no link can find it.
static Map find_local_kernels(const Checker *checker)
{
    Map units = {0};
    EACH (node, checker->graph->nodes)
        EACH (unit, node->units)
            EACH_REF (symbol, unit->object->symbols)
                if (symbol->binding == BINDING_LOCAL && (symbol->flags & SYMBOL_KERNEL))
                    map_put(checker->arena, &units, symbol->name, unit);
    return units;
}

static void report_local_kernel(const Checker *checker, const Import *import, const Unit *unit)
{
    Finding *finding =
        findings_add(checker->findings, CODE_MISSING_EXPORT, import->name->text, unit->home->name);
    finding_add_import(checker->findings, finding, import);
    if (finding->message)
        return;
    finding->defined_in = unit->label;
    finding->message = text_format(
        checker->arena, "%s launches the kernel %s, which nvcc keeps private to its source in %s",
        import->node->name, finding->name, finding->image);
    finding->help =
        "launch it from an exported function in that source; or compile both sources with "
        "`-static-global-template-stub=false`, and export the kernel";
}

void check_unresolved(const Checker *checker, Imports unresolved)
{
    Arena *arena = checker->arena;
    NearNames near = {.graph = checker->graph};
    if (!unresolved.count)
        return;
    const char *unread = describe_unread(arena, checker->graph);
    Map local_kernels = find_local_kernels(checker);
    EACH (import, unresolved) {
        const Unit *holder = map_get(&local_kernels, import->name->text);
        if (holder) {
            report_local_kernel(checker, import, holder);
            continue;
        }
        // No image defines it, so all its users share a finding, which goes under the first.
        Finding *finding =
            findings_add(checker->findings, CODE_UNRESOLVED_SYMBOL, import->name->text, "");
        finding_add_import(checker->findings, finding, import);
        if (finding->message)
            continue;
        finding->image = import->node->name;
        finding->help = advise_definition(import);
        bool is_known = import->uses.count && offer_outside_library(checker, finding, import);
        finding->message = text_format(arena, "%s %s %s, which %s", finding->image,
                                       import->uses.count ? "uses" : "needs", finding->name,
                                       unread || is_known ? "nothing that it links defines"
                                                          : "is defined nowhere");
        if (!is_known && import->uses.count && !text_starts(finding->symbol, "_ZT"))
            near_names_offer(&near, checker->findings, finding);
        if (!links_a_runtime(import->node))
            finding_note(checker->findings, finding,
                         "%s links no C or C++ runtime, as under -nostdlib or with no SDK",
                         finding->image);
        if (unread)
            finding_note(checker->findings, finding, "not searched: %s", unread);
    }
}
