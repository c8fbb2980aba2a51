#include "base/response_file.h"

#include "base/file.h"
#include "base/path.h"
#include "base/shell.h"

enum { DEEPEST = 8 };

bool response_file_read(Arena *arena, const char *folder, const char *word, Strings *words)
{
    const char *text =
        *word == '@' ? file_read(arena, path_join(arena, folder, word + 1), NULL, NULL) : NULL;
    size_t count = words->count;
    if (text && shell_split(arena, text, words))
        return true;
    words->count = count;
    return false;
}

static void expand(Arena *arena, const char *folder, Strings words, unsigned depth, Strings *all)
{
    EACH (word, words) {
        Strings held = {0};
        if (depth < DEEPEST && response_file_read(arena, folder, word, &held))
            expand(arena, folder, held, depth + 1, all);
        else
            vec_push(arena, all, word);
    }
}

Strings response_files_expand(Arena *arena, const char *folder, Strings words)
{
    Strings all = {0};
    expand(arena, folder, words, 0, &all);
    return all;
}
