#include "base/file.h"
#include "base/path.h"
#include "import/cmake/origins.h"
#include "import/cmake/project.h"
#include "model/language.h"
#include "source/directives.h"

static bool is_precompiled_header(const char *path)
{
    return text_starts(path_base(path), "cmake_pch") && strstr(path, ".dir/");
}

static bool find_language(const char *name, Language *language)
{
    for (*language = 0; *language < LANGUAGE_COUNT; (*language)++)
        if (strcasecmp(name, language_key(*language)) == 0)
            return true;
    return false;
}

// CMake puts what names the source and the outputs after all other flags.
static Strings leading_flags(Strings words)
{
    for (size_t i = 0; i < words.count; i++) {
        const char *word = words.items[i], *next = i + 1 < words.count ? words.items[i + 1] : "";
        if (strings_contain(STRINGS("-c", "-dc", "-o", "/showIncludes"), word) ||
            text_starts(word, "/Fo") || text_starts(word, "-clang:-MD") ||
            (text_equal(word, "-MD") && text_equal(next, "-MT")))
            words.count = i;
    }
    return words;
}

// Only the compiler that made a precompiled header can read it: include its headers instead.
static Strings portable_flags(Arena *arena, Strings words, CompileStep *unit)
{
    Strings flags = {0}, introducers = STRINGS("-Xclang", "-include", "-include-pch");
    const char *header = NULL;
    EACH (word, words) {
        if (is_precompiled_header(word)) {
            while (flags.count && strings_contain(introducers, vec_last(flags)))
                flags.count--;
            header = text_starts(word, "/FI") ? word + strlen("/FI") : word;
            if (text_starts(word, "/Fp")) // Microsoft's is made beside an object
                unit->precompiled =
                    path_with_extension(arena, path_join(arena, "/", word + strlen("/Fp")), ".obj");
            else if (text_ends(word, ".pch"))
                unit->precompiled = word;
        } else if (flags.count && text_equal(vec_last(flags), "--options-file")) {
            vec_last(flags) = text_concat(arena, "@", word);
        } else if (!text_equal(word, "-Winvalid-pch")) {
            vec_push(arena, &flags, word);
        }
    }
    if (!header)
        return flags;
    if (!unit->precompiled)
        unit->precompiled = text_concat(arena, header, ".gch");
    Includes includes = directives_read(arena, lexer_open(arena, header)).includes;
    EACH (include, includes) {
        vec_push(arena, &flags, text_ends(unit->precompiled, ".obj") ? "-FI" : "-include");
        vec_push(arena, &flags, include.name);
    }
    return flags;
}

// Make keeps a target's flags in a file, and on some platforms its include path in another.
static int64_t time_of_flags(Arena *arena, const char *folder, const char *language)
{
    const char *includes = text_format(arena, "%s/includes_%s.rsp", folder, language);
    int64_t flags = file_stamp(path_join(arena, folder, "flags.make")).modified;
    int64_t path = file_stamp(includes).modified;
    return flags > path ? flags : path;
}

// What all the units that compile like this one share. Those in other languages, such as Fortran,
// get no Compile, and are read as if they were prebuilt.
static CompileStep *read_command(Project *project, const CmakeTarget *target, CmakeCompile compile)
{
    Arena *arena = project->build->arena;
    CompileStep *unit = NEW(arena, CompileStep);
    unit->folder = project_work_folder(project, target);
    unit->flags_written = time_of_flags(arena, target->folder, compile.language);
    Language language;
    if (!find_language(compile.language, &language))
        return unit;
    ToolCall call = tree_find_call(arena, &project->tree, compile.script);
    if (!call.tool.count) {
        diag_error(project->build->diags, IN_FILE(compile.source), "no command compiles this");
        return NULL;
    }
    if (language <= LANGUAGE_CXX)
        project->build->model->platform.compiler = call.family;
    Strings flags = portable_flags(arena, leading_flags(call.arguments), unit);
    unit->source.compile =
        build_add_compile(project->build, language, call.tool, flags, unit->folder);
    return unit;
}

static const char *flags_key(Arena *arena, const Project *project, CmakeCompile compile)
{
    Arena scratch = {0};
    Strings flags =
        leading_flags(tree_find_call(&scratch, &project->tree, compile.script).arguments);
    const char *key = text_concat(arena, compile.language, strings_join(&scratch, flags, "\n"));
    arena_free(&scratch);
    return key;
}

// The generator expression for one of an object library's objects, in any configuration.
static const char *object_expression(const Project *project, const CmakeTarget *library,
                                     const char *object)
{
    Arena *arena = project->build->arena;
    const char *configuration = project->generated.configuration;
    // The object is CMakeFiles/LIBRARY.dir/NAME, or CMakeFiles/LIBRARY.dir/CONFIGURATION/NAME.
    const char *folder = path_join(arena, library->folder, configuration ? configuration : ".");
    const char *name = path_relative(arena, folder, object);
    const char *pattern = text_escape(arena, name, "\\.+*?^$|()[]");
    pattern = text_replace(arena, text_replace(arena, pattern, ">", "$<ANGLE-R>"), ",", "$<COMMA>");
    return text_format(arena, "$<FILTER:$<TARGET_OBJECTS:%s>,INCLUDE,[.]dir/%s([.]/)?%s$>",
                       library->name, configuration ? "$<CONFIG>/" : "", pattern);
}

static bool add_units(Project *project, const CmakeTarget *target, Arena *scratch)
{
    Build *build = project->build;
    Map alike = {0};
    EACH (compile, target->compiles) {
        if (is_precompiled_header(compile.source) || text_equal(compile.language, "RC")) {
            map_add(build->arena, &project->skipped, compile.object);
            continue;
        }
        void **common = map_slot(scratch, &alike, flags_key(scratch, project, compile));
        if (!*common && !(*common = read_command(project, target, compile)))
            return false;
        CompileStep unit = *(CompileStep *)*common;
        unit.source.path = compile.source;
        unit.source.object = compile.object;
        unit.source.generated = map_get(&project->generated.made, compile.source) != NULL;
        unit.imported.members = origins_of_unity(build->arena, compile.source);
        EACH_REF (member, unit.imported.members)
            *member = build_source_path(build, *member);
        unit.imported.listed_as =
            target->file ? NULL : object_expression(project, target, compile.object);
        build_add_unit(build, unit);
    }
    return true;
}

bool project_add_units(Project *project)
{
    bool is_sound = true;
    EACH (target, project->generated.targets) {
        Arena scratch = {0};
        is_sound = is_sound && add_units(project, target, &scratch);
        arena_free(&scratch);
    }
    return is_sound;
}
