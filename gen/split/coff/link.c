// No part imports another, and the umbrella imports them through a library that is written here.
// So all the files link at once.
#include "split/coff/library.h"

#include <inttypes.h>

#include "base/file.h"
#include "base/output.h"
#include "base/path.h"
#include "model/runtime_library.h"
#include "obj/archive.h"
#include "obj/coff/import_library.h"
#include "split/signature.h"
#include "split/steps.h"

static bool accepts(const MergedLink *link, Diags *diags)
{
    const Unit *first = link->units.count ? link->units.items[0] : NULL;
    if (first && !text_equal(first->object->arch, "x86_64"))
        return diag_error(diags, IN_FILE(first->label), "only a DLL for x86-64 can be split");
    if (!vec_any(link->line.arguments, argument, argument.kind == ARGUMENT_OUTPUT))
        return diag_error(diags, NOWHERE, "to split a DLL, the command must name its output");
    return flag_rules_check(coff_flag_rules, link, diags);
}

static const char *flag_value(const CoffLibrary *library, const char *name)
{
    return flag_rules_value(library->arena, library->job->link, name);
}

static bool toolchain_defines(const CoffLibrary *library, const char *text)
{
    const Name *name = graph_find(library->job->link->graph, text);
    for (const Definition *at = name ? name->definitions : NULL; at; at = at->next)
        if (at->node->path && runtime_library_is_per_image(at->node->path))
            return true;
    return false;
}

static const char *entry_point(const CoffLibrary *library)
{
    bool is_microsoft = library->job->link->is_microsoft;
    const char *given = flag_value(library, "entry"), *usual = "DllMainCRTStartup";
    given = given ? given : flag_value(library, "e");
    if (given || flag_value(library, "noentry"))
        return given;
    if (is_microsoft)
        return "_DllMainCRTStartup";
    return toolchain_defines(library, usual) || coff_find(library, usual) ? usual : NULL;
}

// The startup code is the umbrella's. It must find what it would in the merged DLL.
static bool arrange_startup(CoffLibrary *library)
{
    const MergedLink *link = library->job->link;
    const char *entry = entry_point(library), *relocator = "_pei386_runtime_relocator";
    const CoffEntity *own_entry = entry ? coff_find(library, entry) : NULL,
                     *directory = coff_find(library, "_tls_used");
    if (directory &&
        vec_any(library->members, member,
                vec_any(member.module.sections, section, text_starts(section.name, ".CRT$XL"))))
        return diag_error(library->job->diags, IN_FILE(directory->member->unit->label),
                          "a split cannot honour TLS callbacks beside this _tls_used");
    EACH (entity, library->entities)
        if (entity->is_code && entity->file != library->umbrella &&
            (entity == own_entry || text_equal(entity->name, "DllMain") ||
             toolchain_defines(library, entity->name)))
            coff_add_jump(library, entity, entity->name);
    library->files[library->umbrella].glue.entry = entry;
    for (uint32_t part = 0; part < library->umbrella; part++) {
        Glue *glue = &library->files[part].glue;
        glue->prologue = toolchain_defines(library, relocator) ? relocator : NULL;
        // Microsoft's runtime has state in each file, which only its own startup code prepares.
        if (link->is_microsoft && !link->line.policy.no_default_libraries && entry && !own_entry)
            glue->entry = entry;
    }
    return true;
}

// A part from another build has a table of another name, so the loader refuses it.
static void name_table(CoffLibrary *library, uint32_t file)
{
    Glue *glue = &library->files[file].glue;
    uint64_t hash = 0;
    signature_add_text(&hash, coff_file_name(library, file));
    EACH (offer, glue->offers)
        signature_add_text(&hash, offer);
    EACH_REF (slot, glue->slots)
        signature_add(&hash, &slot->offer, sizeof slot->offer);
    EACH_REF (patch, glue->patches)
        signature_add(&hash, &patch->offer, sizeof patch->offer);
    glue->table = text_format(library->arena, PRIVATE_TABLE_PREFIX "%016" PRIx64, hash);
}

// lld puts an object's associated sections after its others. An initialiser whose COMDAT leader is
// in another file gets an empty leader, to keep its place in that order.
static void replace_leaders(Module *copy)
{
    uint32_t stand_in = module_add_section(copy, ".rdata", MODULE_CONSTANTS);
    EACH_REF (section, copy->sections)
        if (section->leader)
            section->leader = stand_in;
}

// What a file has of a member: its sections, with no external definitions but those that win.
static void write_copy(const CoffLibrary *library, const CoffMember *member, uint32_t file,
                       Buffer *archive)
{
    Arena scratch = {0};
    Module copy = {.arena = &scratch};
    vec_append(&scratch, &copy.sections, member->module.sections);
    vec_append(&scratch, &copy.symbols, member->module.symbols);
    bool has_any = file == member->part;
    for (size_t i = 1; i < copy.sections.count; i++) {
        copy.sections.items[i].is_dropped = member->file_of[i] != file;
        has_any |= member->file_of[i] == file;
    }
    if (file == library->umbrella)
        replace_leaders(&copy);
    EACH_REF (symbol, copy.symbols) {
        if (symbol->section && symbol->storage == COFF_EXTERNAL && !symbol->is_pinned)
            symbol->storage = COFF_STATIC;
        symbol->is_pinned &= file != library->umbrella;
    }
    if (has_any) {
        const Object *object = member->unit->object;
        Buffer bytes = {.arena = &scratch};
        module_write(&bytes, &copy);
        archive_write_member(archive, object->member ? object->member : object->path,
                             buffer_bytes(&bytes));
    }
    arena_free(&scratch);
}

static bool save(const CoffLibrary *library, uint32_t file, const char *ending, const Buffer *bytes)
{
    return output_replace(job_file(library->job, coff_file_name(library, file), ending),
                          bytes->data, bytes->size, library->job->diags);
}

// Writes a file's inputs, unless it is a part whose signature shows that it is up to date.
static bool write_inputs(CoffLibrary *library, uint32_t file, uint64_t signature)
{
    Arena scratch = {0};
    CoffFilePlan *plan = &library->files[file];
    JobPart *part = file == library->umbrella ? NULL : &library->job->parts.items[file];
    Buffer archive = {.arena = &scratch}, glue = archive, exports = archive;
    archive_write_start(&archive);
    EACH_REF (member, library->members)
        if (!part || member->part == file)
            write_copy(library, member, file, &archive);
    def_file_write(&exports, &plan->exports);
    plan->glue.note = part ? part_note_format(library->arena, &part->record) : "cleave umbrella";
    glue_write(&glue, &plan->glue);
    if (part) {
        signature_add(&signature, archive.data, archive.size);
        signature_add(&signature, exports.data, exports.size);
        signature_add(&signature, glue.data, glue.size);
        part->record.signature = signature;
        plan->glue.note = part_note_format(library->arena, &part->record);
        glue.size = 0;
        glue_write(&glue, &plan->glue);
    }
    bool is_done = (part && job_part_is_fresh(part)) ||
                   (save(library, file, ".a", &archive) && save(library, file, ".o", &glue) &&
                    save(library, file, ".def", &exports));
    arena_free(&scratch);
    return is_done;
}

static Strings link_command(const CoffLibrary *library, uint32_t file)
{
    const Job *job = library->job;
    bool is_part = file != library->umbrella;
    const char *name = coff_file_name(library, file);
    Strings objects = {0};
    coff_add_flag(library, &objects, "--whole-archive", NULL, "");
    coff_add_flag(library, &objects, "", "/wholearchive:", job_file(job, name, ".a"));
    coff_add_flag(library, &objects, "--no-whole-archive", NULL, "");
    coff_add_flag(library, &objects, "", "", job_file(job, name, ".o"));
    if (is_part)
        coff_add_flag(library, &objects, "", "/def:", job_file(job, name, ".def"));
    else
        coff_add_flag(library, &objects, "", "", job_file(job, name, ".parts.lib"));
    Strings words = coff_command(library, is_part ? FOR_PART : FOR_UMBRELLA, objects, name);
    coff_add_flag(library, &words, "--exclude-all-symbols", NULL, "");
    coff_add_flag(library, &words,
                  is_part ? NULL : "--out-implib=", "/implib:", job_file(job, name, ".lib"));
    if (is_part)
        coff_add_flag(library, &words, "-nostartfiles", NULL, "");
    // Only the start files keep the TLS directory from GNU ld's --gc-sections.
    if (is_part && graph_find(job->merged, "_tls_index"))
        coff_add_flag(library, &words, "-u", NULL, "_tls_used");
    if (is_part || !(flag_value(library, "pdb") || flag_value(library, "pdbaltpath")))
        coff_add_flag(library, &words, NULL, "/pdbaltpath:", "%_PDB%");
    for (size_t i = 0; i < library->required.count && !is_part; i++)
        coff_add_flag(library, &words, "-u", "/include:", library->required.items[i]);
    return words;
}

static bool import_tables(CoffLibrary *library)
{
    Arena *arena = library->arena;
    ImportedDlls dlls = {0};
    for (uint32_t part = 0; part < library->umbrella; part++) {
        const char *table = library->files[part].glue.table;
        ImportedDll dll = {.file = coff_file_name(library, part)};
        vec_push(arena, &dll.imports, (DllImport){table, table, true});
        vec_push(arena, &dlls, dll);
        vec_push(arena, &library->files[part].exports.exports,
                 (DefExport){table, table, .is_data = true});
        vec_push(arena, &library->files[library->umbrella].glue.tables, table);
    }
    Buffer bytes = {.arena = arena};
    import_library_write(&bytes, dlls, NULL);
    return save(library, library->umbrella, ".parts.lib", &bytes);
}

// NULL if the merged link would write none.
static const char *import_library_path(const CoffLibrary *library)
{
    const MergedLink *link = library->job->link;
    const char *given = flag_value(library, link->is_microsoft ? "implib" : "out-implib");
    return given || !link->is_microsoft ? given
                                        : path_with_extension(library->arena, link->output, ".lib");
}

static bool deliver_import_library(const CoffLibrary *library)
{
    const Job *job = library->job;
    const char *path = import_library_path(library), *made = job_file(job, STUB_IMPORT_LIBRARY, "");
    if (!path || !(coff_exports_overflow(library) || file_exists(made)))
        return true;
    Buffer bytes = {.arena = job->arena};
    if (coff_exports_overflow(library))
        coff_write_import_library(library, &bytes);
    else if (!(bytes.data = file_read(job->arena, made, &bytes.size, job->diags)))
        return false;
    return output_replace(path, bytes.data, bytes.size, job->diags) &&
           output_touch(path, job->diags);
}

// lld-link puts these beside its output.
static void take_side_files(Job *job)
{
    Strings endings = STRINGS(".pdb", ".map", ".dll.manifest");
    for (size_t i = 0, count = job->made.count; i < count; i++) {
        EACH (ending, endings) {
            const char *name = path_with_extension(job->arena, job->made.items[i], ending);
            if (file_exists(job_file(job, name, "")))
                vec_push(job->arena, &job->made, name);
        }
    }
}

static Status link_files(CoffLibrary *library)
{
    Job *job = library->job;
    Strings written =
        STRINGS(flag_value(library, "Map"), flag_value(library, "map"), flag_value(library, "pdb"),
                flag_value(library, "output-def"), import_library_path(library));
    uint64_t signature = signature_of_link(job, written);
    for (uint32_t file = 0; file <= library->umbrella; file++)
        name_table(library, file);
    if (!import_tables(library))
        return STATUS_TROUBLE;
    Steps steps = {0};
    for (uint32_t file = 0; file <= library->umbrella; file++) {
        if (!write_inputs(library, file, signature))
            return STATUS_TROUBLE;
        if (file != library->umbrella && job_part_is_fresh(&job->parts.items[file]))
            continue;
        vec_push(job->arena, &steps, (Step){.command = link_command(library, file)});
        vec_push(job->arena, &job->made, coff_file_name(library, file));
    }
    Status status = job_run(job, steps);
    take_side_files(job);
    return status != STATUS_OK || deliver_import_library(library) ? status : STATUS_TROUBLE;
}

static Status link_library(Job *job)
{
    CoffLibrary library = {job, job->arena,
                           .files = NEW_ARRAY(job->arena, CoffFilePlan, job->parts.count + 1),
                           .umbrella = (uint32_t)job->parts.count};
    if (!coff_resolve(&library) || !coff_take_directives(&library) || !arrange_startup(&library))
        return STATUS_TROUBLE;
    Status status = coff_find_exports(&library);
    if (status != STATUS_OK)
        return status;
    coff_drop_dead_hooks(&library);
    status = coff_connect(&library) ? coff_export(&library) : STATUS_TROUBLE;
    return status == STATUS_OK ? link_files(&library) : status;
}

static const char *read_note(Arena *arena, const char *path)
{
    Arena scratch = {0};
    View section = module_read_section(&scratch, path, GLUE_NOTE);
    const char *note = section.size ? view_copy_text(arena, section) : NULL;
    arena_free(&scratch);
    return note;
}

const BackEnd coff_back_end = {accepts, link_library, .read_note = read_note,
                               .rehearse = coff_rehearse};
