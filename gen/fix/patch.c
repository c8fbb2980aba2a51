#include "fix/patch.h"

#include "base/output.h"
#include "base/path.h"
#include "base/process.h"
#include "base/scratch_folder.h"

PatchedFile *patch_open(Patch *patch, const char *path)
{
    PatchedFile *document = map_get(&patch->by_path, path);
    if (document)
        return document;
    document = NEW(patch->arena, PatchedFile);
    *document = (PatchedFile){.path = path};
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

Edits document_edits_at(const PatchedFile *document, size_t offset)
{
    return document->edits && document->edits[offset] ? *document->edits[offset] : (Edits){0};
}

unsigned document_line(Patch *patch, PatchedFile *document, size_t offset)
{
    if (!document->lines) {
        document->lines = NEW_ARRAY(patch->arena, unsigned, document->size + 1);
        for (size_t i = 0; i < document->size; i++)
            document->lines[i + 1] = document->lines[i] + (document->text[i] == '\n');
    }
    return document->lines[offset] + 1;
}

const char *document_newline(const PatchedFile *document, size_t offset)
{
    const char *end = strchr(document->text + offset, '\n');
    if (!end)
        end = strchr(document->text, '\n');
    return end && end > document->text && end[-1] == '\r' ? "\r\n" : "\n";
}

bool patch_conflicts(const PatchedFile *document, Edit edit)
{
    Edits others = document_edits_at(document, edit.offset);
    EACH (other, others)
        if (!adds_line(edit) && !adds_line(other) && !is_same(edit, other))
            return true;
    return false;
}

bool patch_edit(Patch *patch, PatchedFile *document, Edit edit)
{
    if (!document->edits)
        document->edits = NEW_ARRAY(patch->arena, Edits *, document->size + 1);
    if (!document->edits[edit.offset])
        document->edits[edit.offset] = NEW(patch->arena, Edits);
    Edits *edits = document->edits[edit.offset];
    EACH (other, *edits)
        if (is_same(edit, other))
            return false;
    vec_push(patch->arena, edits, edit);
    return true;
}

void patch_clear(Patch *patch)
{
    EACH (document, patch->documents)
        document->edits = NULL;
}

static Buffer edited_text(const Patch *patch, const PatchedFile *document)
{
    Buffer text = {.arena = patch->arena};
    buffer_reserve(&text, document->size);
    for (size_t at = 0; at <= document->size;) {
        Edits edits = document_edits_at(document, at);
        Edit change = {.text = ""};
        EACH (edit, edits)
            if (adds_line(edit))
                buffer_add(&text, edit.text);
            else
                change = edit;
        buffer_add(&text, change.text);
        buffer_add_bytes(&text, document->text + at, !change.length && at < document->size);
        at += change.length ? change.length : 1;
    }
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
        if (!document->edits)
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

// As git writes it: a tab ends a name that has a space, and odder names are quoted as in C.
static const char *diff_label(Arena *arena, char side, const char *path)
{
    Buffer escaped = {.arena = arena};
    for (const char *c = path; *c; c++)
        if ((unsigned char)*c < ' ' || *c == '"' || *c == '\\')
            buffer_printf(&escaped, "\\%03o", (unsigned)*c);
        else
            buffer_add_char(&escaped, *c);
    if (escaped.size > strlen(path))
        return text_format(arena, "\"%c/%s\"", side, buffer_text(&escaped));
    return text_format(arena, "%c/%s%s", side, path, strchr(path, ' ') ? "\t" : "");
}

bool patch_print(Buffer *out, const Patch *patch, const char *root, Diags *diags)
{
    Arena *arena = patch->arena;
    Strings paths = {0};
    EACH (document, patch->documents)
        if (document->edits)
            vec_push(arena, &paths, document->path);
    strings_sort_unique(&paths);
    const char *folder = scratch_folder_make(arena, NULL, diags);
    if (!folder)
        return false;
    EACH (path, paths) {
        Buffer text = edited_text(patch, map_get(&patch->by_path, path));
        const char *edited = path_join(arena, folder, "edited"), *name = path_shorten(root, path);
        Process diff = {STRINGS("diff", "-au", "--label", diff_label(arena, 'a', name), "--label",
                                diff_label(arena, 'b', name), path, edited),
                        .environment = STRINGS("LC_ALL=C"), .output = STREAM_CAPTURE};
        ProcessResult result;
        if (!output_replace(edited, text.data, text.size, diags) ||
            !process_run(arena, &diff, &result, diags))
            return false;
        if (result.status > 1)
            return diag_error(diags, IN_FILE(path), "diff could not compare it with its repair");
        buffer_add_bytes(out, result.output, result.output_size);
    }
    return true;
}
