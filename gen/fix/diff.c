// The edits are known, so nothing is compared: each lies within one line of the old text.
#include "base/path.h"
#include "fix/patch.h"

enum { CONTEXT_LINES = 3 };

typedef struct {
    const char *old;
    size_t old_size;
    Buffer new; // empty unless the line is edited
} Line;

typedef VEC(Line) Lines;

static size_t line_length(const char *text, size_t size)
{
    const char *end = memchr(text, '\n', size);
    return end ? (size_t)(end - text) + 1 : size;
}

static Lines split_lines(Arena *arena, const Document *document)
{
    Lines lines = {0};
    size_t next_edit = 0;
    for (size_t start = 0, end; start < document->size; start = end) {
        end = start + line_length(document->text + start, document->size - start);
        Line line = {document->text + start, end - start, {.arena = arena}};
        if (next_edit < document->edits.count && document->edits.items[next_edit].offset < end)
            document_render(&line.new, document, start, end);
        while (next_edit < document->edits.count && document->edits.items[next_edit].offset < end)
            next_edit++;
        vec_push(arena, &lines, line);
    }
    return lines;
}

// Returns how many lines `text` has.
static size_t add_lines(Buffer *out, char sign, const char *text, size_t size)
{
    size_t count = 0;
    for (size_t at = 0, length; at < size; at += length, count++) {
        length = line_length(text + at, size - at);
        buffer_add_char(out, sign);
        buffer_add_bytes(out, text + at, length);
        if (text[at + length - 1] != '\n')
            buffer_add(out, "\n\\ No newline at end of file\n");
    }
    return count;
}

// Returns how many lines it becomes.
static size_t add_change(Buffer *out, const Line *line)
{
    const Buffer *new = &line->new;
    size_t added = new->size > line->old_size ? new->size - line->old_size : 0;
    bool is_kept = !new->size || (added && new->data[added - 1] == '\n' &&
                                  memcmp(new->data + added, line->old, line->old_size) == 0);
    if (is_kept) {
        size_t count = add_lines(out, '+', new->data, added);
        return count + add_lines(out, ' ', line->old, line->old_size);
    }
    add_lines(out, '-', line->old, line->old_size);
    return add_lines(out, '+', new->data, new->size);
}

static void add_hunks(Arena *arena, Buffer *out, Lines lines)
{
    size_t added = 0;
    for (size_t first = 0; first < lines.count; first++) {
        if (!lines.items[first].new.size)
            continue;
        size_t last = first;
        for (size_t i = first; i < lines.count && i <= last + 2 * (size_t)CONTEXT_LINES + 1; i++)
            if (lines.items[i].new.size)
                last = i;
        size_t start = first > CONTEXT_LINES ? first - CONTEXT_LINES : 0;
        size_t end = last + CONTEXT_LINES < lines.count ? last + CONTEXT_LINES + 1 : lines.count;
        Buffer body = {.arena = arena};
        size_t count = 0;
        for (size_t i = start; i < end; i++)
            count += add_change(&body, &lines.items[i]);
        buffer_printf(out, "@@ -%zu,%zu +%zu,%zu @@\n", start + 1, end - start, start + 1 + added,
                      count);
        buffer_add_bytes(out, body.data, body.size);
        added += count - (end - start);
        first = last;
    }
}

// As git writes it: a tab ends a name that has a space, and odder names are quoted as in C.
static void add_file_line(Buffer *out, const char *label, char side, const char *path)
{
    bool is_plain = true;
    for (const char *c = path; *c; c++)
        is_plain &= (unsigned char)*c >= ' ' && *c != '"' && *c != '\\';
    buffer_printf(out, "%s %s%c/", label, is_plain ? "" : "\"", side);
    for (const char *c = path; *c; c++)
        if ((unsigned char)*c < ' ' || *c == '"' || *c == '\\')
            buffer_printf(out, "\\%03o", (unsigned)*c);
        else
            buffer_add_char(out, *c);
    buffer_add(out, !is_plain ? "\"\n" : strchr(path, ' ') ? "\t\n" : "\n");
}

static int by_path(const void *a, const void *b)
{
    return strcmp((*(Document *const *)a)->path, (*(Document *const *)b)->path);
}

void patch_print(Buffer *out, const Patch *patch, const char *root)
{
    Arena scratch = {0};
    VEC(Document *) changed = {0};
    EACH (document, patch->documents)
        if (document->edits.count)
            vec_push(&scratch, &changed, document);
    vec_sort(&changed, by_path);
    EACH (document, changed) {
        add_file_line(out, "---", 'a', path_shorten(root, document->path));
        add_file_line(out, "+++", 'b', path_shorten(root, document->path));
        add_hunks(&scratch, out, split_lines(&scratch, document));
    }
    arena_free(&scratch);
}
