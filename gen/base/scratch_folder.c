#include "base/scratch_folder.h"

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
