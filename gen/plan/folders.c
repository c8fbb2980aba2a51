#include "plan/folders.h"

#include "base/path.h"

static const char *archive_end(const char *path)
{
    return text_ends(path, ")") ? strrchr(path, '(') : NULL;
}

const char *folders_holder(Arena *arena, const char *match_path)
{
    const char *end = archive_end(match_path);
    return end ? text_slice(arena, match_path, (size_t)(end - match_path))
               : path_folder(arena, match_path);
}

static Strings segments_of(Arena *arena, const Member *member)
{
    const char *holder = folders_holder(arena, member_path(member));
    return text_equal(holder, ".") ? (Strings){0} : text_split(arena, holder, "/");
}

// How many segments the members share. Those of archives are left out: they have no other folder.
static size_t shared_depth(Arena *arena, Members members)
{
    Strings shared = {0};
    bool is_first = true;
    EACH_REF (member, members) {
        if (archive_end(member_path(member)))
            continue;
        Strings own = segments_of(arena, member);
        size_t same = is_first ? own.count : 0;
        while (same < own.count && same < shared.count &&
               text_equal(own.items[same], shared.items[same]))
            same++;
        shared = (Strings){own.items, same, 0};
        is_first = false;
    }
    return shared.count;
}

Strings folders_at(Arena *arena, Members members, uint32_t depth)
{
    size_t kept = shared_depth(arena, members) + depth;
    Strings folders = {0};
    EACH_REF (member, members) {
        Strings segments = segments_of(arena, member);
        segments.count = segments.count < kept ? segments.count : kept;
        vec_push(arena, &folders, strings_join(arena, segments, "/"));
    }
    return folders;
}

uint32_t folders_deepest(Arena *arena, Members members)
{
    size_t shared = shared_depth(arena, members), deepest = shared + 1;
    EACH_REF (member, members) {
        size_t depth = segments_of(arena, member).count;
        deepest = depth > deepest ? depth : deepest;
    }
    return (uint32_t)(deepest - shared);
}
