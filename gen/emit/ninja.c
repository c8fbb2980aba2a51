#include "emit/ninja.h"

#include "base/shell.h"

#define SPECIAL_IN_PATHS "$ :"

static inline void add_escaped(Buffer *out, const char *text, const char *special)
{
    for (;;) {
        size_t run = strcspn(text, special);
        buffer_add_bytes(out, text, run);
        if (!text[run])
            return;
        buffer_add_char(out, '$');
        buffer_add_char(out, text[run]);
        text += run + 1;
    }
}

void ninja_path(Buffer *out, const char *path)
{
    buffer_add_char(out, ' ');
    add_escaped(out, path, SPECIAL_IN_PATHS);
}

Bytes ninja_escaped_path(Arena *arena, const char *path)
{
    Buffer out = {.arena = arena};
    add_escaped(&out, path, SPECIAL_IN_PATHS);
    return buffer_bytes(&out);
}

void ninja_text(Buffer *out, const char *text)
{
    add_escaped(out, text, "$");
}

static void add_quoted(Buffer *out, const char *word)
{
    shell_add_word(out, text_replace(out->arena, word, "$", "$$"));
}

void ninja_words(Buffer *out, Strings words)
{
    EACH (word, words) {
        buffer_add_char(out, ' ');
        add_quoted(out, word);
    }
}

// Ninja quotes $in and $out itself, and the shell joins what stands side by side.
void ninja_pattern_words(Buffer *out, Strings words)
{
    static const struct {
        const char *marker, *variable;
    } SLOTS[] = {{"{in}", "${in}"}, {"{out}", "${out}"}, {"{depfile}", "${out}.d"}};
    EACH (word, words) {
        const char *variable = "";
        for (size_t i = 0; i < COUNT_OF(SLOTS); i++) {
            if (text_ends(word, SLOTS[i].marker)) {
                word = text_slice(out->arena, word, strlen(word) - strlen(SLOTS[i].marker));
                variable = SLOTS[i].variable;
            }
        }
        buffer_add_char(out, ' ');
        if (*word || !*variable)
            add_quoted(out, word);
        buffer_add(out, variable);
    }
}

static inline void add_group(Buffer *out, const char *separator, Strings paths)
{
    if (paths.count)
        buffer_add(out, separator);
    EACH (path, paths)
        ninja_path(out, path);
}

void ninja_edge(Buffer *out, const NinjaEdge *edge)
{
    add_group(out, "build", edge->outputs);
    add_group(out, " |", edge->implicit_outputs);
    buffer_add(out, ": ");
    buffer_add(out, edge->rule);
    buffer_add_bytes(out, edge->first_inputs.data, edge->first_inputs.size);
    add_group(out, "", edge->inputs);
    add_group(out, " |", edge->implicit_inputs);
    add_group(out, " ||", edge->order_only);
    buffer_add_char(out, '\n');
}

void ninja_bind(Buffer *out, const char *name, Strings words)
{
    if (!words.count)
        return;
    buffer_add(out, "  ");
    buffer_add(out, name);
    buffer_add(out, " =");
    ninja_words(out, words);
    buffer_add_char(out, '\n');
}
