// Version scripts, dynamic lists and -Bsymbolic are left to the real linker. It links placeholders
// for the library's definitions with the user's own flags, and the result says which are exported,
// at which versions, and which a program could replace.
#include "split/elf/library.h"

#include "base/output.h"
#include "obj/demangle.h"
#include "obj/synthetic.h"
#include "split/elf/flags.h"
#include "split/elf/version_map.h"

// As a linked library lists it: `name`, or for an old version `name@VERSION`.
static const char *export_name(Arena *arena, const Global *global)
{
    const char *name = global->symbol.name, *at = strstr(name, "@@");
    return at ? text_slice(arena, name, (size_t)(at - name)) : name;
}

static Scope scope_of(const ElfMember *member, const Global *global)
{
    const ElfEntity *entity = member->entities[global - member->outline.globals.items];
    return global->is_old_version ? global->symbol.scope : entity->scope;
}

// The members no longer come from their archives, so --exclude-libs cannot tell them.
static void hide_private_archives(ElfLibrary *library)
{
    const Job *job = library->job;
    EACH (definition, job->link->node->definitions) {
        const Definition *same = definition->exposure != HIDDEN_IN_ARCHIVE
                                     ? NULL
                                     : job_definition(job, definition->name->text);
        if (same)
            library->entities.items[same->position].scope = SCOPE_HIDDEN;
    }
}

static ElfInterface list_definitions(const ElfLibrary *library)
{
    Arena *arena = library->job->arena;
    ElfInterface all = {.machine = library->machine};
    Map versioned = {0};
    EACH_REF (member, library->members) {
        EACH_REF (global, member->outline.globals) {
            if (!resolution_wins(member, global) ||
                (strchr(global->symbol.name, '@') &&
                 !map_add(arena, &versioned, global->symbol.name)))
                continue;
            vec_push(arena, &all.symbols, global->symbol);
            vec_last(all.symbols).scope = scope_of(member, global);
            vec_last(all.symbols).is_sought = true;
        }
    }
    return all;
}

static void list_made_names(ElfLibrary *library)
{
    const Job *job = library->job;
    const Node *node = job->merged->nodes.items[0];
    Strings always = LINKER_MADE_NAMES;
    EACH (name, always)
        if (!graph_definition(graph_find(job->merged, name), node))
            vec_push(job->arena, &library->made, name);
    EACH (import, node->imports)
        if (synthetic_bracketed_section(import->name->text))
            vec_push(job->arena, &library->made, import->name->text);
}

// gold exports a name that a shared library uses at a version, whatever the script says. So an
// allocator's `malloc` is exported thanks to libgcc_s.
static void add_libraries(Arena *arena, const MergedLink *link, Strings *words)
{
    EACH (edge, link->node->links) {
        const Node *node = edge.node;
        // Of the toolchain's files, the others are start files and archives.
        if (node->units.count &&
            (node_is_outside_library(node) || node->units.items[0]->object->soname))
            vec_append(arena, words, STRINGS("-Xlinker", node->path));
    }
}

static Status ask_linker(ElfLibrary *library, ElfInterface *interface)
{
    const Job *job = library->job;
    Arena *arena = job->arena;
    list_made_names(library);
    // gold always defines `_end` and its kin. The others do if an outside library names them.
    EACH (name, library->made) {
        if (!synthetic_marks_place_in_file(name))
            vec_push(arena, &interface->symbols, placeholder_like(NULL, name));
        else if (job->link->node->linker != LINKER_GOLD)
            vec_push(arena, &interface->symbols, placeholder_optional(name));
    }
    vec_append(arena, &library->made, job->link->line.policy.assigned);
    Buffer bytes = {.arena = arena};
    placeholders_write_probe(&bytes, interface);
    const char *object = job_file(job, "probe", ".o"), *linked = job_file(job, "probe", ".linked");
    if (!output_replace(object, bytes.data, bytes.size, job->diags))
        return STATUS_TROUBLE;
    Step step = {.command = flags_command(arena, job->link, FOR_PROBE, (Strings){0},
                                          STRINGS(object, "-o", linked))};
    if (job->link->node->linker == LINKER_GOLD)
        add_libraries(arena, job->link, &step.command);
    Status status = job_run(library->job, (Steps){&step, 1, 0});
    if (status == STATUS_OK && !placeholders_read(arena, linked, interface, job->diags))
        return STATUS_TROUBLE;
    return status;
}

static void settle(ElfLibrary *library, ElfMember *member, const Global *global, const Map *exports)
{
    Arena *arena = library->job->arena;
    ElfEntity *entity = member->entities[global - member->outline.globals.items];
    const Placeholder *exported = map_get(exports, export_name(arena, global));
    Scope scope = exported ? scope_of(member, global) : SCOPE_HIDDEN;
    if (scope != global->symbol.scope)
        vec_push(arena, &member->changes, (Change){CHANGE_SCOPE, global->index, .number = scope});
    if (exported && global->is_old_version)
        vec_push(arena, &library->parts[library_part_of(library, member)].old_versions, global);
    if (!exported || global != entity->winner)
        return;
    entity->exported = exported;
    entity->is_preemptible = exported->is_sought && scope == SCOPE_DEFAULT;
    vec_push(arena, &library->parts[library_part_of(library, member)].exports.symbols, *exported);
}

// A loader that knows no filters, such as musl's, searches the parts after the program's other
// libraries. An export with the name of one of theirs would then lose where it used to win.
static bool check_search_order(const ElfLibrary *library, const ElfInterface *merged)
{
    const Graph *graph = library->job->link->graph;
    if (merged_link_has_filters(library->job->link))
        return true;
    Strings made = LINKER_MADE_NAMES;
    EACH_REF (symbol, merged->symbols) {
        const Name *name = symbol->storage ? graph_find(graph, symbol->name) : NULL;
        for (const Definition *other = name ? name->definitions : NULL; other; other = other->next)
            if (text_starts(other->node->name, "libc.") && !other->node->image &&
                !other->node->is_archive && !strings_contain(made, symbol->name))
                return diag_error(library->job->diags, IN_FILE(other->node->path),
                                  "%s exports %s too, and only glibc's loader would go on "
                                  "preferring that one after a split",
                                  library->job->link->name,
                                  demangle(library->job->arena, symbol->name));
    }
    return true;
}

Status exports_find(ElfLibrary *library)
{
    Job *job = library->job;
    hide_private_archives(library);
    ElfInterface merged = list_definitions(library);
    Status status = flags_shape_exports(job->link) ? ask_linker(library, &merged) : STATUS_OK;
    if (status != STATUS_OK)
        return status;
    vec_filter(&merged.symbols, symbol, symbol.storage && symbol.scope != SCOPE_HIDDEN);
    Map exports = {0};
    map_reserve(job->arena, &exports, merged.symbols.count);
    EACH_REF (symbol, merged.symbols)
        map_put(job->arena, &exports, symbol->name, symbol);
    for (size_t i = 0; i < job->parts.count; i++) {
        ElfPart *part = &library->parts[i];
        part->exports = part->stub = (ElfInterface){library->machine, .versions = merged.versions};
        EACH (name, library->made)
            if (map_get(&exports, name))
                vec_push(job->arena, &part->exports.symbols,
                         *(Placeholder *)map_get(&exports, name));
    }
    EACH_REF (member, library->members)
        EACH_REF (global, member->outline.globals)
            if (resolution_wins(member, global))
                settle(library, member, global, &exports);
    return check_search_order(library, &merged) ? STATUS_OK : STATUS_TROUBLE;
}
