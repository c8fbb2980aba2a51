#include "cli/guard.h"

#include "base/file.h"
#include "base/path.h"
#include "base/system.h"
#include "manifest/layout.h"
#include "model/language.h"
#include "model/overrides.h"
#include "obj/object.h"

// Why the file at `real` must stay, or NULL.
static const char *objection(Arena *arena, const Model *model, const char *real)
{
    Map inputs = model ? model_input_files(arena, model) : (Map){0};
    Bytes bytes;
    if (map_get(&inputs, real))
        return "the project reads it";
    if (language_is_code(real))
        return "it is a source file";
    if (strings_contain(STRINGS(LAYOUT_MANIFEST, OVERRIDES_FILE, "CMakeLists.txt", "CMakeCache.txt",
                                "meson.build", "BUILD.gn", "Makefile", LAYOUT_NINJA),
                        path_base(real)) ||
        strstr(real, "/" LAYOUT_PRIVATE "/"))
        return "it describes a build";
    if (file_map(arena, real, &bytes, NULL) && object_detect(bytes))
        return "it is an object, a library or a program";
    return NULL;
}

bool guard_refuse(const char *path, const char *reason, Diags *diags)
{
    diag_error(diags, IN_FILE(path), "will not overwrite this file: %s", reason);
    diag_help(diags, "choose another name");
    return false;
}

bool guard_output(Arena *arena, const Model *model, const char *path, Diags *diags)
{
    const char *real = file_real_path(arena, path);
    const char *reason = real ? objection(arena, model, real) : NULL;
    return !reason || guard_refuse(path, reason, diags);
}

bool guard_redirection(Arena *arena, const BuildFolder *folder, Diags *diags)
{
    const char *path = file_link_target(arena, SYSTEM_OWN_OUTPUT);
    const char *name = path ? path_below(folder->source_dir, path) : NULL;
    int64_t last_read = file_stamp(path_join(arena, folder->build_dir, LAYOUT_STAMP)).modified;
    // A file that the user deleted, and the shell made anew, has lost nothing.
    if (!name || file_stamp(path).size || file_birth(path) > last_read)
        return true;
    const char *copies = path_join(arena, folder->build_dir, LAYOUT_PLANS);
    const char *text = file_read(arena, path_join(arena, copies, name), NULL, NULL);
    if (!text)
        return true;
    fputs(text, stdout);
    diag_error(diags, IN_FILE(name), "the shell emptied this file, which the manifest reads");
    diag_note(diags, "it has been put back as cleave last read it");
    diag_help(diags, "to plan again, use `cleave plan -o %s`", name);
    return false;
}
