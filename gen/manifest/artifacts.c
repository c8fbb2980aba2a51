// A library "x" with marked parts "a" and "b" has the same files split or merged. On ELF:
//
//                  split                 merged
//     libx.so      link to libx.so.1     link to libx.so.1
//     libx.so.1    umbrella over both    the image
//     liba.so.1    the image             umbrella over libx.so.1
//     liba.so      link to liba.so.1     link to libx.so.1
//
// ldconfig lists a file under its soname, so liba.so.1 cannot be a link there, as it is on Mach-O.
// On Windows, forwarding DLLs take the place of the umbrellas and of the links.
#include "manifest/artifacts.h"

#include "base/path.h"
#include "manifest/declaration.h"
#include "manifest/layout.h"
#include "manifest/names.h"
#include "manifest/outside_libraries.h"
#include "model/link_line.h"
#include "model/part_file.h"

typedef struct {
    Arena *arena;
    Spec *spec;
    Target *target;
    TargetSpec *declared;
    const char *loaded_file; // a shared library's, under its soname
} ArtifactNamer;

// A toolchain gives each kind of file a prefix, with its folder, and a suffix.
static const char *file_of(const ArtifactNamer *namer, const char *key, const char *name,
                           const char *suffix)
{
    Strings affixes = toolchain_words(&namer->spec->toolchain, key);
    if (affixes.count != 2)
        return NULL;
    return strings_join(namer->arena,
                        STRINGS(affixes.items[0], name, suffix ? suffix : affixes.items[1]), "");
}

static const char *versioned_file(const ArtifactNamer *namer, const char *name, const char *version)
{
    const char *pattern = toolchain_word(&namer->spec->toolchain, "files.versioned");
    const char *suffix = namer->declared->suffix;
    if (pattern && version) {
        Strings affixes = toolchain_words(&namer->spec->toolchain, "files.shared");
        pattern = text_replace(namer->arena, pattern, "{version}", version);
        suffix =
            text_replace(namer->arena, pattern, "{suffix}", suffix ? suffix : vec_last(affixes));
    }
    return file_of(namer, "files.shared", name, suffix);
}

// The version in an installed file's name. It starts with the soversion, so that a new soname does
// not take over the file that the old one leads to.
static const char *full_version(Arena *arena, const char *version, const char *soversion)
{
    if (!soversion || !version || !strchr(version, '.'))
        return soversion;
    const char *rest = text_after(version, soversion);
    return rest && (!*rest || *rest == '.') ? version
                                            : text_format(arena, "%s.%s", soversion, version);
}

// The file under its soname. Installed, that is a link to one with the whole version.
static const char *name_loaded_file(const ArtifactNamer *namer, const char *name,
                                    const char *soversion)
{
    const char *version = full_version(namer->arena, namer->declared->version, soversion);
    const char *file = versioned_file(namer, name, soversion);
    const char *full = version == soversion ? file : versioned_file(namer, name, version);
    if (!text_equal(full, file))
        map_put(namer->arena, &namer->spec->full_names, file, (void *)full);
    return file;
}

// Programs will ask the loader for the soname, so one that `link_flags` give names the file.
static const char *file_named_by_flags(const ArtifactNamer *namer, Strings flags)
{
    const Model *model = namer->spec->model;
    if (!flags.count || !model_rules(model)->has_flat_namespace)
        return NULL;
    const char *soname = link_line_parse_flags(namer->arena, flags, model->build_dir).soname;
    const char *folder = path_folder(namer->arena, file_of(namer, "files.shared", "x", NULL));
    return soname && *soname && !strchr(soname, '/') ? path_join(namer->arena, folder, soname)
                                                     : NULL;
}

static const char *loaded_file(const ArtifactNamer *namer)
{
    const char *name = namer->declared->output_name, *soversion = namer->declared->soversion;
    const char *given = file_named_by_flags(namer, namer->declared->own.link_flags);
    return given && !text_equal(given, versioned_file(namer, name, soversion))
               ? given
               : name_loaded_file(namer, name, soversion);
}

static const char *loaded_part_file(const ArtifactNamer *namer, const Part *part)
{
    const PartSpec *declared = spec_part(namer->spec, part);
    return name_loaded_file(namer, declared->output_name, declared->soversion);
}

// What -lNAME finds.
static const char *linked_file(const ArtifactNamer *namer, const char *name)
{
    const char *import_library = file_of(namer, "files.import", name, NULL);
    return import_library ? import_library
                          : file_of(namer, "files.shared", name, namer->declared->suffix);
}

static Facade *add_facade(const ArtifactNamer *namer, FacadeKind kind, const char *file)
{
    vec_push(namer->arena, &namer->declared->facades,
             (Facade){.kind = kind, .file = file, .images = namer->target->images});
    return &vec_last(namer->declared->facades);
}

static void add_symlink(const ArtifactNamer *namer, const char *file, const char *link_target)
{
    if (!text_equal(file, link_target))
        add_facade(namer, FACADE_SYMLINK, file)->link_target = link_target;
}

static void add_part_facades(const ArtifactNamer *namer, Part *part)
{
    const PlatformRules *rules = model_rules(namer->spec->model);
    PartSpec *declared = spec_part(namer->spec, part);
    const char *loaded = part->loaded_file = loaded_part_file(namer, part);
    const char *linked = declared->link_file =
        declared->link_file ? declared->link_file : linked_file(namer, declared->output_name);
    if (declared->names.link_name)
        add_symlink(namer, linked_file(namer, declared->names.link_name), linked);
    if (rules->has_import_libraries) {
        if (!namer->declared->split)
            add_facade(namer, FACADE_FORWARDER, loaded)->import_library = linked;
        return;
    }
    if (rules->has_filters && !namer->declared->split && !text_equal(loaded, part->image->file))
        add_facade(namer, FACADE_FILTER, loaded);
    else
        add_symlink(namer, loaded, part->image->file);
    if (!text_equal(linked, loaded))
        add_symlink(namer, linked, part->image->file);
}

static bool is_kept_whole(const ArtifactNamer *namer)
{
    return !vec_any(namer->target->parts, part, part->image && !spec_part(namer->spec, part)->keep);
}

// A script can do two things that a library cannot: make a link keep it, and offer more names than
// a DLL holds. But dlopen cannot read one, so on ELF it is only for a library that is kept whole.
static bool needs_script(const ArtifactNamer *namer)
{
    bool is_dll = model_rules(namer->spec->model)->has_import_libraries;
    return toolchain_word(&namer->spec->toolchain, "link.reads_scripts") &&
           (namer->declared->anchor || (is_dll && namer->declared->split));
}

static void add_library_facades(const ArtifactNamer *namer)
{
    Target *target = namer->target;
    TargetSpec *declared = namer->declared;
    const PlatformRules *rules = model_rules(namer->spec->model);
    bool is_dll = rules->has_import_libraries;
    const char *name = declared->output_name, *loaded = namer->loaded_file;
    declared->link_file = linked_file(namer, name);
    bool scripted = !text_equal(loaded, declared->link_file) && needs_script(namer);
    const char *import_library = !is_dll    ? NULL
                                 : scripted ? file_of(namer, "files.import", name, ".import.a")
                                            : declared->link_file;
    if (declared->split) {
        FacadeKind kind = is_dll               ? FACADE_FORWARDER
                          : rules->has_filters ? FACADE_FILTER
                                               : FACADE_REEXPORTER;
        add_facade(namer, kind, loaded)->import_library = import_library;
        target->umbrella = loaded;
        declared->umbrella_input = is_dll ? import_library : loaded;
    } else {
        spec_image(namer->spec, target->images.items[0])->import_library = import_library;
    }
    if (scripted && !is_dll)
        add_facade(namer, FACADE_ANCHORS, file_of(namer, "files.static", name, ".keep.o"));
    if (scripted)
        add_facade(namer, FACADE_SCRIPT, declared->link_file);
    else if (!is_dll)
        add_symlink(namer, declared->link_file, loaded);

    EACH (part, target->parts)
        if (declared->declares_parts && target->boundary == BOUNDARY_MARKED && part->image)
            add_part_facades(namer, part);
}

static bool names_part(const Usage *usage, const Part *part)
{
    return vec_any(usage->deps, dependency, dependency.part == part);
}

// A script of one part's own could hide the other's trampolines, or lack their versions.
static bool has_own_version_script(const Spec *spec, const Part *part)
{
    return vec_any(spec_part(spec, part)->usage.link_flags, flag, strstr(flag, "version-script"));
}

// A file that loads anyway, and that all who link the lazy part can link instead; or NULL.
static const char *find_trampoline_home(const Spec *spec, const Part *lazy, const char *umbrella)
{
    EACH (target, spec->model->targets) {
        const TargetSpec *declared = spec_target(spec, target);
        if (names_part(declared->project, lazy) || names_part(&declared->own, lazy) ||
            names_part(&declared->shared, lazy))
            return NULL;
    }
    const Part *user = NULL;
    EACH (part, spec->model->parts) {
        if (!part->image || !names_part(&spec_part(spec, part)->usage, lazy))
            continue;
        if (user || part->target != lazy->target || part->is_lazy ||
            has_own_version_script(spec, part) || has_own_version_script(spec, lazy))
            return NULL;
        user = part;
    }
    return user ? user->image->file : umbrella;
}

// A file just for them costs start-up time, so it is the last resort. It is numbered, so that no
// file with the part's name in it loads at start-up.
static void place_trampolines(const ArtifactNamer *namer)
{
    const char *umbrella = namer->loaded_file;
    size_t count = 0;
    for (size_t i = 0; i < namer->target->images.count; i++) {
        Image **lazy = &namer->target->images.items[i];
        if (!image_is_lazy(*lazy))
            continue;
        const char *file = find_trampoline_home(namer->spec, (*lazy)->parts.items[0], umbrella);
        if (!file) {
            file = part_file_name(namer->arena, umbrella,
                                  text_format(namer->arena, PART_FILE_TRAMPOLINES "%zu", ++count));
            add_facade(namer, FACADE_FILTER, file)->images = (Images){lazy, 1, 0};
        }
        (*lazy)->trampolines = file;
    }
}

static void name_image(const ArtifactNamer *namer, Image *image)
{
    static const char *const KEYS[] = {[KIND_STATIC] = "files.static",
                                       [KIND_MODULE] = "files.module",
                                       [KIND_EXECUTABLE] = "files.executable"};
    const Part *own = namer->declared->split ? image->parts.items[0] : NULL;
    const char *name =
        own ? spec_part(namer->spec, own)->output_name : namer->declared->output_name;
    image->summary = layout_private(namer->arena, image->name, "symbols");
    if (image->kind != KIND_SHARED) {
        image->file = file_of(namer, KEYS[image->kind], name, namer->declared->suffix);
        return;
    }
    ImageSpec *linked = spec_image(namer->spec, image);
    image->file = own ? loaded_part_file(namer, own) : namer->loaded_file;
    linked->import_library = file_of(namer, "files.import", name, NULL);
    EACH (part, image->parts)
        if (namer->declared->is_divided && image->parts.count > 1)
            part->file = part_file_name(namer->arena, image->file, part->name);
}

static void add_anchor(const ArtifactNamer *namer, const Image *image, const char *anchor)
{
    Strings *anchors = &spec_image(namer->spec, image)->anchors;
    strings_add(namer->arena, anchors, anchor);
}

// A link that names the library asks for the library's own anchor, so its parts may be renamed. One
// that names a part asks for the part's.
static void name_anchors(const ArtifactNamer *namer)
{
    const Target *target = namer->target;
    bool is_dll = model_rules(namer->spec->model)->has_import_libraries;
    EACH (part, target->parts) {
        bool is_kept = spec_part(namer->spec, part)->keep;
        namer->declared->keeps |= is_kept && part->image;
        // Windows loads a forwarder's target only when it is used, so the umbrella imports one.
        bool is_needed = is_kept || (is_dll && namer->declared->split);
        if (!part->image || !is_needed || target->boundary == BOUNDARY_AUTOMATIC)
            continue;
        const char *anchor = names_anchor(namer->arena, part->name);
        add_anchor(namer, part->image, anchor);
        spec_image(namer->spec, part->image)->anchor = anchor;
    }
    if (is_dll ? namer->declared->keeps : is_kept_whole(namer)) {
        namer->declared->anchor = names_anchor(namer->arena, target->name);
        add_anchor(namer, target->images.items[0], namer->declared->anchor);
    }
    if (!namer->declared->split)
        spec_image(namer->spec, target->images.items[0])->anchor = namer->declared->anchor;
}

// Only an import makes Windows load a DLL. The library's anchor is in each part that registers, and
// a merged DLL has those of its parts too, so that either shape can take the other's place.
static void name_spare_anchors(const ArtifactNamer *namer)
{
    const Target *target = namer->target;
    TargetSpec *declared = namer->declared;
    if (!model_rules(namer->spec->model)->has_import_libraries || declared->anchor)
        return;
    declared->spare_anchor = names_anchor(namer->arena, target->name);
    EACH (image, target->images) {
        ImageSpec *linked = spec_image(namer->spec, image);
        if (!strings_contain(linked->anchors, declared->spare_anchor))
            vec_push(namer->arena, &linked->spare_anchors, declared->spare_anchor);
        EACH (part, image->parts)
            if (!declared->split && target->boundary == BOUNDARY_MARKED)
                strings_add(namer->arena, &linked->spare_anchors,
                            names_anchor(namer->arena, part->name));
    }
}

// With MSVC's names, the import library has the archive's usual one.
static void add_archive(const ArtifactNamer *namer)
{
    TargetSpec *declared = namer->declared;
    const char *file = file_of(namer, "files.static", declared->output_name, NULL);
    if (text_equal(file, declared->link_file))
        file = file_of(namer, "files.static",
                       text_concat(namer->arena, declared->output_name, "_static"), NULL);
    declared->archive = add_facade(namer, FACADE_ARCHIVE, file)->file;
}

static void add_link_names(const ArtifactNamer *namer)
{
    const TargetSpec *declared = namer->declared;
    const char *name = declared->names.link_name;
    const char *archive =
        namer->target->kind == KIND_STATIC ? declared->link_file : declared->archive;
    if (name && namer->target->kind == KIND_SHARED) {
        add_symlink(namer, linked_file(namer, name), declared->link_file);
        namer->target->alias = path_base(linked_file(namer, name));
    }
    const char *file = name && archive ? file_of(namer, "files.static", name, NULL) : NULL;
    if (file && !(declared->archive && text_equal(file, linked_file(namer, name))))
        add_symlink(namer, file, archive);
}

static void name_target(Arena *arena, Spec *spec, Target *target)
{
    ArtifactNamer namer = {arena, spec, target, .declared = spec_target(spec, target)};
    if (target->kind == KIND_SHARED)
        namer.loaded_file = loaded_file(&namer);
    EACH (image, target->images)
        name_image(&namer, image);
    if (target->kind == KIND_SHARED) {
        name_anchors(&namer);
        name_spare_anchors(&namer);
        place_trampolines(&namer);
        add_library_facades(&namer);
    } else if (target->kind == KIND_STATIC) {
        namer.declared->link_file = target->images.items[0]->file;
    }
    if (namer.declared->wants_archive)
        add_archive(&namer);
    add_link_names(&namer);
}

Strings artifacts_files(Arena *arena, const Spec *spec, const Target *target)
{
    Strings files = {0};
    EACH (image, target->images) {
        vec_push(arena, &files, image->file);
        if (spec_image(spec, image)->import_library)
            vec_push(arena, &files, spec_image(spec, image)->import_library);
    }
    EACH (part, target->parts)
        if (part->file)
            vec_push(arena, &files, part->file);
    EACH_REF (facade, spec_target(spec, target)->facades) {
        vec_push(arena, &files, facade->file);
        if (facade->import_library)
            vec_push(arena, &files, facade->import_library);
    }
    return files;
}

static void report_collision(const Target *first, const Target *second, const char *file,
                             Diags *diags)
{
    const char *other =
        first == second ? "one of its parts" : text_format(diags->arena, "'%s'", first->name);
    declaration_error(diags, declaration_of_target(second), "output_name",
                      "'%s' and %s would both write %s", second->name, other, file);
    if (first != second)
        diag_note(diags, "%s is declared at %s:%u", other, first->place.file, first->place.line);
}

static bool names_its_parts(const Spec *spec, const Target *target)
{
    return target->kind == KIND_SHARED && target->boundary == BOUNDARY_MARKED &&
           spec_target(spec, target)->declares_parts;
}

// The loader knows a library only by its soname, and would take the part for the outside one. So
// the part "z" of "x" becomes libx_z.so.1 where libz.so.1 is loaded too. Where only -lz is taken,
// only the name for linking changes.
static void avoid_namesakes(const ArtifactNamer *namer, const Map *outside, Diags *diags)
{
    EACH (part, namer->target->parts) {
        PartSpec *declared = spec_part(namer->spec, part);
        const char *name = declared->output_name;
        const char *file = path_base(versioned_file(namer, name, declared->soversion));
        const char *longer = text_format(namer->arena, "%s_%s", namer->declared->output_name, name);
        bool is_given = !text_equal(name, part->name);
        bool is_taken = map_get(outside, file) ||
                        outside_libraries_has_runtime(namer->arena, namer->spec, file);
        if (is_taken && is_given)
            declaration_error(diags, declaration_of_part(part), "output_name",
                              "%s would be loaded in place of an outside library of that name",
                              file);
        else if (is_taken)
            declared->output_name = longer;
        else if (part->image && !is_given && map_get(outside, path_base(linked_file(namer, name))))
            declared->link_file = linked_file(namer, longer);
    }
}

void artifacts_name(Arena *arena, Spec *spec, Diags *diags)
{
    Map outside = {0};
    if (model_rules(spec->model)->has_flat_namespace &&
        vec_any(spec->model->targets, target, names_its_parts(spec, target)))
        outside = outside_libraries_loaded(arena, spec);
    EACH (target, spec->model->targets) {
        if (names_its_parts(spec, target))
            avoid_namesakes(
                &(ArtifactNamer){arena, spec, target, .declared = spec_target(spec, target)},
                &outside, diags);
        name_target(arena, spec, target);
        Strings files = artifacts_files(arena, spec, target);
        EACH (file, files) {
            const Target *first = map_get(&spec->file_owners, file);
            if (first) {
                report_collision(first, target, file, diags);
                break;
            }
            map_put(arena, &spec->file_owners, file, target);
        }
    }
}
