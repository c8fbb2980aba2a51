#include "install/vendored.h"

#include "base/file.h"
#include "base/path.h"
#include "obj/object.h"

static const char *place_of(const Contents *contents, const char *name)
{
    return path_join(contents->arena, contents->libdir, path_base(name));
}

void vendored_add_loaded(Contents *contents, const Target *owner, const char *path)
{
    Arena *arena = contents->arena;
    Objects objects = object_try_read(arena, path);
    if (objects.count != 1 || objects.items[0].kind != OBJECT_SHARED ||
        objects.items[0].format == FORMAT_COFF)
        return;
    const Object *library = &objects.items[0];
    const char *place = place_of(contents, library->soname ? library->soname : path);
    bool is_new = !map_get(&contents->by_path, place);
    contents_add(contents, (Entry){.path = place, .owner = owner, .origin = path});
    EACH (name, library->needed) {
        const char *neighbour = path_join(arena, path_folder(arena, path), path_base(name));
        if (is_new && file_exists(neighbour))
            vendored_add_loaded(contents, owner, neighbour);
    }
}

const char *vendored_add_linked(Contents *contents, const Target *owner, const char *path)
{
    const char *place = place_of(contents, path);
    vendored_add_loaded(contents, owner, path);
    contents_add(contents, (Entry){.path = place, .owner = owner, .origin = path});
    return place;
}
