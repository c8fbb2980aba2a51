#include "obj/llvm_tool.h"

#include "base/process.h"

enum { OLDEST_VERSION = 11, NEWEST_VERSION = 40 };

const char *llvm_tool_find(Arena *arena, const char *name)
{
    for (int version = NEWEST_VERSION; version >= OLDEST_VERSION; version--) {
        const char *path = process_find(arena, text_format(arena, "%s-%d", name, version));
        if (path)
            return path;
    }
    return process_find(arena, name);
}
