#include "check/debug_object.h"

#include <inttypes.h>

#include "base/file.h"
#include "base/path.h"
#include "base/process.h"
#include "base/scratch_folder.h"

bool debug_object_is_possible(const Unit *unit)
{
    const Compile *compile = unit_compile(unit);
    return compile && (compile->language == LANGUAGE_C || compile->language == LANGUAGE_CXX);
}

static bool compile_source(Arena *arena, const Model *model, const Source *source,
                           const char *output)
{
    const Compile *compile = source->compile;
    bool is_gcc = text_equal(model->platform.compiler, "gcc");
    const char *path = model_source_path(arena, model, source->path);
    Strings extra =
        model_rules(model)->has_msvc_rules
            ? STRINGS("-w", "-Od", "-gdwarf", "-fno-lto", "-fstandalone-debug",
                      "/clang:-fno-eliminate-unused-debug-types", "-c", "-o", output, "--", path)
            : STRINGS("-w", "-O0", "-g", "-fno-lto", "-fno-eliminate-unused-debug-types",
                      is_gcc ? "-femit-class-debug-always" : "-fstandalone-debug", "-c", path, "-o",
                      output);
    return process_output(arena, compile_command(arena, compile, extra), compile->folder);
}

static const char *choose_folder(Arena *arena, const Model *model)
{
    const char *folder = model->cache_dir ? path_join(arena, model->cache_dir, "layouts") : NULL;
    return folder && file_make_folders(folder, &(Diags){.arena = arena})
               ? folder
               : scratch_folder_make(arena, NULL, NULL);
}

// It is kept until the unit's own object changes.
const char *debug_object_make(DebugObjects *objects, const Unit *unit)
{
    Arena *arena = objects->arena;
    const char *own = model_build_path(arena, objects->model, unit->source->object);
    const char *path = map_get(&objects->paths, own);
    if (path)
        return *path ? path : NULL;
    if (!objects->folder)
        objects->folder = choose_folder(arena, objects->model);
    if (objects->folder)
        path =
            text_format(arena, "%s/%016" PRIx64 ".o", objects->folder, text_hash(own, strlen(own)));
    bool is_made =
        path && ((file_stamp(path).size && file_stamp(path).modified > file_stamp(own).modified) ||
                 compile_source(arena, objects->model, unit->source, path));
    if (!is_made)
        findings_skip(objects->findings, code_table[CODE_ABI_MISMATCH].name,
                      "%s does not compile with debug information", unit->label);
    map_put(arena, &objects->paths, own, (void *)(is_made ? path : ""));
    return is_made ? path : NULL;
}
