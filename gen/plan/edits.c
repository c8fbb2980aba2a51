#include "plan/edits.h"

void edits_replace(TextEdits *edits, TextSpan span, const char *replacement)
{
    vec_push(edits->arena, &edits->list, (TextEdit){span, replacement, edits->list.count});
}

void edits_insert(TextEdits *edits, size_t at, const char *text)
{
    edits_replace(edits, (TextSpan){at, at}, text);
}

void edits_remove(TextEdits *edits, TextSpan span)
{
    const char *text = edits->text;
    TextSpan lines = {span.start, span.end + strspn(text + span.end, " \t\r")};
    while (lines.start && strchr(" \t", text[lines.start - 1]))
        lines.start--;
    bool is_alone = (!lines.start || text[lines.start - 1] == '\n') && text[lines.end++] == '\n';
    edits_replace(edits, is_alone ? lines : span, "");
}

static int compare_edits(const void *a, const void *b)
{
    const TextEdit *first = a, *second = b;
    if (first->span.start != second->span.start)
        return first->span.start < second->span.start ? -1 : 1;
    if (first->span.end != second->span.end)
        return first->span.end < second->span.end ? -1 : 1;
    return first->turn < second->turn ? -1 : 1;
}

void edits_apply(TextEdits *edits, Buffer *out)
{
    size_t done = 0;
    vec_sort(&edits->list, compare_edits);
    EACH (edit, edits->list) {
        if (edit.span.start > done)
            buffer_add_bytes(out, edits->text + done, edit.span.start - done);
        buffer_add(out, edit.replacement);
        done = edit.span.end > done ? edit.span.end : done;
    }
    buffer_add(out, edits->text + done);
}
