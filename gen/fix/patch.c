#include "fix/patch.h"

#include "base/output.h"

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

bool patch_conflicts(const Document *document, Edit edit)
{
    EACH (other, document->edits)
        if (!is_same(edit, other) && !adds_line(edit) && !adds_line(other) &&
            (edit.offset == other.offset || (edit.offset < other.offset + other.length &&
                                             other.offset < edit.offset + edit.length)))
            return true;
    return false;
}

void patch_edit(Patch *patch, Document *document, Edit edit)
{
    size_t place = 0;
    EACH (other, document->edits) {
        if (is_same(edit, other))
            return;
        place += other.offset < edit.offset || (other.offset == edit.offset && adds_line(other));
    }
    vec_push(patch->arena, &document->edits, edit);
    Edit *edits = document->edits.items;
    memmove(edits + place + 1, edits + place, (document->edits.count - 1 - place) * sizeof *edits);
    edits[place] = edit;
}

void document_render(Buffer *out, const Document *document, size_t start, size_t end)
{
    size_t done = start;
    EACH (edit, document->edits) {
        if (edit.offset < start || edit.offset >= end)
            continue;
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
