// A unity file's object does not say which of its sources a symbol came from, but often only one of
// them has the symbol's name in it.
#include "base/file.h"
#include "check/advice.h"
#include "check/checker.h"
#include "obj/cxx_readable.h"

enum { MOST_SOURCES = 8, MOST_NOTES = 4 };

typedef struct {
    const Checker *checker;
    Map sources; // a unity file's path -> Source
    Map texts;   // a member's path -> its contents
} UnityFiles;

static bool mentions(UnityFiles *files, const char *path, const char *word)
{
    Arena *arena = files->checker->arena;
    const Model *model = files->checker->graph->model;
    void **slot = map_slot(arena, &files->texts, path);
    if (!*slot)
        *slot = file_read(arena, model_source_path(arena, model, path), NULL, NULL);
    const char *text = *slot ? *slot : "";
    for (const char *at = text; *word && (at = strstr(at, word)); at++)
        if ((at == text || !text_is_word_character(at[-1])) &&
            !text_is_word_character(at[strlen(word)]))
            return true;
    return false;
}

static void narrow(UnityFiles *files, Finding *finding, const char **label)
{
    Arena *arena = files->checker->arena;
    const Source *unity = *label ? map_get(&files->sources, *label) : NULL;
    if (!unity)
        return;
    const char *identifier = cxx_readable_identifier(arena, finding->name);
    Strings candidates = {0};
    Strings members = source_imported(unity).members;
    EACH (member, members)
        if (mentions(files, member, identifier))
            vec_push(arena, &candidates, member);
    if (!candidates.count)
        candidates = members;
    if (candidates.count == 1)
        *label = candidates.items[0];
    else if (finding->notes.count < MOST_NOTES)
        finding_note(files->checker->findings, finding, "in %s, see %s", *label,
                     strings_list(arena, candidates, MOST_SOURCES));
}

void check_see_through_unity(const Checker *checker)
{
    UnityFiles files = {.checker = checker};
    EACH (image, checker->graph->model->images)
        EACH_REF (source, image->sources)
            if (source_imported(source).members.count)
                map_put(checker->arena, &files.sources, source->path, source);
    EACH (finding, checker->findings->list) {
        narrow(&files, finding, &finding->defined_in);
        EACH_REF (user, finding->used_by)
            narrow(&files, finding, &user->source);
    }
}
