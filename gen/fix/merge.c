// Finishes a merge. Findings lead only to the declarations that have a definition in some source,
// but the old macro is as wrong on an inline class or a forward declaration.
#include "fix/draft.h"

typedef struct {
    const char *old, *new; // `new` is NULL if the old one's definitions went to several libraries
    RepairResult *repair;  // the first that replaces it
} MacroRename;

static void sweep(Draft draft, MacroRename renaming)
{
    RepairResult *repair = renaming.repair;
    draft.finding = repair->finding;
    draft.definition = repair->finding->definition;
    draft.source = draft.definition->unit->source;
    size_t length = strlen(renaming.old);
    // By position, since finding the new macro's header may add files.
    for (size_t i = 0; i < draft.index->survey->files.count; i++) {
        const File *file = draft.index->survey->files.items[i];
        EACH (use, file->uses) {
            if (!text_equal(use.macro, renaming.old))
                continue;
            Mark mark = {renaming.old, use.end - length, length};
            draft.proposals = (Proposals){0};
            if (draft_replace(&draft, file->path, &mark, renaming.new, "a declaration") &&
                draft_commit(&draft))
                vec_append(draft.arena, &repair->proposals, draft.proposals);
        }
    }
}

// Whether the macro marks something that nothing defines. If so, it also belongs to a library that
// this build leaves out.
static bool marks_undefined(const Draft *draft, const char *macro)
{
    EACH (declaration, draft->index->declarations) {
        const Mark *mark = header_mark(declaration);
        if (!mark || declaration->kind == DECLARED_CLASS || !declaration->symbols.count ||
            declaration->is_inline || declaration->is_pure || declaration->has_value ||
            declaration->is_private ||
            !text_equal(header_written_macro(draft->index, declaration->file, mark), macro))
            continue;
        bool is_defined = false;
        EACH (symbol, declaration->symbols) {
            const Name *name = graph_find(draft->graph, symbol);
            is_defined |= name && name->definitions && name->definitions->node->image;
        }
        Declarations repeats =
            index_filed_under(&draft->index->by_symbol, declaration->symbols.items[0]);
        EACH (repeat, repeats)
            is_defined |= repeat->is_definition;
        if (!is_defined)
            return true;
    }
    return false;
}

void merge_sweep_macros(Draft draft)
{
    VEC(MacroRename *) all = {0};
    Map by_old = {0};
    EACH_REF (repair, draft.repairs->repairs) {
        const Finding *finding = repair->finding;
        if (finding->code != CODE_WRONG_API_MACRO || !finding->definition ||
            repair->outcome != OUTCOME_EDITED)
            continue;
        const char *new = header_right_macro(draft.index, finding->definition);
        Declarations found = index_find(draft.index, finding->symbol);
        EACH (declaration, found) {
            const Mark *mark = header_mark(declaration);
            if (!mark || header_macro_owner(draft.graph->model, mark->macro).target)
                continue;
            const char *old = header_written_macro(draft.index, declaration->file, mark);
            MacroRename *known = map_get(&by_old, old);
            if (!known) {
                *(known = NEW(draft.arena, MacroRename)) = (MacroRename){old, new, repair};
                map_put(draft.arena, &by_old, old, known);
                vec_push(draft.arena, &all, known);
            }
            known->new = text_equal(known->new, new) ? new : NULL;
        }
    }
    EACH (renaming, all)
        if (renaming->new && !marks_undefined(&draft, renaming->old))
            sweep(draft, *renaming);
}

static void rename_at(Draft *draft, const File *file, size_t offset, const char *old,
                      const char *new)
{
    PatchedFile *patched = draft_open(draft, file->path);
    if (patched)
        draft_propose(draft, patched, (Edit){offset, strlen(old), new},
                      text_format(draft->arena, "replace %s with %s", old, new));
}

static void rename_in(Draft *draft, const File *file, const LostHeader *lost, Strings old,
                      Strings new)
{
    Lexer lexer = lexer_open(draft->arena, file->path);
    EACH (include, file->directives.includes) {
        if (include.file || !text_equal(include.name, lost->header) || include.end > lexer.size)
            continue;
        size_t offset = include.end - 1 - strlen(lost->header); // before the closing quote
        if (text_starts(lexer.text + offset, lost->header))
            rename_at(draft, file, offset, lost->header, lost->successor->api.header);
    }
    for (Token token; (token = lexer_next(&lexer)).kind;)
        for (size_t i = 0; i < old.count; i++)
            if (token_is(token, old.items[i]))
                rename_at(draft, file, token.offset, old.items[i], new.items[i]);
}

bool merge_replace_header(Draft *draft)
{
    Arena *arena = draft->arena;
    LostHeaders all = header_find_lost(draft->graph, draft->index);
    EACH (lost, all) {
        const char *macro = text_concat(arena, lost->stem, "_API");
        if (!lost->successor || !text_equal(macro, draft->finding->symbol))
            continue;
        Api api = lost->successor->api;
        Strings old = STRINGS(macro, text_concat(arena, macro, "_ENUM"),
                              text_concat(arena, lost->stem, "_HIDDEN"));
        Strings new =
            STRINGS(api.macro, text_concat(arena, api.macro, "_ENUM"),
                    text_concat(arena, api_macro_stem(arena, lost->successor->name), "_HIDDEN"));
        EACH (file, draft->index->survey->files)
            rename_in(draft, file, lost, old, new);
    }
    return !draft->obstacle;
}
