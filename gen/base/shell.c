#include "base/shell.h"

static bool is_plain(const char *word)
{
    for (const char *at = word; *(at += text_plain_length(at)); at++)
        if (!strchr("=/,:@%", *at))
            return false;
    return *word != '\0';
}

void shell_add_word(Buffer *out, const char *word)
{
    if (is_plain(word)) {
        buffer_add(out, word);
        return;
    }
    buffer_add_char(out, '\'');
    for (; *word; word++) {
        if (*word == '\'')
            buffer_add(out, "'\\''");
        else
            buffer_add_char(out, *word);
    }
    buffer_add_char(out, '\'');
}

const char *shell_join(Arena *arena, Strings words)
{
    Buffer line = {.arena = arena};
    EACH (word, words) {
        buffer_add(&line, line.size ? " " : "");
        shell_add_word(&line, word);
    }
    return buffer_text(&line);
}

#define BLANKS " \t\r\n"
#define OPERATORS ";&|()<>"

typedef struct {
    const char *text;
    char *out;    // has room for all of `text`
    char quote;   // the one that is open, or 0
    bool expands; // a shell would have put something else in place of part of a word
} ShellReader;

static const char *read_word(ShellReader *reader, const char *stops)
{
    const char *word = reader->out, *text = reader->text;
    char quote = 0;
    for (; *text && (quote || !strchr(stops, *text)); text++) {
        bool escapes =
            *text == '\\' && text[1] && (!quote || (quote == '"' && strchr("\"\\$`", text[1])));
        if (escapes) {
            *reader->out++ = *++text;
        } else if (*text == quote) {
            quote = 0;
        } else if (!quote && (*text == '"' || *text == '\'')) {
            quote = *text;
        } else {
            reader->expands |= quote != '\'' && strchr(quote ? "$`" : "$`*", *text);
            *reader->out++ = *text;
        }
    }
    *reader->out++ = '\0';
    reader->text = text;
    reader->quote = quote;
    return word;
}

bool shell_split(Arena *arena, const char *text, Strings *words)
{
    ShellReader reader = {.text = text, .out = arena_chars(arena, strlen(text) + 1)};
    while (*(reader.text += strspn(reader.text, BLANKS)))
        vec_push(arena, words, read_word(&reader, BLANKS));
    return !reader.quote;
}

// Reads up to the operator or the line end that closes it.
static ShellCommand read_command(Arena *arena, ShellReader *reader)
{
    ShellCommand command = {0};
    reader->expands = false;
    while (*(reader->text += strspn(reader->text, " \t\r")) && !strchr("\n;&|()", *reader->text)) {
        const char *arrow = reader->text + strspn(reader->text, "0123456789");
        bool redirects = *arrow == '<' || *arrow == '>';
        if (redirects)
            reader->text = arrow + strspn(arrow, "<>& ");
        const char *word = read_word(reader, BLANKS OPERATORS);
        bool is_keyword = !command.words.count &&
                          strings_contain(STRINGS("if", "then", "else", "do", "!", "{"), word);
        if (!redirects && !is_keyword)
            vec_push(arena, &command.words, word);
    }
    command.needs_shell = reader->expands || reader->quote;
    return command;
}

ShellCommands shell_split_script(Arena *arena, const char *text)
{
    ShellCommands commands = {0};
    ShellReader reader = {.text = text, .out = arena_chars(arena, strlen(text) + 1)};
    while (*(reader.text += strspn(reader.text, BLANKS ";&|()"))) {
        const char *start = reader.text;
        ShellCommand command = read_command(arena, &reader);
        if (!command.words.count)
            continue;
        command.operators = text_slice(arena, text, (size_t)(start - text));
        text = reader.text;
        vec_push(arena, &commands, command);
    }
    return commands;
}
