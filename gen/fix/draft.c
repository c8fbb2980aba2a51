#include "fix/draft.h"

#include "base/path.h"
#include "source/lexer.h"

bool draft_refuse(Draft *draft, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    if (!draft->obstacle)
        draft->obstacle = text_vformat(draft->arena, format, arguments);
    va_end(arguments);
    return false;
}

const char *draft_short_path(const Draft *draft, const char *path)
{
    return path_shorten(draft->graph->model->source_dir, path);
}

// Generators whose output is checked in say so in its opening comment.
static bool says_generated(Arena *arena, const PatchedFile *patched)
{
    size_t length = lexer_next(&(Lexer){patched->text, patched->size, .at = 0}).offset;
    const char *comment = text_slice(arena, patched->text, length);
    return strstr(comment, "@generated") ||
           (strcasestr(comment, "generated") &&
            (strcasestr(comment, "do not edit") || strcasestr(comment, "do not modify")));
}

const char *draft_protection(Draft *draft, const char *path)
{
    const Model *model = draft->graph->model;
    const File *file = survey_find(draft->index->survey, path);
    // Among the sources, a build's products can be told only by their templates.
    bool is_built = path_below(model->build_dir, model->source_dir)
                        ? file_exists(text_concat(draft->arena, path, ".in"))
                        : path_below(model->build_dir, path) != NULL;
    if (is_built || (file && file->is_source && file->source->generated))
        return "generated";
    if (!path_below(model->source_dir, path))
        return "outside the source folder";
    const PatchedFile *patched = patch_open(&draft->repairs->patch, path);
    if (!patched)
        return "unreadable";
    return says_generated(draft->arena, patched) ? "generated" : NULL;
}

const Target *draft_header_owner(const Draft *draft, const char *path)
{
    const Model *model = draft->graph->model;
    EACH (target, model->targets)
        if (strings_contain(target->headers, draft_short_path(draft, path)))
            return target;
    return NULL;
}

PatchedFile *draft_open(Draft *draft, const char *path)
{
    const char *protection = draft_protection(draft, path);
    if (!protection)
        return patch_open(&draft->repairs->patch, path);
    draft_refuse(draft, "%s is %s", draft_short_path(draft, path), protection);
    return NULL;
}

bool draft_propose(Draft *draft, PatchedFile *patched, Edit edit, const char *action)
{
    vec_push(draft->arena, &draft->proposals, (Proposal){patched, edit, action, NULL});
    return true;
}

bool draft_insert_text(Draft *draft, PatchedFile *patched, Edit edit, const char *macro,
                       const char *what)
{
    if (scope_takes_arguments(draft, macro))
        return draft_refuse(draft, "%s takes a type, and %s has none to give it", macro, what);
    return scope_provide(draft, patched, edit.offset, macro) &&
           draft_propose(draft, patched, edit,
                         text_format(draft->arena, "add %s to %s", macro, what));
}

bool draft_insert(Draft *draft, PatchedFile *patched, size_t offset, const char *macro,
                  const char *what)
{
    if (text_equal(word_before(draft->arena, patched->text, offset, " \t"), macro)) {
        draft->is_marked = true;
        return draft_refuse(draft, "%s has %s before it already, to no effect", what, macro);
    }
    Edit edit = {offset, 0, text_concat(draft->arena, macro, " ")};
    return draft_insert_text(draft, patched, edit, macro, what);
}

bool draft_wrap(Draft *draft, PatchedFile *patched, size_t start, size_t end, const char *macro,
                const char *what)
{
    bool has_gap = strchr(" \t\r\n", patched->text[end]);
    return scope_provide(draft, patched, start, macro) &&
           draft_propose(draft, patched, (Edit){start, 0, text_concat(draft->arena, macro, "(")},
                         text_format(draft->arena, "add %s to %s", macro, what)) &&
           draft_propose(draft, patched, (Edit){end, 0, has_gap ? ")" : ") "}, NULL);
}

// NULL, and refused, unless the file has the mark as a word of its own.
static PatchedFile *open_at_mark(Draft *draft, const char *path, const Mark *mark, const char *what)
{
    PatchedFile *patched = draft_open(draft, path);
    if (!patched)
        return NULL;
    Token token = lexer_next(&(Lexer){patched->text, patched->size, .at = mark->offset});
    if (token.kind == TOKEN_WORD && token.offset == mark->offset && token.length == mark->length)
        return patched;
    draft_refuse(draft, "%s gets %s from the macro %s", what, mark->macro,
                 token_copy(draft->arena, token));
    return NULL;
}

bool draft_replace(Draft *draft, const char *path, const Mark *mark, const char *macro,
                   const char *what)
{
    PatchedFile *patched = open_at_mark(draft, path, mark, what);
    if (!patched)
        return false;
    const char *written = text_slice(draft->arena, patched->text + mark->offset, mark->length);
    if (text_equal(written, macro) && text_equal(macro, mark->macro))
        return draft_refuse(draft, "%s has %s already", what, macro);
    if (text_equal(written, macro))
        return draft_refuse(draft, "%s is defined as %s", macro, mark->macro);
    if (scope_takes_arguments(draft, written) != scope_takes_arguments(draft, macro))
        return draft_refuse(draft, "only one of %s and %s takes arguments", written, macro);
    return scope_provide(draft, patched, mark->offset, macro) &&
           draft_propose(
               draft, patched, (Edit){mark->offset, mark->length, macro},
               text_format(draft->arena, "replace %s with %s on %s", written, macro, what));
}

bool draft_remove(Draft *draft, const char *path, const Mark *mark, const char *what)
{
    PatchedFile *patched = open_at_mark(draft, path, mark, what);
    if (!patched)
        return false;
    size_t length = mark->length + strspn(patched->text + mark->offset + mark->length, " \t");
    return draft_propose(draft, patched, (Edit){mark->offset, length, ""},
                         text_format(draft->arena, "remove %s from %s", mark->macro, what));
}

bool draft_commit(Draft *draft)
{
    Patch *patch = &draft->repairs->patch;
    EACH (proposal, draft->proposals)
        if (patch_conflicts(proposal.patched, proposal.edit))
            return draft_refuse(draft, "another repair needs a different macro at %s:%u",
                                draft_short_path(draft, proposal.patched->path),
                                patched_line(patch, proposal.patched, proposal.edit.offset));
    repairs_add(draft->repairs, draft->proposals);
    return true;
}
