#include "cli/guard.h"

#include "abi/abi_file.h"
#include "base/file.h"
#include "base/path.h"
#include "base/system.h"
#include "import/ninja.h"
#include "manifest/layout.h"
#include "model/language.h"
#include "model/overrides.h"
#include "obj/object.h"

static bool is_one_of(Arena *arena, const char *real, const char *folder, Strings paths)
{
    return vec_any(paths, path,
                   text_equal(path_base(path), path_base(real)) &&
                       text_equal(file_real_path(arena, path_join(arena, folder, path)), real));
}

// A test's command may name a file, and a source may include one of any name.
static bool is_read_on_the_way(Arena *arena, const Model *model, const char *real)
{
    if (vec_any(model->tests, test, is_one_of(arena, real, test.folder, test.command)))
        return true;
    if (!model->build_dir || !path_below(model->source_dir, real) ||
        path_below(model->build_dir, real) ||
        !file_exists(model_build_path(arena, model, ".ninja_deps")))
        return false;
    Ninja ninja = {arena, "ninja", model->build_dir, LAYOUT_NINJA};
    Strings outputs = {0};
    Map read = ninja_dependencies(&ninja, &outputs, &(Diags){.arena = arena});
    return vec_any(outputs, output,
                   is_one_of(arena, real, model->build_dir, *(Strings *)map_get(&read, output)));
}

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
    if (file_is_special(real) || !file_map(arena, real, &bytes, NULL))
        return NULL;
    if (object_detect(bytes))
        return "it is an object, a library or a program";
    if (abi_file_detect(bytes))
        return "it is a baseline of exports";
    return model && is_read_on_the_way(arena, model, real) ? "the project reads it" : NULL;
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
