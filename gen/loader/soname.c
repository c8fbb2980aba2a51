#include "loader/soname.h"

#include "base/file.h"
#include "base/path.h"
#include "base/system.h"
#include "loader/finder.h"
#include "model/link_line.h"

bool soname_is_lost(Arena *arena, const char *path, const char *soname)
{
    if (!*soname || strchr(soname, '/') ||
        file_exists(path_join(arena, path_folder(arena, path), soname)))
        return false;
    const char *real = file_real_path(arena, path);
    return real && !strstr(path, "/stubs/") && !strstr(real, "/stubs/") &&
           !finder_system_has(soname);
}

bool soname_is_sought_here(Arena *arena, const Model *model, const Image *image)
{
    return text_equal(model->platform.arch, system_arch(arena)) &&
           !link_line_parse(arena, image->link_command, image->link_folder).sysroot;
}
