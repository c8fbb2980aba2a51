// Under --as-needed, a linker keeps a library according to what is undefined when it comes. In
//
//     a.o -lfoo b.o
//
// GNU ld forgets libfoo if only b.o uses it. A part has all its objects in one place, and so would
// keep it. For such a line the linker is asked, with placeholders where the objects were.
#include "split/elf/library.h"

#include "base/output.h"
#include "base/path.h"
#include "split/elf/flags.h"

static bool is_users_library(const Node *node)
{
    return node_is_outside_library(node) && node->units.count;
}

static bool has_objects_after_a_library(const Node *merged)
{
    bool is_after = false;
    EACH (edge, merged->links) {
        if (is_after && edge.node->is_archive && !edge.node->is_toolchain)
            return true;
        is_after |= is_users_library(edge.node) && !edge.keep;
    }
    return false;
}

// By a file's path: the value of the first argument that brings it.
static Map map_arguments(Arena *arena, const LinkInputs *inputs)
{
    Map arguments = {0};
    EACH (input, inputs->files)
        if (input.written && !map_get(&arguments, input.path))
            map_put(arena, &arguments, input.path, (void *)input.written);
    EACH (script, inputs->script_arguments)
        for (size_t i = script.first; i < script.first + script.count; i++)
            if (!map_get(&arguments, inputs->files.items[i].path))
                map_put(arena, &arguments, inputs->files.items[i].path, (void *)script.written);
    return arguments;
}

// No other names can bear on the answer.
static Map names_in_libraries(Arena *arena, const Graph *graph)
{
    Map names = {0};
    EACH (node, graph->outside)
        if (is_users_library(node))
            EACH_REF (symbol, node->units.items[0]->object->symbols)
                map_add(arena, &names, symbol->name);
    return names;
}

static bool can_need_library(const ElfLibrary *library, const ElfMember *member, const Global *use)
{
    // GNU's linkers decide before they collect garbage.
    bool is_collected = linker_looks_back(library->job->link->node->linker) &&
                        !member->is_live[member->outline.section_count + use->index];
    bool is_for_own_version = member->entities[use->index] && strchr(use->symbol.name, '@');
    return use->symbol.scope == SCOPE_DEFAULT && !is_collected && !is_for_own_version;
}

static void add_placeholders(const ElfLibrary *library, const ElfMember *member, const Map *names,
                             Placeholders *symbols)
{
    Arena *arena = library->job->arena;
    EACH_REF (global, member->outline.globals) {
        Placeholder symbol = global->symbol;
        if (symbol.storage ? global->is_old_version : !can_need_library(library, member, global))
            continue;
        if (symbol.storage) {
            symbol = placeholder_weakened(symbol);
            symbol.name = placeholder_plain_name(arena, &symbol);
            symbol.scope = SCOPE_DEFAULT;
        } else {
            symbol.name =
                link_policy_redirect(arena, &library->job->link->node->policy, symbol.name);
        }
        if (map_get(names, placeholder_plain_name(arena, &symbol)))
            vec_push(arena, symbols, symbol);
    }
}

// By the value of an argument: the ElfInterface of the members that it brings.
static Map summarise_members(const ElfLibrary *library)
{
    Arena *arena = library->job->arena;
    const MergedLink *link = library->job->link;
    Map arguments = map_arguments(arena, &link->inputs), summaries = {0};
    Map names = names_in_libraries(arena, link->graph);
    EACH_REF (member, library->members) {
        const char *argument = map_get(&arguments, member->unit->home->path);
        ElfInterface *summary =
            MAP_VALUE(arena, &summaries, argument ? argument : "", ElfInterface);
        summary->machine = library->machine;
        add_placeholders(library, member, &names, &summary->symbols);
    }
    return summaries;
}

// The merged link, with an object of placeholders in place of each input that has members.
static const MergedLink *write_skeleton(const ElfLibrary *library)
{
    const Job *job = library->job;
    Arena *arena = job->arena;
    Map summaries = summarise_members(library);
    LinkArguments arguments = {0};
    EACH (argument, job->link->line.arguments) {
        if (merged_link_carries(job->link, &argument)) {
            ElfInterface *summary = map_get(&summaries, argument.value);
            if (!summary || !summary->symbols.count)
                continue;
            Buffer bytes = {.arena = arena};
            placeholders_write_retained(&bytes, summary);
            summary->symbols.count = 0;
            argument.kind = ARGUMENT_FILE;
            argument.value =
                job_file(job, text_format(arena, "skeleton%zu", arguments.count), ".o");
            argument.words = (Strings){0};
            vec_push(arena, &argument.words, argument.value);
            if (!output_replace(argument.value, bytes.data, bytes.size, job->diags))
                return NULL;
        }
        vec_push(arena, &arguments, argument);
    }
    return merged_link_with(arena, job->link, arguments);
}

static Status ask_linker(ElfLibrary *library, Strings *needed)
{
    Job *job = library->job;
    Arena *arena = job->arena;
    const MergedLink *skeleton = write_skeleton(library);
    if (!skeleton)
        return STATUS_TROUBLE;
    const char *linked = job_file(job, "skeleton", ".linked");
    Step step = {.command = flags_command(arena, skeleton, FOR_UMBRELLA, (Strings){0},
                                          STRINGS("-o", linked))};
    EACH (name, job->link->node->policy.required)
        vec_append(arena, &step.command, STRINGS("-u", name));
    Status status = job_run(job, (Steps){&step, 1, 0});
    if (status != STATUS_OK)
        return status;
    job->done.count--; // the parts' links give the warnings that are the user's
    Objects read = {0};
    if (!object_read_with(arena, linked, (ReadOptions){.symbols_only = true}, &read, job->diags))
        return STATUS_TROUBLE;
    *needed = read.items[0].needed;
    return STATUS_OK;
}

// The name by which a link records the library that an argument names. NULL if it names none.
static const char *recorded_name(const MergedLink *link, const LinkArgument *argument)
{
    for (size_t i = 0; i < link->inputs.files.count && link_argument_is_input(argument); i++) {
        const LinkInput *input = &link->inputs.files.items[i];
        const Node *node = link->node->links.items[i].node; // it has an edge for each file
        if (text_equal(input->written, argument->value) && is_users_library(node)) {
            const char *soname = node->units.items[0]->object->soname;
            return path_base(soname ? soname : input->found_as);
        }
    }
    return NULL;
}

// A library that is named twice stays at the place which gives the order of `needed`.
static LinkArguments keep_needed(Arena *arena, const MergedLink *link, Strings needed)
{
    Map arguments = {0}; // by recorded name
    EACH_REF (argument, link->line.arguments) {
        const char *name = recorded_name(link, argument);
        if (name)
            map_put(arena, &arguments, name, argument);
    }
    EACH_REF (name, needed)
        *name = path_base(*name);
    vec_filter(&needed, name, map_get(&arguments, name));

    LinkArguments kept = {0};
    EACH_REF (argument, link->line.arguments) {
        const char *name = recorded_name(link, argument);
        if (name && !(needed.count && text_equal(name, needed.items[0])))
            continue;
        vec_push(arena, &kept, *argument);
        needed = vec_from(needed, name != NULL);
    }
    EACH (name, needed) // a group has come round to them again
        vec_push(arena, &kept, *(LinkArgument *)map_get(&arguments, name));
    return kept;
}

// A part would drop a library that only another part uses, and the first must name them all.
static LinkArguments force_libraries(Arena *arena, const MergedLink *link, LinkArguments arguments)
{
    LinkLine before = link_line_parse_flags(arena, STRINGS("-Wl,--push-state,--no-as-needed"), "."),
             after = link_line_parse_flags(arena, STRINGS("-Wl,--pop-state"), ".");
    LinkArguments forced = {0};
    EACH (argument, arguments) {
        bool is_library = recorded_name(link, &argument);
        if (is_library)
            vec_append(arena, &forced, before.arguments);
        vec_push(arena, &forced, argument);
        if (is_library)
            vec_append(arena, &forced, after.arguments);
    }
    return forced;
}

Status as_needed_settle(ElfLibrary *library)
{
    Arena *arena = library->job->arena;
    const MergedLink *link = library->eager_link = library->lazy_link = library->job->link;
    if (!has_objects_after_a_library(link->node))
        return STATUS_OK;
    Strings needed = {0};
    Status status = ask_linker(library, &needed);
    LinkArguments kept = keep_needed(arena, link, needed);
    library->lazy_link = merged_link_with(arena, link, kept);
    library->eager_link = merged_link_with(arena, link, force_libraries(arena, link, kept));
    return status;
}
