// __start_NAME and __stop_NAME bracket the section NAME of one image only.
#include "check/advice.h"
#include "check/checker.h"
#include "check/hazard.h"
#include "obj/synthetic.h"

enum { MOST_SOURCES = 6 };

static bool walks(const Name *start, const Node *node)
{
    for (const Import *import = start->imports; import; import = import->next)
        if (import->node == node)
            return true;
    return false;
}

// Another library that walks its own entries keeps a list of its own, and means to.
static void check_entries(const Checker *checker, const Import *walk, const char *section,
                          const Node *holder)
{
    Arena *arena = checker->arena;
    bool is_sibling = nodes_are_siblings(walk->node, holder);
    if (!is_sibling &&
        (!nodes_load_together(checker->reach, walk->node, holder) || walks(walk->name, holder)))
        return;
    Strings sources = {0};
    EACH (unit, holder->units)
        if (strings_contain(unit->object->gathered, section))
            vec_push(arena, &sources, unit->label);
    if (!sources.count)
        return;
    Finding *finding = findings_add(checker->findings, CODE_SPLIT_SECTION, section, holder->name);
    finding_add_import(checker->findings, finding, walk);
    finding->level = is_sibling ? LEVEL_ERROR : finding->level;
    if (finding->message)
        return;
    finding->defined_in = sources.items[0];
    finding->location = advice_place(holder);
    finding->message =
        text_format(arena, "%s walks the section %s, and will miss the entries that are in %s",
                    walk->node->name, section, holder->name);
    finding->help =
        text_format(arena, "move %s into %s, or register the entries from an initialiser",
                    strings_list(arena, sources, MOST_SOURCES), walk->node->name);
}

void check_sections(const Checker *checker)
{
    EACH (node, checker->graph->nodes) {
        EACH (import, node->imports) {
            const char *section = synthetic_bracketed_section(import->name->text);
            if (!section || node->is_archive || !hazard_is_users_section(section))
                continue;
            for (size_t i = 0; i < checker->graph->nodes.count; i++)
                if (node_is_linked(checker->graph->nodes.items[i]))
                    check_entries(checker, import, section, checker->graph->nodes.items[i]);
        }
    }
}
