#include "import/cmake/tree.h"

#include "base/file.h"
#include "base/path.h"
#include "base/process.h"
#include "base/progress.h"
#include "base/shell.h"
#include "import/commands/commands.h"

// A variable is a line NAME:TYPE=VALUE.
static void read_cache(Arena *arena, const char *text, Map *cache)
{
    Strings lines = text_split(arena, text, "\r\n");
    EACH (line, lines) {
        const char *type = strchr(line, ':'), *value = type ? strchr(type, '=') : NULL;
        if (value && line[0] != '#' && line[0] != '/')
            map_put(arena, cache, text_slice(arena, line, (size_t)(type - line)),
                    text_copy(arena, value + 1));
    }
}

const char *tree_variable(const BuildTree *tree, const char *name)
{
    const char *value = map_get(&tree->cache, name);
    return value ? value : "";
}

static bool check_cache(Arena *arena, BuildTree *tree, const char *path, Diags *diags)
{
    const char *home = tree_variable(tree, "CMAKE_CACHEFILE_DIR");
    const char *generator = tree_variable(tree, "CMAKE_GENERATOR");
    if (!*home || !*generator)
        return diag_error(diags, IN_FILE(path), "this is not a whole CMake cache");
    if (!text_equal(file_real_path(arena, home), tree->folder)) {
        diag_error(diags, IN_FILE(path), "this build was made in %s, and its paths lead there",
                   home);
        diag_help(diags, "configure and build it again where it is now");
        return false;
    }
    tree->uses_ninja = strstr(generator, "Ninja") != NULL;
    if (!tree->uses_ninja && !text_ends(generator, "Makefiles")) {
        diag_error(diags, IN_FILE(path), "the %s generator is not supported", generator);
        diag_help(diags, "configure with `-G Ninja` or `-G \"Unix Makefiles\"`");
        return false;
    }
    if (text_equal(tree_variable(tree, "CMAKE_INTERMEDIATE_DIR_STRATEGY"), "SHORT")) {
        diag_error(diags, IN_FILE(path), "objects with shortened names cannot be found");
        diag_help(diags, "configure with -DCMAKE_INTERMEDIATE_DIR_STRATEGY=FULL, and build again");
        return false;
    }
    return true;
}

bool tree_open(Arena *arena, const char *folder, BuildTree *tree, Diags *diags)
{
    *tree = (BuildTree){.folder = file_real_path(arena, folder)};
    if (!tree->folder)
        return diag_errno(diags, folder, "open the CMake build folder");
    const char *path = path_join(arena, folder, "CMakeCache.txt");
    if (!file_exists(path)) {
        diag_error(diags, IN_FILE(folder), "not a CMake build folder: it has no CMakeCache.txt");
        if (file_exists(path_join(arena, folder, "CMakeLists.txt")))
            diag_help(diags, "this is the source folder; name the one given to `cmake -B`");
        else if (commands_advise(arena, folder))
            diag_help(diags, "%s", commands_advise(arena, folder));
        return false;
    }
    const char *text = file_read(arena, path, NULL, diags);
    if (!text)
        return false;
    read_cache(arena, text, &tree->cache);
    return check_cache(arena, tree, path, diags);
}

bool tree_reconfigure(Arena *arena, const BuildTree *tree, Diags *diags)
{
    // The folder is named as CMake knows it: another spelling would change every command.
    const char *own = tree_variable(tree, "CMAKE_COMMAND");
    const char *home = tree_variable(tree, "CMAKE_CACHEFILE_DIR");
    Process cmake = {.command = STRINGS(file_exists(own) ? own : "cmake", home),
                     .input = "",
                     .output = STREAM_DISCARD,
                     .errors = STREAM_CAPTURE};
    ProcessResult result;
    Progress *progress = progress_start("Asking CMake to describe the build");
    bool ran = process_run(arena, &cmake, &result, diags);
    progress_finish(progress);
    if (!ran)
        return false;
    if (result.status == 0)
        return true;
    diag_error(diags, IN_FILE(tree->folder), "CMake could not configure this build");
    Strings lines = text_split(arena, result.errors, "\n");
    EACH (line, lines)
        diag_note(diags, "%s", line);
    return false;
}

static const char *read_detected(Arena *arena, const BuildTree *tree, const char *subject)
{
    const char *path = text_format(arena, "%s/CMakeFiles/%s/CMake%s.cmake", tree->folder,
                                   tree->cmake_version, subject);
    const char *script = file_read(arena, path, NULL, NULL);
    return script ? script : "";
}

// The value in `set(CMAKE_<subject>_<name> "value")`, or "".
static const char *detected(Arena *arena, const char *script, const char *subject, const char *name)
{
    const char *opening = text_format(arena, "set(CMAKE_%s_%s \"", subject, name);
    const char *value = strstr(script, opening);
    if (!value)
        return "";
    value += strlen(opening);
    return text_until(arena, value, "\"\n");
}

static bool is_launcher(const char *program)
{
    return strings_contain(STRINGS("ccache", "sccache", "distcc", "icecc", "buildcache"),
                           path_base(program));
}

static Strings host_linker(Arena *arena, const char *script, const char *language)
{
    Strings command = {0};
    const char *program = detected(arena, script, language, "HOST_LINK_LAUNCHER");
    if (!*program)
        return command;
    vec_push(arena, &command, program);
    Strings folders =
        text_split(arena, detected(arena, script, language, "HOST_IMPLICIT_LINK_DIRECTORIES"), ";");
    EACH (folder, folders)
        vec_push(arena, &command, text_concat(arena, "-L", folder));
    return command;
}

Compiler tree_compiler(Arena *arena, const BuildTree *tree, const char *language)
{
    const char *script = read_detected(arena, tree, text_concat(arena, language, "Compiler"));
    const char *program = detected(arena, script, language, "COMPILER");
    if (!*program)
        program = tree_variable(tree, text_format(arena, "CMAKE_%s_COMPILER", language));

    // With CC="ccache gcc", CMake takes ccache for the compiler and gcc for its argument.
    Strings words = {0};
    if (*program)
        vec_push(arena, &words, program);
    shell_split(arena, detected(arena, script, language, "COMPILER_ARG1"), &words);
    Compiler compiler = {.family = "gcc", .host_linker = host_linker(arena, script, language)};
    EACH (word, words)
        if (compiler.command.count || !is_launcher(word) || words.count == 1)
            vec_push(arena, &compiler.command, word);

    if (text_equal(detected(arena, script, language, "COMPILER_FRONTEND_VARIANT"), "MSVC")) {
        compiler.family = "clang-cl";
        vec_push(arena, &compiler.host_linker, tree_variable(tree, "CMAKE_LINKER"));
    } else if (strstr(detected(arena, script, language, "COMPILER_ID"), "Clang")) {
        compiler.family = "clang";
    }
    const char *triple = map_get(&tree->triples, language);
    if (triple && !text_equal(compiler.family, "gcc"))
        vec_push(arena, &compiler.command, text_concat(arena, "--target=", triple));
    return compiler;
}

Platform tree_platform(Arena *arena, const BuildTree *tree)
{
    const char *script = read_detected(arena, tree, "System");
    const char *system = detected(arena, script, "SYSTEM", "NAME");
    const char *arch = detected(arena, script, "SYSTEM", "PROCESSOR");
    if (strings_contain(STRINGS("", "AMD64", "amd64", "x64"), arch))
        arch = "x86_64";
    else if (strings_contain(STRINGS("arm64", "ARM64"), arch))
        arch = "aarch64";

    if (text_starts(system, "Windows") || text_equal(system, "CYGWIN"))
        return (Platform){.os = "windows", .arch = arch, .format = FORMAT_COFF};
    if (strings_contain(STRINGS("Darwin", "iOS", "tvOS", "watchOS"), system))
        return (Platform){.os = "macos", .arch = arch, .format = FORMAT_MACHO};
    return (Platform){.os = "linux", .arch = arch, .format = FORMAT_ELF};
}
