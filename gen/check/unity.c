// A unity file's object does not say which of its sources a symbol came from, but often only one of
// them has the symbol's name in it.
#include "base/file.h"
#include "check/advice.h"
#include "check/checker.h"
#include "check/near_names.h"

enum { MOST_SOURCES = 8, MOST_NOTES = 4 };

typedef struct {
    const Checker *checker;
    Map sources; // a unity file's path -> Source
    Map texts;   // a member's path -> its contents
} Unities;

static bool mentions(Unities *unities, const char *path, const char *word)
{
    Arena *arena = unities->checker->arena;
    const Model *model = unities->checker->graph->model;
    void **slot = map_slot(arena, &unities->texts, path);
    if (!*slot)
        *slot = file_read(arena, model_source_path(arena, model, path), NULL, NULL);
    const char *text = *slot ? *slot : "";
    for (const char *at = text; *word && (at = strstr(at, word)); at++)
        if ((at == text || !text_is_word_character(at[-1])) &&
            !text_is_word_character(at[strlen(word)]))
            return true;
    return false;
}

static void narrow(Unities *unities, Finding *finding, const char **label)
{
    Arena *arena = unities->checker->arena;
    const Source *unity = *label ? map_get(&unities->sources, *label) : NULL;
    if (!unity)
        return;
    const char *identifier = near_names_identifier(arena, finding->name);
    Strings suspects = {0};
    EACH (member, unity->members)
        if (mentions(unities, member, identifier))
            vec_push(arena, &suspects, member);
    if (!suspects.count)
        suspects = unity->members;
    if (suspects.count == 1)
        *label = suspects.items[0];
    else if (finding->notes.count < MOST_NOTES)
        finding_note(unities->checker->findings, finding, "in %s, see %s", *label,
                     advice_list(arena, suspects, MOST_SOURCES));
}

void check_see_through_unity(const Checker *checker)
{
    Unities unities = {.checker = checker};
    EACH (image, checker->graph->model->images)
        EACH_REF (source, image->sources)
            if (source->members.count)
                map_put(checker->arena, &unities.sources, source->path, source);
    EACH (finding, checker->findings->list) {
        narrow(&unities, finding, &finding->defined_in);
        EACH_REF (user, finding->used_by)
            narrow(&unities, finding, &user->source);
    }
}
