#include "base/path.h"

#include "base/buffer.h"

// Appends the segments of `path` to the normal path in [start, end), and returns the new end.
static char *append_segments(char *start, char *end, bool rooted, const char *path)
{
    while (*path) {
        size_t length = (size_t)(strchrnul(path, '/') - path);
        bool stays = length == 0 || (length == 1 && path[0] == '.');
        if (length == 2 && path[0] == '.' && path[1] == '.') {
            char *last = end;
            while (last > start && last[-1] != '/')
                last--;
            bool cancels = end > start && !(end - last == 2 && last[0] == '.' && last[1] == '.');
            if (cancels)
                end = last > start ? last - 1 : start;
            stays = cancels || rooted;
        }
        if (!stays) {
            if (end > start)
                *end++ = '/';
            end = (char *)memcpy(end, path, length) + length;
        }
        path += length + (path[length] == '/');
    }
    return end;
}

bool path_is_plain(const char *path)
{
    for (size_t length; *path != '.' && (length = text_plain_length(path)); path += length + 1)
        if (path[length] != '/')
            return !path[length];
    return false;
}

const char *path_join(Arena *arena, const char *folder, const char *path)
{
    if (path_is_absolute(path))
        folder = "/";
    bool rooted = path_is_absolute(folder);
    char *joined = arena_chars(arena, strlen(folder) + strlen(path) + 2);
    joined[0] = '/';
    char *start = joined + rooted;
    char *end = append_segments(start, append_segments(start, start, rooted, folder), rooted, path);
    *end = '\0';
    return *joined ? joined : ".";
}

const char *path_child(Arena *arena, const char *folder, const char *name)
{
    if (text_equal(folder, "."))
        return text_copy(arena, name);
    size_t head = text_equal(folder, "/") ? 0 : strlen(folder), tail = strlen(name) + 1;
    char *child = arena_chars(arena, head + 1 + tail), *slash = mempcpy(child, folder, head);
    *slash = '/';
    memcpy(slash + 1, name, tail);
    return child;
}

const char *path_base(const char *path)
{
    const char *slash = strrchr(path, '/');
    return slash ? slash + 1 : path;
}

const char *path_extension(const char *path)
{
    const char *dot = strrchr(path, '.');
    return dot && !strchr(dot, '/') ? dot : "";
}

const char *path_with_extension(Arena *arena, const char *path, const char *extension)
{
    size_t length = strlen(path) - strlen(path_extension(path));
    return text_format(arena, "%.*s%s", (int)length, path, extension);
}

const char *path_folder(Arena *arena, const char *path)
{
    const char *slash = strrchr(path, '/');
    if (!slash)
        return ".";
    return slash == path ? "/" : text_slice(arena, path, (size_t)(slash - path));
}

const char *path_below(const char *folder, const char *path)
{
    if (folder[0] == '.' && !folder[1]) {
        bool climbs = path[0] == '.' && path[1] == '.' && (!path[2] || path[2] == '/');
        return climbs || path_is_absolute(path) ? NULL : path;
    }
    if (folder[0] && folder[0] != path[0])
        return NULL;
    size_t length = strlen(folder);
    if (strncmp(path, folder, length) != 0)
        return NULL;
    const char *rest = path + length;
    if (!*rest)
        return ".";
    if (text_equal(folder, "/"))
        return rest;
    return *rest == '/' ? rest + 1 : NULL;
}

const char *path_shorten(const char *folder, const char *path)
{
    const char *below = path_below(folder, path);
    return below ? below : path;
}

const char *path_relative(Arena *arena, const char *folder, const char *path)
{
    Buffer climb = {.arena = arena};
    const char *rest;
    while (!(rest = path_below(folder, path))) {
        buffer_add(&climb, "../");
        folder = path_folder(arena, folder);
    }
    return climb.size ? path_join(arena, buffer_text(&climb), rest) : rest;
}

bool path_below_any(Strings folders, const char *path)
{
    EACH (folder, folders)
        if (path_below(folder, path))
            return true;
    return false;
}
