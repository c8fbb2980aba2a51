// Each part links against stubs of the others, so cycles link and no part waits for another:
//
//     stubs and the runtime  ->  the parts that are out of date  ->  the umbrella
#include "split/elf/library.h"

#include <inttypes.h>

#include "base/file.h"
#include "base/output.h"
#include "base/path.h"
#include "graph/span.h"
#include "split/elf/flags.h"
#include "split/elf/rehearsal.h"
#include "split/elf/seal.h"
#include "split/elf/shortcut.h"
#include "split/elf/signature.h"
#include "split/elf/umbrella.h"
#include "split/elf/version_map.h"

static const char *part_file(const ElfLibrary *library, size_t part, const char *ending)
{
    return job_file(library->job, library->job->parts.items[part].file_name, ending);
}

static void add_for_linker(Arena *arena, Strings *words, const char *flag, const char *value)
{
    vec_append(arena, words, STRINGS("-Xlinker", text_concat(arena, flag, value)));
}

static bool save(const char *path, const Buffer *contents, Diags *diags)
{
    return output_replace(path, contents->data, contents->size, diags);
}

// The file's text is empty if no version script is needed.
static WorkFile add_version_map(const Job *job, const char *path, const ElfInterface *interface,
                                Strings made, Strings *words)
{
    Arena *arena = job->arena;
    Buffer text = {.arena = arena};
    version_map_write(&text, interface, made, job->link->inputs.linker);
    if (text.size)
        add_for_linker(arena, words, "--version-script=", path);
    return (WorkFile){path, buffer_text(&text)};
}

static bool add_stub_step(const ElfLibrary *library, size_t part, Steps *steps)
{
    const Job *job = library->job;
    Arena *arena = job->arena;
    const ElfInterface *stub = &library->parts[part].stub;
    const char *object = part_file(library, part, ".stub.o");
    Strings words = flags_command(arena, job->link, FOR_STUB, (Strings){0},
                                  STRINGS(object, "-o", part_file(library, part, ".stub")));
    add_for_linker(arena, &words, "-soname=", job->parts.items[part].file_name);
    Buffer bytes = {.arena = arena};
    placeholders_write(&bytes, stub);
    // gold gives a name of its own no default version if a library on the line has it too.
    Strings made = job->link->inputs.linker == LINKER_GOLD ? LINKER_MADE_NAMES : (Strings){0};
    WorkFile map = add_version_map(job, part_file(library, part, ".stub.map"), stub, made, &words);
    vec_push(arena, steps, (Step){.command = words});
    return save(object, &bytes, job->diags) &&
           output_replace(map.path, map.text, strlen(map.text), job->diags);
}

// Returns the objects that it compiles to.
static Strings add_runtime(const ElfLibrary *library, size_t part, PartLink *link)
{
    Arena *arena = library->job->arena;
    Strings objects = {0};
    EACH (source, library->parts[part].sources) {
        const char *stem =
            part_file(library, part, text_format(arena, ".runtime%zu", objects.count));
        const char *path = text_concat(arena, stem, ".c");
        vec_push(arena, &objects, text_concat(arena, stem, ".o"));
        Strings words = {0};
        vec_append(arena, &words, library->job->link->compiler);
        vec_append(arena, &words, trampolines_compile_flags(arena, library->machine));
        vec_append(arena, &words, STRINGS("-x", "c", "-c", path, "-o", vec_last(objects)));
        vec_push(arena, &link->compiles, words);
        vec_push(arena, &link->files, (WorkFile){path, source});
    }
    return objects;
}

static void add_members(const ElfLibrary *library, PartLink *link)
{
    EACH (index, link->record.members) {
        const ElfMember *member = &library->members.items[index];
        const Object *object = member->unit->object;
        vec_push(library->job->arena, &link->members,
                 (PartLinkMember){member->unit->label,
                                  object->member ? object->member : object->path, member->changes,
                                  object->bytes});
    }
}

static Strings stubs_but(const ElfLibrary *library, size_t own)
{
    Arena *arena = library->job->arena;
    Strings stubs = {0};
    for (size_t part = 0; part < library->job->eager_count; part++)
        if (part != own)
            vec_push(arena, &stubs, part_file(library, part, ".stub"));
    return stubs;
}

// A name that -u keeps is kept by its own part. One from outside is asked of every part.
static void add_required(const ElfLibrary *library, size_t part, Strings *words)
{
    const Job *job = library->job;
    EACH (name, job->link->node->policy.required) {
        const Definition *definition = job_definition(job, name);
        if (!definition || job->part_of[definition->unit->position] == part)
            add_for_linker(job->arena, words, "--undefined=", name);
    }
}

static PartLink prepare_link(const ElfLibrary *library, size_t part)
{
    const Job *job = library->job;
    Arena *arena = job->arena;
    const char *map = flags_map_file(arena, job->link);
    PartLink link = {job->parts.items[part].record, library->machine,
                     part_file(library, part, ".o"), .archive = part_file(library, part, ".a")};
    add_members(library, &link);
    Strings objects = {0};
    vec_append(
        arena, &objects,
        STRINGS(link.preamble, "-Wl,--whole-archive", link.archive, "-Wl,--no-whole-archive"));
    vec_append(arena, &objects, add_runtime(library, part, &link));
    Strings first =
        umbrella_needing(arena, stubs_but(library, part), !library->parts[part].searches);
    vec_append(arena, &first, library->placing);
    // Some releases of mold give no version to a name that an earlier dynamic list has.
    WorkFile versions = add_version_map(job, part_file(library, part, ".map"),
                                        &library->parts[part].exports, library->made, &first);
    vec_push(arena, &link.files, versions);
    Strings words =
        flags_command(arena, job_is_lazy(job, part) ? library->lazy_link : library->eager_link,
                      FOR_PART, first, objects);
    vec_append(arena, &words, STRINGS("-o", part_file(library, part, "")));
    add_for_linker(arena, &words, "-soname=", job->parts.items[part].file_name);
    EACH (function, library->wrapped)
        add_for_linker(arena, &words, "--wrap=", function);
    EACH (flag, library->parts[part].flags)
        add_for_linker(arena, &words, flag, "");
    add_required(library, part, &words);
    if (part + 1 == job->eager_count && job->eager_count < job->parts.count)
        vec_push(arena, &words, "-ldl");
    if (map)
        add_for_linker(arena, &words, "-Map=",
                       text_format(arena, "%s.%s", map, job->parts.items[part].record.name));
    link.command = words;
    return link;
}

static Status link_parts(ElfLibrary *library, const PartLink *links)
{
    Job *job = library->job;
    Steps first = {0}, second = {0};
    bool is_ready = true;
    for (size_t part = 0; part < job->parts.count; part++) {
        if (job_part_is_fresh(&job->parts.items[part]))
            continue;
        is_ready &= part_link_add_steps(job->arena, &links[part], &first, &second, job->diags);
        vec_push(job->arena, &job->made, job->parts.items[part].file_name);
    }
    for (size_t part = 0; part < job->eager_count && second.count; part++)
        is_ready &= add_stub_step(library, part, &first);
    Status status = is_ready ? job_run(job, first) : STATUS_TROUBLE;
    return status == STATUS_OK ? job_run(job, second) : status;
}

static const Map *stub_names(const ElfLibrary *library)
{
    Arena *arena = library->job->arena;
    Map *names = NEW(arena, Map);
    for (size_t part = 0; part < library->job->parts.count; part++)
        EACH_REF (symbol, library->parts[part].stub.symbols)
            map_add(arena, names, symbol->name);
    return names;
}

// A reference that was taken for dead, and that the linker kept, would be null when it is reached.
static void find_revived(ElfLibrary *library, const ElfInterface *part)
{
    Arena *arena = library->job->arena;
    const Map *offered = NULL; // seldom needed
    EACH_REF (symbol, part->symbols) {
        const char *suffix = symbol->storage ? NULL : strstr(symbol->name, library->suffix);
        if (!suffix || !symbol->is_sought || !placeholder_is_weak(symbol))
            continue;
        offered = offered ? offered : stub_names(library);
        if (!map_get(offered, symbol->name))
            vec_push(arena, &library->revived,
                     text_slice(arena, symbol->name, (size_t)(suffix - symbol->name)));
    }
}

// A program's copy of data needs only the alignment that it was compiled with. The linker may have
// given it more by chance, and any edit could change that.
static void restore_alignments(const ElfLibrary *library, ElfInterface *interface)
{
    EACH_REF (symbol, interface->symbols) {
        const ElfEntity *entity =
            placeholder_may_be_data(symbol) ? library_entity(library, symbol->name) : NULL;
        if (entity && entity->winner->symbol.storage != STORAGE_COMMON)
            symbol->alignment = entity->winner->symbol.alignment;
    }
}

static bool read_parts(ElfLibrary *library, ElfInterface *whole)
{
    const Job *job = library->job;
    ElfInterface *interfaces = NEW_ARRAY(job->arena, ElfInterface, job->parts.count);
    for (size_t i = 0; i < job->parts.count; i++) {
        const JobPart *part = &job->parts.items[i];
        const char *path = job_part_is_fresh(part) ? part->old->path : part_file(library, i, "");
        if (!placeholders_read(job->arena, path, &interfaces[i], job->diags))
            return false;
        find_revived(library, &interfaces[i]);
        if (job_is_lazy(job, i))
            lazy_reduce_interface(library, &interfaces[i]);
    }
    *whole = umbrella_interface(job->arena, interfaces, job->parts.count, library->suffix);
    // The runtime's own optional imports are no part of the library's interface.
    vec_filter(&whole->symbols, symbol,
               symbol.storage || !placeholder_is_weak(&symbol) ||
                   text_equal(symbol.name, LAZY_HANDLER) ||
                   graph_find(job->merged, placeholder_plain_name(job->arena, &symbol)));
    restore_alignments(library, whole);
    search_loosen_imports(library, whole);
    seal_umbrella_interface(library, whole);
    return true;
}

static Status link_umbrella(const ElfLibrary *library, Umbrella umbrella, const char *note,
                            const char *path, Steps beside)
{
    const Job *job = library->job;
    Arena *arena = job->arena;
    const MergedLink *link = search_umbrella_link(library);
    const char *noted = job_file(job, "note", ".o");
    Steps stubs = {0};
    umbrella.parts = stubs_but(library, SIZE_MAX);
    for (size_t part = 0; part < job->eager_count; part++) {
        vec_push(arena, &umbrella.sonames, job->parts.items[part].file_name);
        if (!file_exists(umbrella.parts.items[part]) && !add_stub_step(library, part, &stubs))
            return STATUS_TROUBLE;
    }
    UmbrellaWords own;
    Buffer bytes = {.arena = arena};
    rewrite_preamble(&bytes, library->machine, note);
    if (!umbrella_prepare(arena, &umbrella, &own, job->diags) || !save(noted, &bytes, job->diags))
        return STATUS_TROUBLE;
    vec_push(arena, &own.objects, noted);
    Step step = {.command = flags_command(arena, link, FOR_UMBRELLA, own.first, own.objects)};
    vec_append(arena, &step.command, own.last);
    vec_append(arena, &step.command, STRINGS("-o", path));
    if (link->line.soname)
        add_for_linker(arena, &step.command, "-soname=", link->line.soname);
    if (flags_map_file(arena, link))
        add_for_linker(arena, &step.command, "-Map=", flags_map_file(arena, link));
    vec_push(arena, &beside, step);
    Status status = job_run(library->job, stubs);
    if (status == STATUS_OK)
        status = job_run(library->job, beside);
    return status != STATUS_OK || umbrella_finish(&umbrella, path, job->diags) ? status
                                                                               : STATUS_TROUBLE;
}

static Status make_umbrella(ElfLibrary *library, uint64_t shared_signature, PartLink *links)
{
    Job *job = library->job;
    const char *linked = job->link->output, *name = path_base(linked);
    const char *path = job_file(job, name, "");
    Umbrella umbrella = {.stem = job_file(job, "umbrella", ""), .linker = job->link->inputs.linker};
    if (!read_parts(library, &umbrella.interface) || library->revived.count)
        return STATUS_TROUBLE;
    const char *note = text_format(job->arena, "cleave umbrella\n%" PRIx64,
                                   signature_of_interface(shared_signature, &umbrella.interface));
    Steps beside = {0};
    bool has_stubs = job->made.count;
    if (has_stubs &&
        !shortcut_add_step(library, links, stubs_but(library, SIZE_MAX), note, &beside))
        return STATUS_TROUBLE;
    Status status = text_equal(note, rewrite_read_note(job->arena, linked))
                        ? job_run(job, beside)
                        : link_umbrella(library, umbrella, note, linked = path, beside);
    vec_push(job->arena, &job->made, name);
    return status != STATUS_OK || seal_umbrella(library, linked, path) ? status : STATUS_TROUBLE;
}

static Status link_files(ElfLibrary *library, uint64_t shared_signature)
{
    const Job *job = library->job;
    PartLink *links = NEW_ARRAY(job->arena, PartLink, job->parts.count);
    for (size_t part = 0; part < job->parts.count; part++)
        links[part] = prepare_link(library, part);
    Status status = link_parts(library, links);
    return status == STATUS_OK ? make_umbrella(library, shared_signature, links) : status;
}

// A part may hold more GPU code than would fit, if the plan counted on this.
static bool place_gpu_code(ElfLibrary *library)
{
    const Job *job = library->job;
    return !span_moves_gpu_code(job->link->graph, job->link->node) ||
           span_prepare_link(job->arena, job->link->node, job_file(job, "gpu", ""),
                             &library->placing, job->diags);
}

static Status try_to_link(ElfLibrary *library)
{
    const Job *job = library->job;
    Status status = resolution_find(library) ? exports_find(library) : STATUS_TROUBLE;
    if (status != STATUS_OK)
        return status;
    liveness_find(library);
    as_needed_settle(library);
    lazy_keep_copies(library);
    crossings_find(library);
    runtime_take_loader_hooks(library);
    if (!assignments_place(library))
        return STATUS_TROUBLE;
    if (!lazy_divert(library))
        return STATUS_FAILED;
    crossings_connect(library);
    lazy_libraries_drop(library);
    if (!runtime_write(library) || !place_gpu_code(library))
        return STATUS_TROUBLE;
    search_arrange(library);
    uint64_t shared_signature = signature_sign_parts(library);
    lazy_write(library);
    for (size_t part = 0; part < job->eager_count; part++)
        seal_part(library, part);
    return link_files(library, shared_signature);
}

// Returns whether any of them is new.
static bool keep_revived(const ElfLibrary *library, Strings *kept)
{
    size_t known = kept->count;
    EACH (name, library->revived)
        strings_add(library->job->arena, kept, name);
    return kept->count > known;
}

// What is dead is the linker's to say. If it keeps more than was foreseen, the parts link again.
static Status link_library(Job *job)
{
    const char *name = job->link->name;
    for (Strings kept = {0};;) {
        Job draft = job_draft(job);
        ElfLibrary library = {
            .job = &draft,
            .parts = NEW_ARRAY(job->arena, ElfPart, job->parts.count),
            .suffix = text_format(job->arena, PRIVATE_NAME_MARK "%" PRIu32,
                                  (uint32_t)text_hash(name, strlen(name))),
            .kept = kept,
        };
        Status status = try_to_link(&library);
        if (library.revived.count && !draft.diags->errors) {
            if (keep_revived(&library, &kept))
                continue;
            diag_error(draft.diags, IN_FILE(name),
                       "the linker kept a use of %s that no part can serve",
                       library.revived.items[0]);
        }
        job_adopt(job, draft);
        return status;
    }
}

const BackEnd elf_back_end = {flags_check,   link_library,  rewrite_read_note,
                              shortcut_take, rehearsal_run, resolution_read_member};
