#include "import/cmake/wording.h"

const char *cmake_word_repair(Arena *arena, Repair repair)
{
    const Image *image = repair.image;
    if (repair.kind == REPAIR_ADD_DEPENDENCY)
        return text_format(arena, "add target_link_libraries(%s PRIVATE %s)", image->name,
                           repair.provider->name);
    if (repair.kind == REPAIR_ADD_DEFINITION)
        return "add its source with target_sources, or its library with target_link_libraries";
    if (repair.kind == REPAIR_KEEP && image->kind == KIND_STATIC)
        return text_format(arena, "link it as $<LINK_LIBRARY:WHOLE_ARCHIVE,%s>", image->name);
    return NULL;
}
