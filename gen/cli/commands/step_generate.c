// cleave step-generate RECIPE: runs the command of a manifest's `generate`.

#include "base/depfile.h"
#include "base/file.h"
#include "base/output.h"
#include "base/path.h"
#include "base/process.h"
#include "base/shell.h"
#include "cli/side_files.h"
#include "cli/workspace.h"
#include "manifest/generator.h"
#include "manifest/layout.h"

static bool read_recipe(Arena *arena, const char *path, Recipe *recipe, Diags *diags)
{
    Codec codec = {.arena = arena};
    if (!file_map(arena, path, &codec.in, diags))
        return false;
    recipe_code(&codec, recipe);
    return (!codec.failed && recipe->command.count) ||
           diag_error(diags, IN_FILE(path), "this file is damaged; run `cleave gen`");
}

static bool execute(Arena *arena, const Recipe *recipe, Diags *diags)
{
    Process process = {.command = recipe->command,
                       .folder = recipe->folder,
                       .environment = recipe->environment,
                       .output = recipe->captured ? STREAM_CAPTURE : STREAM_INHERIT};
    ProcessResult result;
    if (!process_run(arena, &process, &result, diags))
        return false;
    if (result.status != 0)
        diag_error(diags, NOWHERE, "a `generate` command exited with status %d", result.status);
    else if (recipe->captured)
        output_replace(recipe->captured, result.output, result.output_size, diags);
    EACH (output, recipe->outputs)
        if (result.status == 0 && !file_exists(output))
            diag_error(diags, IN_FILE(output), "a `generate` command did not write this output");
    if (diags->errors)
        diag_note(diags, "in %s: %s", recipe->folder, shell_join(arena, recipe->command));
    return diags->errors == 0;
}

// The command named files from its own folder. Ninja needs them as it names them itself.
static bool translate_depfile(Invocation *invocation, const Recipe *recipe, const char *destination)
{
    Arena *arena = invocation->arena;
    Workspace workspace;
    const char *text = file_read(arena, recipe->depfile, NULL, invocation->diags);
    if (!text || !workspace_open_for_step(invocation, &workspace))
        return false;
    BuildPaths build_paths = layout_build_paths(arena, workspace.model);
    Strings files = depfile_parse(arena, text);
    EACH_REF (file, files)
        *file = layout_from_build(
            arena, build_paths,
            path_shorten(workspace.model->source_dir, path_join(arena, recipe->folder, *file)));
    Buffer rule = {.arena = arena};
    depfile_write(&rule, "outputs", files);
    return output_replace(destination, rule.data, rule.size, invocation->diags);
}

static Status run(Invocation *invocation)
{
    Arena *arena = invocation->arena;
    Diags *diags = invocation->diags;
    const char *path = invocation->operands.items[0];
    Recipe recipe = {0};
    if (!read_recipe(arena, path, &recipe, diags) ||
        (recipe.depfile && !file_make_folders(path_folder(arena, recipe.depfile), diags)))
        return STATUS_TROUBLE;
    Stamp stamp;
    if (!stamp_read(arena, LAYOUT_STAMP, &stamp)) {
        diag_error(diags, IN_FILE(LAYOUT_STAMP), "this file is damaged; run `cleave gen`");
        return STATUS_TROUBLE;
    }
    side_files_clear(arena, &stamp, &recipe);
    Watches before = side_files_list(arena, &stamp, recipe.outdir);
    bool succeeded = execute(arena, &recipe, diags);
    if (side_files_record(arena, &stamp, &recipe, before, diags) && succeeded &&
        (!recipe.depfile || translate_depfile(invocation, &recipe, text_concat(arena, path, ".d"))))
        return STATUS_OK;
    // Half an output must not pass for a whole one.
    EACH (output, recipe.outputs)
        file_remove(output);
    return STATUS_FAILED;
}

const Command command_step_generate = {.name = "step-generate", .operands = "RECIPE", .run = run};
