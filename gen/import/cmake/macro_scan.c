#include "import/cmake/macro_scan.h"

#include "base/buffer.h"

typedef struct {
    Arena *arena;
    Directives found;
    Strings conditions;
    VEC(size_t) group_starts; // for each open #if, where its names begin in `conditions`
} Scan;

static size_t name_length(const char *text)
{
    size_t length = 0;
    while (text_is_word_character(text[length]))
        length++;
    return length;
}

static const char *skip_blanks(const char *text)
{
    return text + strspn(text, " \t\r");
}

// Copies a line, joined with its continuations and without comments. Returns the next, or NULL.
static const char *read_line(const char *text, Buffer *line)
{
    line->size = 0;
    if (!*text)
        return NULL;
    bool in_string = false;
    while (*text && *text != '\n') {
        size_t plain = strcspn(text, "\n\\\"/");
        buffer_add_bytes(line, text, plain);
        text += plain;
        if (*text == '\\' && *skip_blanks(text + 1) == '\n') {
            text = skip_blanks(text + 1) + 1;
        } else if (*text == '\\' && text[1]) {
            text += 2;
        } else if (!in_string && text_starts(text, "//")) {
            text += strcspn(text, "\n");
        } else if (!in_string && text_starts(text, "/*")) {
            const char *end = strstr(text + 2, "*/");
            text = end ? end + 2 : text + strlen(text);
            buffer_add_char(line, ' ');
        } else if (*text && *text != '\n') {
            in_string ^= *text == '"';
            buffer_add_char(line, *text++);
        }
    }
    return *text ? text + 1 : text;
}

static void add_names(Arena *arena, const char *text, Strings *names)
{
    while (*text) {
        size_t length = name_length(text);
        if (length)
            vec_push(arena, names, text_slice(arena, text, length));
        text += length ? length : 1;
    }
}

// Whether a macro's only parameter is a result type: `PUBLIC(type) dllexport type __stdcall`. One
// that declares something brings a type of its own.
static bool wraps_type(Arena *arena, const char *parameters)
{
    const char *name = skip_blanks(parameters + 1);
    const char *body = skip_blanks(name + name_length(name));
    if (*body != ')' || strchr(body, '#'))
        return false;
    Strings names = {0}, declarers = STRINGS("void", "bool", "char", "int", "long", "unsigned",
                                             "float", "double", "class", "struct", "template");
    add_names(arena, body, &names);
    EACH (declarer, declarers)
        if (strings_contain(names, declarer))
            return false;
    const char *parameter = text_slice(arena, name, name_length(name));
    return strings_contain(names, parameter) && !strstr(body, text_concat(arena, "(", parameter));
}

static void add_definition(Scan *scan, const char *text)
{
    size_t length = name_length(text);
    const char *body = text + length;
    if (!length || !*skip_blanks(body) || strpbrk(body, "{;") ||
        (*body == '(' && !wraps_type(scan->arena, body)))
        return;
    Definition definition = {.name = text_slice(scan->arena, text, length)};
    definition.exports = strstr(body, "dllexport") ||
                         (strstr(body, "visibility") &&
                          (strstr(body, "\"default\"") || strstr(body, "\"protected\"")));
    add_names(scan->arena, body, &definition.body);
    vec_append(scan->arena, &definition.conditions, scan->conditions);
    vec_push(scan->arena, &scan->found.definitions, definition);
}

static void follow_directive(Scan *scan, const char *directive)
{
    const char *rest = skip_blanks(directive + name_length(directive));
    if (text_starts(directive, "if"))
        vec_push(scan->arena, &scan->group_starts, scan->conditions.count);

    if (text_starts(directive, "if") || text_starts(directive, "elif"))
        add_names(scan->arena, rest, &scan->conditions);
    else if (text_starts(directive, "endif") && scan->group_starts.count)
        scan->conditions.count = scan->group_starts.items[--scan->group_starts.count];
    else if (text_starts(directive, "define"))
        add_definition(scan, rest);
    else if (text_starts(directive, "include") && (*rest == '"' || *rest == '<'))
        vec_push(scan->arena, &scan->found.includes,
                 text_slice(scan->arena, rest + 1, strcspn(rest + 1, "\">")));
}

Directives macro_scan_directives(Arena *arena, const char *text)
{
    Arena scratch = {0};
    Scan scan = {.arena = arena};
    for (Buffer line = {.arena = &scratch}; (text = read_line(text, &line));) {
        const char *start = skip_blanks(buffer_text(&line));
        if (*start == '#')
            follow_directive(&scan, skip_blanks(start + 1));
    }
    arena_free(&scratch);
    return scan.found;
}

static void count_names(char *text, const Map *counts)
{
    while (*text) {
        size_t length = name_length(text);
        char following = text[length];
        text[length] = '\0';
        size_t *count = length ? map_get(counts, text) : NULL;
        if (count)
            (*count)++;
        text += following ? length + 1 : length;
    }
}

void macro_scan_uses(const char *text, const Map *counts)
{
    Arena scratch = {0};
    for (Buffer line = {.arena = &scratch}; (text = read_line(text, &line));)
        if (*skip_blanks(buffer_text(&line)) != '#')
            count_names(line.data, counts);
    arena_free(&scratch);
}
