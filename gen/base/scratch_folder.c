#include "base/scratch_folder.h"

#include <sys/stat.h>

#include "base/folder.h"
#include "base/system.h"

static void remove_folder(void *path)
{
    folder_remove(path);
}

const char *scratch_folder_make(Arena *arena, const char *parent, Diags *diags)
{
    parent = parent ? parent : system_variable("TMPDIR");
    parent = parent && *parent ? parent : "/tmp";
    char *path = text_concat(arena, parent, "/.cleave-XXXXXX");
    if (!mkdtemp(path)) {
        diag_errno(diags, parent, "make a folder in");
        return NULL;
    }
    arena_defer(arena, remove_folder, path);
    return path;
}

bool scratch_folder_claim(Arena *arena, const char *path, Diags *diags)
{
    folder_remove(path);
    if (mkdir(path, 0777) != 0)
        return diag_errno(diags, path, "make the folder");
    arena_defer(arena, remove_folder, text_copy(arena, path));
    return true;
}
