#include "base/tree.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <sys/stat.h>

#include "base/glob.h"
#include "base/path.h"
#include "base/spelling.h"

typedef struct {
    const char *name;
    EntryKind kind;
    bool is_link;
} Entry;

struct Listing {
    Watch watch;
    size_t path_length;
    VEC(Entry) entries; // sorted
    int error;          // why it could not be read, or 0
    bool watched;
};

typedef struct {
    Tree *tree;
    Arena *arena;
    Strings segments;
    Strings found;
    Diags *diags;
} Search;

static int compare_entries(const void *a, const void *b)
{
    return strcmp(((const Entry *)a)->name, ((const Entry *)b)->name);
}

static Entry describe(Arena *arena, DIR *folder, const struct dirent *item)
{
    Entry entry = {text_copy(arena, item->d_name),
                   item->d_type == DT_DIR ? ENTRY_FOLDER : ENTRY_FILE, false};
    if (item->d_type == DT_DIR || item->d_type == DT_REG)
        return entry;
    struct stat status;
    entry.is_link = fstatat(dirfd(folder), item->d_name, &status, AT_SYMLINK_NOFOLLOW) == 0 &&
                    S_ISLNK(status.st_mode);
    if (fstatat(dirfd(folder), item->d_name, &status, 0) != 0)
        entry.kind = ENTRY_NONE;
    else
        entry.kind = S_ISDIR(status.st_mode)   ? ENTRY_FOLDER
                     : S_ISREG(status.st_mode) ? ENTRY_FILE
                                               : ENTRY_NONE;
    return entry;
}

static Listing *list(Tree *tree, const char *path)
{
    Listing *listing = map_get(&tree->listings, path);
    if (listing)
        return listing;
    listing = NEW(tree->arena, Listing);
    listing->watch.path = text_copy(tree->arena, path);
    listing->path_length = strlen(path);
    map_put(tree->arena, &tree->listings, listing->watch.path, listing);
    DIR *folder = opendir(path);
    if (!folder) {
        listing->error = errno;
        return listing;
    }
    listing->watch.stamp = file_stamp_of_descriptor(dirfd(folder));
    for (const struct dirent *item; (item = readdir(folder));)
        if (!text_equal(item->d_name, ".") && !text_equal(item->d_name, ".."))
            vec_push(tree->arena, &listing->entries, describe(tree->arena, folder, item));
    closedir(folder);
    vec_sort(&listing->entries, compare_entries);
    return listing;
}

static EntryKind kind_in(const Listing *listing, const char *name)
{
    const Entry key = {.name = name};
    const Entry *entry = listing->entries.count
                             ? bsearch(&key, listing->entries.items, listing->entries.count,
                                       sizeof key, compare_entries)
                             : NULL;
    return entry ? entry->kind : ENTRY_NONE;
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
    return file_is_folder(path) ? ENTRY_FOLDER : file_exists(path) ? ENTRY_FILE : ENTRY_NONE;
}

const char *tree_nearest(Tree *tree, const char *path)
{
    if (tree_kind(tree, path) != ENTRY_NONE)
        return path;
    const char *folder = tree_nearest(tree, path_folder(tree->arena, path));
    if (!folder)
        return NULL;
    Strings names = {0};
    EACH (entry, list(tree, folder)->entries)
        if (entry.kind != ENTRY_NONE)
            vec_push(tree->arena, &names, entry.name);
    const char *name = spelling_nearest(path_base(path), names);
    return name ? path_join(tree->arena, folder, name) : NULL;
}

static void watch(Tree *tree, Listing *listing)
{
    // A folder that is not there yet will appear in the nearest one that is.
    while (listing->error == ENOENT || listing->error == ENOTDIR)
        listing = list(tree, path_folder(tree->arena, listing->watch.path));
    if (!listing->watched && !listing->error)
        vec_push(tree->arena, &tree->watched, listing->watch);
    listing->watched = true;
}

static void walk(Search *search, const char *folder, size_t index, bool by_wildcard)
{
    const char *segment = search->segments.items[index];
    bool is_last = index + 1 == search->segments.count;
    if (!is_last && !glob_has_wildcard(segment)) {
        walk(search, path_join(search->tree->arena, folder, segment), index + 1, false);
        return;
    }
    Listing *listing = list(search->tree, folder);
    if (by_wildcard && search->tree->barrier &&
        kind_in(listing, search->tree->barrier) != ENTRY_NONE)
        return;
    watch(search->tree, listing);
    if (listing->error && listing->error != ENOENT && listing->error != ENOTDIR) {
        errno = listing->error;
        diag_errno(search->diags, folder, "search the folder");
    }

    bool spans = text_equal(segment, "**");
    if (spans)
        walk(search, folder, index + 1, false);
    EACH (entry, listing->entries) {
        if (entry.name[0] == '.' && segment[0] != '.')
            continue;
        if (entry.kind != (is_last ? ENTRY_FILE : ENTRY_FOLDER))
            continue;
        if (spans ? entry.is_link : !glob_match_name(segment, entry.name))
            continue;
        if (is_last)
            vec_push(search->tree->arena, &search->found,
                     path_join(search->arena, folder, entry.name));
        else
            walk(search, path_join(search->tree->arena, folder, entry.name), index + !spans, true);
    }
}

bool tree_glob(Tree *tree, Arena *arena, const char *folder, const char *pattern, Strings *paths,
               Diags *diags)
{
    Search search = {.tree = tree, .arena = arena, .diags = diags};
    Strings written = text_split(tree->arena, pattern, "/");
    for (size_t i = 0; i < written.count; i++) {
        // `**.c` means `**/*.c`, and a final `**` means `**/*`.
        const char *segment = written.items[i];
        bool spans = text_starts(segment, "**");
        if (spans && !(search.segments.count && text_equal(vec_last(search.segments), "**")))
            vec_push(tree->arena, &search.segments, "**");
        if (spans)
            segment += strspn(segment, "*") - 1;
        if (!spans || segment[1] || i + 1 == written.count)
            vec_push(tree->arena, &search.segments, segment);
    }
    size_t errors = diags->errors;
    if (search.segments.count)
        walk(&search, path_is_absolute(pattern) ? "/" : folder, 0, false);
    strings_sort_unique(&search.found);
    vec_append(arena, paths, search.found);
    return diags->errors == errors;
}
