// Questions for the real linker, which it answers by linking empty definitions of the library's
// names.
#include "split/coff/library.h"

#include "base/output.h"
#include "obj/archive.h"
#include "split/steps.h"

#define MARKER "cleave_probe_" // of a name that only pulls a member in

enum { MOST_NAMES = 60000 };

typedef struct {
    const Node *archive; // NULL for the objects that the command names
    Module module;
    uint32_t code;
} Origin;

typedef VEC(Origin) Origins;

static Origin *origin_of(Arena *arena, Origins *origins, const Node *archive)
{
    EACH_REF (origin, *origins)
        if (origin->archive == archive)
            return origin;
    Origin origin = {archive, .module = module_make(arena)};
    origin.code = module_add_section(&origin.module, ".text", MODULE_CODE);
    module_label(&origin.module, origin.code,
                 archive ? text_format(arena, MARKER "%zu", origins->count) : GLUE_START);
    module_emit_number(&origin.module, origin.code, 0, 8);
    vec_push(arena, origins, origin);
    return &vec_last(*origins);
}

static void add_placeholder(Origin *origin, const CoffEntity *entity)
{
    ModuleSymbol symbol = entity->member->module.symbols.items[entity->declared];
    if (symbol.section && symbol.section != MODULE_ABSOLUTE) {
        symbol.section = origin->code;
        symbol.value = 0;
    }
    symbol.fallback = 1; // the marker
    symbol.is_pinned = true;
    module_add_symbol(&origin->module, symbol);
}

static bool is_taken_whole(const MergedLink *link, const Node *archive)
{
    return vec_any(link->node->links, edge, edge.node == archive && edge.keep);
}

static bool save_archive(const CoffLibrary *library, const char *folder, Origin *origin,
                         Module *root, Strings *words)
{
    Arena *arena = library->arena;
    const char *marker = origin->module.symbols.items[1].name,
               *path = text_format(arena, "%s/%s/%s", folder, marker, origin->archive->name);
    Buffer object = {.arena = arena}, bytes = {.arena = arena};
    IndexedArchive archive = archive_start_indexed(arena);
    module_write(&object, &origin->module);
    archive_add_indexed(&archive, "names.o", buffer_bytes(&object), STRINGS(marker));
    archive_write_indexed(&bytes, &archive);
    module_add_symbol(root, (ModuleSymbol){marker, .storage = COFF_EXTERNAL, .is_pinned = true});
    Strings own = is_taken_whole(library->job->link, origin->archive)
                      ? STRINGS("-Wl,--whole-archive", path, "-Wl,--no-whole-archive")
                      : STRINGS(path);
    vec_append(arena, words, own);
    return output_replace(path, bytes.data, bytes.size, library->job->diags);
}

static Strings exclusions(const CoffLibrary *library)
{
    Strings found = {0};
    EACH_REF (member, library->members)
        EACH (directive, member->module.directives)
            if (text_equal(directive.name, "exclude-symbols"))
                vec_push(library->arena, &found, directive.text);
    return found;
}

static const char *probe_name(const CoffLibrary *library, size_t first)
{
    return text_format(library->arena, "probe%zu.dll", first);
}

static bool add_probe(const CoffLibrary *library, size_t first, Steps *steps)
{
    Arena *arena = library->arena;
    const char *name = probe_name(library, first), *folder = job_file(library->job, name, ".d"),
               *path = job_file(library->job, name, ".o");
    Origins origins = {0};
    origin_of(arena, &origins, NULL);
    for (size_t i = first; i < library->entities.count && i < first + MOST_NAMES; i++) {
        const CoffEntity *entity = library->entities.items[i];
        const Unit *unit = entity->member->unit;
        add_placeholder(origin_of(arena, &origins, unit->object->member ? unit->home : NULL),
                        entity);
    }
    Module *root = &origins.items[0].module;
    Strings objects = {0};
    vec_push(arena, &objects, path);
    for (size_t i = 1; i < origins.count; i++)
        if (!save_archive(library, folder, &origins.items[i], root, &objects))
            return false;
    Buffer bytes = {.arena = arena};
    module_add_directives(root, exclusions(library));
    module_write(&bytes, root);
    Step step = {.command = coff_command(library, FOR_PROBE, objects, name)};
    vec_push(arena, &step.command, "-Wl,--export-all-symbols");
    vec_push(arena, steps, step);
    return output_replace(path, bytes.data, bytes.size, library->job->diags);
}

static int compare_names(const void *first, const void *second)
{
    return strcmp((*(CoffEntity *const *)first)->name, (*(CoffEntity *const *)second)->name);
}

// MinGW's linkers export everything except certain names and certain archives, and their lists
// differ. So the probe puts each name in an archive named like its real one, in batches that fit a
// DLL.
Status coff_auto_export(CoffLibrary *library)
{
    const Job *job = library->job;
    Steps steps = {0};
    vec_sort(&library->entities, compare_names);
    for (size_t first = 0; first < library->entities.count; first += MOST_NAMES)
        if (!add_probe(library, first, &steps))
            return STATUS_TROUBLE;
    Status status = job_run(library->job, steps);
    for (size_t i = 0; i < steps.count && status == STATUS_OK; i++) {
        Objects probe = {0};
        if (!object_read(job->arena, job_file(job, probe_name(library, i * MOST_NAMES), ""), &probe,
                         job->diags))
            return STATUS_TROUBLE;
        EACH_REF (symbol, probe.items[0].symbols) {
            const CoffEntity *entity = map_get(&library->winners, symbol->name);
            if (entity && symbol->flags & SYMBOL_DEFINED)
                vec_push(job->arena, &library->exports.exports,
                         (DefExport){entity->name, entity->name, .is_data = !entity->is_code});
        }
    }
    return status;
}

static bool save_stub(const CoffLibrary *library, const char *object, const char *def_file)
{
    Arena *arena = library->arena;
    Module module = module_make(arena);
    uint32_t code = module_add_section(&module, ".text", MODULE_CODE),
             data = module_add_section(&module, ".data", MODULE_DATA);
    Map defined = {0};
    module_label(&module, code, GLUE_START);
    EACH_REF (export, library->exports.exports) {
        const CoffEntity *entity = coff_find(library, export->target);
        if ((entity || !strchr(export->target, '.')) && map_add(arena, &defined, export->target))
            module_label(&module, entity && !entity->is_code ? data : code, export->target);
    }
    module_emit_number(&module, code, 0, 8);
    module_emit_number(&module, data, 0, 8);
    Buffer bytes = {.arena = arena}, text = {.arena = arena};
    module_write(&bytes, &module);
    def_file_write(&text, &library->exports);
    return output_replace(object, bytes.data, bytes.size, library->job->diags) &&
           output_replace(def_file, text.data, text.size, library->job->diags);
}

Status coff_link_stub(const CoffLibrary *library, Object *stub)
{
    const Job *job = library->job;
    const char *name = text_concat(job->arena, "stub/", coff_file_name(library, library->umbrella)),
               *object = job_file(job, name, ".o"), *def_file = job_file(job, name, ".def");
    if (!save_stub(library, object, def_file))
        return STATUS_TROUBLE;
    Step step = {.command = coff_command(library, FOR_PROBE, STRINGS(object), name)};
    coff_add_flag(library, &step.command, "", "/def:", def_file);
    coff_add_flag(library, &step.command, "--exclude-all-symbols", NULL, "");
    coff_add_flag(library, &step.command,
                  "--out-implib=", "/implib:", job_file(job, STUB_IMPORT_LIBRARY, ""));
    Status status = job_run(library->job, (Steps){&step, 1, 0});
    Objects read = {0};
    if (status != STATUS_OK)
        return status;
    if (!object_read(job->arena, job_file(job, name, ""), &read, job->diags))
        return STATUS_TROUBLE;
    *stub = read.items[0];
    return STATUS_OK;
}
