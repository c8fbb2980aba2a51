#include "source/embedded_files.h"

#include "base/file.h"
#include "base/map.h"
#include "base/path.h"
#include "base/process.h"
#include "model/compile_line.h"
#include "source/lexer.h"

// A directive whose file is named by a macro's argument: `.incbin "fonts/\name\().ttf"`.
typedef struct {
    const char *before, *after;
    bool is_assembly;
} Pattern;

typedef struct {
    Arena *arena;
    Strings folders; // absolute
    Strings files, texts;
    Map seen; // a set of the files
    VEC(Pattern) patterns;
} FileFinder;

static bool has_include_directive(const char *text)
{
    for (const char *at = text; (at = strstr(at, ".include"));) {
        at += strlen(".include");
        if (*at && strchr(" \t\"\\", *at))
            return true;
    }
    return false;
}

bool embedded_files_are_mentioned(const char *path)
{
    Arena scratch = {0};
    const char *text = file_read(&scratch, path, NULL, NULL);
    bool is_mentioned =
        text && (strstr(text, "incbin") || strstr(text, "INCBIN") || has_include_directive(text));
    arena_free(&scratch);
    return is_mentioned;
}

static void scan(FileFinder *finder, const char *text);

// Assemblers search in different orders, so every file of that name counts.
static void add_files(FileFinder *finder, const char *name, bool is_assembly)
{
    Arena *arena = finder->arena;
    EACH (folder, finder->folders) {
        const char *path = path_join(arena, folder, name);
        if (!file_exists(path) || file_is_special(path) || !map_add(arena, &finder->seen, path))
            continue;
        vec_push(arena, &finder->files, path);
        const char *text = is_assembly ? file_read(arena, path, NULL, NULL) : NULL;
        if (text)
            scan(finder, text);
    }
}

static void read_operand(FileFinder *finder, const char *at, bool is_assembly)
{
    Arena *arena = finder->arena;
    at += strspn(at, " \t");
    const char *name =
        *at == '"' ? text_until(arena, at + 1, "\"\n") : text_until(arena, at, " \t\r\n,;");
    const char *rest = strchr(name, '\\');
    if (!rest) {
        add_files(finder, name, is_assembly);
        return;
    }
    do
        rest++;
    while (text_is_word_character(*rest));
    vec_push(arena, &finder->patterns,
             (Pattern){text_until(arena, name, "\\"), text_replace(arena, rest, "\\()", ""),
                       is_assembly});
}

static void scan(FileFinder *finder, const char *text)
{
    vec_push(finder->arena, &finder->texts, text);
    for (const char *at = text; (at = strcasestr(at, ".inc")); at++) {
        if (strncasecmp(at, ".incbin", strlen(".incbin")) == 0)
            read_operand(finder, at + strlen(".incbin"), false);
        else if (strncasecmp(at, ".include", strlen(".include")) == 0)
            read_operand(finder, at + strlen(".include"), true);
    }
}

// Any word or string may be the argument.
static void try_arguments(FileFinder *finder, const char *text)
{
    Arena *arena = finder->arena;
    Strings arguments = text_split(arena, text, " \t\r\n\",;=");
    Strings quoted = text_split(arena, text, "\"\n");
    vec_append(arena, &arguments, quoted);
    strings_sort_unique(&arguments);
    for (size_t i = 0; i < finder->patterns.count; i++) {
        Pattern pattern = finder->patterns.items[i];
        EACH (argument, arguments)
            add_files(finder, text_format(arena, "%s%s%s", pattern.before, argument, pattern.after),
                      pattern.is_assembly);
    }
}

static void add_literal(Buffer *out, Token token, bool is_raw)
{
    const char *end = token.text + token.length - 1;
    for (const char *at = memchr(token.text, '"', token.length); at && ++at < end;) {
        bool is_escape = *at == '\\' && !is_raw;
        at += is_escape;
        buffer_add_char(out, is_escape && *at == 'n' ? '\n' : is_escape && *at == 't' ? '\t' : *at);
    }
}

// What the strings of C code hold, with neighbours joined. Inline assembly is among them.
static const char *strings_in(Arena *arena, const char *code)
{
    Buffer out = {.arena = arena};
    Lexer lexer = {.text = code, .size = strlen(code)};
    for (Token token; (token = lexer_next_code(&lexer)).kind != TOKEN_END;) {
        const char *quote =
            token.kind == TOKEN_LITERAL ? memchr(token.text, '"', token.length) : NULL;
        if (quote)
            add_literal(&out, token, quote > code && quote[-1] == 'R');
        else if (out.size && out.data[out.size - 1] != '\n')
            buffer_add_char(&out, '\n');
    }
    return buffer_text(&out);
}

// The driver hands its own -I to the assembler, besides any in `-Wa,-I,DIR` or after -Xassembler.
static Strings search_folders(Arena *arena, const Compile *compile)
{
    CompileArguments arguments = compile_arguments(arena, compile, COMPILE_FOR_ASSEMBLER);
    Strings folders = {0};
    vec_push(arena, &folders, compile->folder);
    vec_append(arena, &folders, compile_folders(arena, compile, arguments, COMPILE_FOLDER));
    return folders;
}

Strings embedded_files_find(Arena *arena, const Compile *compile, const char *source)
{
    FileFinder finder = {arena, search_folders(arena, compile), .files = {0}};
    const char *text = process_output(arena, compile_command(arena, compile, STRINGS("-E", source)),
                                      compile->folder);
    if (!text || !*text) // as for a `.s` file, which is not preprocessed
        text = file_read(arena, path_join(arena, compile->folder, source), NULL, NULL);
    if (text)
        scan(&finder, compile->language == LANGUAGE_ASM ? text : strings_in(arena, text));
    for (size_t i = 0; finder.patterns.count && i < finder.texts.count; i++)
        try_arguments(&finder, finder.texts.items[i]);
    return finder.files;
}
