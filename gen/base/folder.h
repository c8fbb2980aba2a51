// Reading folders. For many questions about the same ones, see base/tree.h.
#pragma once

#include "base/file.h"

// ENTRY_NONE also stands for a dangling link, a pipe or a device.
typedef enum { ENTRY_NONE, ENTRY_FILE, ENTRY_FOLDER } EntryKind;

typedef struct {
    const char *name;
    EntryKind kind; // for a link, that of its target
    bool is_link;
} FolderEntry;

typedef VEC(FolderEntry) FolderEntries;

typedef struct {
    FolderEntries entries; // sorted by name, without `.` and `..`
    FileStamp stamp;       // from before it was read
    int error;             // the errno value if it could not be read, or 0
} Folder;

// `diags` may be NULL.
Folder folder_list(Arena *arena, const char *path, Diags *diags);

// The paths that match a shell's pattern, highest version first: llvm-19 comes before llvm-9.
Strings folder_glob_versions(Arena *arena, const char *pattern);

// Makes it the current folder.
bool folder_enter(const char *path, Diags *diags);

// Removes whatever has that name, with all below it. Links are not followed.
void folder_remove(const char *path);

// Removes the folder if it is empty, and so on upwards, short of `root`.
void folder_prune(Arena *arena, const char *root, const char *path);
