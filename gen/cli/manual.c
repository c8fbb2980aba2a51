// One outline, set in either Markdown or troff.
#include "cli/manual.h"

#include <ctype.h>

#include "base/version.h"

// What opens each kind of block. The line's text follows, then a line break.
typedef struct {
    const char *section, *command, *paragraph;
    const char *verbatim, *verbatim_end;
    const char *table, *row, *cell, *row_end;
    const char *code, *code_end;
    // The spelling of a character that the markup would otherwise read, or NULL.
    const char *(*escape)(char c, bool is_code, bool in_table);
} Markup;

static const char *escape_markdown(char c, bool is_code, bool in_table)
{
    if (c == '|' && in_table)
        return "\\|";
    if (is_code)
        return NULL;
    return c == '*' ? "\\*" : c == '<' ? "&lt;" : NULL;
}

static const char *escape_troff(char c, bool is_code, bool in_table)
{
    (void)is_code, (void)in_table;
    switch (c) {
    case '\\':
        return "\\e";
    case '-':
        return "\\-";
    case '\'':
        return "\\(aq";
    case '\n':
        return "\n\\&"; // a dot that starts a line would be a request
    default:
        return NULL;
    }
}

static const Markup MARKDOWN = {
    .section = "\n## ",
    .command = "\n### ",
    .paragraph = "\n",
    .verbatim = "\n```text\n",
    .verbatim_end = "\n```\n",
    .table = "\n| | |\n|---|---|\n",
    .row = "| ",
    .cell = " | ",
    .row_end = " |\n",
    .code = "`",
    .code_end = "`",
    .escape = escape_markdown,
};

static const Markup TROFF = {
    .section = ".SH ",
    .command = ".SS ",
    .paragraph = ".PP\n\\&",
    .verbatim = ".PP\n.EX\n\\&",
    .verbatim_end = "\n.EE\n",
    .table = "",
    .row = ".TP\n",
    .cell = "\n\\&",
    .row_end = "\n",
    .code = "\\fB",
    .code_end = "\\fR",
    .escape = escape_troff,
};

typedef struct {
    Buffer *out;
    const Markup *markup;
} Page;

typedef enum { AS_PROSE, AS_CELL, AS_VERBATIM } Setting;

// Except in verbatim text, backquotes enclose code.
static void put(Page page, const char *before, const char *text, Setting setting, const char *after)
{
    buffer_add(page.out, before);
    for (bool is_code = setting == AS_VERBATIM; *text; text++) {
        const char *spelling = page.markup->escape(*text, is_code, setting == AS_CELL);
        if (*text == '`' && setting != AS_VERBATIM) {
            is_code = !is_code;
            spelling = is_code ? page.markup->code : page.markup->code_end;
        }
        if (spelling)
            buffer_add(page.out, spelling);
        else
            buffer_add_char(page.out, *text);
    }
    buffer_add(page.out, after);
}

static void put_section(Page page, const char *title)
{
    char *heading = text_copy(page.out->arena, title);
    for (char *c = heading; *c && page.markup == &TROFF; c++)
        *c = (char)toupper((unsigned char)*c);
    put(page, page.markup->section, heading, AS_PROSE, "\n");
}

static void put_verbatim(Page page, const char *text)
{
    put(page, page.markup->verbatim, text, AS_VERBATIM, page.markup->verbatim_end);
}

// A paragraph with an indented line keeps its layout.
static void put_paragraphs(Page page, const char *text)
{
    while (*text) {
        const char *end = strstr(text, "\n\n");
        size_t length = end ? (size_t)(end - text) : strlen(text);
        const char *paragraph = text_slice(page.out->arena, text, length);
        if (*paragraph == ' ' || strstr(paragraph, "\n "))
            put_verbatim(page, paragraph);
        else
            put(page, page.markup->paragraph, paragraph, AS_PROSE, "\n");
        text += length + strspn(text + length, "\n");
    }
}

static void put_row(Page page, const char *term, const char *meaning)
{
    put(page, page.markup->row, text_format(page.out->arena, "`%s`", term), AS_CELL, "");
    put(page, page.markup->cell, meaning, AS_CELL, page.markup->row_end);
}

// The flags that `command` takes beyond those of `plainer`, which end its list.
static void put_flags(Page page, const Command *command, const Command *plainer)
{
    Arena *arena = page.out->arena;
    Flags flags = arguments_flags(arena, command);
    flags.count -= plainer ? arguments_flags(arena, plainer).count : 0;
    if (flags.count)
        buffer_add(page.out, page.markup->table);
    EACH (flag, flags) {
        const char *value = flag->choices ? flag->choices : flag->value;
        put_row(page, value ? text_format(arena, "%s %s", flag->name, value) : flag->name,
                flag->help);
    }
}

static void put_command(Page page, const Command *command)
{
    Arena *arena = page.out->arena;
    put(page, page.markup->command, text_concat(arena, "cleave ", command->name), AS_PROSE, "\n");
    put_verbatim(page, text_format(arena, "cleave %s [FLAG...]%s%s%s", command->name,
                                   command->uses_build_folder ? " [BUILD-FLAG...]" : "",
                                   command->operands ? " " : "",
                                   command->operands ? command->operands : ""));
    put_paragraphs(page, command->description);
    put_flags(page, command, &(Command){.uses_build_folder = command->uses_build_folder});
}

static void put_reference(Page page)
{
    Commands commands = arguments_commands(page.out->arena);
    put_section(page, "Overview");
    buffer_add(page.out, page.markup->table);
    EACH (command, commands)
        put_row(page, command->name, command->summary);

    put_section(page, "Flags of every command");
    put_paragraphs(page, "Flags follow the command.");
    put_flags(page, &(Command){0}, NULL);

    put_section(page, "Build flags");
    put_paragraphs(page, "The build folder remembers its options and toolchain settings, and `CC`, "
                         "`CXX`,\n`CUDACXX`, `CFLAGS`, `CXXFLAGS`, `CPPFLAGS` and `LDFLAGS` from "
                         "its first `gen`.");
    put_flags(page, &(Command){.uses_build_folder = true}, &(Command){0});

    put_section(page, "Commands");
    EACH (command, commands)
        put_command(page, command);

    put_section(page, "Environment");
    buffer_add(page.out, page.markup->table);
    put_row(page, "CLEAVE_LIBCLANG", "The libclang to read headers with");
    put_row(page, "CLICOLOR_FORCE", "Use colour even when not writing to a terminal");
    put_row(page, "DESTDIR", "The folder that `cleave install` stages its files in");
    put_row(page, "NO_COLOR", "Never use colour");
    put_row(page, "XDG_CACHE_HOME", "Where `--cmake` keeps its caches (default: `~/.cache`)");

    put_section(page, "Exit status");
    buffer_add(page.out, page.markup->table);
    put_row(page, "0", "Fine");
    put_row(page, "1", "Errors were found, a build or test failed, or no plan fits");
    put_row(page, "2", "Bad usage, a bad manifest, unreadable input or a failed write");
}

void manual_write_markdown(Buffer *out)
{
    buffer_add(out, "# Command line\n\n"
                    "<!-- Written by `make docs`, from the tables in gen/cli. -->\n\n"
                    "`cleave COMMAND --help` and `man cleave` give the same text.\n");
    put_reference((Page){out, &MARKDOWN});
}

void manual_write_man(Buffer *out)
{
    Page page = {out, &TROFF};
    buffer_add(out,
               ".TH CLEAVE 1 \"\" \"cleave " CLEAVE_VERSION "\"\n.nh\n.ad l\n.SH NAME\n"
               "cleave \\- build split shared libraries and check every symbol between them\n");
    put_section(page, "Synopsis");
    put_verbatim(page, "cleave COMMAND [FLAG...]");
    put_reference(page);
    put_section(page, "See also");
    put_paragraphs(page, "`ninja`(1). The guides and the manifest reference are installed in\n"
                         "`share/doc/cleave`.");
}
