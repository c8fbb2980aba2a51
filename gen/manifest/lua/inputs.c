#include "manifest/lua/inputs.h"

#include "base/glob.h"
#include "base/path.h"
#include "manifest/layout.h"
#include "manifest/lua/table.h"
#include "model/language.h"
#include "obj/archive.h"
#include "obj/object.h"

typedef struct {
    const CallReader *scope;
    Arena *arena, *scratch;
    Target *target;
    TargetSpec *declared;
    GlobSet exclude;
    Strings *uncompiled;
    Strings *candidates; // the names that `exclude` is tried on; NULL if it is empty
} SourceGatherer;

void inputs_note_generator(Arena *arena, TargetSpec *declared, const ListedFile *file)
{
    Generator *generator = file->product ? file->product->generator : NULL;
    if (generator && !(declared->generators.count && vec_last(declared->generators) == generator))
        vec_push(arena, &declared->generators, generator);
}

static bool is_excluded(const SourceGatherer *gatherer, const char *name)
{
    if (!gatherer->candidates)
        return false;
    vec_push(gatherer->scratch, gatherer->candidates, name);
    return glob_set_match(&gatherer->exclude, name) != NULL;
}

static ListedFiles included_files(const SourceGatherer *gatherer, const char *field)
{
    ListedFiles files = {0};
    files_expand(gatherer->scope, field, gatherer->scratch, &files);
    vec_filter(&files, file, !is_excluded(gatherer, file.name));
    EACH (file, files) {
        inputs_note_generator(gatherer->arena, gatherer->declared, &file);
        if (file.product)
            file.product->lister = gatherer->target;
        if (file.product && language_is_code(file.name))
            vec_push(gatherer->arena, &gatherer->declared->generated_code, file.product);
    }
    return files;
}

static void add_sources(const SourceGatherer *gatherer)
{
    Diags *diags = gatherer->scope->diags;
    ListedFiles files = included_files(gatherer, "sources");
    vec_reserve(gatherer->arena, &gatherer->declared->inputs, files.count);
    EACH_REF (file, files) {
        Input input = {.path = file->path,
                       .name = file->name,
                       .generated = file->product != NULL,
                       .has_plain_path = file->has_plain_path};
        if (language_of(file->path, &input.language)) {
            vec_push(gatherer->arena, &gatherer->declared->inputs, input);
            gatherer->declared->languages[input.language] = true;
        } else if (file->product || file->globbed || language_is_header(file->path) ||
                   text_ends(file->path, ".rc")) {
            vec_push(gatherer->arena, gatherer->uncompiled, file->path);
        } else {
            declaration_error(diags, gatherer->scope->declaration, file->written,
                              "'%s' is not C, C++, CUDA, HIP or assembly, to judge by its name",
                              file->name);
            diag_help(diags, "objects and archives go in `objects`, and libraries in `links`");
        }
    }
}

// A member's own name may repeat, or hold anything at all, so its file is known by its position.
static void add_members(const SourceGatherer *gatherer, const ListedFile *archive)
{
    Arena *arena = gatherer->arena, mapping = {0};
    ArchiveMembers members = {0};
    Unpacking unpacking = {.path = archive->path,
                           .folder =
                               layout_object(arena, layout_object_folder(arena, gatherer->target),
                                             archive->path, ".members")};
    interpreter_watch(gatherer->scope->interpreter, archive->path);
    archive_read(&mapping, archive->path, &members, gatherer->scope->diags);
    for (size_t i = 0; i < members.count; i++) {
        const char *name =
            text_format(arena, "%s(%s)", path_base(archive->path), members.items[i].name);
        if (is_excluded(gatherer, name) ||
            object_is_extra_member(members.items[i].name, members.items[i].bytes))
            continue;
        const char *object = path_join(arena, unpacking.folder,
                                       layout_member(gatherer->scratch, i, members.items[i].name));
        vec_push(arena, &unpacking.members, object);
        vec_push(arena, &gatherer->declared->inputs,
                 (Input){.path = name, .name = name, .prebuilt = object});
    }
    if (unpacking.members.count)
        vec_push(arena, &gatherer->declared->unpackings, unpacking);
    arena_free(&mapping);
}

static void add_objects(const SourceGatherer *gatherer)
{
    const ScriptRequest *request = &gatherer->scope->interpreter->request;
    ListedFiles files = included_files(gatherer, "objects");
    EACH_REF (file, files) {
        Arena mapping = {0};
        Bytes bytes = {0};
        if (!file->product)
            file_map(&mapping, file->path, &bytes, gatherer->scope->diags);
        if (archive_detect(bytes)) {
            add_members(gatherer, file);
        } else if (file->product && platform_file_kind(file->path) == FILE_ARCHIVE) {
            declaration_error(gatherer->scope->diags, gatherer->scope->declaration, "objects",
                              "the archive '%s' is generated, so its members cannot be known yet",
                              file->name);
        } else {
            const char *object = path_shorten(
                request->build_dir, path_join(gatherer->arena, request->source_dir, file->path));
            vec_push(gatherer->arena, &gatherer->declared->inputs,
                     (Input){.path = file->path,
                             .name = file->name,
                             .generated = file->product != NULL,
                             .prebuilt = object});
        }
        arena_free(&mapping);
    }
}

void inputs_read(const CallReader *scope, Target *target, TargetSpec *declared, Strings *uncompiled)
{
    Arena scratch = {0}, *arena = scope->arena;
    GlobSet exclude = files_patterns(scope, "exclude");
    Strings candidates = {0};
    SourceGatherer gatherer = {scope, arena, &scratch, target, declared, exclude, uncompiled, NULL};
    if (exclude.literals.count || exclude.wildcards.count)
        gatherer.candidates = &candidates;
    add_sources(&gatherer);
    add_objects(&gatherer);
    ListedFiles headers = included_files(&gatherer, "headers");
    EACH_REF (header, headers)
        vec_push(arena, &target->headers, header->path);
    if (candidates.count)
        files_check_patterns(scope, "exclude", candidates);
    arena_free(&scratch);
}
