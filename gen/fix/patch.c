#include "fix/patch.h"

#include "base/output.h"
#include "base/path.h"
#include "base/process.h"
#include "base/scratch_folder.h"

PatchedFile *patch_open(Patch *patch, const char *path)
{
    PatchedFile *patched = map_get(&patch->by_path, path);
    if (patched)
        return patched;
    patched = NEW(patch->arena, PatchedFile);
    *patched = (PatchedFile){.path = path};
    patched->text = file_read(patch->arena, path, &patched->size, NULL);
    if (!patched->text)
        return NULL;
    map_put(patch->arena, &patch->by_path, path, patched);
    vec_push(patch->arena, &patch->files, patched);
    return patched;
}

static bool adds_line(Edit edit)
{
    return text_ends(edit.text, "\n");
}

static bool is_same(Edit a, Edit b)
{
    return a.offset == b.offset && a.length == b.length && text_equal(a.text, b.text);
}

Edits patched_edits_at(const PatchedFile *patched, size_t offset)
{
    return patched->edits && patched->edits[offset] ? *patched->edits[offset] : (Edits){0};
}

unsigned patched_line(Patch *patch, PatchedFile *patched, size_t offset)
{
    if (!patched->lines) {
        patched->lines = NEW_ARRAY(patch->arena, unsigned, patched->size + 1);
        for (size_t i = 0; i < patched->size; i++)
            patched->lines[i + 1] = patched->lines[i] + (patched->text[i] == '\n');
    }
    return patched->lines[offset] + 1;
}

const char *patched_newline(const PatchedFile *patched, size_t offset)
{
    const char *end = strchr(patched->text + offset, '\n');
    if (!end)
        end = strchr(patched->text, '\n');
    return end && end > patched->text && end[-1] == '\r' ? "\r\n" : "\n";
}

bool patch_conflicts(const PatchedFile *patched, Edit edit)
{
    Edits others = patched_edits_at(patched, edit.offset);
    return vec_any(others, other, !adds_line(edit) && !adds_line(other) && !is_same(edit, other));
}

bool patch_edit(Patch *patch, PatchedFile *patched, Edit edit)
{
    if (!patched->edits)
        patched->edits = NEW_ARRAY(patch->arena, Edits *, patched->size + 1);
    if (!patched->edits[edit.offset])
        patched->edits[edit.offset] = NEW(patch->arena, Edits);
    Edits *edits = patched->edits[edit.offset];
    EACH (other, *edits)
        if (is_same(edit, other))
            return false;
    vec_push(patch->arena, edits, edit);
    return true;
}

void patch_clear(Patch *patch)
{
    EACH (patched, patch->files)
        patched->edits = NULL;
}

static Buffer edited_text(const Patch *patch, const PatchedFile *patched)
{
    Buffer text = {.arena = patch->arena};
    buffer_reserve(&text, patched->size);
    for (size_t at = 0; at <= patched->size;) {
        Edits edits = patched_edits_at(patched, at);
        Edit change = {.text = ""};
        EACH (edit, edits)
            if (adds_line(edit))
                buffer_add(&text, edit.text);
            else
                change = edit;
        buffer_add(&text, change.text);
        buffer_add_bytes(&text, patched->text + at, !change.length && at < patched->size);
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
    EACH (patched, patch->files) {
        if (!patched->edits)
            continue;
        Buffer edited = edited_text(patch, patched);
        Buffer original = {.data = (char *)patched->text, .size = patched->size};
        Buffer from = is_undo ? edited : original, to = is_undo ? original : edited;
        if (!holds(patch, patched->path, from.data, from.size)) {
            batch_abandon(&batch);
            return diag_error(diags, IN_FILE(patched->path), "changed while it was being repaired");
        }
        batch_add(&batch, patched->path, to.data, to.size);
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
    EACH (patched, patch->files)
        if (patched->edits)
            vec_push(arena, &paths, patched->path);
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
