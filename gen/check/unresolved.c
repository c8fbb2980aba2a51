#include "check/advice.h"
#include "check/checker.h"
#include "check/near_names.h"
#include "obj/cxx_name.h"

static void advise_definition(Arena *arena, Finding *finding, const Import *import)
{
    CxxRole role = cxx_name_role(finding->symbol);
    if (!import->uses.count && text_ends(finding->symbol, "main"))
        finding->help =
            text_format(arena, "add the source or library that defines %s", finding->name);
    else if (role == CXX_VTABLE || role == CXX_TYPE_INFO)
        finding->help = "define the class's first virtual function that is neither inline nor pure";
    else
        finding->repair = (Repair){REPAIR_ADD_DEFINITION, import->node->image, NULL};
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

static bool explain_weak_definition(const Checker *checker, Finding *finding, const Import *import)
{
    for (const Definition *at = import->name->definitions; at; at = at->next) {
        if (node_ignores(import->node, at->symbol)) {
            finding->repair = (Repair){0};
            finding->help = text_format(
                checker->arena,
                "%s defines it as weak, and GNU ld for Windows binds no other object to that: "
                "make the definition strong, or link with lld",
                at->unit->label);
            return true;
        }
    }
    return false;
}

static const char *describe_unread(Arena *arena, const Graph *graph)
{
    Strings names = {0};
    EACH (node, graph->nodes)
        if (!node_is_whole(node))
            vec_push(arena, &names, node->name);
    return names.count ? strings_list(arena, names, 3) : NULL;
}

static void skip_unjudged(const Checker *checker, const Node *node)
{
    size_t unjudged = checker->imports.unjudged[node->index];
    const char *code = code_table[CODE_UNRESOLVED_SYMBOL].name;
    if (unjudged && !node->links_are_whole)
        findings_skip(checker->findings, code,
                      "%s, or an image that it links, was not read in full", node->name);
    else if (unjudged)
        findings_skip(checker->findings, code,
                      "%s needs %zu symbol%s that may be in what was not read: %s", node->name,
                      unjudged, text_plural(unjudged),
                      node->unknown.count ? strings_join(checker->arena, node->unknown, "; ")
                                          : "assembly in an LTO object");
    else if (node->lacks_export_file ||
             (node->lacks_library && !node->was_tried && !node->missing.count))
        findings_skip(checker->findings, "outside libraries", "%s cannot link as it stands: %s",
                      node->name, strings_join(checker->arena, node->unknown, "; "));
}

static void report_missing(const Checker *checker, const Node *node, const char *input)
{
    Finding *finding = findings_add(checker->findings, CODE_UNRESOLVED_SYMBOL, "", input);
    finding_add_user(checker->findings, finding, node->name, NULL);
    if (finding->message)
        return;
    finding->location = advice_place(node);
    finding->message =
        text_format(checker->arena, "%s links %s, which the linker cannot find", node->name, input);
    finding->help = "install it, or correct its name or folder";
}

static void report_refused(const Checker *checker, const Node *node, const Misfit *misfit)
{
    Finding *finding = findings_add(checker->findings, CODE_UNRESOLVED_SYMBOL, "", misfit->file);
    finding_add_user(checker->findings, finding, node->name, NULL);
    if (finding->message)
        return;
    finding->location = advice_place(node);
    finding->message = text_format(checker->arena, "%s links %s, which the linker cannot use: %s",
                                   node->name, misfit->file, misfit->fault);
    if (misfit->complaint)
        finding_note(checker->findings, finding, "%s", misfit->complaint);
    finding->help = misfit->help;
}

// An export is a reference too, from the table of exports. Another library may satisfy it.
static void report_weak_export(const Checker *checker, const Definition *definition)
{
    const Node *node = definition->node;
    const Import *import = graph_import(definition->name, node);
    if (import && import_is_satisfied(import))
        return;
    Finding *finding =
        findings_add(checker->findings, CODE_UNRESOLVED_SYMBOL, definition->name->text, "");
    finding_add_user(checker->findings, finding, node->name, definition->unit->label);
    if (finding->message)
        return;
    finding->image = node->name;
    finding->message = text_format(checker->arena, "%s exports %s, which %s defines as weak",
                                   node->name, finding->name, definition->unit->label);
    finding->help = "GNU ld for Windows cannot export that: make it strong, or link with lld";
}

void check_unresolved(const Checker *checker)
{
    Arena *arena = checker->arena;
    EACH (node, checker->graph->nodes) {
        skip_unjudged(checker, node);
        EACH (input, node->missing)
            report_missing(checker, node, input);
        EACH_REF (misfit, node->refused)
            report_refused(checker, node, misfit);
    }
    NearNames near = {.graph = checker->graph};
    const char *unread = describe_unread(arena, checker->graph);
    EACH (import, checker->imports.unresolved) {
        if (map_get(&checker->imports.private_kernels, import->name->text))
            continue;
        // No image defines it, so all its users share a finding, which goes under the first.
        Finding *finding =
            findings_add(checker->findings, CODE_UNRESOLVED_SYMBOL, import->name->text, "");
        finding_add_import(checker->findings, finding, import);
        if (finding->message)
            continue;
        finding->image = import->node->name;
        advise_definition(arena, finding, import);
        bool is_known = import->uses.count && (explain_weak_definition(checker, finding, import) ||
                                               offer_outside_library(checker, finding, import));
        finding->message = text_format(arena, "%s %s %s, which %s", finding->image,
                                       import->uses.count ? "uses" : "needs", finding->name,
                                       unread || is_known ? "nothing that it links defines"
                                                          : "is defined nowhere");
        if (!is_known && import->uses.count && cxx_name_role(finding->symbol) == CXX_PLAIN)
            near_names_offer(&near, checker->findings, finding);
        if (!vec_any(import->node->links, edge, edge.node->is_toolchain))
            finding_note(checker->findings, finding,
                         "%s links no C or C++ runtime, as under -nostdlib or with no SDK",
                         finding->image);
        if (unread)
            finding_note(checker->findings, finding, "not searched: %s", unread);
    }
    EACH (node, checker->graph->nodes)
        if (checker->rules->has_def_files && !node->is_archive && node_is_whole(node))
            EACH (definition, node->definitions)
                if ((definition->flags & SYMBOL_EXPORTED) && node_ignores(node, definition->symbol))
                    report_weak_export(checker, definition);
}
