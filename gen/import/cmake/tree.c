#include "import/cmake/tree.h"

#include "base/file.h"
#include "base/folder.h"
#include "base/glob.h"
#include "base/path.h"
#include "base/process.h"
#include "base/progress.h"
#include "base/shell.h"
#include "import/cmake/script.h"
#include "import/commands/action.h"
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
    const char *home = tree->home = tree_variable(tree, "CMAKE_CACHEFILE_DIR");
    const char *generator = tree_variable(tree, "CMAKE_GENERATOR");
    tree->source_dir = tree_variable(tree, "CMAKE_HOME_DIRECTORY");
    if (!*home || !*generator || !*tree->source_dir)
        return diag_error(diags, IN_FILE(path), "this is not a whole CMake cache");
    if (!text_equal(file_real_path(arena, home), tree->folder)) {
        diag_error(diags, IN_FILE(path), "this build was made in %s, and its paths lead there",
                   home);
        diag_help(diags, "configure and build it again where it is now");
        return false;
    }
    tree->uses_ninja = strstr(generator, "Ninja") != NULL;
    tree->has_configurations = strstr(generator, "Multi-Config") != NULL;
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

// The value in `set(CMAKE_<subject>_<name> "value")`, or "".
static const char *detected(Arena *arena, Script script, const char *subject, const char *name)
{
    Strings values = script_values(script, text_format(arena, "CMAKE_%s_%s", subject, name));
    return values.count ? values.items[0] : "";
}

static void add_tools(Arena *arena, BuildTree *tree, Script script, const char *language)
{
    const char *family = "gcc", *program = detected(arena, script, language, "COMPILER");
    if (text_equal(detected(arena, script, language, "COMPILER_FRONTEND_VARIANT"), "MSVC")) {
        family = "clang-cl";
        map_put(arena, &tree->tools, tree_variable(tree, "CMAKE_LINKER"), (void *)family);
    } else if (strstr(detected(arena, script, language, "COMPILER_ID"), "Clang")) {
        family = "clang";
    }
    // With CC="ccache gcc", CMake takes ccache for the compiler and gcc for its argument.
    Strings words = text_split(arena, detected(arena, script, language, "COMPILER_ARG1"), " ");
    Strings tools =
        STRINGS(action_is_launcher(arena, program) && words.count ? words.items[0] : program,
                detected(arena, script, language, "HOST_LINK_LAUNCHER"));
    EACH (tool, tools)
        if (*tool && !text_equal(map_get(&tree->tools, tool), "clang") &&
            !text_equal(map_get(&tree->tools, tool), "clang-cl"))
            map_put(arena, &tree->tools, tool, (void *)family);
}

static Platform read_platform(Arena *arena, Script script)
{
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

// It is in CMakeFiles/3.25.1, where the version may have a suffix that the cache leaves out.
static void read_detected(Arena *arena, BuildTree *tree)
{
    const char *files = path_join(arena, tree->folder, "CMakeFiles"), *folder = files;
    const char *version =
        text_format(arena, "%s.%s.%s", tree_variable(tree, "CMAKE_CACHE_MAJOR_VERSION"),
                    tree_variable(tree, "CMAKE_CACHE_MINOR_VERSION"),
                    tree_variable(tree, "CMAKE_CACHE_PATCH_VERSION"));
    Folder listing = folder_list(arena, files, NULL);
    EACH (entry, listing.entries)
        if (folder == files && text_starts(entry.name, version))
            folder = path_join(arena, files, entry.name);
    tree->platform =
        read_platform(arena, script_read(arena, path_join(arena, folder, "CMakeSystem.cmake")));
    listing = folder_list(arena, folder, NULL);
    EACH (entry, listing.entries)
        if (glob_match_name("CMake*Compiler.cmake", entry.name))
            add_tools(arena, tree, script_read(arena, path_join(arena, folder, entry.name)),
                      text_slice(arena, entry.name + strlen("CMake"),
                                 strlen(entry.name) - strlen("CMakeCompiler.cmake")));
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
    read_detected(arena, tree);
    return check_cache(arena, tree, path, diags);
}

static const char *cmake_program(const BuildTree *tree)
{
    const char *own = tree_variable(tree, "CMAKE_COMMAND");
    return file_exists(own) ? own : "cmake";
}

bool tree_verify_globs(Arena *arena, const BuildTree *tree)
{
    const char *script = path_join(arena, tree->home, "CMakeFiles/VerifyGlobs.cmake");
    return !file_exists(script) ||
           process_output(arena, STRINGS(cmake_program(tree), "-P", script), tree->home);
}

bool tree_reconfigure(Arena *arena, const BuildTree *tree, Diags *diags)
{
    // The folder is named as CMake knows it: another spelling would change every command.
    Process cmake = {.command = STRINGS(cmake_program(tree), tree->home),
                     .input = "",
                     .output = STREAM_DISCARD,
                     .errors = STREAM_CAPTURE};
    ProcessResult result;
    Progress *progress = progress_start("Having CMake generate the build again");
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

static ToolCall call_from(Arena *arena, Strings words, size_t start, const char *family)
{
    ToolCall call = {.family = family};
    do
        vec_push(arena, &call.tool, words.items[start++]);
    while (start < words.count && text_starts(words.items[start], "--target="));
    call.arguments = vec_from(words, start);
    return call;
}

// Any launcher may come first, so the tool is known by its name. But a project may set another
// compiler after CMake has detected one.
ToolCall tree_find_call(Arena *arena, const BuildTree *tree, const char *script)
{
    ToolCall guess = {0};
    ShellCommands commands = shell_split_script(arena, script);
    EACH (command, commands) {
        Strings words = command.words;
        for (size_t i = 0; i < words.count; i++)
            if (map_get(&tree->tools, words.items[i]))
                return call_from(arena, words, i, map_get(&tree->tools, words.items[i]));
        size_t start = words.count > 1 && action_is_launcher(arena, words.items[0]);
        if (strings_contain(words, "-o"))
            guess = call_from(arena, words, start,
                              strstr(path_base(words.items[start]), "clang") ? "clang" : "gcc");
    }
    return guess;
}
