#include "base/plugin.h"

#include <dlfcn.h>

#include "base/file.h"

Plugin *plugin_load(Arena *arena, const char *path, const char **reason)
{
    Plugin *plugin = dlopen(path, RTLD_LAZY | RTLD_LOCAL);
    if (!plugin)
        *reason = text_copy(arena, dlerror());
    return plugin;
}

void *plugin_find(Plugin *plugin, const char *name)
{
    return dlsym(plugin, name);
}

const char *plugin_path_of(Arena *arena, const void *address)
{
    Dl_info library;
    return dladdr(address, &library) ? file_real_path(arena, library.dli_fname) : NULL;
}
