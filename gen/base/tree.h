// Finding files by name and by glob. Each folder is read once, which is several times faster than
// asking about each file in it.
#pragma once

#include "base/file.h"
#include "base/folder.h"
#include "base/map.h"

typedef struct {
    const char *path;
    FileStamp stamp; // from before it was read
    bool is_listing; // so it is known to be a folder
} Watch;

typedef VEC(Watch) Watches;
typedef struct Listing Listing;

// `Tree tree = {.arena = arena};`
typedef struct {
    Arena *arena;
    const char *barrier; // wildcards never enter a folder that holds an entry of this name
    Watches watched;     // the folders whose contents decided a glob
    Map listings;        // by path
    VEC(Listing *) in_order;
    Listing *recent;
} Tree;

// What is at the normal path, following links.
EntryKind tree_kind(Tree *tree, const char *path);

// The existing path that `path` was most likely meant to be, or NULL.
const char *tree_nearest(Tree *tree, const char *path);

// The folders that it has read and below which no folder is unread.
Watches tree_explored(const Tree *tree);

// Appends the files that `pattern` matches from `folder`, sorted, as normal paths. As in a shell,
// wildcards pass over names that start with a dot, and `**` does not follow links to folders.
bool tree_glob(Tree *tree, Arena *arena, const char *folder, const char *pattern, Strings *paths,
               Diags *diags);
