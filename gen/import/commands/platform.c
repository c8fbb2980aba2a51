// A command does not say what system it builds for, so its object is asked.
#include "base/file.h"
#include "base/path.h"
#include "base/process.h"
#include "base/system.h"
#include "import/commands/project.h"
#include "obj/object.h"

// `cc` may be a link to either.
static const char *compiler_family(Arena *arena, const Action *action)
{
    const char *path = process_find(arena, action->tool);
    const char *real = path ? file_real_path(arena, path) : NULL;
    if (action->has_msvc_syntax)
        return "clang-cl";
    return strstr(path_base(action->tool), "clang") || (real && strstr(path_base(real), "clang"))
               ? "clang"
               : "gcc";
}

bool project_platform(Arena *arena, const Action *action, Platform *platform)
{
    *platform = (Platform){"linux", system_arch(arena), compiler_family(arena, action),
                           .format = FORMAT_ELF};
    Arena scratch = {0};
    Objects objects = object_try_read(&scratch, action->output);
    bool is_read = objects.count && objects.items->arch;
    if (is_read) {
        platform->format = objects.items->format;
        platform->os = format_rules(platform->format)->os;
        platform->arch = text_copy(arena, objects.items->arch);
    }
    arena_free(&scratch);
    return is_read;
}
