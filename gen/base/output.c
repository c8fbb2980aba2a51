#include "base/output.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/file.h"
#include "base/folder.h"
#include "base/path.h"

// The name is fixed, so that a rerun clears what a killed run left.
static const char *staging_path(Arena *arena, const char *path)
{
    return text_concat(arena, path, ".cleave-new");
}

// The part of `path` below the batch's new folder, or NULL.
static const char *in_new_folder(const Batch *batch, const char *path)
{
    return batch->new_folder ? path_below(batch->new_folder, path) : NULL;
}

static void fail(Batch *batch, const char *path)
{
    if (!batch->failed)
        diag_errno(batch->diags, path, "write");
    batch->failed = true;
}

// No file can be renamed over a folder, and that must be known before the batch's first rename.
static bool is_replaceable(mode_t mode)
{
    errno = EISDIR;
    return !S_ISDIR(mode);
}

static bool write_all(int descriptor, const char *data, size_t size)
{
    while (size) {
        ssize_t count = write(descriptor, data, size);
        if (count < 0 && errno != EINTR)
            return false;
        if (count > 0)
            data += count, size -= (size_t)count;
    }
    return true;
}

static size_t next_block(size_t left)
{
    return left < OUTPUT_BLOCK ? left : OUTPUT_BLOCK;
}

static bool old_file_continues_with(const Output *output, const char *data, size_t size)
{
    char block[OUTPUT_BLOCK];
    for (size_t done = 0, length; done < size; done += length) {
        length = next_block(size - done);
        if (pread(output->old, block, length, (off_t)(output->matched + done)) != (ssize_t)length ||
            memcmp(block, data + done, length) != 0)
            return false;
    }
    return true;
}

// Starts the new file, with the old one's mode and the bytes that they share.
static bool create_staged(Output *output)
{
    Arena *arena = &output->arena;
    const char *below = in_new_folder(output->batch, output->path);
    const char *staging =
        below ? path_join(arena, staging_path(arena, output->batch->new_folder), below)
              : staging_path(arena, output->path);
    const int flags = O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC;
    output->staged = open(staging, flags, 0666);
    if (output->staged < 0 && errno == EEXIST && unlink(staging) == 0)
        output->staged = open(staging, flags, 0666);
    if (output->staged < 0 && errno == ENOENT) {
        if (file_make_folders(path_folder(arena, staging), output->batch->diags))
            output->staged = open(staging, flags, 0666);
        else
            output->batch->failed = true;
    }
    if (output->staged < 0 || output->old < 0)
        return output->staged >= 0;

    struct stat status;
    if (fstat(output->old, &status) != 0 || !is_replaceable(status.st_mode))
        return false;
    // Only root can give a file away; anyone else owns the copy, as after any editor's save.
    if (geteuid() == 0 && fchown(output->staged, status.st_uid, status.st_gid) != 0)
        errno = 0;
    if (fchmod(output->staged, status.st_mode & 07777) != 0)
        return false;
    char block[OUTPUT_BLOCK];
    for (size_t done = 0, length; done < output->matched; done += length) {
        length = next_block(output->matched - done);
        if (pread(output->old, block, length, (off_t)done) != (ssize_t)length ||
            !write_all(output->staged, block, length))
            return false;
    }
    return true;
}

static void write_if_changed(Output *output, const char *data, size_t size)
{
    if (output->batch->failed)
        return;
    output->batch->sizes.items[output->position] += size;
    if (output->staged < 0 && output->old >= 0 && old_file_continues_with(output, data, size))
        output->matched += size;
    else if ((output->staged < 0 && !create_staged(output)) ||
             !write_all(output->staged, data, size))
        fail(output->batch, output->path);
}

static size_t enrol(Batch *batch, const char *path)
{
    vec_push(batch->arena, &batch->paths, path);
    vec_push(batch->arena, &batch->sizes, 0);
    return batch->paths.count - 1;
}

Output *output_open(Batch *batch, const char *path)
{
    Output *output = NEW(batch->arena, Output);
    *output =
        (Output){.text = {.arena = &output->arena}, .batch = batch, .path = path, .staged = -1};
    output->old = in_new_folder(batch, path) ? -1 : open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    output->position = enrol(batch, path);
    return output;
}

void output_drain(Output *output)
{
    Buffer *text = &output->text;
    size_t whole = text->size - text->size % OUTPUT_BLOCK;
    if (!whole)
        return;
    write_if_changed(output, text->data, whole);
    text->size -= whole;
    memmove(text->data, text->data + whole, text->size);
}

void output_close(Output *output)
{
    Batch *batch = output->batch;
    write_if_changed(output, output->text.data, output->text.size);
    bool old_is_longer = output->staged < 0 && !batch->failed &&
                         lseek(output->old, 0, SEEK_END) != (off_t)output->matched;
    if (old_is_longer && !create_staged(output))
        fail(batch, output->path);
    if (output->staged >= 0) {
        if (!in_new_folder(batch, output->path))
            vec_push(batch->arena, &batch->changed, output->path);
        if (batch->durable && fsync(output->staged) != 0)
            fail(batch, output->path);
        if (close(output->staged) != 0)
            fail(batch, output->path);
    }
    if (output->old >= 0)
        close(output->old);
    arena_free(&output->arena);
}

void batch_add_folder(Batch *batch, const char *path)
{
    if (batch->failed || file_name_is_taken(path))
        return;
    output_tidy(batch->arena, path);
    batch->failed = !file_make_folders(staging_path(batch->arena, path), batch->diags);
    batch->new_folder = path;
    vec_push(batch->arena, &batch->changed, path);
}

void batch_add(Batch *batch, const char *path, const void *data, size_t size)
{
    Output *output = output_open(batch, path);
    write_if_changed(output, data, size);
    output_close(output);
}

// The mode of what is there now, or 0.
static mode_t existing_mode(Batch *batch, const char *path)
{
    struct stat status;
    if (lstat(path, &status) != 0)
        return 0;
    if (!is_replaceable(status.st_mode))
        fail(batch, path);
    return status.st_mode;
}

void batch_add_exact(Batch *batch, const char *path, const void *data, size_t size, mode_t mode)
{
    Output *output = output_open(batch, path);
    if (existing_mode(batch, path) != (S_IFREG | mode)) {
        if (output->old >= 0)
            close(output->old);
        output->old = -1;
        if (!batch->failed && (!create_staged(output) || fchmod(output->staged, mode) != 0))
            fail(batch, path);
    }
    write_if_changed(output, data, size);
    output_close(output);
}

void batch_add_link(Batch *batch, const char *path, const char *target)
{
    enrol(batch, path);
    existing_mode(batch, path);
    if (batch->failed || text_equal(file_link_target(batch->arena, path), target))
        return;
    const char *staging = staging_path(batch->arena, path);
    unlink(staging);
    if (!file_make_folders(path_folder(batch->arena, path), batch->diags))
        batch->failed = true;
    else if (symlink(target, staging) != 0)
        fail(batch, path);
    else
        vec_push(batch->arena, &batch->changed, path);
}

bool batch_commit(Batch *batch)
{
    EACH (path, batch->changed)
        if (!batch->failed && rename(staging_path(batch->arena, path), path) != 0)
            fail(batch, path);
    if (batch->failed)
        batch_abandon(batch);
    return !batch->failed;
}

void output_tidy(Arena *arena, const char *path)
{
    folder_remove(staging_path(arena, path));
}

void batch_abandon(Batch *batch)
{
    EACH (path, batch->changed)
        output_tidy(batch->arena, path);
}

bool output_replace(const char *path, const void *data, size_t size, Diags *diags)
{
    Batch batch = {.arena = diags->arena, .diags = diags};
    batch_add(&batch, path, data, size);
    return batch_commit(&batch);
}

bool output_replace_precious(const char *path, const void *data, size_t size, Diags *diags)
{
    const char *real = file_real_path(diags->arena, path);
    Batch batch = {.arena = diags->arena, .diags = diags, .durable = true};
    batch_add(&batch, real ? real : path, data, size);
    return batch_commit(&batch);
}

bool output_save(const char *path, const void *data, size_t size, Diags *diags)
{
    struct stat status;
    if (stat(path, &status) != 0 || S_ISREG(status.st_mode))
        return output_replace_precious(path, data, size, diags);
    int descriptor = open(path, O_WRONLY | O_CLOEXEC);
    if (descriptor < 0)
        return diag_errno(diags, path, "write");
    bool whole = write_all(descriptor, data, size);
    return (close(descriptor) == 0 && whole) || diag_errno(diags, path, "write");
}

bool output_touch(const char *path, Diags *diags)
{
    return utimensat(AT_FDCWD, path, NULL, 0) == 0 || output_replace(path, "", 0, diags);
}

bool output_overwrite(const char *path, uint64_t offset, Bytes bytes, Diags *diags)
{
    int file = open(path, O_WRONLY | O_CLOEXEC);
    bool is_written =
        file >= 0 && pwrite(file, bytes.data, bytes.size, (off_t)offset) == (ssize_t)bytes.size;
    if (!is_written)
        diag_errno(diags, path, "write");
    if (file >= 0)
        close(file);
    return is_written;
}
