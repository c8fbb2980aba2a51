#include "import/cmake/newest_object.h"

#include "base/tree.h"

int64_t newest_object_time(Arena *arena, const char *folder)
{
    Tree tree = {.arena = arena};
    Strings patterns = STRINGS("**/*.o", "**/*.obj"), objects = {0};
    EACH (pattern, patterns) // an unreadable folder counts as never built
        (void)tree_glob(&tree, arena, folder, pattern, &objects, &(Diags){.arena = arena});
    int64_t newest = 0;
    EACH (object, objects) {
        int64_t modified = file_stamp(object).modified;
        newest = modified > newest ? modified : newest;
    }
    return newest;
}
