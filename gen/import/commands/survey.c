// Commands do not say where the project's sources start, or which headers it installs. CMake, Meson
// and Automake do; for other builds the source folder is found from the paths.
#include "base/file.h"
#include "base/path.h"
#include "import/cmake/cmake.h"
#include "import/commands/project.h"
#include "model/compile_line.h"

// The deepest folder that holds both. `folder` may be NULL.
static const char *widen(Arena *arena, const char *folder, const char *other)
{
    while (folder && !path_below(folder, other))
        folder = path_folder(arena, folder);
    return folder ? folder : other;
}

static bool holds_any(Arena *arena, const char *folder, Strings names)
{
    return vec_any(names, name, file_exists(path_join(arena, folder, name)));
}

// A build may compile a few files of the system's, such as /usr/src/googletest.
static bool is_foreign(const Build *build, const char *path)
{
    Strings system = STRINGS("/usr", "/opt");
    return vec_any(system, top, path_below(top, path) && !path_below(top, build->build_dir));
}

// The answer lies between the folder of all the sources and the folder of all that the commands
// name: where some file marks the top of a project, or else the highest with a build file.
static const char *find_source_dir(const CommandProject *project)
{
    const Build *build = project->build;
    Arena *arena = build->arena;
    const char *outside = NULL, *ceiling = build->build_dir;
    EACH (action, project->actions) {
        EACH (source, action.sources)
            if (!path_below(build->build_dir, source.path) && !is_foreign(build, source.path))
                outside = widen(arena, outside, path_folder(arena, source.path));
        for (Strings flags = action.flags; flags.count;) {
            CompileArgument flag = compile_argument_take(&flags, action.has_msvc_syntax);
            if (flag.role == COMPILE_FOLDER && text_starts(flag.value, ".."))
                ceiling = widen(arena, ceiling, path_join(arena, action.folder, flag.value));
        }
    }
    const char *floor = outside ? outside : build->build_dir, *best = floor;
    ceiling = widen(arena, ceiling, floor);
    if (!build->ninja) // `make` may have done nothing at the top but descend
        ceiling = widen(arena, ceiling, path_folder(arena, file_real_path(arena, build->name)));
    if (text_equal(path_base(floor), "src") || text_equal(path_base(floor), "lib"))
        ceiling = widen(arena, ceiling, best = path_folder(arena, floor));
    for (const char *folder = floor;; folder = path_folder(arena, folder)) {
        if (holds_any(arena, folder, STRINGS(OVERRIDES_FILE, ".gn", "configure", ".git")))
            return folder;
        if (holds_any(
                arena, folder,
                STRINGS("Makefile", "GNUmakefile", "makefile", "CMakeLists.txt", "build.ninja")))
            best = widen(arena, best, folder);
        if (text_equal(folder, ceiling))
            return best;
    }
}

// The path that follows `opening` in a file of the build folder, or NULL.
static const char *find_setting(const Build *build, const char *file, const char *opening,
                                const char *stops)
{
    const char *text =
        file_read(build->arena, path_join(build->arena, build->build_dir, file), NULL, NULL);
    const char *found = text ? strstr(text, opening) : NULL;
    if (!found)
        return NULL;
    found += strlen(opening);
    return path_join(build->arena, build->build_dir, text_until(build->arena, found, stops));
}

// Make may have run only in a subfolder of CMake's. NULL if the build is not CMake's.
static const char *find_cmake_folder(const CommandProject *project)
{
    Arena *arena = project->build->arena;
    if (!vec_any(project->actions, action, strstr(action.output, "/CMakeFiles/")))
        return NULL;
    const char *top = project->build->build_dir;
    for (; !file_exists(path_join(arena, top, "CMakeCache.txt")); top = path_folder(arena, top))
        if (project->build->ninja || text_equal(top, "/"))
            return NULL;
    return top;
}

static bool ask_generator(CommandProject *project)
{
    Build *build = project->build;
    const char *cmake_folder = find_cmake_folder(project);
    if (cmake_folder) {
        build->build_dir = cmake_folder;
        project->build_file = "CMakeLists.txt";
        return cmake_survey(build);
    }
    if (!build->ninja)
        project->build_file = automake_survey(project) ? "Makefile.am" : "Makefile";
    else if (!meson_survey(project) &&
             file_exists(path_join(build->arena, build->build_dir, "args.gn")) &&
             (build->source_dir = find_setting(build, "build.ninja", " --root=", " \n")))
        project->build_file = "BUILD.gn";
    return true;
}

bool project_survey(CommandProject *project)
{
    Build *build = project->build;
    if (!build->ninja)
        EACH (action, project->actions)
            build->build_dir = widen(build->arena, build->build_dir, action.folder);
    if (!file_is_folder(build->build_dir)) {
        diag_error(build->diags, IN_FILE(build->name), "its commands ran in %s, which is gone",
                   build->build_dir);
        diag_help(build->diags, "delete it, and run `cleave record` on a clean build");
        return false;
    }
    if (!ask_generator(project))
        return false;
    if (!build->source_dir)
        build->source_dir = find_source_dir(project);
    const char *real = file_real_path(build->arena, build->source_dir);
    build->source_dir = real ? real : build->source_dir;
    EACH_REF (path, build->installed)
        *path = build_resolve(build, *path);
    // A build in the source tree has all of it for its folder.
    if (!build->ninja && path_below(build->source_dir, build->build_dir) &&
        vec_any(project->actions, action,
                action.sources.count && path_below(action.folder, action.sources.items->path)) &&
        !file_exists(path_join(build->arena, build->build_dir, "config.status")))
        build->build_dir = build->source_dir;
    return true;
}

// The build folder mirrors the source tree, so this is the nearest one above where the link runs.
// Ninja runs all in one folder, so there the search starts from the first object.
const char *project_declaring_file(const CommandProject *project, const Action *action)
{
    const Build *build = project->build;
    Arena *arena = build->arena;
    const Declared *declared = map_get(&project->declared, action->output);
    if (declared || !project->build_file)
        return declared && declared->file ? build_resolve(build, declared->file) : NULL;
    const char *start =
        build->ninja && action->inputs.count ? action->inputs.items[0] : action->folder;
    const char *inner = path_shorten(build->build_dir, start);
    if (text_equal(project->build_file, "BUILD.gn") && text_starts(inner, "obj/"))
        inner += strlen("obj/");
    for (const char *folder = path_join(arena, build->source_dir, inner);
         path_below(build->source_dir, folder); folder = path_folder(arena, folder)) {
        const char *file = path_join(arena, folder, project->build_file);
        if (file_exists(file))
            return file;
        if (text_equal(folder, "/"))
            break;
    }
    return NULL;
}
