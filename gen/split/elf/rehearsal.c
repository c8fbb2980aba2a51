// Which members a link takes, in what order, and which libraries --as-needed keeps: linkers differ
// on all three, and so do the releases of one. In
//
//     a.o -lfoo b.o libbar.a
//
// GNU ld forgets libfoo if only b.o uses it, and mold may prefer a member of libbar.a to it. So the
// linker is asked. It gets the same line, with a skeleton in place of each object.
#include "split/elf/rehearsal.h"

#include "base/output.h"
#include "obj/archive.h"
#include "obj/cxx_name.h"
#include "obj/elf/skeleton.h"
#include "split/elf/flags.h"

#define NO_MARK UINT32_MAX

typedef struct {
    Job *job;
    Arena *arena; // for what the choices do not need
    const MergedLink *link;
    const char *arch;
    Map names;            // a set: those that can bear on the choices
    Map skeletons;        // their paths, by the path of what they stand for
    Map versions;         // a set: those that the skeletons define
    Buffer script;        // declares those
    InputMembers by_mark; // each in the first input that names its file
} Rehearsal;

// GNU ld and mold may take `int optind;` for a use of the C library's variable.
static bool may_give_way(const Definition *definition)
{
    if (definition->symbol->binding != BINDING_COMMON)
        return false;
    const Definition *offer = definition->name->offers;
    while (offer && offer->node->is_archive)
        offer = offer->next_offer;
    return offer;
}

// If all the objects come before the libraries, the first part's link keeps the same libraries as
// the merged link. Not so under --gc-sections: that part knows only live uses, and some linkers
// count dead ones too.
static bool leaves_a_choice(Arena *arena, const MergedLink *link)
{
    Map seen = {0};
    bool may_drop_library = false;
    EACH_REF (edge, link->node->links) {
        if (edge->node->is_archive &&
            (!edge->keep || may_drop_library || !map_add(arena, &seen, edge->node->path)))
            return true;
        may_drop_library |= node_is_outside_library(edge->node) && !edge->keep;
    }
    return (may_drop_library && link->node->policy.drops_dead_code) ||
           vec_any(link->node->definitions, definition, may_give_way(definition));
}

static Map find_used_names(Arena *arena, const MergedLink *link)
{
    Map used = {0};
    EACH (name, link->node->policy.required)
        map_add(arena, &used, name);
    EACH (node, link->graph->outside)
        EACH (unit, node->units)
            EACH_REF (symbol, unit->object->symbols)
                if (!(symbol->flags & SYMBOL_DEFINED))
                    map_add(arena, &used, symbol->name);
    return used;
}

// Most C++ names have no user. A C name may have one that the graph does not list: a start file.
static bool may_pull(const Symbol *symbol, const Map *used)
{
    return (symbol->flags & SYMBOL_DEFINED) &&
           (cxx_name_mangling(symbol->name) == MANGLING_NONE || map_get(used, symbol->name));
}

static void choose_names(Rehearsal *rehearsal)
{
    Arena *arena = rehearsal->arena;
    const MergedLink *link = rehearsal->link;
    Map used = find_used_names(arena, link), seen = {0};
    EACH_REF (edge, link->node->links) {
        if ((edge->node->is_archive && edge->keep) || !map_add(arena, &seen, edge->node->path))
            continue;
        EACH (unit, edge->node->units)
            EACH_REF (symbol, unit->object->symbols)
                if (!edge->node->is_archive || may_pull(symbol, &used))
                    map_add(arena, &rehearsal->names, symbol->name);
    }
    Strings assignments = flag_rules_values(arena, link, "defsym");
    Strings terms = text_split(arena, strings_join(arena, assignments, " "), " =+-*/%&|^~!<>?:(),");
    EACH (term, terms)
        map_add(arena, &rehearsal->names, term);
    Strings prefixes = STRINGS("", "__real_", "__wrap_");
    EACH (name, link->node->policy.wrapped)
        EACH (prefix, prefixes)
            map_add(arena, &rehearsal->names, text_concat(arena, prefix, name));
}

static void declare_versions(Rehearsal *rehearsal, Strings defined)
{
    EACH (name, defined) {
        const char *at = strrchr(name, '@');
        if (at && at[1] && map_add(rehearsal->arena, &rehearsal->versions, at + 1))
            buffer_printf(&rehearsal->script, "%s { };\n", at + 1);
    }
}

// Returns its path, or NULL after an error.
static const char *write_skeleton(Rehearsal *rehearsal, size_t input)
{
    Arena *arena = rehearsal->arena;
    const Node *node = merged_link_edge(rehearsal->link, input)->node;
    IndexedArchive archive = archive_start_indexed(arena);
    Buffer file = {.arena = arena};
    EACH (unit, node->units) {
        Strings defined = skeleton_write(&file, rehearsal->arch, unit->object, &rehearsal->names,
                                         (uint32_t)rehearsal->by_mark.count);
        vec_push(arena, &rehearsal->by_mark, (InputMember){input, unit->position});
        declare_versions(rehearsal, defined);
        if (unit->object->member) {
            archive_add_indexed(&archive, unit->object->member, buffer_bytes(&file), defined);
            file.size = 0;
        }
    }
    if (archive.members.size)
        archive_write_indexed(&file, &archive);
    // --exclude-libs goes by an archive's name.
    const char *path = job_file(rehearsal->job, text_format(arena, "%zu/%s", input, node->found_as),
                                archive.members.size ? "" : ".o");
    return output_replace(path, file.data, file.size, rehearsal->job->diags) ? path : NULL;
}

// GNU ld stops at a hidden name that stays undefined, although the real link may drop its only use.
// So a last object defines them all weakly.
static const char *write_fallbacks(const Rehearsal *rehearsal)
{
    Arena *arena = rehearsal->arena;
    Object object = {0};
    Map seen = {0};
    EACH (node, rehearsal->link->graph->outside)
        EACH (unit, node->units)
            EACH_REF (use, unit->object->symbols)
                if ((use->flags & SYMBOL_INTERNAL) && map_add(arena, &seen, use->name))
                    vec_push(arena, &object.symbols,
                             (Symbol){use->name, .kind = use->kind, .binding = BINDING_WEAK,
                                      .flags = SYMBOL_DEFINED});
    Buffer file = {.arena = arena};
    skeleton_write(&file, rehearsal->arch, &object, &rehearsal->names, NO_MARK);
    const char *path = job_file(rehearsal->job, "fallbacks", ".o");
    return output_replace(path, file.data, file.size, rehearsal->job->diags) ? path : NULL;
}

// Objects that are taken by need have a group of their own.
static void change_mode(Buffer *line, LinkMode from, LinkMode to)
{
    bool regroups = from.group != to.group || from.is_member != to.is_member;
    if (regroups && from.group)
        buffer_printf(line, "-Wl,--end-%s ", from.is_member ? "lib" : "group");
    buffer_printf(line, "-Wl,--%swhole-archive,--%sas-needed ", to.whole_archive ? "" : "no-",
                  to.need == NEED_IF_USED ? "" : "no-");
    if (regroups && to.group)
        buffer_printf(line, "-Wl,--start-%s ", to.is_member ? "lib" : "group");
}

// Every file is named, so that those which the driver or a linker script adds can be replaced too.
static bool write_inputs(Rehearsal *rehearsal, const char *response_file)
{
    const MergedLink *link = rehearsal->link;
    Arena *arena = rehearsal->arena;
    Buffer line = {.arena = arena};
    LinkMode mode = {0};
    for (size_t i = 0; i < link->inputs.files.count; i++) {
        const LinkInput *input = &link->inputs.files.items[i];
        const char *path = input->path;
        if (merged_link_edge(link, i)->node->is_archive) {
            const char **skeleton = (const char **)map_slot(arena, &rehearsal->skeletons, path);
            if (!(path = *skeleton = *skeleton ? *skeleton : write_skeleton(rehearsal, i)))
                return false;
        }
        change_mode(&line, mode, input->mode);
        mode = input->mode;
        buffer_printf(&line, "\"%s\"\n", text_escape(arena, path, "\\\""));
    }
    change_mode(&line, mode, (LinkMode){0});
    return output_replace(response_file, line.data, line.size, rehearsal->job->diags);
}

static Status link_skeletons(Rehearsal *rehearsal, const char *linked)
{
    Job *job = rehearsal->job;
    Arena *arena = rehearsal->arena;
    const char *inputs = job_file(job, "inputs", ".rsp"), *script = job_file(job, "versions", "");
    const Buffer *versions = &rehearsal->script;
    if (!write_inputs(rehearsal, inputs) ||
        !output_replace(script, versions->data, versions->size, job->diags))
        return STATUS_TROUBLE;
    Step step = {.command =
                     flags_command(arena, job->link, FOR_REHEARSAL, (Strings){0}, (Strings){0})};
    EACH (name, job->link->node->policy.required)
        vec_append(arena, &step.command, STRINGS("-u", name));
    if (versions->size)
        vec_append(arena, &step.command,
                   STRINGS("-Xlinker", text_concat(arena, "--version-script=", script)));
    // The splitter has its own words for a clash.
    vec_append(arena, &step.command,
               STRINGS(text_concat(arena, "@", inputs), "-Wl,-z,muldefs", "-o", linked));
    if (job->link->node->linker == LINKER_BFD) {
        vec_push(arena, &step.command, write_fallbacks(rehearsal));
        if (!vec_last(step.command))
            return STATUS_TROUBLE;
    }
    return job_run(job, (Steps){&step, 1, 0});
}

static bool read_members(const Rehearsal *rehearsal, const char *linked, InputMembers *members)
{
    const Job *job = rehearsal->job;
    Numbers marks = {0};
    return skeleton_read_marks(rehearsal->arena, linked, &marks, job->diags) &&
           !vec_any(marks, mark,
                    mark < rehearsal->by_mark.count &&
                        !merged_link_note_taken(job->arena, job->link,
                                                &rehearsal->by_mark.items[mark], members,
                                                job->diags));
}

// A link records a library that has no soname by its path, or by the end of that.
static bool is_recorded_as(const Node *library, const char *needed)
{
    const char *soname = library->units.items[0]->object->soname;
    return soname ? text_equal(needed, soname)
                  : text_equal(needed, library->path) || text_equal(needed, library->name);
}

static bool read_imports(const Rehearsal *rehearsal, const char *linked, LinkChoices *choices)
{
    Arena *arena = rehearsal->job->arena;
    Objects read = {0};
    if (!object_read_with(rehearsal->arena, linked, (ReadOptions){.symbols_only = true}, &read,
                          rehearsal->job->diags))
        return false;
    EACH (needed, read.items[0].needed)
        EACH (node, rehearsal->link->graph->outside)
            if (node_is_outside_library(node) && node->units.count && is_recorded_as(node, needed))
                vec_push(arena, &choices->libraries, node->path);
    EACH_REF (symbol, read.items[0].symbols)
        if (!(symbol->flags & SYMBOL_DEFINED))
            map_add(arena, &choices->imports, text_copy(arena, symbol->name));
    return true;
}

Status rehearsal_run(Job *job, LinkChoices *choices)
{
    const MergedLink *link = job->link;
    const char *arch = link->units.count ? link->units.items[0]->object->arch : NULL;
    if (!skeleton_suits(arch) || !leaves_a_choice(job->arena, link))
        return STATUS_OK;
    Arena scratch = {0};
    Rehearsal rehearsal = {job, &scratch, link, arch, .script.arena = &scratch};
    const char *linked = job_file(job, "skeleton", ".so");
    choose_names(&rehearsal);
    Status status = link_skeletons(&rehearsal, linked);
    choices->are_known = status == STATUS_OK &&
                         read_members(&rehearsal, linked, &choices->members) &&
                         read_imports(&rehearsal, linked, choices);
    arena_free(&scratch);
    return status == STATUS_OK && !choices->are_known ? STATUS_TROUBLE : status;
}
