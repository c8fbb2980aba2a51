#include "split/coff/library.h"

#include "base/file.h"
#include "obj/coff/import_library.h"

// What programs import so that the umbrella loads, if they import all else from the parts.
#define ANCHOR "cleave_library"

bool coff_read_def_files(Arena *arena, const MergedLink *link, DefFile *file, Diags *diags)
{
    EACH_REF (argument, link->line.arguments) {
        if (argument->kind != ARGUMENT_DEF_FILE)
            continue;
        const char *text = file_read_text(arena, argument->value, &(size_t){0}, diags);
        if (!text)
            return false;
        def_file_read(arena, text, file);
        EACH (word, file->others)
            if (text_equal(word, "SECTIONS") || text_equal(word, "IMPORTS"))
                return diag_error(diags, IN_FILE(argument->value), "a split cannot honour %s",
                                  word);
    }
    return true;
}

static void read_entry(CoffLibrary *library, const char *entry)
{
    def_file_read(library->arena, text_concat(library->arena, "EXPORTS ", entry),
                  &library->exports);
}

static int compare_exports(const void *first, const void *second)
{
    return strcmp(((const DefExport *)first)->name, ((const DefExport *)second)->name);
}

// The first mention of a name says where it leads. GNU ld is quadratic unless they come sorted.
static void merge_repeats(CoffLibrary *library)
{
    Map firsts = {0};
    EACH_REF (export, library->exports.exports) {
        DefExport **first = (DefExport **)map_slot(library->arena, &firsts, export->name);
        if (*first) {
            (*first)->is_data |= export->is_data;
            export->name = NULL;
        } else {
            *first = export;
        }
    }
    vec_filter(&library->exports.exports, export, export.name);
    vec_sort(&library->exports.exports, compare_exports);
}

// An export table that comes ready made would land in a part, and name what is in the others.
static bool lacks_export_table(const CoffLibrary *library)
{
    EACH_REF (member, library->members) {
        if (vec_any(member->module.sections, section, text_starts(section.name, ".edata"))) {
            diag_error(library->job->diags, IN_FILE(member->unit->label),
                       "a split cannot take this export table apart");
            diag_help(library->job->diags, "link with the .def file that it was made from");
            return false;
        }
    }
    return true;
}

Status coff_find_exports(CoffLibrary *library)
{
    const MergedLink *link = library->job->link;
    const LinkPolicy *policy = &link->line.policy;
    if (!lacks_export_table(library) ||
        !coff_read_def_files(library->arena, link, &library->exports, library->job->diags))
        return STATUS_TROUBLE;
    EACH (entry, policy->exported)
        read_entry(library, entry);
    EACH_REF (member, library->members)
        EACH (directive, member->module.directives)
            if (text_equal(directive.name, "export"))
                read_entry(library,
                           strchr(directive.text, ':') ? strchr(directive.text, ':') + 1 : "");
    bool is_automatic = !link->is_microsoft && !policy->excludes_all &&
                        (policy->exports_all || !library->exports.exports.count);
    Status status = is_automatic ? coff_auto_export(library) : STATUS_OK;
    merge_repeats(library);
    return status;
}

bool coff_exports_overflow(const CoffLibrary *library)
{
    return library->exports.exports.count > DLL_EXPORT_LIMIT;
}

// The loader splits a forwarder at its last dot, so the exported name must have no dot.
static const char *name_in_part(const CoffLibrary *library, const DefExport *export)
{
    return strchr(export->name, '.') ? text_replace(library->arena, export->name, ".", "$dot$")
                                     : export->name;
}

static uint32_t file_of(const CoffLibrary *library, const DefExport *export)
{
    const CoffEntity *entity = coff_find(library, export->target);
    return entity ? entity->file : library->umbrella;
}

// Adds the export to its part, and returns the umbrella's entry for it.
static GlueExport hand_out(CoffLibrary *library, const DefExport *export)
{
    Arena *arena = library->arena;
    CoffEntity *entity = coff_find(library, export->target);
    uint32_t file = file_of(library, export);
    const char *symbol = entity ? coff_link_name(library, entity) : export->target,
               *name = name_in_part(library, export);
    if (file == library->umbrella)
        return (GlueExport){export->name, .target = symbol, .is_forwarder = strchr(symbol, '.')};
    vec_push(arena, &library->files[file].exports.exports,
             (DefExport){name, symbol, .is_data = export->is_data});
    return (GlueExport){export->name, .is_forwarder = true,
                        .target = text_format(arena, "%s.%s", coff_file_name(library, file), name)};
}

static int compare_names(const void *first, const void *second)
{
    return strcmp(((const GlueExport *)first)->name, ((const GlueExport *)second)->name);
}

static void export_from_parts(CoffLibrary *library, Glue *umbrella)
{
    vec_push(library->arena, &umbrella->exports, (GlueExport){ANCHOR, .target = GLUE_START});
    EACH_REF (export, library->exports.exports) {
        GlueExport own = hand_out(library, export);
        if (file_of(library, export) == library->umbrella)
            vec_push(library->arena, &umbrella->exports, own);
    }
    vec_sort(&umbrella->exports, compare_names);
    for (unsigned i = 0; i < umbrella->exports.count; i++)
        umbrella->exports.items[i].ordinal = i + 1;
    umbrella->dll_name = coff_file_name(library, library->umbrella);
}

static Status forward_all(CoffLibrary *library, Glue *umbrella)
{
    Arena *arena = library->arena;
    Object stub;
    Status status = coff_link_stub(library, &stub);
    if (status != STATUS_OK)
        return status;
    Map known = {0}; // by whatever the linker may call them
    EACH_REF (export, library->exports.exports) {
        GlueExport *own = NEW(arena, GlueExport);
        *own = hand_out(library, export);
        if (export->has_no_name)
            map_put(arena, &known, text_format(arena, "#%u", export->ordinal), own);
        if (export->import_name && !map_get(&known, export->import_name))
            map_put(arena, &known, export->import_name, own);
        map_put(arena, &known, export->name, own);
    }
    EACH_REF (symbol, stub.symbols) {
        const GlueExport *own =
            symbol->flags & SYMBOL_DEFINED ? map_get(&known, symbol->name) : NULL;
        if (own)
            vec_push(arena, &umbrella->exports,
                     (GlueExport){*symbol->name == '#' ? NULL : symbol->name, symbol->ordinal,
                                  own->target, own->is_forwarder});
    }
    umbrella->dll_name = stub.soname;
    return STATUS_OK;
}

Status coff_export(CoffLibrary *library)
{
    Glue *umbrella = &library->files[library->umbrella].glue;
    Status status = STATUS_OK;
    if (coff_exports_overflow(library))
        export_from_parts(library, umbrella);
    else
        status = forward_all(library, umbrella);
    if (status != STATUS_OK)
        return status;
    for (uint32_t part = 0; part < library->umbrella; part++) {
        size_t count = library->files[part].exports.exports.count;
        if (count >= DLL_EXPORT_LIMIT) {
            diag_error(library->job->diags, IN_FILE(coff_file_name(library, part)),
                       "this part would have %zu exports, and a DLL can have %d", count + 1,
                       DLL_EXPORT_LIMIT);
            diag_help(library->job->diags, "ask for more parts, with --parts");
            return STATUS_FAILED;
        }
    }
    return STATUS_OK;
}

void coff_write_import_library(const CoffLibrary *library, Buffer *out)
{
    Arena *arena = library->arena;
    ImportedDlls dlls = {0};
    for (uint32_t file = 0; file <= library->umbrella; file++)
        vec_push(arena, &dlls, (ImportedDll){.file = coff_file_name(library, file)});
    const char *anchor = text_concat(arena, ANCHOR "_", library->job->link->name);
    vec_push(arena, &vec_last(dlls).imports, (DllImport){anchor, ANCHOR, true});
    EACH_REF (export, library->exports.exports) {
        uint32_t file = file_of(library, export);
        const char *name = file == library->umbrella ? export->name : name_in_part(library, export);
        if (!export->is_private)
            vec_push(arena, &dlls.items[file].imports,
                     (DllImport){export->name, name, export->is_data});
    }
    import_library_write(out, dlls, anchor);
}
