// Initialisers that never run. Each program, module or top library is judged as a whole: it is no
// fault that one image drops a library if another in the same process loads it.
#include "check/advice.h"
#include "check/checker.h"

static void report(const Checker *checker, const Node *node, const Target *root, Strings sources)
{
    Arena *arena = checker->arena;
    Finding *finding = findings_add(checker->findings, CODE_DROPPED_REGISTRATION, "", node->name);
    finding_add_user(checker->findings, finding, root->name, NULL);
    finding->defined_in = sources.items[0];
    finding->location = advice_place(node);
    finding->message = text_format(
        arena,
        node->is_archive
            ? "%s has members with static initialisers, but %s names nothing in them, so the "
              "linker leaves them out"
            : "%s has static initialisers, but %s names nothing in it, so it is never loaded",
        node->name, root->name);
    if (sources.count > 1)
        finding_note(checker->findings, finding, "the initialisers are in %s",
                     strings_list(arena, sources, 8));
    finding->repair = (Repair){REPAIR_KEEP, node->image, NULL};
}

static void check_library(const Checker *checker, const Node *node)
{
    const Reach *reach = checker->reach;
    const Target *root =
        roots_pick(reach, reach->declared[node->index], reach->tops, reach->loaded[node->index]);
    Strings sources = {0};
    // Only its own sources count: the archive members that it pulls in are there only to serve it.
    for (size_t i = 0; root && i < node->image->sources.count; i++)
        if (node->units.items[i]->object->has_initializer)
            vec_push(checker->arena, &sources, node->units.items[i]->label);
    if (sources.count)
        report(checker, node, root, sources);
}

static void check_archive(const Checker *checker, const Node *archive, RootSet doubtful)
{
    const Reach *reach = checker->reach;
    const Target *root = NULL;
    Strings sources = {0};
    EACH (member, archive->units) {
        if (!member->object->has_initializer)
            continue;
        RootSet running = roots_empty(checker->arena, reach);
        roots_add(running, doubtful);
        EACH (node, member->pulled_by)
            roots_add(running, reach->loaded[node->index]);
        const Target *missing =
            roots_pick(reach, reach->loaded[archive->index], reach->tops, running);
        if (missing) {
            root = root ? root : missing;
            vec_push(checker->arena, &sources, member->label);
        }
    }
    if (root)
        report(checker, archive, root, sources);
}

void check_registration(const Checker *checker)
{
    // An image with an unresolved name may pull in more once that is repaired.
    RootSet doubtful = roots_empty(checker->arena, checker->reach);
    EACH (node, checker->graph->nodes)
        if (!node->is_resolved && !node->is_archive)
            roots_add(doubtful, checker->reach->declared[node->index]);
    EACH (node, checker->graph->nodes) {
        if (node->is_read && node->is_archive)
            check_archive(checker, node, doubtful);
        else if (node->is_read)
            check_library(checker, node);
    }
}
