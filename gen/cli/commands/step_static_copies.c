// cleave step-static-copies LIST FOLDER: copies the objects of a DLL, so that they can make a
// static library, and lists the copies in FOLDER/list.
#include "base/file.h"
#include "base/folder.h"
#include "base/output.h"
#include "base/path.h"
#include "base/shell.h"
#include "cli/command.h"
#include "manifest/layout.h"
#include "obj/coff/static_copy.h"

// Those that the objects export, or import from each other.
static bool find_names(Arena *arena, Strings paths, Map *names, Diags *diags)
{
    Objects objects = {0};
    EACH (path, paths)
        if (!object_read_with(arena, path, (ReadOptions){.symbols_only = true}, &objects, diags))
            return false;
    EACH_REF (object, objects)
        EACH_REF (symbol, object->symbols)
            if (symbol->flags & (SYMBOL_EXPORTED | SYMBOL_DLLIMPORT))
                map_add(arena, names, symbol->name);
    return true;
}

static bool copy(const char *path, const char *to, const Map *names, Diags *diags)
{
    Arena scratch = {0};
    Bytes bytes;
    bool is_copied = file_map(&scratch, path, &bytes, diags) &&
                     static_copy_make(&scratch, path, &bytes, names, diags) &&
                     output_replace(to, bytes.data, bytes.size, diags);
    arena_free(&scratch);
    return is_copied;
}

static Status run(Invocation *invocation)
{
    Arena *arena = invocation->arena;
    Diags *diags = invocation->diags;
    const char *list = file_read(arena, invocation->operands.items[0], NULL, diags);
    const char *folder = invocation->operands.items[1];
    Strings paths = {0};
    Map names = {0};
    if (!list || !shell_split(arena, list, &paths) || !find_names(arena, paths, &names, diags))
        return STATUS_TROUBLE;
    folder_remove(folder);
    for (size_t i = 0; i < paths.count; i++) {
        const char *to =
            path_join(arena, folder, layout_member(arena, i, path_base(paths.items[i])));
        if (!copy(paths.items[i], to, &names, diags))
            return STATUS_TROUBLE;
        paths.items[i] = to;
    }
    list = shell_join(arena, paths);
    return output_replace(path_join(arena, folder, "list"), list, strlen(list), diags)
               ? STATUS_OK
               : STATUS_TROUBLE;
}

const Command command_step_static_copies = {
    .name = "step-static-copies", .operands = "LIST FOLDER", .run = run};
