#include "cli/workspace.h"

#include <limits.h>

#include "base/file.h"
#include "base/path.h"
#include "cli/arguments.h"
#include "cli/generation.h"
#include "import/cmake/cmake.h"
#include "manifest/layout.h"
#include "model/store.h"

const Flag flag_cmake = {"--cmake", "BUILD_DIR", NULL,
                         "Work on a CMake build, in place of a manifest"};
const Flag flag_api = {"--api", "TARGET=MACRO", NULL, "With --cmake: a target's export macro"};
const Flag flag_headers = {"--headers", "TARGET=GLOB", NULL,
                           "With --cmake: a target's public headers"};

static bool start(Invocation *invocation, Workspace *workspace)
{
    uint64_t jobs = 0;
    if (!flag_number(invocation, &flag_jobs, &jobs))
        return false;
    *workspace = (Workspace){.invocation = invocation,
                             .jobs = jobs < INT_MAX ? (unsigned)jobs : INT_MAX,
                             .folder.lock = -1,
                             .is_cmake = flag_given(invocation, &flag_cmake)};
    const Flag *const *out_of_place = workspace->is_cmake
                                          ? FLAGS(&flag_build_folder, &flag_define, &flag_toolchain,
                                                  &flag_buildtype, &flag_linker, &flag_launcher)
                                          : FLAGS(&flag_api, &flag_headers);
    for (; *out_of_place; out_of_place++) {
        if (flag_given(invocation, *out_of_place)) {
            command_misused(invocation, "%s %s --cmake", (*out_of_place)->name,
                            workspace->is_cmake ? "does not go with" : "needs");
            return false;
        }
    }
    if (workspace->is_cmake)
        return true;
    const char *path = flag_value(invocation, &flag_build_folder);
    if (!path)
        path = !file_exists(LAYOUT_MANIFEST) && file_exists(LAYOUT_SETTINGS) ? "." : "build";
    return build_folder_open(invocation, *path ? path : ".", &workspace->folder);
}

// Ninja's log still has the stamp's old date, and would have it generate all over again.
static void tell_ninja(Arena *arena, const BuildFolder *folder)
{
    Process restat = {.command = STRINGS("ninja", "-t", "restat", LAYOUT_STAMP),
                      .folder = folder->build_dir,
                      .output = STREAM_DISCARD,
                      .errors = STREAM_DISCARD};
    if (file_exists(path_join(arena, folder->build_dir, ".ninja_log")))
        process_run(arena, &restat, &(ProcessResult){0}, NULL);
}

static Spec *generate(Workspace *workspace)
{
    Invocation *invocation = workspace->invocation;
    Spec *spec = generation_run(invocation->arena, &workspace->folder, invocation->diags);
    if (!spec)
        return NULL;
    workspace->model = spec->model;
    tell_ninja(invocation->arena, &workspace->folder);
    diags_flush(invocation->diags, stderr);
    return spec;
}

bool workspace_open(Invocation *invocation, Workspace *workspace)
{
    Arena *arena = invocation->arena;
    if (!start(invocation, workspace))
        return false;
    if (workspace->is_cmake) {
        CmakeOverrides overrides = {flag_values(invocation, &flag_api),
                                    flag_values(invocation, &flag_headers)};
        workspace->model =
            cmake_load(arena, flag_value(invocation, &flag_cmake), overrides, invocation->diags);
        return workspace->model != NULL;
    }
    workspace->model = generation_if_current(arena, &workspace->folder);
    const Spec *spec = workspace->model ? NULL : generate(workspace);
    if (spec && workspace->folder.settings_changed) {
        Buffer summary = {.arena = arena};
        generation_summarize(&summary, spec);
        fputs(buffer_text(&summary), stderr);
    }
    return workspace->model != NULL;
}

Spec *workspace_generate(Invocation *invocation, Workspace *workspace)
{
    return start(invocation, workspace) ? generate(workspace) : NULL;
}

bool workspace_open_for_step(Invocation *invocation, Workspace *workspace)
{
    Model *model = store_read(invocation->arena, LAYOUT_MODEL);
    *workspace = (Workspace){.invocation = invocation, .model = model, .folder.lock = -1};
    if (model && text_equal(model->build_dir, file_real_path(invocation->arena, ".")))
        return true;
    diag_error(invocation->diags, IN_FILE(LAYOUT_MODEL),
               model ? "this build folder is a copy of another"
                     : "this file is missing, damaged or from another cleave");
    diag_help(invocation->diags, "run `cleave gen`");
    return false;
}

Process workspace_program(const Workspace *workspace, const Image *program, Strings arguments)
{
    Arena *arena = workspace->invocation->arena;
    const Model *model = workspace->model;
    Process process = {.environment = model->platform.runner_environment};
    vec_append(arena, &process.command, model->platform.runner);
    vec_push(arena, &process.command, model_build_path(arena, model, program->file));
    vec_append(arena, &process.command, arguments);
    return process;
}
