// Writing files so that no crash or full disk leaves half of one. Each is written beside its
// destination and renamed over it, and only if its bytes differ. Missing folders are created.
#pragma once

#include <sys/types.h>

#include "base/buffer.h"
#include "base/bytes.h"
#include "base/diag.h"

// Writes of whole blocks cost the kernel a quarter less than others.
enum { OUTPUT_BLOCK = 128 * 1024 };

typedef struct Output Output;

// Files that change together: none is replaced until all have been written.
typedef struct {
    Arena *arena;
    Diags *diags;
    bool durable;           // sync to disk first: for files that no rerun could bring back
    Strings paths;          // every file of the batch
    VEC(uint64_t) sizes;    // of each of those; 0 for a link
    Strings changed;        // those whose new bytes are waiting
    const char *new_folder; // waits, and moves into place, as a whole
    bool failed;
} Batch;

// A file too large to build in memory. Append to `text`, calling output_drain now and then.
struct Output {
    Buffer text;
    Batch *batch;
    const char *path;
    size_t position; // in the batch
    Arena arena;
    int old, staged; // descriptors, or -1; `staged` is created at the first difference
    size_t matched;  // how many bytes were the same before that
};

Output *output_open(Batch *batch, const char *path);
void output_drain(Output *output); // takes the whole blocks from the start of `text`
void output_close(Output *output);

// Adds a folder, if it is missing, so that the files added below it need no renames of their own.
// A batch can have one, and it takes no links.
void batch_add_folder(Batch *batch, const char *path);

// Adds a whole file. A file that is replaced keeps its mode.
void batch_add(Batch *batch, const char *path, const void *data, size_t size);

// These leave just what is asked for, a file of that mode or a symbolic link, whatever was there.
void batch_add_exact(Batch *batch, const char *path, const void *data, size_t size, mode_t mode);
void batch_add_link(Batch *batch, const char *path, const char *target);

// Moves the files into place, in the order that they were closed. If any write failed, none moves.
bool batch_commit(Batch *batch);
void batch_abandon(Batch *batch);

// Removes what a killed run left beside the file. Writing new bytes to it would too.
void output_tidy(Arena *arena, const char *path);

// A batch of one file that can be made again.
bool output_replace(const char *path, const void *data, size_t size, Diags *diags);

// The same for a user's file: durable, and written through a symbolic link, not over it.
bool output_replace_precious(const char *path, const void *data, size_t size, Diags *diags);

// The same for a path given on the command line, which may be a device or a pipe: /dev/stdout.
bool output_save(const char *path, const void *data, size_t size, Diags *diags);

// Dates the file now. If it is missing, creates it empty.
bool output_touch(const char *path, Diags *diags);

// Changes bytes within a file that a build has just made, and that is too large to write again.
bool output_overwrite(const char *path, uint64_t offset, Bytes bytes, Diags *diags);
