#include "base/scratch_folder.h"

#include <ftw.h>

#include "base/system.h"

enum { OPEN_FOLDERS = 8 };

static int remove_entry(const char *path, const struct stat *status, int type, struct FTW *walk)
{
    (void)status, (void)type, (void)walk;
    remove(path);
    return 0;
}

static void remove_folder(void *path)
{
    nftw(path, remove_entry, OPEN_FOLDERS, FTW_DEPTH | FTW_PHYS);
}

const char *scratch_folder_make(Arena *arena, const char *parent, Diags *diags)
{
    parent = parent ? parent : system_variable("TMPDIR");
    parent = parent && *parent ? parent : "/tmp";
    char *path = text_concat(arena, parent, "/.cleave-XXXXXX");
    if (!mkdtemp(path)) {
        if (diags)
            diag_errno(diags, parent, "make a folder in");
        return NULL;
    }
    arena_defer(arena, remove_folder, path);
    return path;
}
