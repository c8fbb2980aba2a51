#include "manifest/wording.h"

const char *manifest_word_repair(Arena *arena, Repair repair)
{
    const Image *image = repair.image, *provider = repair.provider;
    switch (repair.kind) {
    case REPAIR_ADD_DEPENDENCY:
        return text_format(arena, "add \"%s\" to the deps of %s",
                           provider->target == image->target ? provider->name
                                                             : provider->target->name,
                           image->name);
    case REPAIR_PASS_ON:
        return text_format(arena, "move \"%s\" to the `public.deps` of %s", provider->target->name,
                           image->target->name);
    case REPAIR_ADD_DEFINITION:
        if (image->kind == KIND_MODULE)
            return "add its source or library, or list it in `allow_undefined` if the host "
                   "provides it";
        return "add the source that defines it to `sources`, or its library to `links`";
    case REPAIR_MOVE_DEFINITION:
        if (image->kind == KIND_EXECUTABLE)
            return NULL;
        return text_format(arena,
                           "nothing can link %s: move the definition into a library, or list it in "
                           "`allow_undefined` if it is there at run time",
                           provider->name);
    case REPAIR_KEEP:
        if (image->keep)
            return "it has `keep`, but the library that depends on it is dropped: set `keep = "
                   "true` there too";
        return text_format(arena, "set `keep = true` on %s", image->name);
    case REPAIR_LIST_EXPORT:
        return text_format(arena, "add it to the `exports` of %s", image->name);
    case REPAIR_UNLIST_EXPORT:
        return "define it, or take it out of `exports`";
    case REPAIR_EXPORT_TO_MODULES:
        return text_format(arena, "set `visibility = \"default\"` on %s", image->name);
    case REPAIR_SUPPRESSION:
        return "delete it, or correct its `symbol`";
    default:
        return NULL;
    }
}
