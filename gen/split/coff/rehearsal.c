// Initialisers run in the order in which the linker lays out the objects. For the members that it
// takes by need, that hangs on each archive's index, on lld's queue, and on the moments at
// which it reads /include, the exports and the startup code. So the linker is asked. It gets the
// same line, with a skeleton in place of each object: its symbols and directives, and a mark.
#include "split/coff/library.h"

#include "base/file.h"
#include "base/output.h"
#include "obj/archive.h"

#define MARK_SECTION ".marks"

enum { MARK_SIZE = 8, TLS_DIRECTORY_SIZE = 40 };

typedef struct {
    Job *job;
    Arena *arena; // for what the choices do not need
    const MergedLink *link;
    DefFile exports;
    Map skeletons;        // their paths, by the path of what they stand for
    InputMembers by_mark; // from 1, as there are zeros between them
} Rehearsal;

static bool takes_member_by_need(const MergedLink *link)
{
    for (size_t i = 0; i < link->inputs.files.count; i++)
        if (link->inputs.files.items[i].objects && !merged_link_edge(link, i)->keep &&
            vec_any(merged_link_edge(link, i)->node->units, unit, unit->pulled_by.count))
            return true;
    return false;
}

// Its symbols stand before zeros, since lld reads the structures that some names stand for.
static uint32_t add_section(Module *module, const char *name, uint32_t flags)
{
    uint32_t section = module_add_section(module, name, flags);
    module_emit_number(module, section, 0, TLS_DIRECTORY_SIZE);
    return section;
}

static void move_to(ModuleSymbol *symbol, uint32_t section)
{
    symbol->section = section;
    symbol->value = 0;
}

static void make_copy(Module *module, uint32_t symbol)
{
    ModuleSymbol key = module->symbols.items[symbol];
    uint32_t section = add_section(module, ".text", MODULE_CODE | COFF_COMDAT);
    move_to(&key, section);
    module->sections.items[section].selection = COFF_SELECT_ANY;
    module->sections.items[section].key = module_add_symbol(module, key);
}

// Leaves every definition, in one section. GNU ld spends its time by the section, and forgives a
// clash in silence. lld describes each clash, so there a copy of inline code stays a COMDAT.
static uint32_t strip(Module *module, bool keeps_comdats)
{
    size_t count = module->symbols.count;
    for (size_t i = 1; i < module->sections.count; i++)
        module->sections.items[i].is_dropped = true;
    uint32_t only = add_section(module, MARK_SECTION, MODULE_CONSTANTS);
    for (uint32_t i = 0; i < count; i++) {
        ModuleSymbol *symbol = &module->symbols.items[i];
        symbol->is_pinned =
            symbol->storage == COFF_EXTERNAL || symbol->storage == COFF_WEAK_EXTERNAL;
        if (symbol->storage == COFF_WEAK_EXTERNAL)
            symbol = &module->symbols.items[symbol->fallback];
        else if (!symbol->is_pinned)
            continue;
        if (!symbol->section || symbol->section == MODULE_ABSOLUTE)
            continue;
        uint8_t selection = module_section_of(module, symbol)->selection;
        if (keeps_comdats && selection && selection != COFF_SELECT_NO_DUPLICATES &&
            symbol == &module->symbols.items[i])
            make_copy(module, i);
        else
            move_to(symbol, only);
    }
    return only;
}

// Those about an object's own names ask for nothing, and its exports may be more than a DLL can
// have.
static Strings directives_that_ask(const Module *module)
{
    Arena *arena = module->arena;
    Map defined = {0};
    Strings kept = {0};
    EACH_REF (symbol, module->symbols)
        if (symbol->section)
            map_add(arena, &defined, symbol->name);
    EACH (directive, module->directives)
        if (!(text_equal(directive.name, "export") || text_equal(directive.name, "include")) ||
            !map_get(&defined, text_until(arena, directive.value, ",")))
            vec_push(arena, &kept, directive.text);
    return kept;
}

// Empty for what cannot be carried, such as LTO code. That is refused if the link needs it.
static Bytes write_skeleton(Rehearsal *rehearsal, const Unit *unit, size_t input)
{
    Arena scratch = {0};
    Module module;
    Buffer bytes = {.arena = rehearsal->arena};
    if (!unit->object->has_lto_code && module_read(&scratch, unit->label, unit->object->bytes,
                                                   &module, &(Diags){.arena = &scratch})) {
        vec_push(rehearsal->arena, &rehearsal->by_mark, (InputMember){input, unit->position});
        Strings directives = directives_that_ask(&module);
        uint32_t marked = strip(&module, rehearsal->link->node->linker != LINKER_BFD);
        module_emit_number(&module, marked, rehearsal->by_mark.count, MARK_SIZE);
        module_add_directives(&module, directives);
        module_write(&bytes, &module);
    }
    arena_free(&scratch);
    return buffer_bytes(&bytes);
}

static bool write_archive(Rehearsal *rehearsal, size_t input, Buffer *out)
{
    const Node *node = merged_link_edge(rehearsal->link, input)->node;
    Diags *diags = rehearsal->job->diags;
    Bytes original;
    ArchiveMembers members = {0};
    if (!file_map(rehearsal->arena, node->path, &original, diags) ||
        !archive_parse(rehearsal->arena, node->path, original, &members, diags))
        return false;
    size_t next = 0;
    EACH_REF (member, members)
        if (next < node->units.count && !object_is_extra_member(member->name, member->bytes))
            member->bytes = write_skeleton(rehearsal, node->units.items[next++], input);
    archive_write_with_members(out, original, members, rehearsal->link->node->linker == LINKER_BFD);
    return true;
}

// Returns the path of what stands for an input, or NULL after an error.
static const char *save_stand_in(Rehearsal *rehearsal, size_t input)
{
    Arena *arena = rehearsal->arena;
    const Node *node = merged_link_edge(rehearsal->link, input)->node;
    if (!rehearsal->link->inputs.files.items[input].objects || !node->is_archive ||
        !node->units.count)
        return rehearsal->link->inputs.files.items[input].path;
    Buffer archive = {.arena = arena};
    const Unit *first = node->units.items[0];
    if (first->object->member && !write_archive(rehearsal, input, &archive))
        return NULL;
    Bytes bytes = archive.size ? buffer_bytes(&archive) : write_skeleton(rehearsal, first, input);
    const char *path = job_file(rehearsal->job, text_format(arena, "%zu/", input), node->name);
    return output_replace(path, bytes.data, bytes.size, rehearsal->job->diags) ? path : NULL;
}

static void change_group(Buffer *line, LinkMode from, LinkMode to)
{
    if (from.group && from.group != to.group)
        buffer_add(line, "-Wl,--end-group ");
    if (to.group && from.group != to.group)
        buffer_add(line, "-Wl,--start-group ");
}

// How many inputs come before the .def file. GNU ld wants its names only from there on.
static size_t place_of_exports(const MergedLink *link)
{
    size_t place = 0;
    EACH_REF (argument, link->line.arguments) {
        if (argument->kind == ARGUMENT_DEF_FILE)
            return place;
        for (size_t i = place; link_argument_is_input(argument) && i < link->inputs.files.count;
             i++) {
            if (text_equal(link->inputs.files.items[i].written, argument->value)) {
                place = i + 1;
                break;
            }
        }
    }
    return 0;
}

// A line of a response file. The driver would go by the ending of a name, which may be any.
static void add_file(Buffer *line, const MergedLink *link, const char *microsoft, const char *gnu,
                     const char *path)
{
    if (link->is_microsoft)
        buffer_printf(line, "\"%s%s\"\n", microsoft, text_escape(line->arena, path, "\""));
    else
        buffer_printf(line, "%s -Xlinker \"%s\"\n", gnu, text_escape(line->arena, path, "\\\""));
}

// Every file is named, so that the archives which the driver adds can be replaced too.
static bool add_inputs(Rehearsal *rehearsal, const char *exports, Buffer *line)
{
    const MergedLink *link = rehearsal->link;
    size_t before_exports = place_of_exports(link);
    LinkMode mode = {0};
    for (size_t i = 0; i <= link->inputs.files.count; i++) {
        if (i == before_exports)
            add_file(line, link, "/def:", "", exports);
        if (i == link->inputs.files.count)
            break;
        const LinkInput *input = &link->inputs.files.items[i];
        const char **path =
            (const char **)map_slot(rehearsal->arena, &rehearsal->skeletons, input->path);
        if (!*path && !(*path = save_stand_in(rehearsal, i)))
            return false;
        // Objects may ask for it by the name of a symbolic link, which its path no longer has.
        if (link->is_microsoft && !text_ends(*path, input->found_as))
            add_file(line, link, "/nodefaultlib:", "", input->found_as);
        change_group(line, mode, input->mode);
        mode = input->mode;
        if (mode.whole_archive)
            add_file(line, link, "/wholearchive:", "-Wl,--whole-archive", *path);
        else
            add_file(line, link, "", "-Wl,--no-whole-archive", *path);
    }
    change_group(line, mode, (LinkMode){0});
    return true;
}

// Of more exports than a DLL can have, one is enough to ask for each member.
static bool save_exports(const Rehearsal *rehearsal, const char *path)
{
    Arena *arena = rehearsal->arena;
    const MergedLink *link = rehearsal->link;
    DefFile file = rehearsal->exports;
    if (file.exports.count > DLL_EXPORT_LIMIT) {
        Map asked = {0};
        EACH_REF (export, file.exports) {
            const Definition *definition =
                graph_definition(graph_find(link->graph, export->target), link->node);
            export->ordinal = export->has_no_name = false;
            if (!definition || !map_add(arena, &asked, definition->unit->label))
                export->name = NULL;
        }
        vec_filter(&file.exports, export, export.name);
    }
    Buffer text = {.arena = arena};
    def_file_write(&text, &file);
    return output_replace(path, text.data, text.size, rehearsal->job->diags);
}

static Status link_skeletons(Rehearsal *rehearsal, const char *linked)
{
    Job *job = rehearsal->job;
    Arena *arena = rehearsal->arena;
    const char *inputs = job_file(job, "inputs", ".rsp"), *exports = job_file(job, "asked", ".def");
    Buffer line = {.arena = arena};
    if (!add_inputs(rehearsal, exports, &line) || !save_exports(rehearsal, exports) ||
        !output_replace(inputs, line.data, line.size, job->diags))
        return STATUS_TROUBLE;
    Step step = {.command =
                     flag_rules_command(arena, coff_flag_rules, job->link, FOR_REHEARSAL,
                                        (Strings){0}, STRINGS(text_concat(arena, "@", inputs)))};
    // A clash or a missing name is forgiven here, and reported under the user's own files.
    const char *forgiving = job->link->node->linker == LINKER_BFD
                                ? "-Wl,--allow-multiple-definition,--noinhibit-exec"
                                : "-Wl,--Xlink=-force";
    Strings microsoft = STRINGS("/force", text_concat(arena, "/out:", linked)),
            gnu = STRINGS(forgiving, "-Wl,--exclude-all-symbols", "-o", linked);
    vec_append(arena, &step.command, job->link->is_microsoft ? microsoft : gnu);
    return job_run(job, (Steps){&step, 1, 0});
}

static bool read_members(const Rehearsal *rehearsal, const char *linked, InputMembers *members)
{
    const Job *job = rehearsal->job;
    View marks = module_read_section(rehearsal->arena, linked, MARK_SECTION);
    for (size_t i = 0; i < view_count(marks, MARK_SIZE); i++) {
        uint64_t mark = view_number(marks, i * MARK_SIZE, MARK_SIZE);
        if (mark && mark <= rehearsal->by_mark.count &&
            !merged_link_note_taken(job->arena, job->link, &rehearsal->by_mark.items[mark - 1],
                                    members, job->diags))
            return false;
    }
    return true;
}

Status coff_rehearse(Job *job, LinkChoices *choices)
{
    if (!takes_member_by_need(job->link))
        return STATUS_OK;
    Arena scratch = {0};
    Rehearsal rehearsal = {job, &scratch, .link = job->link};
    const char *linked = job_file(job, "skeleton", ".dll");
    Status status = coff_read_def_files(&scratch, job->link, &rehearsal.exports, job->diags)
                        ? link_skeletons(&rehearsal, linked)
                        : STATUS_TROUBLE;
    if (status == STATUS_OK && !read_members(&rehearsal, linked, &choices->members))
        status = STATUS_TROUBLE;
    choices->are_known = status == STATUS_OK && choices->members.count;
    arena_free(&scratch);
    return status;
}
