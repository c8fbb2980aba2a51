#include "base/file.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/path.h"
#include "base/system.h"

// To copy this many bytes costs less than to map and unmap them.
enum { SMALL_FILE = 12 * 1024 };

static FileStamp stamp_of(const struct stat *status)
{
    return (FileStamp){system_nanoseconds(status->st_mtim), (uint64_t)status->st_size,
                       system_nanoseconds(status->st_ctim)};
}

FileStamp file_stamp(const char *path)
{
    struct stat status;
    return stat(path, &status) == 0 ? stamp_of(&status) : (FileStamp){0};
}

FileStamp file_descriptor_stamp(int descriptor)
{
    struct stat status;
    return fstat(descriptor, &status) == 0 ? stamp_of(&status) : (FileStamp){0};
}

bool file_is_unchanged(const char *path, FileStamp stamp)
{
    FileStamp now = file_stamp(path);
    return now.modified == stamp.modified && now.size == stamp.size && now.changed == stamp.changed;
}

static FileHistory history_at(int folder, const char *path)
{
    struct stat name, file;
    if (fstatat(folder, path, &name, AT_SYMLINK_NOFOLLOW) != 0)
        return (FileHistory){0};
    if (!S_ISLNK(name.st_mode) || fstatat(folder, path, &file, 0) != 0)
        file = name;
    int64_t linked = system_nanoseconds(name.st_ctim), changed = system_nanoseconds(file.st_ctim);
    return (FileHistory){system_nanoseconds(file.st_mtim), linked > changed ? linked : changed,
                         file.st_ino, S_ISLNK(name.st_mode)};
}

FileHistory file_history(const char *path)
{
    return history_at(AT_FDCWD, path);
}

FileHistory *file_histories(Arena *arena, const char *folder, Strings names)
{
    FileHistory *histories = NEW_ARRAY(arena, FileHistory, names.count);
    int descriptor = names.count ? open(folder, O_PATH | O_DIRECTORY | O_CLOEXEC) : -1;
    if (descriptor < 0)
        return histories;
    for (size_t i = 0; i < names.count; i++)
        histories[i] = history_at(descriptor, names.items[i]);
    close(descriptor);
    return histories;
}

int64_t file_birth(const char *path)
{
    struct statx status;
    if (statx(AT_FDCWD, path, 0, STATX_BTIME, &status) != 0 || !(status.stx_mask & STATX_BTIME))
        return 0;
    return status.stx_btime.tv_sec * NANOSECONDS_PER_SECOND + status.stx_btime.tv_nsec;
}

bool file_exists(const char *path)
{
    return access(path, F_OK) == 0;
}

bool file_is_folder(const char *path)
{
    struct stat status;
    return stat(path, &status) == 0 && S_ISDIR(status.st_mode);
}

bool file_name_is_taken(const char *path)
{
    struct stat status;
    return lstat(path, &status) == 0;
}

unsigned file_mode(const char *path)
{
    struct stat status;
    return stat(path, &status) == 0 ? status.st_mode & ~(mode_t)S_IFMT : 0;
}

bool file_is_executable(const char *path)
{
    return file_mode(path) & S_IXUSR;
}

const char *file_real_path(Arena *arena, const char *path)
{
    char real[PATH_MAX];
    return realpath(path, real) ? text_copy(arena, real) : NULL;
}

const char *file_normal_path(Arena *arena, const char *path)
{
    const char *rest = path;
    for (const char *climb; (climb = strstr(rest, "/../"));)
        rest = climb + strlen("/..");
    const char *top =
        rest == path ? NULL : file_real_path(arena, text_slice(arena, path, (size_t)(rest - path)));
    return top ? path_join(arena, top, rest + 1) : path_join(arena, "/", path);
}

const char *file_link_target(Arena *arena, const char *path)
{
    char target[PATH_MAX];
    ssize_t length = readlink(path, target, sizeof target);
    return length < 0 ? NULL : text_slice(arena, target, (size_t)length);
}

// Sets errno on failure.
static bool read_to_end(int descriptor, Buffer *contents)
{
    for (;;) {
        char *free_space = buffer_reserve(contents, 512);
        ssize_t count = read(descriptor, free_space, contents->capacity - contents->size - 1);
        if (count > 0)
            contents->size += (size_t)count;
        else if (count == 0 || errno != EINTR)
            return count == 0;
    }
}

// Pipes and devices are refused: reading one might never end. Returns -1 on failure.
static int open_regular(const char *path, size_t *size, Diags *diags)
{
    struct stat status;
    int descriptor = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    if (descriptor < 0 || fstat(descriptor, &status) != 0) {
        diag_errno(diags, path, "read");
    } else if (S_ISREG(status.st_mode)) {
        *size = (size_t)status.st_size;
        return descriptor;
    } else {
        diag_error(diags, IN_FILE(path), "cannot read: it is %s",
                   S_ISDIR(status.st_mode) ? "a folder" : "not a regular file");
    }
    if (descriptor >= 0)
        close(descriptor);
    return -1;
}

char *file_read(Arena *arena, const char *path, size_t *size, Diags *diags)
{
    size_t expected;
    int descriptor = open_regular(path, &expected, diags);
    if (descriptor < 0)
        return NULL;
    Buffer contents = {.arena = arena};
    buffer_reserve(&contents, expected + 512);
    bool whole = read_to_end(descriptor, &contents);
    if (!whole)
        diag_errno(diags, path, "read");
    close(descriptor);
    if (size)
        *size = contents.size;
    return whole ? buffer_text(&contents) : NULL;
}

static bool looks_like_utf16(const char *text, size_t size)
{
    if (size < 2)
        return false;
    return text_starts(text, "\xFF\xFE") || text_starts(text, "\xFE\xFF") || !text[0] != !text[1];
}

const char *file_read_text(Arena *arena, const char *path, size_t *size, Diags *diags)
{
    size_t length;
    const char *text = file_read(arena, path, &length, diags);
    if (!text)
        return NULL;
    if (looks_like_utf16(text, length)) {
        if (diags) {
            diag_error(diags, (Place){path, 1}, "this file is saved as UTF-16");
            diag_help(diags, "save it as UTF-8");
        }
        return NULL;
    }
    size_t mark = text_starts(text, "\xEF\xBB\xBF") ? 3 : 0;
    if (size)
        *size = length - mark;
    return text + mark;
}

static void unmap(void *resource)
{
    const Bytes *bytes = resource;
    munmap((void *)bytes->data, bytes->size);
}

// Each of these two sets errno on failure.
static bool map_bytes(Arena *arena, int descriptor, size_t size, Bytes *bytes)
{
    const void *data = mmap(NULL, size, PROT_READ, MAP_PRIVATE, descriptor, 0);
    if (data == MAP_FAILED)
        return false;
    Bytes *mapping = NEW(arena, Bytes);
    *mapping = *bytes = (Bytes){data, size};
    arena_defer(arena, unmap, mapping);
    return true;
}

static bool copy_bytes(Arena *arena, int descriptor, size_t size, Bytes *bytes)
{
    uint8_t *data = NEW_ARRAY(arena, uint8_t, size);
    ssize_t count = read(descriptor, data, size);
    if (count >= 0)
        *bytes = (Bytes){data, (size_t)count};
    return count >= 0;
}

bool file_map(Arena *arena, const char *path, Bytes *bytes, Diags *diags)
{
    size_t size;
    int descriptor = open_regular(path, &size, diags);
    if (descriptor < 0)
        return false;
    bool is_read = (size > SMALL_FILE ? map_bytes : copy_bytes)(arena, descriptor, size, bytes) ||
                   diag_errno(diags, path, "read");
    close(descriptor);
    return is_read;
}

bool file_remove(const char *path)
{
    return unlink(path) == 0;
}

bool file_make_folders(const char *path, Diags *diags)
{
    int result = mkdir(path, 0777);
    if (result != 0 && errno == ENOENT && strchr(path, '/')) {
        if (!file_make_folders(path_folder(diags->arena, path), diags))
            return false;
        result = mkdir(path, 0777);
    }
    if (result == 0 || (errno == EEXIST && file_is_folder(path)))
        return true;
    return diag_errno(diags, path, "create the folder");
}

bool file_is_special(const char *path)
{
    struct stat status;
    return stat(path, &status) == 0 && !S_ISREG(status.st_mode);
}

bool file_make_link(const char *path, const char *target, Diags *diags)
{
    return file_make_folders(path_folder(diags->arena, path), diags) &&
           (symlink(target, path) == 0 || errno == EEXIST || diag_errno(diags, path, "write"));
}

void file_release(Bytes mapped)
{
    size_t into_page = (uintptr_t)mapped.data % (size_t)sysconf(_SC_PAGESIZE);
    if (mapped.size > SMALL_FILE) // or it may be a copy, which would be lost
        madvise((void *)(mapped.data - into_page), into_page + mapped.size, MADV_DONTNEED);
}
