#include "base/folder.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <ftw.h>
#include <glob.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/path.h"

static FolderEntry describe(Arena *arena, int folder, const struct dirent64 *item)
{
    FolderEntry entry = {text_copy(arena, item->d_name),
                         item->d_type == DT_DIR ? ENTRY_FOLDER : ENTRY_FILE, false};
    if (item->d_type == DT_DIR || item->d_type == DT_REG)
        return entry;
    struct stat status;
    entry.is_link =
        fstatat(folder, item->d_name, &status, AT_SYMLINK_NOFOLLOW) == 0 && S_ISLNK(status.st_mode);
    if (fstatat(folder, item->d_name, &status, 0) != 0)
        entry.kind = ENTRY_NONE;
    else
        entry.kind = S_ISDIR(status.st_mode)   ? ENTRY_FOLDER
                     : S_ISREG(status.st_mode) ? ENTRY_FILE
                                               : ENTRY_NONE;
    return entry;
}

// Not opendir, which would ask for the folder's status a second time. The position after ext4's
// last entry is the highest there is, which spares the call that would find nothing.
static void read_entries(Arena *arena, Arena *scratch, int folder, FolderEntries *entries)
{
    struct dirent64 block[64];
    off64_t position = 0;
    for (ssize_t size;
         position != INT64_MAX && (size = getdents64(folder, block, sizeof block)) > 0;) {
        for (const char *at = (const char *)block; at < (const char *)block + size;) {
            const struct dirent64 *item = (const void *)at;
            if (!text_equal(item->d_name, ".") && !text_equal(item->d_name, ".."))
                vec_push(scratch, entries, describe(arena, folder, item));
            at += item->d_reclen;
            position = item->d_off;
        }
    }
}

static int compare_entries(const void *a, const void *b)
{
    return strcmp(((const FolderEntry *)a)->name, ((const FolderEntry *)b)->name);
}

// Compares as the name's first eight bytes do.
static uint64_t sort_key(const char *name)
{
    uint64_t key = 0;
    for (int shift = 56; *name && shift >= 0; shift -= 8)
        key |= (uint64_t)(unsigned char)*name++ << shift;
    return key;
}

// Most folders are small, and for those qsort takes several times as long.
static void sort_entries(FolderEntries *entries)
{
    uint64_t keys[128];
    if (entries->count > COUNT_OF(keys)) {
        vec_sort(entries, compare_entries);
        return;
    }
    FolderEntry *items = entries->items;
    for (size_t i = 0; i < entries->count; i++) {
        FolderEntry entry = items[i];
        uint64_t key = sort_key(entry.name);
        size_t at = i;
        for (; at && keys[at - 1] >= key; at--) {
            if (keys[at - 1] == key && compare_entries(&items[at - 1], &entry) < 0)
                break;
            keys[at] = keys[at - 1];
            items[at] = items[at - 1];
        }
        keys[at] = key;
        items[at] = entry;
    }
}

Folder folder_list(Arena *arena, const char *path, Diags *diags)
{
    Folder folder = {0};
    int descriptor = open(path, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (descriptor < 0) {
        folder.error = errno;
        diag_errno(diags, path, "read");
        return folder;
    }
    folder.stamp = file_descriptor_stamp(descriptor);
    Arena scratch = {0}; // listings are many, and growing each in place would double its size
    FolderEntries found = {0};
    read_entries(arena, &scratch, descriptor, &found);
    close(descriptor);
    vec_reserve(arena, &folder.entries, found.count);
    vec_append(arena, &folder.entries, found);
    arena_free(&scratch);
    sort_entries(&folder.entries);
    return folder;
}

static int highest_version_first(const void *a, const void *b)
{
    return strverscmp(*(const char *const *)b, *(const char *const *)a);
}

Strings folder_glob_versions(Arena *arena, const char *pattern)
{
    Strings paths = {0};
    glob_t found = {0};
    if (glob(pattern, GLOB_NOSORT, NULL, &found) == 0)
        for (size_t i = 0; i < found.gl_pathc; i++)
            vec_push(arena, &paths, text_copy(arena, found.gl_pathv[i]));
    globfree(&found);
    vec_sort(&paths, highest_version_first);
    return paths;
}

bool folder_enter(const char *path, Diags *diags)
{
    return chdir(path) == 0 || diag_errno(diags, path, "change to this folder");
}

static int remove_entry(const char *path, const struct stat *status, int type, struct FTW *walk)
{
    (void)status, (void)type, (void)walk;
    remove(path);
    return 0;
}

void folder_remove(const char *path)
{
    enum { OPEN_FOLDERS = 8 };
    nftw(path, remove_entry, OPEN_FOLDERS, FTW_DEPTH | FTW_PHYS);
}

void folder_prune(Arena *arena, const char *root, const char *path)
{
    while (!path_below(path, root) && rmdir(path) == 0)
        path = path_folder(arena, path);
}
