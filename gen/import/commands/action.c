#include "import/commands/action.h"

#include <strings.h>

#include "base/file.h"
#include "base/glob.h"
#include "base/path.h"
#include "base/response_file.h"
#include "base/shell.h"
#include "model/compile_line.h"
#include "model/language.h"
#include "model/link_line.h"

typedef enum { TOOL_OTHER, TOOL_LAUNCHER, TOOL_DRIVER, TOOL_ARCHIVER, TOOL_LINKER } Tool;

// The first row that fits is taken.
static const struct {
    const char *names; // patterns, separated by spaces
    Tool tool;
    bool has_msvc_syntax;
} tools[] = {
    {"ccache sccache distcc icecc buildcache env nice time exec", TOOL_LAUNCHER, false},
    {"clang-cl cl", TOOL_DRIVER, true},
    {"*cc *CC *++ *cxx *clang icx icpx c89 c99 *fortran *flang", TOOL_DRIVER, false},
    {"ar *-ar", TOOL_ARCHIVER, false},
    {"llvm-lib lib", TOOL_ARCHIVER, true},
    {"ld ld.* ld64.* *-ld *-ld.*", TOOL_LINKER, false},
    {"lld-link", TOOL_LINKER, true},
};

// gcc-12, x86_64-w64-mingw32-g++-posix and cl.exe go by their plain names.
static const char *plain_name(Arena *arena, const char *program)
{
    char *name = text_copy(arena, path_base(program));
    Strings endings = STRINGS(".exe", "-posix", "-win32");
    EACH (ending, endings)
        if (text_ends(name, ending))
            name[strlen(name) - strlen(ending)] = '\0';
    char *dash = strrchr(name, '-');
    if (dash && !dash[1 + strspn(dash + 1, "0123456789.")])
        *dash = '\0';
    return name;
}

static Tool identify(Arena *arena, const char *program, bool *has_msvc_syntax)
{
    size_t name_length = strcspn(program, "=/");
    if (program[name_length] == '=') // NAME=VALUE
        return TOOL_LAUNCHER;
    const char *name = plain_name(arena, program);
    for (size_t row = 0; row < COUNT_OF(tools) && *name != '-'; row++) {
        Strings patterns = text_split(arena, tools[row].names, " ");
        *has_msvc_syntax = tools[row].has_msvc_syntax;
        if (vec_any(patterns, pattern, glob_match_name(pattern, name)))
            return tools[row].tool;
    }
    return TOOL_OTHER;
}

// A command's folder has its links resolved, and `pwd` in a Makefile may not. One file must have
// one name, so absolute paths have theirs resolved too.
static const char *resolve_links(Arena *arena, const char *word)
{
    if (text_starts(word, "-I/")) {
        const char *folder = file_real_path(arena, word + 2);
        return folder ? text_concat(arena, "-I", folder) : word;
    }
    const char *folder =
        path_is_absolute(word) ? file_real_path(arena, path_folder(arena, word)) : NULL;
    return folder ? path_join(arena, folder, path_base(word)) : word;
}

// False if a response file cannot be read.
static bool add_arguments(Arena *arena, Action *action, Strings written)
{
    bool is_whole = true;
    Strings words = response_files_expand(arena, action->folder, written);
    EACH (word, words) {
        // Apple's @rpath and its like are no files.
        is_whole &= *word != '@' || text_starts(word, "@rpath") || strstr(word, "_path");
        vec_push(arena, &action->arguments, resolve_links(arena, word));
    }
    return is_whole;
}

bool action_is_object(const char *path)
{
    return platform_file_kind(path) == FILE_OBJECT;
}

// A compiler driver's command, as far as it has been read.
typedef struct {
    Arena *arena;
    Action *action;
    const char *language; // from -x, or NULL
    bool only_compiles, makes_nothing, combines, lists_headers, has_linker_flags;
} Driver;

// Whether the word names a source, by -x or by its ending.
static bool find_language(const Driver *driver, const char *word, Language *language)
{
    static const char *const names[] = {[LANGUAGE_C] = "c",
                                        [LANGUAGE_CXX] = "c++",
                                        [LANGUAGE_CUDA] = "cu",
                                        [LANGUAGE_HIP] = "hip",
                                        [LANGUAGE_ASM] = "assembler"};
    if (driver->language) {
        *language = LANGUAGE_COUNT;
        for (Language each = 0; each < LANGUAGE_COUNT; each++)
            if (text_starts(driver->language, names[each]))
                *language = each;
        return true;
    }
    if (language_of(word, language)) {
        if (*language == LANGUAGE_C && strstr(path_base(driver->action->tool), "++"))
            *language = LANGUAGE_CXX;
        return true;
    }
    *language = LANGUAGE_COUNT;
    return glob_match_classes(
        STRINGS(".[fF]", ".[fF][0-9][0-9]", ".m", ".mm", ".i", ".ii", ".cppm"),
        path_extension(word));
}

static void read_operand(Driver *driver, const char *word)
{
    Action *action = driver->action;
    ActionSource source = {.word = word, .path = path_join(driver->arena, action->folder, word)};
    bool is_header = driver->language ? text_ends(driver->language, "-header")
                                      : language_is_header(word) && !text_ends(word, ".def");
    if (is_header)
        driver->makes_nothing = true;
    else if (find_language(driver, word, &source.language))
        vec_push(driver->arena, &action->sources, source);
    else
        vec_push(driver->arena, &action->inputs, source.path);
}

static void read_argument(Driver *driver, CompileArgument argument)
{
    Action *action = driver->action;
    CompileRole role = argument.role;
    if (role < COMPILE_OPERAND)
        vec_append(driver->arena, &action->flags, argument.words);
    else if (role == COMPILE_OPERAND)
        read_operand(driver, argument.value);
    else if (role == COMPILE_LANGUAGE)
        driver->language = text_equal(argument.value, "none") ? NULL : argument.value;
    else if (role == COMPILE_OUTPUT)
        action->output = path_join(driver->arena, action->folder, argument.value);
    else if (role == COMPILE_DEPFILE)
        action->depfile = path_join(driver->arena, action->folder, argument.value);
    driver->only_compiles |= role == COMPILE_ONLY;
    driver->makes_nothing |= role == COMPILE_MAKES_NOTHING;
    driver->combines |= role == COMPILE_COMBINES;
    driver->lists_headers |= role == COMPILE_LISTS_HEADERS;
    driver->has_linker_flags |= role == COMPILE_FOR_LINKER;
}

static void add_compile(const Driver *driver, ActionSource source, Actions *actions)
{
    Arena *arena = driver->arena;
    Action action = *driver->action;
    action.kind = ACTION_COMPILE;
    vec_detach(&action.sources);
    vec_push(arena, &action.sources, source);
    action.arguments = (Strings){0};
    EACH (word, driver->action->arguments)
        if (word == source.word || !vec_any(driver->action->sources, other, other.word == word))
            vec_push(arena, &action.arguments, word);
    if (!action.output)
        action.output = path_join(arena, action.folder,
                                  path_with_extension(arena, path_base(source.path),
                                                      action.has_msvc_syntax ? ".obj" : ".o"));
    if (driver->lists_headers && !action.depfile)
        action.depfile = path_with_extension(arena, action.output, ".d");
    vec_push(arena, actions, action);
}

static void read_driver(Arena *arena, Action *action, Actions *actions)
{
    Driver driver = {.arena = arena, .action = action};
    for (Strings words = action->arguments; words.count;) {
        // A file's absolute path is no flag, even in Microsoft's syntax.
        bool is_msvc = action->has_msvc_syntax &&
                       !(path_is_absolute(*words.items) && file_exists(*words.items));
        read_argument(&driver, compile_argument_take(&words, is_msvc));
    }
    bool has_inputs = action->sources.count || action->inputs.count ||
                      (action->output && driver.has_linker_flags);
    if (driver.makes_nothing || !has_inputs || text_equal(action->output, "/dev/null")) {
        action->kind = ACTION_NOTHING;
    } else if (driver.only_compiles && action->sources.count) {
        EACH (source, action->sources)
            add_compile(&driver, source, actions);
        return;
    } else if (!driver.only_compiles && !action->has_msvc_syntax) {
        // Other programs have names like a compiler's: yacc, rcc.
        bool links =
            action->sources.count || driver.has_linker_flags ||
            vec_any(action->inputs, input, action_is_object(input) || text_ends(input, ".a"));
        action->kind = !links ? ACTION_UNKNOWN : driver.combines ? ACTION_COMBINE : ACTION_LINK;
        action->tool = links ? action->tool : NULL;
        if (links && !action->output)
            action->output = path_join(arena, action->folder, "a.out");
    }
    vec_push(arena, actions, *action);
}

// `ar rcs libx.a a.o b.o`, or `lib /out:x.lib a.obj b.obj`.
static void read_archiver(Arena *arena, Action *action)
{
    const char *letters = "";
    Strings words = action->arguments;
    for (size_t i = 0; i < words.count; i++) {
        const char *word = words.items[i];
        bool is_flag =
            *word == '-' ||
            (action->has_msvc_syntax ? *word == '/' && !action_is_object(word) : !*letters);
        if (action->has_msvc_syntax && is_flag && strncasecmp(word + 1, "out:", 4) == 0)
            action->output = path_join(arena, action->folder, word + strlen("/out:"));
        else if (text_starts(word, "--"))
            i += text_equal(word, "--plugin") || text_equal(word, "--target");
        else if (is_flag)
            letters = text_concat(arena, letters, word);
        else if (!action->output && !action->has_msvc_syntax)
            action->output = path_join(arena, action->folder, word);
        else
            vec_push(arena, &action->inputs, path_join(arena, action->folder, word));
    }
    action->appends = !action->has_msvc_syntax && strchr(letters, 'q');
    action->is_thin =
        strings_contain(words, "--thin") || (!action->has_msvc_syntax && strchr(letters, 'T'));
    if (action->has_msvc_syntax)
        action->kind = action->output ? ACTION_ARCHIVE : ACTION_NOTHING;
    else if (!strpbrk(letters, "abdimM")) // these place or delete members, or read a script
        action->kind = action->output && strpbrk(letters, "rq") ? ACTION_ARCHIVE : ACTION_NOTHING;
}

static void read_linker(Arena *arena, Action *action)
{
    LinkLine line = link_line_parse_flags(arena, action->arguments, action->folder);
    EACH (argument, line.arguments) {
        if (argument.kind == ARGUMENT_OUTPUT)
            action->output = path_join(arena, action->folder, argument.value);
        else if (argument.kind == ARGUMENT_FILE)
            vec_push(arena, &action->inputs, path_join(arena, action->folder, argument.value));
    }
    action->is_bare_linker = !action->has_msvc_syntax;
    bool combines = line.policy.is_relocatable;
    if (!action->output || !action->inputs.count)
        action->kind = ACTION_NOTHING;
    else if (!combines || !vec_any(action->inputs, input, !action_is_object(input)))
        action->kind = combines ? ACTION_COMBINE : ACTION_LINK;
}

// Returns whether the command moves, copies or links to some object. So a Makefile may keep two
// kinds of object apart.
static bool read_copies(Arena *arena, Strings command, const char *folder, Actions *actions)
{
    if (command.count < 3 || !strings_contain(STRINGS("mv", "cp", "ln"), path_base(*command.items)))
        return false;
    const char *last = path_join(arena, folder, resolve_links(arena, vec_last(command)));
    bool is_symbolic = false;
    size_t before = actions->count;
    for (size_t i = 1; i + 1 < command.count; i++) {
        const char *word = resolve_links(arena, command.items[i]);
        is_symbolic |= *word == '-' && strchr(word, 's');
        if (*word == '-' || !action_is_object(word))
            continue;
        Action action = {ACTION_COMBINE, folder, .tool = *command.items};
        action.output = file_is_folder(last) ? path_join(arena, last, path_base(word)) : last;
        vec_push(arena, &action.inputs,
                 path_join(arena, is_symbolic ? path_folder(arena, action.output) : folder, word));
        vec_push(arena, &action.arguments, *action.inputs.items);
        vec_push(arena, &action.arguments, action.output);
        if (action_is_object(action.output))
            vec_push(arena, actions, action);
    }
    return actions->count > before;
}

// The tool comes first, or after launchers, or after a wrapper's `--`.
static Tool find_tool(Arena *arena, Strings *command, bool *has_msvc_syntax)
{
    bool may_start = true;
    for (; command->count; command->items++, command->count--) {
        const char *word = command->items[0];
        Tool tool = may_start ? identify(arena, word, has_msvc_syntax) : TOOL_OTHER;
        if (tool > TOOL_LAUNCHER)
            return tool;
        may_start = tool == TOOL_LAUNCHER || text_equal(word, "--");
    }
    return TOOL_OTHER;
}

bool action_is_launcher(Arena *arena, const char *program)
{
    return identify(arena, program, &(bool){false}) == TOOL_LAUNCHER;
}

bool action_names_tool(Arena *arena, Strings command)
{
    return find_tool(arena, &command, &(bool){false}) != TOOL_OTHER;
}

void actions_read(Arena *arena, Strings command, const char *folder, Actions *actions)
{
    if (read_copies(arena, command, folder, actions))
        return;
    Action action = {.folder = folder};
    Strings own = command;
    Tool tool = find_tool(arena, &own, &action.has_msvc_syntax);
    if (tool != TOOL_OTHER)
        action.tool = own.items[0];
    if (tool == TOOL_OTHER || !add_arguments(arena, &action, vec_from(own, 1)))
        tool = TOOL_OTHER;
    if (tool == TOOL_DRIVER) {
        action.has_msvc_syntax |= strings_contain(action.arguments, "--driver-mode=cl");
        read_driver(arena, &action, actions);
        return;
    }
    if (tool == TOOL_ARCHIVER)
        read_archiver(arena, &action);
    else if (tool == TOOL_LINKER)
        read_linker(arena, &action);
    vec_push(arena, actions, action);
}
