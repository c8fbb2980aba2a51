#include "fix/patch.h"

#include "base/output.h"

enum { LINE_BLOCK = 4096 };

Document *patch_open(Patch *patch, const char *path)
{
    Document *document = map_get(&patch->by_path, path);
    if (document)
        return document;
    document = NEW(patch->arena, Document);
    *document = (Document){.path = path};
    document->text = file_read(patch->arena, path, &document->size, NULL);
    if (!document->text)
        return NULL;
    map_put(patch->arena, &patch->by_path, path, document);
    vec_push(patch->arena, &patch->documents, document);
    return document;
}

static bool adds_line(Edit edit)
{
    return text_ends(edit.text, "\n");
}

static bool is_same(Edit a, Edit b)
{
    return a.offset == b.offset && a.length == b.length && text_equal(a.text, b.text);
}

size_t document_edits_before(const Document *document, size_t offset)
{
    size_t low = 0, high = document->edits.count;
    while (low < high) {
        size_t middle = (low + high) / 2;
        if (document->edits.items[middle].offset < offset)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

unsigned document_line(Patch *patch, Document *document, size_t offset)
{
    size_t block = offset / LINE_BLOCK;
    if (!document->block_lines.count)
        vec_push(patch->arena, &document->block_lines, 1);
    while (document->block_lines.count <= block) {
        const char *text = document->text + (document->block_lines.count - 1) * LINE_BLOCK;
        unsigned line =
            vec_last(document->block_lines) + (unsigned)text_count_newlines(text, LINE_BLOCK);
        vec_push(patch->arena, &document->block_lines, line);
    }
    return document->block_lines.items[block] +
           (unsigned)text_count_newlines(document->text + block * LINE_BLOCK, offset % LINE_BLOCK);
}

const char *document_newline(const Document *document, size_t offset)
{
    const char *end = strchr(document->text + offset, '\n');
    if (!end)
        end = strchr(document->text, '\n');
    return end && end > document->text && end[-1] == '\r' ? "\r\n" : "\n";
}

bool patch_conflicts(const Document *document, Edit edit)
{
    // Since none overlap, only the last that starts earlier can reach this far.
    size_t i = document_edits_before(document, edit.offset + (edit.length ? edit.length : 1));
    while (i-- > 0 && !adds_line(edit)) {
        Edit other = document->edits.items[i];
        if (!adds_line(other))
            return !is_same(edit, other) &&
                   (other.offset >= edit.offset || edit.offset < other.offset + other.length);
    }
    return false;
}

void patch_edit(Patch *patch, Document *document, Edit edit)
{
    size_t place = document_edits_before(document, edit.offset);
    for (size_t i = place, end = document_edits_before(document, edit.offset + 1); i < end; i++) {
        if (is_same(edit, document->edits.items[i]))
            return;
        place += adds_line(document->edits.items[i]);
    }
    vec_push(patch->arena, &document->edits, edit);
    Edit *edits = document->edits.items;
    memmove(edits + place + 1, edits + place, (document->edits.count - 1 - place) * sizeof *edits);
    edits[place] = edit;
}

void document_render(Buffer *out, const Document *document, size_t start, size_t end)
{
    size_t done = start;
    size_t last = document_edits_before(document, end);
    for (size_t i = document_edits_before(document, start); i < last; i++) {
        Edit edit = document->edits.items[i];
        buffer_add_bytes(out, document->text + done, edit.offset - done);
        buffer_add(out, edit.text);
        done = edit.offset + edit.length;
    }
    buffer_add_bytes(out, document->text + done, end - done);
}

static Buffer edited_text(const Patch *patch, const Document *document)
{
    Buffer text = {.arena = patch->arena};
    document_render(&text, document, 0, document->size);
    text.data = buffer_text(&text);
    return text;
}

static bool holds(const Patch *patch, const char *path, const char *text, size_t size)
{
    size_t found_size = 0;
    const char *found = file_read(patch->arena, path, &found_size, NULL);
    return found && found_size == size && memcmp(found, text, size) == 0;
}

// Never overwrites what someone has saved meanwhile.
static bool replace_all(const Patch *patch, bool is_undo, Diags *diags)
{
    Batch batch = {.arena = patch->arena, .diags = diags, .durable = true};
    EACH (document, patch->documents) {
        if (!document->edits.count)
            continue;
        Buffer edited = edited_text(patch, document);
        Buffer original = {.data = (char *)document->text, .size = document->size};
        Buffer from = is_undo ? edited : original, to = is_undo ? original : edited;
        if (!holds(patch, document->path, from.data, from.size)) {
            batch_abandon(&batch);
            return diag_error(diags, IN_FILE(document->path),
                              "changed while it was being repaired");
        }
        batch_add(&batch, document->path, to.data, to.size);
    }
    return batch_commit(&batch);
}

bool patch_write(const Patch *patch, Diags *diags)
{
    return replace_all(patch, false, diags);
}

bool patch_undo(const Patch *patch, Diags *diags)
{
    return replace_all(patch, true, diags);
}
