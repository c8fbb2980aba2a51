#include "import/cmake/lists.h"

#include <regex.h>

#include "base/file.h"
#include "base/folder.h"
#include "base/path.h"
#include "import/cmake/script.h"

#define INSTALL_SCRIPT "cmake_install.cmake"

typedef struct {
    const char *path;
    Script calls;
} ListsFile;

// A build folder mirrors the sources, unless add_subdirectory was told otherwise.
static const char *find_source_dir(Arena *arena, const BuildTree *tree, const char *build_dir)
{
    const char *text = file_read(arena, path_join(arena, build_dir, INSTALL_SCRIPT), NULL, NULL);
    const char *said = text ? text_after(text, "# Install script for directory: ") : NULL;
    return said ? text_until(arena, said, "\r\n")
                : path_join(arena, tree->source_dir, path_shorten(tree->home, build_dir));
}

// Best is add_library(NAME; then the only add_library(${...}; then any call that names it.
static unsigned find_line(Script calls, const CmakeTarget *target)
{
    const char *command = target->kind == KIND_EXECUTABLE ? "add_executable" : "add_library";
    unsigned computed = 0, computed_count = 0, named = 0;
    EACH (call, calls) {
        if (!call.arguments.count || strings_contain(call.arguments, "ALIAS"))
            continue;
        bool adds = text_equal(call.name, command);
        if (adds && text_equal(call.arguments.items[0], target->name))
            return call.line;
        if (adds && strstr(call.arguments.items[0], "${"))
            computed = call.line, computed_count++;
        if (!named && !text_equal(call.name, "project") &&
            strings_contain(call.arguments, target->name))
            named = call.line;
    }
    return computed_count == 1 ? computed : named;
}

Place lists_find_target(Arena *arena, const BuildTree *tree, const CmakeTarget *target,
                        Map *scripts)
{
    ListsFile **lists = (ListsFile **)map_slot(arena, scripts, target->build_dir);
    if (!*lists) {
        const char *path =
            path_join(arena, find_source_dir(arena, tree, target->build_dir), "CMakeLists.txt");
        *(*lists = NEW(arena, ListsFile)) = (ListsFile){path, script_read(arena, path)};
    }
    return (Place){(*lists)->path, find_line((*lists)->calls, target)};
}

// CMake turns each PATTERN into a REGEX, which is tried on whole paths.
typedef struct {
    regex_t regex;
    bool excludes;
} Rule;

typedef struct {
    VEC(Rule *) rules;
    bool must_match;
} Filter;

static void free_regex(void *regex)
{
    regfree(regex);
}

// Links to folders are installed as links.
static void add_filtered(Arena *arena, const Filter *filter, const char *folder, Strings *installed)
{
    Folder listing = folder_list(arena, folder, NULL);
    EACH (entry, listing.entries) {
        const char *path = path_join(arena, folder, entry.name);
        bool matches = false, is_excluded = false;
        EACH (rule, filter->rules) {
            bool fits = regexec(&rule->regex, path, 0, NULL, 0) == 0;
            matches |= fits;
            is_excluded |= fits && rule->excludes;
        }
        if (!is_excluded && entry.kind == ENTRY_FOLDER && !entry.is_link)
            add_filtered(arena, filter, path, installed);
        else if (!is_excluded && entry.kind != ENTRY_FOLDER && (matches || !filter->must_match))
            vec_push(arena, installed, path);
    }
}

// file(INSTALL DESTINATION "..." TYPE DIRECTORY FILES "/geo/api/" REGEX "/private$" EXCLUDE)
static void add_installed(Arena *arena, Strings words, Strings *installed)
{
    if (!strings_contain(words, "INSTALL") ||
        !(strings_contain(words, "FILE") || strings_contain(words, "DIRECTORY")))
        return;
    Strings paths = {0};
    Filter filter = {.must_match = strings_contain(words, "FILES_MATCHING")};
    Rule *rule = NULL;
    const char *keyword = "";
    EACH (word, words) {
        if (text_equal(keyword, "FILES") && path_is_absolute(word)) {
            vec_push(arena, &paths, path_join(arena, "/", word));
            continue;
        }
        if (text_equal(keyword, "REGEX") &&
            regcomp(&(rule = NEW(arena, Rule))->regex, word, REG_EXTENDED | REG_NOSUB) == 0) {
            arena_defer(arena, free_regex, &rule->regex);
            vec_push(arena, &filter.rules, rule);
        } else if (rule && text_equal(word, "EXCLUDE")) {
            rule->excludes = true;
        }
        keyword = word;
    }
    EACH (path, paths) {
        if (filter.rules.count)
            add_filtered(arena, &filter, path, installed);
        else
            vec_push(arena, installed, path);
    }
}

Strings lists_installed(Arena *arena, const BuildTree *tree)
{
    Arena scratch = {0};
    Strings installed = {0}, scripts = {0};
    Map seen = {0};
    vec_push(&scratch, &scripts, path_join(&scratch, tree->home, INSTALL_SCRIPT));
    for (size_t i = 0; i < scripts.count; i++) {
        Script calls = script_read(&scratch, scripts.items[i]);
        EACH (call, calls) {
            const char *first = call.arguments.count ? call.arguments.items[0] : "";
            if (text_equal(call.name, "file"))
                add_installed(arena, call.arguments, &installed);
            else if (text_equal(call.name, "include") && text_ends(first, "/" INSTALL_SCRIPT) &&
                     map_add(&scratch, &seen, first))
                vec_push(&scratch, &scripts, first);
        }
    }
    arena_free(&scratch);
    return installed;
}
