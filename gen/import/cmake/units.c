// The File API lists sources but not their objects, so CMake's naming is repeated here. For a
// target `t` declared in src/, under BUILD/src/CMakeFiles/t.dir/:
//
//     src/a b.c       a_b.c.o
//     lib/c.c         __/lib/c.c.o
//     BUILD/src/g.c   g.c.o
//     /opt/d.c        opt/d.c.o
//
// A name too long for the system has its leading folders replaced by their MD5 sum.
#include <dirent.h>

#include "base/file.h"
#include "base/path.h"
#include "import/cmake/import.h"

enum { MD5_DIGITS = 32 };

static bool is_object(const char *path)
{
    return text_ends(path, ".o") || text_ends(path, ".obj");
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

// The nicer of the ways to the source from the target's two folders, then the other.
static Strings object_stems(const Import *import, const CmakeTarget *target, const char *source)
{
    Arena *arena = import->arena;
    const Codemodel *top = &import->codemodel;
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
        if (!strings_contain(stems, stem))
            vec_push(arena, &stems, stem);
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
    DIR *listing = opendir(folder);
    if (!listing)
        return found;
    for (const struct dirent *entry; (entry = readdir(listing));)
        if (strspn(entry->d_name, "0123456789abcdef") == MD5_DIGITS)
            vec_push(arena, &found, path_join(arena, folder, entry->d_name));
    closedir(listing);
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

static void locate_object(const Import *import, const CmakeTarget *target, Strings hashed,
                          Unit *unit)
{
    Arena *arena = import->arena;
    const char *folder = codemodel_object_folder(arena, &import->codemodel, target);
    Strings stems = object_stems(import, target, unit->source);
    EACH (stem, stems)
        if ((unit->object = find_with_stem(arena, folder, stem)))
            return;
    if ((unit->object = find_shortened(arena, hashed, stems.items[0])))
        return;
    unit->object = text_format(arena, "%s/%s%s", folder, stems.items[0],
                               model_rules(import->model)->object_suffix);
    unit->state = UNIT_UNBUILT;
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
static void add_without_precompiled(Arena *arena, const CmakeGroup *group, Strings words,
                                    Strings *flags)
{
    Strings introducers = STRINGS("-Xclang", "-include", "-include-pch");
    EACH (word, words) {
        if (is_precompiled_header(word)) {
            while (flags->count && strings_contain(introducers, vec_last(*flags)))
                flags->count--;
        } else if (!text_equal(word, "-Winvalid-pch")) {
            vec_push(arena, flags, word);
        }
    }
    EACH (header, group->precompiled_headers) {
        bool enclosed = (header[0] == '<' || header[0] == '"') && header[1];
        vec_push(arena, flags, "-include");
        vec_push(arena, flags,
                 enclosed ? text_slice(arena, header + 1, strlen(header) - 2) : header);
    }
}

static const char *find_precompiled(Import *import, const CmakeTarget *target,
                                    const CmakeGroup *group)
{
    Strings words = {0};
    EACH (fragment, group->fragments)
        if (strstr(fragment, "cmake_pch"))
            import_words(import, target, STRINGS(fragment), &words);
    EACH (word, words)
        if (is_precompiled_header(word) && path_is_absolute(word))
            return word;
    return NULL;
}

static const Compile *add_compile(Import *import, const CmakeTarget *target,
                                  const CmakeGroup *group, Language language)
{
    Arena *arena = import->arena;
    const Compiler *compiler = import_compiler(import, group->language);
    if (!compiler)
        return NULL;
    Compile *compile = model_add_compile(arena, import->model, language);
    compile->compiler = compiler->command;
    compile->folder = import_work_folder(import, target);
    if (language <= LANGUAGE_CXX)
        import->model->platform.compiler = compiler->family;

    Strings *flags = &compile->flags, words = {0};
    if (group->sysroot)
        vec_push(arena, flags, text_concat(arena, "--sysroot=", group->sysroot));
    EACH (define, group->defines)
        vec_push(arena, flags, text_concat(arena, "-D", define));
    EACH (folder, group->include_dirs)
        vec_push(arena, flags, text_concat(arena, "-I", folder));
    EACH (folder, group->system_include_dirs) {
        vec_push(arena, flags, text_equal(compiler->family, "clang-cl") ? "-imsvc" : "-isystem");
        vec_push(arena, flags, folder);
    }
    import_words(import, target, group->fragments, &words);
    add_without_precompiled(arena, group, words, flags);
    return compile;
}

// The generator expression for one of an object library's objects, in any configuration.
static const char *select_object(const Import *import, const CmakeTarget *target,
                                 const char *object)
{
    Arena *arena = import->arena;
    const char *name =
        path_below(codemodel_object_folder(arena, &import->codemodel, target), object);
    const char *pattern = text_escape(arena, name, "\\.+*?^$|()[]");
    pattern = text_replace(arena, text_replace(arena, pattern, ">", "$<ANGLE-R>"), ",", "$<COMMA>");
    return text_format(arena, "$<FILTER:$<TARGET_OBJECTS:%s>,INCLUDE,[.]dir/%s([.]/)?%s$>",
                       target->name, *import->codemodel.configuration ? "$<CONFIG>/" : "", pattern);
}

// Objects in other languages, such as Fortran, are read as if they were prebuilt.
static bool add_own_units(Import *import, Imported *imported)
{
    Arena *arena = import->arena;
    const CmakeTarget *target = imported->declared;
    const Compile **compiles = NEW_ARRAY(arena, const Compile *, target->groups.count);
    Strings precompiled = {0}; // by group
    EACH_REF (group, target->groups)
        vec_push(arena, &precompiled, find_precompiled(import, target, group));
    Strings hashed =
        hashed_folders(arena, codemodel_object_folder(arena, &import->codemodel, target));
    EACH_REF (source, target->sources) {
        const CmakeGroup *group = source->group;
        if (!group || is_precompiled_header(source->path) || text_equal(group->language, "RC"))
            continue;
        const Compile **compile = &compiles[group - target->groups.items];
        Language language;
        if (!*compile && find_language(group->language, &language) &&
            !(*compile = add_compile(import, target, group, language)))
            return false;

        Unit *unit = NEW(arena, Unit);
        *unit = (Unit){.source = source->path,
                       .compile = *compile,
                       .group = group,
                       .precompiled = precompiled.items[group - target->groups.items],
                       .generated = source->generated};
        locate_object(import, target, hashed, unit);
        if (target->is_object_library)
            unit->listed_as = select_object(import, target, unit->object);
        vec_push(arena, &imported->units, unit);
        map_put(arena, &import->units, unit->object, unit);
    }
    return true;
}

void import_take_object(Import *import, Imported *target, const char *path)
{
    Unit *unit = map_get(&import->units, path);
    if (!unit) {
        unit = NEW(import->arena, Unit);
        *unit = (Unit){.source = path, .object = path};
        unit->state = file_exists(path) ? UNIT_FRESH : UNIT_UNBUILT;
        map_put(import->arena, &import->units, path, unit);
    }
    vec_push(import->arena, &target->units, unit);
}

bool import_units(Import *import)
{
    EACH (target, import->codemodel.targets)
        if (!add_own_units(import, &import->targets[target->index]))
            return false;
    EACH (target, import->codemodel.targets)
        EACH_REF (source, target->sources)
            if (!source->group && is_object(source->path) && !target->is_object_library)
                import_take_object(import, &import->targets[target->index], source->path);
    return true;
}
