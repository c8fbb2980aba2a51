#include "model/link_line.h"

#include <ctype.h>
#include <stddef.h>
#include <strings.h>

#include "base/file.h"
#include "base/glob.h"
#include "base/path.h"
#include "base/response_file.h"
#include "model/compile_line.h"

// How a flag is written. One dash or two will do.
typedef enum {
    ALONE,  // -name
    VALUE,  // -name VALUE, or -name=VALUE
    JOINED, // -n VALUE, or -nVALUE, with one dash
    EQUALS, // -name, or -name=VALUE
    SLASH,  // /name, in any case, with a slash or a dash
    COLON,  // /name:VALUE, likewise
} Syntax;

typedef enum {
    IGNORE, // the row says only how many words the flag takes
    SET,    // these four act on the row's field
    CLEAR,
    STORE,
    APPEND,
    APPEND_EACH,     // of a list
    APPEND_ASSIGNED, // the NAME of NAME=OTHER+1, which requires OTHER
    APPEND_PREFIXED, // the NAME of _NAME
    ALLOW_UNDEFINED,
    FORBID_UNDEFINED,
    AS_NEEDED,
    NO_AS_NEEDED,
    START_GROUP,
    END_GROUP,
    START_LIB,
    END_LIB,
    PUSH_STATE,
    POP_STATE,
    FORCE_INPUT, // the value is taken whole, or loaded, whatever the mode
    REEXPORT,
    SDK_ROOT,
    RUN_PATH, // unless the value is a file, whose symbols the link then takes
} FlagAction;

typedef struct {
    const char *names; // separated by spaces
    Syntax syntax;
    FlagAction action;
    size_t field;
    ArgumentKind kind;
    bool is_written;
    const char *values; // if set, the row is only for these
} LinkOption;

// A word, out of any wrapping.
typedef struct {
    const char *text;
    const char *wrapper; // "-Wl," or "-Xlinker" if a driver is to pass it on; else NULL
} LinkWord;

typedef struct {
    LinkLine line;
    LinkMode mode;
    Arena *arena;
    const char *folder;
    VEC(LinkWord) words;
    VEC(LinkMode) saved_modes;
    unsigned group_count, group_outside_lib;
} Parser;

#define POLICY(name) .field = offsetof(Parser, line.policy.name)
#define LINE(name) .field = offsetof(Parser, line.name)
#define MODE(name) .field = offsetof(Parser, mode.name)
#define SIDE_OUTPUT .kind = ARGUMENT_DESCRIPTION, .is_written = true

// The first row that fits is taken, so the one-letter flags that join their values come last.
static const LinkOption options[] = {
    // Inputs, and where they are sought
    {"library", VALUE, .kind = ARGUMENT_LIBRARY},
    {"framework weak_framework reexport_framework", VALUE, .kind = ARGUMENT_FRAMEWORK},
    {"reexport_library", VALUE, REEXPORT, .kind = ARGUMENT_FILE},
    {"reexport-l", JOINED, REEXPORT, .kind = ARGUMENT_LIBRARY},
    {"needed-l", JOINED, FORCE_INPUT, .kind = ARGUMENT_LIBRARY},
    {"weak-l", JOINED, .kind = ARGUMENT_LIBRARY},
    {"script weak_library bundle_loader", VALUE, .kind = ARGUMENT_FILE},
    {"force_load needed_library", VALUE, FORCE_INPUT, .kind = ARGUMENT_FILE},
    {"wholearchive", SLASH, SET, MODE(whole_archive)},
    {"wholearchive", COLON, FORCE_INPUT, .kind = ARGUMENT_FILE},
    {"def", COLON, .kind = ARGUMENT_DEF_FILE},
    {"library-path", VALUE, APPEND, LINE(search_folders)},
    {"libpath", COLON, APPEND, LINE(search_folders)},
    {"sysroot", VALUE, STORE, LINE(sysroot)},
    {"syslibroot", VALUE, .action = SDK_ROOT},
    {"nodefaultlib", SLASH, SET, POLICY(no_default_libraries)},

    // Modes
    {"whole-archive all_load", ALONE, SET, MODE(whole_archive)},
    {"no-whole-archive", ALONE, CLEAR, MODE(whole_archive)},
    {"Bstatic static dn non_shared", ALONE, SET, MODE(archives_only)},
    {"Bdynamic dy call_shared", ALONE, CLEAR, MODE(archives_only)},
    {"as-needed dead_strip_dylibs", ALONE, .action = AS_NEEDED},
    {"no-as-needed", ALONE, .action = NO_AS_NEEDED},
    {"start-group (", ALONE, .action = START_GROUP},
    {"end-group )", ALONE, .action = END_GROUP},
    {"start-lib", ALONE, START_LIB, MODE(is_member)},
    {"end-lib", ALONE, END_LIB, MODE(is_member)},
    {"push-state", ALONE, .action = PUSH_STATE},
    {"pop-state", ALONE, .action = POP_STATE},

    // Undefined symbols. GNU's `--undefined` takes a symbol, and Apple's a treatment.
    {"no-undefined", ALONE, .action = FORBID_UNDEFINED},
    {"z", JOINED, FORBID_UNDEFINED, .values = "defs"},
    {"undefined", VALUE, FORBID_UNDEFINED, .values = "error"},
    {"z", JOINED, ALLOW_UNDEFINED, .values = "undefs"},
    {"undefined", VALUE, ALLOW_UNDEFINED, .values = "dynamic_lookup suppress warning"},
    {"unresolved-symbols", VALUE, ALLOW_UNDEFINED, .values = "ignore-all ignore-in-object-files"},
    {"warn-unresolved-symbols", ALONE, .action = ALLOW_UNDEFINED},
    {"force", SLASH, .action = ALLOW_UNDEFINED},
    {"force", COLON, ALLOW_UNDEFINED, .values = "unresolved UNRESOLVED"},
    {"noinhibit-exec", ALONE, .action = ALLOW_UNDEFINED},
    {"allow-shlib-undefined", ALONE, SET, POLICY(trusts_libraries)},
    {"no-allow-shlib-undefined", ALONE, CLEAR, POLICY(trusts_libraries)},
    {"unresolved-symbols", VALUE, SET, POLICY(trusts_libraries), .values = "ignore-in-shared-libs"},
    {"fsanitize", JOINED, SET, POLICY(sanitizes)},
    {"ignore-unresolved-symbol", VALUE, APPEND, POLICY(excused)},
    {"U", VALUE, APPEND_PREFIXED, POLICY(excused)},
    {"gc-sections dead_strip", ALONE, SET, POLICY(drops_dead_code)},
    {"no-gc-sections", ALONE, CLEAR, POLICY(drops_dead_code)},
    {"flto", EQUALS, SET, POLICY(uses_lto)},
    {"fno-lto", ALONE, CLEAR, POLICY(uses_lto)},

    // Definitions
    {"undefined require-defined e entry", VALUE, APPEND, POLICY(required)},
    {"include entry", COLON, APPEND, POLICY(required)},
    {"init", VALUE, SET, POLICY(names_initializer)},
    {"municode", ALONE, SET, POLICY(starts_wide)},
    {"defsym", VALUE, APPEND_ASSIGNED, POLICY(assigned)},
    {"alternatename", COLON, APPEND_ASSIGNED, POLICY(assigned)},
    {"wrap", VALUE, APPEND, POLICY(wrapped)},
    {"allow-multiple-definition", ALONE, SET, POLICY(allows_duplicates)},
    {"z", JOINED, SET, POLICY(allows_duplicates), .values = "muldefs"},
    {"force", COLON, SET, POLICY(allows_duplicates), .values = "multiple MULTIPLE"},

    // Exports
    {"version-script", VALUE, APPEND, POLICY(version_scripts), .kind = ARGUMENT_DESCRIPTION},
    {"exclude-libs", VALUE, APPEND_EACH, POLICY(excluded), .kind = ARGUMENT_DESCRIPTION},
    {"export", COLON, APPEND, POLICY(exported)},
    {"exported_symbol", VALUE, APPEND, POLICY(exported_symbols)},
    {"unexported_symbol", VALUE, APPEND, POLICY(unexported_symbols)},
    {"exported_symbols_list", VALUE, APPEND, POLICY(exported_lists)},
    {"unexported_symbols_list", VALUE, APPEND, POLICY(unexported_lists)},
    {"export-all-symbols", ALONE, SET, POLICY(exports_all)},
    {"exclude-all-symbols", ALONE, SET, POLICY(excludes_all)},
    {"Bsymbolic", ALONE, SET, POLICY(symbolic_data)},
    {"rdynamic export-dynamic export_dynamic E", ALONE, SET, POLICY(exports_dynamic)},
    {"export-dynamic-symbol export-dynamic-symbol-list", VALUE, SET, POLICY(names_dynamic)},
    {"Bsymbolic-functions", ALONE, SET, POLICY(symbolic_functions)},
    {"dynamic-list", VALUE, APPEND, POLICY(dynamic_lists), .kind = ARGUMENT_DESCRIPTION},

    // The output
    {"z", JOINED, SET, POLICY(decides_stack), .values = "execstack noexecstack"},
    {"o output", VALUE, .kind = ARGUMENT_OUTPUT},
    {"out", COLON, .kind = ARGUMENT_OUTPUT},
    {"shared Bshareable dynamiclib dylib bundle", ALONE, SET, POLICY(is_shared)},
    {"r relocatable", ALONE, SET, POLICY(is_relocatable)},
    {"pie", ALONE, SET, POLICY(is_pie)},
    {"no-pie", ALONE, CLEAR, POLICY(is_pie)},
    {"dll", SLASH, SET, POLICY(is_shared)},
    {"soname h install_name", VALUE, STORE, LINE(soname), .kind = ARGUMENT_DESCRIPTION},
    {"rpath", VALUE, APPEND, POLICY(run_paths), .kind = ARGUMENT_DESCRIPTION},
    {"dependency-file", VALUE, STORE, LINE(depfile), SIDE_OUTPUT},
    {"out-implib Map map output-def reproduce why-extract dependency_info object_path_lto "
     "print-archive-stats print-symbol-counts",
     VALUE, SIDE_OUTPUT},
    {"time-trace", EQUALS, SIDE_OUTPUT},
    {"implib pdb map lldmap manifestfile", COLON, SIDE_OUTPUT},

    // Flags whose values must not be taken for inputs, or whose names for -l, -u or -T
    {"plugin dynamic-linker rpath-link m lto_library retain-symbols-file symbol-ordering-file "
     "order_file "
     "unresolved-symbols umbrella upward_library undefined-glob Ttext Tdata Tbss Ttext-segment "
     "include isystem isysroot MF MT hash-style sort-section "
     "compress-debug-sections "
     "thread-count fini mllvm b format",
     VALUE, .action = IGNORE},
    {"unique unwindlib undefined-version use-android-relr-tags lto-O0 lto-O1 lto-O2 lto-O3", EQUALS,
     .action = IGNORE},

    {"l", JOINED, .kind = ARGUMENT_LIBRARY},
    {"L", JOINED, APPEND, LINE(search_folders)},
    {"T", JOINED, .kind = ARGUMENT_FILE},
    {"u", JOINED, APPEND, POLICY(required)},
    {"z", JOINED, .action = IGNORE},
    {"R", JOINED, RUN_PATH, .kind = ARGUMENT_DESCRIPTION},
};

// The linker reads a response file that the driver passes on.
static void add_passed_on(Parser *parser, const char *text, const char *wrapper)
{
    Strings words = response_files_expand(parser->arena, parser->folder, STRINGS(text));
    EACH (word, words)
        vec_push(parser->arena, &parser->words,
                 (LinkWord){word, word == text ? wrapper : "-Xlinker"});
}

static void add_words(Parser *parser, Strings written)
{
    Strings words = response_files_expand(parser->arena, parser->folder, written);
    for (size_t i = 0; i < words.count; i++) {
        const char *word = words.items[i], *list = text_after(word, "-Wl,");
        if (list) {
            Strings pieces = text_split(parser->arena, list, ",");
            EACH (piece, pieces)
                add_passed_on(parser, piece, "-Wl,");
        } else if (text_equal(word, "-Xlinker") && i + 1 < words.count) {
            add_passed_on(parser, words.items[++i], word);
        } else {
            vec_push(parser->arena, &parser->words, (LinkWord){word, NULL});
        }
    }
}

// What follows whichever of `names` starts `text` as the syntax allows, or NULL.
static const char *after_name(const char *text, const char *names, Syntax syntax)
{
    for (const char *end; *names; names = end + (*end != 0)) {
        end = strchrnul(names, ' ');
        size_t length = (size_t)(end - names);
        if (syntax >= SLASH ? strncasecmp(text, names, length) != 0
                            : *text != *names || strncmp(text, names, length) != 0)
            continue;
        char next = text[length];
        bool takes_equals = syntax == VALUE || syntax == EQUALS;
        if (syntax == JOINED || (syntax == COLON ? next == ':' : !next) ||
            (takes_equals && next == '='))
            return text + length;
    }
    return NULL;
}

typedef struct {
    const LinkOption *option; // NULL for a word that is no known flag
    const char *value;
    size_t word_count;
} Match;

static Match match_option(const LinkOption *option, const char *word, const char *next)
{
    Syntax syntax = option->syntax;
    if (*word != '-' && (*word != '/' || syntax < SLASH))
        return (Match){0};
    bool is_long = word[1] == '-' && syntax != JOINED;
    const char *rest = after_name(word + 1 + is_long, option->names, syntax);
    if (!rest)
        return (Match){0};
    Match match = {option, rest + (*rest && syntax != JOINED), 1};
    if (!*rest && (syntax == VALUE || syntax == JOINED))
        match = (Match){option, next, 2};
    bool fits = match.value && (!option->values || after_name(match.value, option->values, ALONE));
    return fits ? match : (Match){0};
}

// Many flags start with -o. Unlike those, -olibx.so goes straight on to a file's name.
static bool is_joined_output(const char *word)
{
    return text_starts(word, "-o") && strpbrk(word, "./") && !strpbrk(word, ":=");
}

// A driver's -x takes a word such as `c++` or `none`. A linker's stands alone, before anything.
static bool is_language(const char *value)
{
    return islower((unsigned char)*value) && !strpbrk(value, "./");
}

static Match find_option(const char *word, const char *next)
{
    static const LinkOption output = {"o", JOINED, .kind = ARGUMENT_OUTPUT},
                            language = {"x", JOINED, .kind = ARGUMENT_LANGUAGE};
    for (size_t i = 0; i < COUNT_OF(options); i++) {
        Match match = match_option(&options[i], word, next);
        if (match.option)
            return match;
    }
    Match match = match_option(&language, word, next);
    if (match.option && is_language(match.value))
        return match;
    return is_joined_output(word) ? match_option(&output, word, next) : (Match){.word_count = 1};
}

// The compiler's table knows which of a driver's other flags take the next word. A file such as
// that of `-specs FILE` is no input, and must stay with its flag.
static Match match_driver_flag(LinkWord word, LinkWord next)
{
    if (word.wrapper || next.wrapper || !next.text || *next.text == '-')
        return (Match){.word_count = 1};
    Strings words = STRINGS(word.text, next.text);
    CompileArgument flag = compile_argument_take(&words, false);
    // What nvcc passes to its host compiler may be an input.
    if (words.count || flag.role == COMPILE_LANGUAGE || text_equal(flag.name, "-Xcompiler"))
        return (Match){.word_count = 1};
    return (Match){.value = flag.role == COMPILE_UNLISTED_INPUT ? next.text : NULL,
                   .word_count = 2};
}

static void act(Parser *parser, const LinkOption *option, LinkArgument *argument)
{
    Arena *arena = parser->arena;
    void *field = (char *)parser + option->field;
    Strings *list = field, pieces;
    const char *value = argument->value;
    FlagAction action = option->action;
    switch (action) {
    case IGNORE:
        break;
    case SET:
    case CLEAR:
        *(bool *)field = action == SET;
        break;
    case STORE:
        *(const char **)field = value;
        break;
    case APPEND:
        vec_push(arena, list, value);
        break;
    case APPEND_EACH:
        pieces = text_split(arena, value, ",:");
        vec_append(arena, list, pieces);
        break;
    case APPEND_ASSIGNED:
        vec_push(arena, list, text_until(arena, value, " ="));
        pieces = text_split(arena, value, " =+-");
        value =
            pieces.count > 1 && !isdigit((unsigned char)*pieces.items[1]) ? pieces.items[1] : NULL;
        vec_push(arena, &parser->line.policy.assigned_from, value);
        if (value)
            vec_push(arena, &parser->line.policy.required, value);
        break;
    case APPEND_PREFIXED:
        vec_push(arena, list, value + (*value == '_'));
        break;
    case ALLOW_UNDEFINED:
    case FORBID_UNDEFINED:
        parser->line.policy.allows_undefined = action == ALLOW_UNDEFINED;
        parser->line.policy.forbids_undefined = action == FORBID_UNDEFINED;
        break;
    case AS_NEEDED:
    case NO_AS_NEEDED:
        parser->mode.need = action == AS_NEEDED ? NEED_IF_USED : NEED_ALWAYS;
        break;
    case START_GROUP:
    case END_GROUP:
        parser->mode.group = action == START_GROUP ? ++parser->group_count : 0;
        break;
    case START_LIB:
        parser->group_outside_lib = parser->mode.group;
        parser->mode.group = parser->mode.group ? parser->mode.group : ++parser->group_count;
        parser->mode.is_member = true;
        break;
    case END_LIB:
        parser->mode.group = parser->group_outside_lib;
        parser->mode.is_member = false;
        break;
    case PUSH_STATE:
        vec_push(arena, &parser->saved_modes, parser->mode);
        break;
    case POP_STATE:
        if (parser->saved_modes.count)
            parser->mode = parser->saved_modes.items[--parser->saved_modes.count];
        parser->mode.group = argument->mode.group;
        break;
    case REEXPORT:
    case FORCE_INPUT:
        argument->mode.is_reexported = action == REEXPORT;
        argument->mode.whole_archive = true;
        argument->mode.need = NEED_ALWAYS;
        break;
    case RUN_PATH:
        value = path_join(arena, parser->folder, value);
        if (file_exists(value) && !file_is_folder(value))
            argument->kind = ARGUMENT_FILE;
        break;
    case SDK_ROOT:
        vec_push(arena, &parser->line.search_folders, text_concat(arena, value, "/usr/lib"));
        break;
    }
}

static bool sets_mode(const LinkOption *option)
{
    FlagAction action = option->action;
    return option->field - offsetof(Parser, mode) < sizeof(LinkMode) || action == AS_NEEDED ||
           action == NO_AS_NEEDED || action == PUSH_STATE || action == POP_STATE;
}

// In `ccache /usr/bin/cc a.o`, the driver is a file too.
static bool is_launched(const Parser *parser, const char *path)
{
    return !vec_any(parser->line.arguments, argument,
                    argument.kind != ARGUMENT_OTHER || *argument.words.items[0] == '-') &&
           file_is_executable(path);
}

// A word that is no known flag may be an input, another flag, or that one's value. An input has the
// name of one, which it must if it is still to be built, or else is there.
static ArgumentKind classify(Parser *parser, const char *word)
{
    const char *colon = strchr(word, ':');
    bool is_msvc_flag = *word == '/' && colon && colon < word + 1 + strcspn(word + 1, "/");
    if (*word == '@')
        vec_push(parser->arena, &parser->line.unread, word);
    if (*word == '-' || *word == '@' || is_msvc_flag)
        return ARGUMENT_OTHER;
    if (text_ends(word, ".def"))
        return ARGUMENT_DEF_FILE;
    if (platform_file_kind(word) != FILE_UNKNOWN)
        return ARGUMENT_FILE;
    const char *path = path_join(parser->arena, parser->folder, word);
    bool is_input = file_exists(path) && !file_is_folder(path) && !is_launched(parser, path);
    return is_input ? ARGUMENT_FILE : ARGUMENT_OTHER;
}

static void add_wrapped(Arena *arena, Strings *words, LinkWord word)
{
    bool joins = text_equal(word.wrapper, "-Wl,");
    if (word.wrapper && !joins)
        vec_push(arena, words, word.wrapper);
    vec_push(arena, words, joins ? text_concat(arena, word.wrapper, word.text) : word.text);
}

LinkLine link_line_parse_flags(Arena *arena, Strings flags, const char *folder)
{
    Parser parser = {.arena = arena, .folder = folder};
    add_words(&parser, flags);
    for (size_t i = 0; i < parser.words.count;) {
        const char *word = parser.words.items[i].text;
        LinkWord next = i + 1 < parser.words.count ? parser.words.items[i + 1] : (LinkWord){0};
        Match match = find_option(word, next.text);
        if (!match.option)
            match = match_driver_flag(parser.words.items[i], next);
        LinkArgument argument = {.value = match.value,
                                 .mode = parser.mode,
                                 .is_passed_on =
                                     parser.words.items[i].wrapper || text_starts(word, "-z")};
        if (match.option) {
            argument.kind = match.option->kind;
            argument.is_written = match.option->is_written;
            argument.sets_mode = sets_mode(match.option);
            act(&parser, match.option, &argument);
        } else if ((argument.kind = classify(&parser, word)) != ARGUMENT_OTHER) {
            argument.value = word;
        }
        // To a linker, -static is only a mode.
        parser.line.policy.is_static |=
            !parser.words.items[i].wrapper && *word == '-' &&
            strings_contain(STRINGS("-static", "--static", "-static-pie"), word);
        for (size_t end = i + match.word_count; i < end; i++)
            add_wrapped(arena, &argument.words, parser.words.items[i]);
        vec_push(arena, &parser.line.arguments, argument);
    }
    parser.line.policy.exports_dynamic |= parser.line.policy.names_dynamic;
    parser.line.policy.symbolic =
        parser.line.policy.symbolic_data || parser.line.policy.dynamic_lists.count;
    return parser.line;
}

LinkLine link_line_parse(Arena *arena, Strings command, const char *folder)
{
    if (!command.count)
        return (LinkLine){0};
    LinkLine line = link_line_parse_flags(arena, vec_from(command, 1), folder);
    line.program = command.items[0];
    return line;
}

bool link_program_is_microsoft(const char *program)
{
    return text_starts(path_base(program), "lld-link") ||
           text_equal(path_base(program), "link.exe");
}

const char *link_policy_redirect(Arena *arena, const LinkPolicy *policy, const char *name)
{
    if (!policy->wrapped.count)
        return name;
    const char *real = text_after(name, "__real_");
    if (real && strings_contain(policy->wrapped, real))
        return real;
    return strings_contain(policy->wrapped, name) ? text_concat(arena, "__wrap_", name) : name;
}
