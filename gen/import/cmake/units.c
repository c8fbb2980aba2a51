// The File API lists sources but not their objects, so CMake's naming is repeated here. For a
// target `t` declared in src/, under BUILD/src/CMakeFiles/t.dir/:
//
//     src/a b.c       a_b.c.o
//     lib/c.c         __/lib/c.c.o
//     BUILD/src/g.c   g.c.o
//     /opt/d.c        opt/d.c.o
//
// A name too long for the system has its leading folders replaced by their MD5 sum.
#include "base/file.h"
#include "base/folder.h"
#include "base/path.h"
#include "import/cmake/project.h"
#include "obj/object.h"
#include "source/directives.h"

enum { MD5_DIGITS = 32 };

// With EXTERNAL_OBJECT, which the File API does not show, an object may have any name.
static bool is_object(const char *path)
{
    if (platform_file_kind(path) == FILE_OBJECT)
        return true;
    Arena scratch = {0};
    Bytes bytes;
    Objects objects = {0};
    bool is_one = file_map(&scratch, path, &bytes, NULL) && object_detect(bytes) &&
                  object_parse(&scratch, path, bytes, (ReadOptions){.symbols_only = true}, &objects,
                               &(Diags){.arena = &scratch}) &&
                  objects.count == 1 && objects.items->kind == OBJECT_RELOCATABLE &&
                  !objects.items->member;
    arena_free(&scratch);
    return is_one;
}

static bool is_precompiled_header(const char *path)
{
    return text_starts(path_base(path), "cmake_pch") && strstr(path, ".dir/");
}

static const char *relative_within(Arena *arena, const char *top, const char *folder,
                                   const char *path)
{
    bool inside = path_below(top, folder) && path_below(top, path);
    return inside ? path_relative(arena, folder, path) : path;
}

// The source's paths from the target's two folders, the one that CMake prefers first.
static Strings object_stems(const Project *project, const CmakeTarget *target, const char *source)
{
    Arena *arena = project->build->arena;
    const Codemodel *top = &project->codemodel;
    const char *from_source = relative_within(arena, top->source_dir, target->source_dir, source);
    const char *from_build = relative_within(arena, top->build_dir, target->build_dir, source);
    int source_rank = path_is_absolute(from_source) ? 0 : from_source[0] == '.' ? 1 : 2;
    int build_rank = path_is_absolute(from_build) ? 0 : from_build[0] == '.' ? 1 : 2;
    bool prefers_build = build_rank != source_rank ? build_rank > source_rank
                                                   : strlen(from_build) < strlen(from_source);

    // A unity file lies in the target's own folder, which is not repeated.
    const char *own = text_format(arena, "CMakeFiles/%s.dir/", target->name);
    const char *unity = text_after(from_build, own);
    Strings ways = STRINGS(unity, prefers_build ? from_build : from_source,
                           prefers_build ? from_source : from_build,
                           path_relative(arena, target->source_dir, source));
    Strings stems = {0};
    EACH (way, ways) {
        if (!way)
            continue;
        const char *stem = text_replace(arena, way + strspn(way, "/"), "../", "__/");
        stem = text_replace(arena, text_replace(arena, stem, " ", "_"), ":", "_");
        strings_add(arena, &stems, stem);
    }
    return stems;
}

static const char *find_with_stem(Arena *arena, const char *folder, const char *stem)
{
    // Some toolchains replace the source's extension instead of adding to it.
    int whole = (int)strlen(stem), bare = whole - (int)strlen(path_extension(stem));
    for (int attempt = 0; attempt < 4; attempt++) {
        const char *path = text_format(arena, "%s/%.*s%s", folder, attempt < 2 ? whole : bare, stem,
                                       attempt % 2 ? ".obj" : ".o");
        if (file_exists(path))
            return path;
    }
    return NULL;
}

static Strings hashed_folders(Arena *arena, const char *folder)
{
    Strings found = {0};
    Folder listing = folder_list(arena, folder, NULL);
    EACH (entry, listing.entries)
        if (strspn(entry.name, "0123456789abcdef") == MD5_DIGITS)
            vec_push(arena, &found, path_join(arena, folder, entry.name));
    return found;
}

// NULL unless exactly one hashed folder holds the longest tail of the name that any does.
static const char *find_shortened(Arena *arena, Strings folders, const char *stem)
{
    for (const char *tail = strchr(stem, '/'); tail; tail = strchr(tail + 1, '/')) {
        Strings found = {0};
        EACH (folder, folders) {
            const char *path = find_with_stem(arena, folder, tail + 1);
            if (path)
                vec_push(arena, &found, path);
        }
        if (found.count)
            return found.count == 1 ? found.items[0] : NULL;
    }
    return NULL;
}

// Where the source's object is, or will be.
static const char *locate_object(const Project *project, const CmakeTarget *target, Strings hashed,
                                 const char *source)
{
    Arena *arena = project->build->arena;
    const char *folder = codemodel_object_folder(arena, &project->codemodel, target), *object;
    Strings stems = object_stems(project, target, source);
    EACH (stem, stems)
        if ((object = find_with_stem(arena, folder, stem)))
            return object;
    if ((object = find_shortened(arena, hashed, stems.items[0])))
        return object;
    return text_format(arena, "%s/%s%s", folder, stems.items[0],
                       model_rules(project->build->model)->object_suffix);
}

const Compiler *project_compiler(Project *project, const char *language)
{
    Arena *arena = project->build->arena;
    Compiler *compiler = map_get(&project->compilers, language);
    if (compiler)
        return compiler;
    compiler = NEW(arena, Compiler);
    *compiler = tree_compiler(arena, &project->tree, language);
    if (!compiler->command.count) {
        diag_error(project->build->diags,
                   IN_FILE(path_join(arena, project->tree.folder, "CMakeCache.txt")),
                   "the build names no compiler for %s", language);
        return NULL;
    }
    map_put(arena, &project->compilers, language, compiler);
    return compiler;
}

static bool find_language(const char *name, Language *language)
{
    static const char *const names[LANGUAGE_COUNT] = {[LANGUAGE_C] = "C",
                                                      [LANGUAGE_CXX] = "CXX",
                                                      [LANGUAGE_CUDA] = "CUDA",
                                                      [LANGUAGE_HIP] = "HIP",
                                                      [LANGUAGE_ASM] = "ASM"};
    for (*language = 0; *language < LANGUAGE_COUNT; (*language)++)
        if (text_equal(name, names[*language]))
            return true;
    return false;
}

// Only the compiler that made a precompiled header can read it: include its headers instead.
static Strings compile_flags(Arena *arena, const CmakeGroup *group, Strings words)
{
    Strings flags = {0};
    vec_append(arena, &flags, group->flags);
    Strings introducers = STRINGS("-Xclang", "-include", "-include-pch");
    EACH (word, words) {
        if (is_precompiled_header(word)) {
            while (flags.count && strings_contain(introducers, vec_last(flags)))
                flags.count--;
        } else if (!text_equal(word, "-Winvalid-pch")) {
            vec_push(arena, &flags, word);
        }
    }
    EACH (header, group->precompiled_headers) {
        bool enclosed = (header[0] == '<' || header[0] == '"') && header[1];
        vec_push(arena, &flags, "-include");
        vec_push(arena, &flags,
                 enclosed ? text_slice(arena, header + 1, strlen(header) - 2) : header);
    }
    return flags;
}

// Make keeps a target's flags in a file, and on some platforms its include path in another.
static int64_t time_of_flags(Arena *arena, const char *folder, const CmakeGroup *group)
{
    const char *includes = text_format(arena, "%s/includes_%s.rsp", folder, group->language);
    int64_t flags = file_stamp(path_join(arena, folder, "flags.make")).modified;
    int64_t path = file_stamp(includes).modified;
    return flags > path ? flags : path;
}

// Fills in what all the group's units share. Those in other languages, such as Fortran, get no
// Compile, and are read as if they were prebuilt.
static bool read_group(Project *project, const CmakeTarget *target, const CmakeGroup *group,
                       CompileStep *unit)
{
    Arena *arena = project->build->arena;
    unit->folder = project_work_folder(project, target);
    unit->flags_written =
        time_of_flags(arena, codemodel_object_folder(arena, &project->codemodel, target), group);
    Strings words = codemodel_words(arena, group->fragments);
    EACH (word, words)
        if (!unit->precompiled && is_precompiled_header(word) && path_is_absolute(word))
            unit->precompiled = word;
    Language language;
    if (!find_language(group->language, &language))
        return true;
    const Compiler *compiler = project_compiler(project, group->language);
    if (!compiler)
        return false;
    if (language <= LANGUAGE_CXX)
        project->build->model->platform.compiler = compiler->family;
    unit->source.compile = build_add_compile(project->build, language, compiler->command,
                                             compile_flags(arena, group, words), unit->folder);
    return true;
}

// The sources that a unity file includes; none for any other file.
static Strings unity_members(const Build *build, const char *path)
{
    Arena *arena = build->arena;
    Strings members = {0};
    if (!strstr(path, ".dir/Unity/"))
        return members;
    Includes includes = directives_read(arena, lexer_open(arena, path)).includes;
    EACH (include, includes)
        vec_push(
            arena, &members,
            build_source_path(build, path_join(arena, path_folder(arena, path), include.name)));
    return members;
}

static bool add_own_units(Project *project, const CmakeTarget *target)
{
    Arena *arena = project->build->arena;
    CompileStep *by_group = NEW_ARRAY(arena, CompileStep, target->groups.count);
    Strings hashed =
        hashed_folders(arena, codemodel_object_folder(arena, &project->codemodel, target));
    EACH_REF (source, target->sources) {
        const CmakeGroup *group = source->group;
        if (!group || is_precompiled_header(source->path) || text_equal(group->language, "RC"))
            continue;
        CompileStep *common = &by_group[group - target->groups.items];
        if (!common->folder && !read_group(project, target, group, common))
            return false;
        CompileStep unit = *common;
        unit.source.path = source->path;
        unit.source.object = locate_object(project, target, hashed, source->path);
        unit.source.generated = source->generated;
        unit.source.members = unity_members(project->build, source->path);
        if (target->is_object_library)
            unit.source.object_library = target->name;
        build_add_unit(project->build, unit);
        if (!target->is_object_library)
            build_take_object(project->build, project->images[target->index], unit.source.object);
    }
    return true;
}

bool project_add_units(Project *project)
{
    EACH (target, project->codemodel.targets)
        if (!add_own_units(project, target))
            return false;
    EACH (target, project->codemodel.targets)
        EACH_REF (source, target->sources)
            if (!source->group && is_object(source->path) && !target->is_object_library)
                build_take_object(project->build, project->images[target->index], source->path);
    return true;
}
