// Reading files and asking about them. For writing, see base/output.h.
#pragma once

#include "base/buffer.h"
#include "base/bytes.h"
#include "base/diag.h"

// Enough to tell that a file has changed. All zero for one that does not exist.
typedef struct {
    int64_t modified; // nanoseconds since 1970
    uint64_t size;
    int64_t changed; // unlike `modified`, it cannot be set back
} FileStamp;

FileStamp file_stamp(const char *path);
FileStamp file_descriptor_stamp(int descriptor);

// Whether the file still has that stamp.
bool file_is_unchanged(const char *path, FileStamp stamp);

// What shows that another file has taken a name, whatever date it has. All zero if there is none.
typedef struct {
    int64_t modified;
    int64_t changed; // when it, or the link to it, was last written, renamed or given another date
    uint64_t inode;
    bool is_link;
} FileHistory;

FileHistory file_history(const char *path);

// The same for each of the names in one folder, which is looked up only once.
FileHistory *file_histories(Arena *arena, const char *folder, Strings names);

// When it was created, in nanoseconds since 1970; 0 if the file system does not say.
int64_t file_birth(const char *path);

bool file_exists(const char *path);
bool file_is_folder(const char *path);

// Whether anything has that name, even a dangling link.
bool file_name_is_taken(const char *path);

// Its permission bits; 0 if it does not exist.
unsigned file_mode(const char *path);

// Whether its owner may run it.
bool file_is_executable(const char *path);

// The absolute path with links resolved, or NULL if nothing is there.
const char *file_real_path(Arena *arena, const char *path);

// The normal form of an absolute path, in which a `..` after a symbolic link goes where it leads.
const char *file_normal_path(Arena *arena, const char *path);

// What a symbolic link holds, or NULL if `path` is not one.
const char *file_link_target(Arena *arena, const char *path);

// The file's bytes with a NUL after them, or NULL. `size` may be NULL, and so may `diags`, where
// an absent file is no error.
char *file_read(Arena *arena, const char *path, size_t *size, Diags *diags);

// As file_read, for text that a person wrote: drops a UTF-8 byte order mark, and refuses UTF-16.
const char *file_read_text(Arena *arena, const char *path, size_t *size, Diags *diags);

// Maps the file, read-only, until `arena` is freed; a small one is copied. `diags` may be NULL.
bool file_map(Arena *arena, const char *path, Bytes *bytes, Diags *diags);

// Returns whether it removed anything.
bool file_remove(const char *path);

// Creates the folder and those above it.
bool file_make_folders(const char *path, Diags *diags);

// Whether it is there, and is a folder, a device or a pipe.
bool file_is_special(const char *path);

// Makes a symbolic link, and the folders above it. One that is already there is left as it is.
bool file_make_link(const char *path, const char *target, Diags *diags);

// Gives back the memory that reading these bytes took. They must be from file_map, and can be read
// again.
void file_release(Bytes mapped);
