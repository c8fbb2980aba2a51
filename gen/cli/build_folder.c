#include "cli/build_folder.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/file.h>
#include <unistd.h>

#include "base/file.h"
#include "base/path.h"
#include "base/shell.h"
#include "cli/arguments.h"
#include "model/layout.h"

#define PASS_VARIABLE "CLEAVE_LOCKED"
#define TROUBLE_MARK LAYOUT_PRIVATE "/trouble"

static bool has_manifest(Arena *arena, const char *folder)
{
    return file_exists(path_join(arena, folder, LAYOUT_MANIFEST));
}

static bool check_is_usable(Invocation *invocation, const char *path)
{
    Arena *arena = invocation->arena;
    if (file_exists(path_join(arena, path, LAYOUT_PRIVATE)))
        return true;
    if (!has_manifest(arena, ".")) {
        diag_error(invocation->diags, IN_FILE(LAYOUT_MANIFEST), "there is no manifest in %s",
                   file_real_path(arena, "."));
        diag_help(invocation->diags,
                  file_exists("CMakeLists.txt")
                      ? "for a CMake project, run `cleave check --cmake BUILD_DIR`"
                      : "name the project's folder with -C, or start one with `cleave init`");
        return false;
    }
    const char *real = file_real_path(arena, path);
    if (real && path_below(real, file_real_path(arena, ".")))
        diag_error(invocation->diags, IN_FILE(path),
                   "the build folder must not hold the project itself");
    else if (file_exists(path_join(arena, path, LAYOUT_NINJA)) ||
             file_exists(path_join(arena, path, "CMakeCache.txt")))
        diag_error(invocation->diags, IN_FILE(path), "this folder holds another tool's build");
    else
        return true;
    diag_help(invocation->diags, "choose another with -B");
    return false;
}

static bool take_lock(Invocation *invocation, BuildFolder *folder)
{
    folder->lock = -1;
    if (text_equal(getenv(PASS_VARIABLE), folder->build_dir))
        return true;
    const char *path = path_join(invocation->arena, folder->build_dir, LAYOUT_LOCK);
    folder->lock = open(path, O_RDWR | O_CREAT | O_CLOEXEC, 0666);
    if (folder->lock < 0)
        return diag_errno(invocation->diags, path, "write");
    // A file system that has no locks is no reason to stop.
    if (flock(folder->lock, LOCK_EX | LOCK_NB) == 0 || errno != EWOULDBLOCK)
        return true;
    fprintf(stderr, "cleave: waiting for another command to finish in %s\n", folder->build_dir);
    return flock(folder->lock, LOCK_EX) == 0 || diag_errno(invocation->diags, path, "lock");
}

// A project that was moved or copied took its build folder along, if that was inside it.
static const char *remembered_project(Arena *arena, const BuildFolder *folder)
{
    const char *source = settings_get(folder->settings.general, "source");
    const char *build = settings_get(folder->settings.general, "build");
    if (!source || !build)
        return NULL;
    if (path_below(source, build)) {
        const char *carried =
            path_join(arena, folder->build_dir, path_relative(arena, build, source));
        if (has_manifest(arena, carried))
            return carried;
    }
    return has_manifest(arena, source) ? file_real_path(arena, source) : NULL;
}

static bool find_project(Invocation *invocation, BuildFolder *folder)
{
    Arena *arena = invocation->arena;
    const char *here = has_manifest(arena, ".") ? file_real_path(arena, ".") : NULL;
    const char *remembered = remembered_project(arena, folder);
    folder->source_dir = remembered ? remembered : here;
    if (!folder->source_dir)
        return diag_error(invocation->diags, IN_FILE(folder->build_dir),
                          "cannot find this build folder's " LAYOUT_MANIFEST);
    if (here && !text_equal(here, folder->source_dir)) {
        diag_error(invocation->diags, IN_FILE(folder->build_dir),
                   "this build folder belongs to the project in %s", remembered);
        diag_help(invocation->diags, "choose another with -B");
        return false;
    }
    if (strpbrk(folder->source_dir, "|\r\n") || strpbrk(folder->build_dir, "|\r\n"))
        return diag_error(invocation->diags, IN_FILE(folder->build_dir),
                          "Ninja cannot name a path that holds a '|' or a line break");
    return true;
}

// A value that becomes words of a command.
static bool check_words(Invocation *invocation, const char *name, const char *value)
{
    if (shell_split(invocation->arena, value, &(Strings){0}) && !strpbrk(value, "\r\n"))
        return true;
    return diag_error(invocation->diags, NOWHERE, "%s has an open quote or a line break: %s", name,
                      value);
}

static bool remember_variables(Invocation *invocation, Settings *settings)
{
    Strings names = STRINGS("CC", "CXX", "CUDACXX", "CFLAGS", "CXXFLAGS", "CPPFLAGS", "LDFLAGS");
    EACH (name, names) {
        const char *value = getenv(name);
        if (!value || !value[strspn(value, " \t")])
            continue;
        if (!check_words(invocation, name, value))
            return false;
        settings_put(invocation->arena, &settings->variables, name, value);
    }
    return true;
}

static bool apply_flags(Invocation *invocation, BuildFolder *folder)
{
    Arena *arena = invocation->arena;
    Settings *settings = &folder->settings;
    for (const Flag *const *flag =
             FLAGS(&flag_toolchain, &flag_buildtype, &flag_linker, &flag_launcher);
         *flag; flag++) {
        const char *value = flag_value(invocation, *flag);
        if (!value)
            continue;
        if (*flag == &flag_launcher && !check_words(invocation, flag_launcher.name, value))
            return false;
        if (*flag == &flag_toolchain && text_ends(value, ".lua"))
            value = path_shorten(folder->source_dir,
                                 path_join(arena, file_real_path(arena, "."), value));
        settings_put(arena, &settings->general, text_after((*flag)->name, "--"), value);
    }
    Strings defines = flag_values(invocation, &flag_define);
    EACH (define, defines) {
        const char *equals = strchr(define, '=');
        if (!equals || equals == define) {
            command_misused(invocation, "-D takes NAME=VALUE, not '%s'", define);
            return false;
        }
        settings_put(arena, &settings->defines,
                     text_slice(arena, define, (size_t)(equals - define)), equals + 1)
            ->fresh = true;
    }
    return true;
}

bool build_folder_open(Invocation *invocation, const char *path, BuildFolder *folder)
{
    Arena *arena = invocation->arena;
    Diags *diags = invocation->diags;
    *folder = (BuildFolder){.lock = -1};
    if (!check_is_usable(invocation, path) ||
        !file_make_folders(text_concat(arena, path, "/" LAYOUT_PRIVATE), diags))
        return false;
    folder->build_dir = file_real_path(arena, path);
    if (!folder->build_dir)
        return diag_errno(diags, path, "use this folder");
    if (!take_lock(invocation, folder))
        return false;

    Settings *settings = &folder->settings;
    const char *settings_path = path_join(arena, folder->build_dir, LAYOUT_SETTINGS);
    bool is_first = !file_exists(settings_path);
    const char *stored = is_first ? NULL : file_read_text(arena, settings_path, NULL, diags);
    if (is_first ? !remember_variables(invocation, settings)
                 : !stored || !settings_parse(arena, stored, settings_path, settings, diags))
        return false;
    if (!find_project(invocation, folder) || !apply_flags(invocation, folder))
        return false;
    settings_put(arena, &settings->general, "source", folder->source_dir);
    settings_put(arena, &settings->general, "build", folder->build_dir);
    EACH (variable, settings->watched)
        settings_watch(arena, settings, variable.name);
    folder->settings_changed = !text_equal(stored, settings_format(arena, settings));
    return true;
}

void build_folder_unlock(BuildFolder *folder)
{
    if (folder->lock >= 0)
        close(folder->lock);
    folder->lock = -1;
}

const char *build_folder_pass(Arena *arena, const BuildFolder *folder)
{
    return text_concat(arena, PASS_VARIABLE "=", folder->build_dir);
}

void build_folder_mark_trouble(void)
{
    Arena arena = {0};
    const char *folder = getenv(PASS_VARIABLE);
    int mark =
        folder ? open(path_join(&arena, folder, TROUBLE_MARK), O_WRONLY | O_CREAT | O_CLOEXEC, 0666)
               : -1;
    if (mark >= 0)
        close(mark);
    arena_free(&arena);
}

bool build_folder_take_trouble(Arena *arena, const BuildFolder *folder)
{
    return unlink(path_join(arena, folder->build_dir, TROUBLE_MARK)) == 0;
}
