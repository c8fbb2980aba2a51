// A linker gathers a section image by image, so the marks at its ends bracket one image's entries.
#include "check/advice.h"
#include "check/checker.h"
#include "check/hazard.h"
#include "obj/synthetic.h"

enum { MOST_SOURCES = 6 };

typedef struct {
    const Node *node;
    const Unit *unit;
    const char *section;
    bool is_imported; // the loader may take the marks from the program
} SectionWalk;

typedef VEC(SectionWalk) SectionWalks;

static void add_walks(Arena *arena, const Node *node, bool has_flat_namespace, SectionWalks *walks)
{
    EACH (import, node->imports) {
        const char *section = synthetic_bracketed_section(import->name->text);
        if (section && import->uses.count)
            vec_push(arena, walks,
                     (SectionWalk){node, import->uses.items->unit, section,
                                   has_flat_namespace &&
                                       !(import->uses.items->symbol->flags & SYMBOL_INTERNAL)});
    }
    EACH (unit, node->units)
        EACH (section, unit->object->bracketed)
            vec_push(arena, walks, (SectionWalk){node, unit, section, false});
}

// Another library that walks its own entries keeps a list of its own, and means to.
static void check_entries(const Checker *checker, SectionWalks walks, const SectionWalk *walk,
                          const Node *holder)
{
    Arena *arena = checker->arena;
    const char *section = walk->section;
    bool is_sibling = nodes_are_siblings(walk->node, holder);
    if (!is_sibling &&
        (!nodes_load_together(checker->reach, walk->node, holder) ||
         vec_any(walks, own, own.node == holder && text_equal(own.section, section))))
        return;
    if (walk->is_imported && node_is_program(holder) &&
        !vec_any(walk->node->units, unit, strings_contain(unit->object->gathered, section)))
        return;
    Strings sources = {0};
    EACH (unit, holder->units)
        if (strings_contain(unit->object->gathered, section))
            vec_push(arena, &sources, unit->label);
    if (!sources.count)
        return;
    Finding *finding = findings_add(checker->findings, CODE_SPLIT_SECTION, section, holder->name);
    finding_add_user(checker->findings, finding, walk->node->name, walk->unit->label);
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
    SectionWalks walks = {0};
    EACH (node, checker->graph->nodes)
        if (!node->is_archive)
            add_walks(checker->arena, node, checker->rules->has_flat_namespace, &walks);
    // A header may put the same walk in every object.
    Map seen = {0};
    vec_filter(&walks, walk,
               hazard_is_users_section(walk.section) &&
                   map_add(checker->arena, &seen,
                           text_format(checker->arena, "%zu %s", walk.node->index, walk.section)));
    EACH_REF (walk, walks)
        EACH (holder, checker->graph->nodes)
            if (node_is_linked(holder))
                check_entries(checker, walks, walk, holder);
}
