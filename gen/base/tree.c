#include "base/tree.h"

#include <errno.h>

#include "base/glob.h"
#include "base/path.h"
#include "base/spelling.h"

struct Listing {
    Watch watch;
    size_t path_length;
    Folder folder;
    size_t next; // the entry after the last that was asked for
    bool watched;
};

typedef struct {
    Tree *tree;
    Arena *arena;
    Strings segments;
    Strings found;
    Diags *diags;
} Globber;

static Listing *list(Tree *tree, const char *path)
{
    Listing *listing = map_get(&tree->listings, path);
    if (listing)
        return listing;
    listing = NEW(tree->arena, Listing);
    listing->watch.path = text_copy(tree->arena, path);
    listing->path_length = strlen(path);
    map_put(tree->arena, &tree->listings, listing->watch.path, listing);
    listing->folder = folder_list(tree->arena, path, NULL);
    listing->watch.stamp = listing->folder.stamp;
    listing->watch.is_listing = true;
    vec_push(tree->arena, &tree->in_order, listing);
    return listing;
}

static int compare_name_to_entry(const void *name, const void *entry)
{
    return strcmp(name, ((const FolderEntry *)entry)->name);
}

// Files are mostly asked for in order.
static EntryKind kind_in(Listing *listing, const char *name)
{
    FolderEntries entries = listing->folder.entries;
    if (!entries.count)
        return ENTRY_NONE;
    const FolderEntry *entry = &entries.items[listing->next < entries.count ? listing->next : 0];
    if (compare_name_to_entry(name, entry) != 0)
        entry = bsearch(name, entries.items, entries.count, sizeof *entry, compare_name_to_entry);
    if (!entry)
        return ENTRY_NONE;
    listing->next = (size_t)(entry - entries.items) + 1;
    return entry->kind;
}

EntryKind tree_kind(Tree *tree, const char *path)
{
    const char *name = path_base(path);
    const Listing *recent = tree->recent;
    bool same_folder = recent && (size_t)(name - path) == recent->path_length + 1 &&
                       memcmp(path, recent->watch.path, recent->path_length) == 0;
    if (!same_folder)
        tree->recent = list(tree, path_folder(tree->arena, path));
    EntryKind kind = kind_in(tree->recent, name);
    if (kind != ENTRY_NONE)
        return kind;
    // A listing lacks `..`, and knows nothing of folders that ignore case or cannot be listed.
    return !file_exists(path) ? ENTRY_NONE : file_is_folder(path) ? ENTRY_FOLDER : ENTRY_FILE;
}

const char *tree_nearest(Tree *tree, const char *path)
{
    if (tree_kind(tree, path) != ENTRY_NONE)
        return path;
    const char *folder = tree_nearest(tree, path_folder(tree->arena, path));
    if (!folder)
        return NULL;
    Strings names = {0};
    EACH (entry, list(tree, folder)->folder.entries)
        if (entry.kind != ENTRY_NONE)
            vec_push(tree->arena, &names, entry.name);
    const char *name = spelling_nearest(path_base(path), names);
    return name ? path_join(tree->arena, folder, name) : NULL;
}

// Whether it has been read, and so has every folder below it.
static bool is_explored(const Tree *tree, const Listing *listing)
{
    if (!listing || listing->folder.error)
        return false;
    EACH (entry, listing->folder.entries) {
        if (entry.kind != ENTRY_FOLDER)
            continue;
        const char *path = path_child(tree->arena, listing->watch.path, entry.name);
        if (!is_explored(tree, map_get(&tree->listings, path)))
            return false;
    }
    return true;
}

Watches tree_explored(const Tree *tree)
{
    Watches explored = {0};
    EACH (listing, tree->in_order)
        if (is_explored(tree, listing))
            vec_push(tree->arena, &explored, listing->watch);
    return explored;
}

static bool is_missing(const Listing *listing)
{
    return listing->folder.error == ENOENT || listing->folder.error == ENOTDIR;
}

static void watch(Tree *tree, Listing *listing)
{
    // A folder that is not there yet will appear in the nearest one that is.
    while (is_missing(listing))
        listing = list(tree, path_folder(tree->arena, listing->watch.path));
    if (!listing->watched && !listing->folder.error)
        vec_push(tree->arena, &tree->watched, listing->watch);
    listing->watched = true;
}

static void walk(Globber *globber, const char *folder, size_t index, bool by_wildcard)
{
    const char *segment = globber->segments.items[index];
    bool is_last = index + 1 == globber->segments.count;
    if (!is_last && !glob_has_wildcard(segment)) {
        walk(globber, path_join(globber->tree->arena, folder, segment), index + 1, false);
        return;
    }
    Listing *listing = list(globber->tree, folder);
    if (by_wildcard && globber->tree->barrier &&
        kind_in(listing, globber->tree->barrier) != ENTRY_NONE)
        return;
    watch(globber->tree, listing);
    if (listing->folder.error && !is_missing(listing)) {
        errno = listing->folder.error;
        diag_errno(globber->diags, folder, "search the folder");
    }

    bool spans = text_equal(segment, "**");
    if (spans)
        walk(globber, folder, index + 1, false);
    EACH (entry, listing->folder.entries) {
        if (entry.name[0] == '.' && segment[0] != '.')
            continue;
        if (entry.kind != (is_last ? ENTRY_FILE : ENTRY_FOLDER))
            continue;
        if (spans ? entry.is_link : !glob_match_name(segment, entry.name))
            continue;
        if (is_last)
            vec_push(globber->tree->arena, &globber->found,
                     path_child(globber->arena, folder, entry.name));
        else
            walk(globber, path_child(globber->tree->arena, folder, entry.name), index + !spans,
                 true);
    }
}

bool tree_glob(Tree *tree, Arena *arena, const char *folder, const char *pattern, Strings *paths,
               Diags *diags)
{
    Globber globber = {.tree = tree, .arena = arena, .diags = diags};
    Strings written = text_split(tree->arena, pattern, "/");
    for (size_t i = 0; i < written.count; i++) {
        // `**.c` means `**/*.c`, and a final `**` means `**/*`.
        const char *segment = written.items[i];
        bool spans = text_starts(segment, "**");
        if (spans && !(globber.segments.count && text_equal(vec_last(globber.segments), "**")))
            vec_push(tree->arena, &globber.segments, "**");
        if (spans)
            segment += strspn(segment, "*") - 1;
        if (!spans || segment[1] || i + 1 == written.count)
            vec_push(tree->arena, &globber.segments, segment);
    }
    size_t errors = diags->errors;
    if (globber.segments.count)
        walk(&globber, path_join(tree->arena, folder, path_is_absolute(pattern) ? "/" : "."), 0,
             false);
    strings_sort_unique(&globber.found);
    vec_append(arena, paths, globber.found);
    return diags->errors == errors;
}
