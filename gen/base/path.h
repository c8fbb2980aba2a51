// Paths as text. Nothing here touches the file system. A normal path has no empty or `.`
// segments, and `..` only at its start; the current folder is ".".
#pragma once

#include "base/text.h"

static inline bool path_is_absolute(const char *path)
{
    return path[0] == '/';
}

// Whether it is like nearly every source's: relative, normal, with no name that starts with a dot,
// and with no character that anything must escape.
bool path_is_plain(const char *path);

// The normal form of `path` as seen from `folder`. An absolute `path` ignores `folder`.
const char *path_join(Arena *arena, const char *folder, const char *path);

// The same, but faster, for a normal path and a plain one, or the name of an entry.
const char *path_child(Arena *arena, const char *folder, const char *name);

// The last segment, and its ending from the last dot ("" if it has none).
const char *path_base(const char *path);
const char *path_extension(const char *path);

// `path` with another ending in place of that one. With "", it has none.
const char *path_with_extension(Arena *arena, const char *path, const char *extension);

// All but the last segment: "." for a bare name.
const char *path_folder(Arena *arena, const char *path);

// The rest of `path` below `folder`: "." for the folder itself, NULL if it is elsewhere. Both
// normal.
const char *path_below(const char *folder, const char *path);
bool path_below_any(Strings folders, const char *path);

// The shortest way to name `path` for a user in `folder`: the rest below it, else `path` itself.
const char *path_shorten(const char *folder, const char *path);

// The way from `folder` to `path`, climbing if it must. Both absolute and normal.
const char *path_relative(Arena *arena, const char *folder, const char *path);
