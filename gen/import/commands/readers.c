#include "base/file.h"
#include "base/path.h"
#include "base/shell.h"
#include "import/commands/commands.h"
#include "import/commands/project.h"
#include "import/ninja.h"

#define RECORD_HELP                                                                             \
    "record a clean build with `cleave record -o FILE -- BUILD_COMMAND`, then use `--commands " \
    "FILE`"

// The flag or command for the build that lies in the folder, or NULL.
static const char *advise_on_folder(Arena *arena, const char *folder)
{
    static const struct {
        const char *file, *flag, *advice;
    } signs[] = {
        {"CMakeCache.txt", "--cmake", NULL},
        {"build.ninja", "--ninja", NULL},
        {"CMakeLists.txt", NULL,
         "for CMake, use `--cmake BUILD_DIR`, with the folder given to `cmake -B`"},
        {"meson.build", NULL,
         "for Meson, use `--ninja BUILD_DIR`, with the folder given to `meson setup`"},
        {".gn", NULL, "for GN, use `--ninja BUILD_DIR`, with the folder given to `gn gen`"},
        {"Makefile", NULL, RECORD_HELP},
        {"configure", NULL, RECORD_HELP},
    };
    for (size_t i = 0; i < COUNT_OF(signs); i++)
        if (file_exists(path_join(arena, folder, signs[i].file)))
            return signs[i].flag ? text_format(arena, "use `%s`",
                                               shell_join(arena, STRINGS(signs[i].flag, folder)))
                                 : signs[i].advice;
    return NULL;
}

const char *commands_advise(Arena *arena, const char *path)
{
    if (file_is_folder(path))
        return advise_on_folder(arena, path);
    const char *advice = advise_on_folder(arena, path_folder(arena, path));
    if (text_ends(path, ".json") && !(advice && text_starts(advice, "use ")))
        return text_format(arena, "for a file from `cleave record`, use `%s`",
                           shell_join(arena, STRINGS("--commands", path)));
    return advice;
}

static bool refuse(const Build *build, const char *advice)
{
    diag_help(build->diags, "%s", advice ? advice : RECORD_HELP);
    return false;
}

bool commands_read_ninja(Build *build)
{
    Arena *arena = build->arena;
    build->build_dir = file_real_path(arena, build->name);
    if (!build->build_dir)
        return diag_errno(build->diags, build->name, "open the build folder");
    build->ninja = "ninja";
    build->ninja_manifest = "build.ninja";
    if (!file_exists(path_join(arena, build->build_dir, build->ninja_manifest))) {
        diag_error(build->diags, IN_FILE(build->name),
                   "not a Ninja build folder: it has no build.ninja");
        return refuse(build, commands_advise(arena, build->name));
    }
    Strings command = STRINGS(build->ninja, "-C", build->name, "-k", "0");
    vec_append(arena, &build->command, command);
    Ninja ninja = {arena, build->ninja, build->build_dir, build->ninja_manifest};
    const char *text = ninja_commands(&ninja, build->diags);
    Database database = {0};
    if (!text || !database_parse(arena, path_join(arena, build->name, ninja.manifest), text,
                                 &database, build->diags))
        return false;
    return project_assemble(build, database, RECORD_HELP);
}

bool commands_read_recorded(Build *build)
{
    Arena *arena = build->arena;
    if (file_is_folder(build->name)) {
        diag_error(build->diags, IN_FILE(build->name),
                   "this is a folder, and --commands takes a file");
        return refuse(build, advise_on_folder(arena, build->name));
    }
    const char *advice = advise_on_folder(arena, path_folder(arena, build->name));
    const char *text = file_read_text(arena, build->name, NULL, build->diags);
    Database database = {0};
    if (!text || !database_parse(arena, build->name, text, &database, build->diags))
        return refuse(build, advice);
    Strings command = STRINGS("cleave", "record", "-o", build->name, "--", "make", "-k");
    vec_append(arena, &build->command, command);
    if (!project_assemble(build, database, advice ? advice : RECORD_HELP))
        return false;
    vec_push(arena, &build->model->other_inputs, file_real_path(arena, build->name));
    return true;
}
