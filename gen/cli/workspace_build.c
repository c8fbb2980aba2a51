// The front end for manifests: generating build files, and running Ninja on them.
#include "cli/workspace.h"

#include "base/file.h"
#include "base/output.h"
#include "base/path.h"
#include "base/shell.h"
#include "cli/folder_survey.h"
#include "cli/generation.h"
#include "cli/guard.h"
#include "cli/verdict.h"
#include "emit/build_file.h"
#include "manifest/layout.h"

static bool open_folder(Workspace *workspace)
{
    const char *path = flag_value(workspace->invocation, &flag_build_folder);
    if (!path)
        path = !file_exists(LAYOUT_MANIFEST) && file_exists(LAYOUT_SETTINGS) ? "." : "build";
    return build_folder_open(workspace->invocation, *path ? path : ".", &workspace->folder);
}

// Ninja's log still has the stamps' old dates, and would have it generate all over again.
static void tell_ninja(Arena *arena, const BuildFolder *folder)
{
    if (file_exists(path_join(arena, folder->build_dir, ".ninja_log")))
        process_output(arena, STRINGS("ninja", "-t", "restat", LAYOUT_STAMP, LAYOUT_SURVEYED),
                       folder->build_dir);
}

static Spec *generate(Workspace *workspace)
{
    Invocation *invocation = workspace->invocation;
    if (!guard_redirection(invocation->arena, &workspace->folder, invocation->diags))
        return NULL;
    Spec *spec = generation_run(invocation->arena, &workspace->folder, invocation->diags);
    if (!spec)
        return NULL;
    workspace->model = spec->model;
    tell_ninja(invocation->arena, &workspace->folder);
    diags_flush(invocation->diags, stderr);
    return spec;
}

Spec *workspace_load_spec(Workspace *workspace)
{
    return open_folder(workspace) ? generate(workspace) : NULL;
}

Model *workspace_load_manifest(Workspace *workspace)
{
    Arena *arena = workspace->invocation->arena;
    if (!open_folder(workspace))
        return NULL;
    Model *model = generation_if_current(arena, &workspace->folder);
    const Spec *spec = model ? NULL : generate(workspace);
    if (spec && workspace->folder.settings_changed) {
        Buffer summary = {.arena = arena};
        generation_summarize(&summary, spec);
        fputs(buffer_text(&summary), stderr);
    }
    return spec ? spec->model : model;
}

static Process ninja(const Workspace *workspace, Strings flags, Strings goals)
{
    Arena *arena = workspace->invocation->arena;
    const Model *model = workspace->model;
    Process process = {.folder = model->build_dir,
                       .output =
                           workspace->shows_progress_on_output ? STREAM_INHERIT : STREAM_JOIN};
    vec_push(arena, &process.environment, build_folder_lock_variable(arena, &workspace->folder));
    Strings start = STRINGS("ninja", "-f", LAYOUT_GOAL);
    vec_append(arena, &process.command, start);
    if (workspace->jobs)
        vec_push(arena, &process.command, text_format(arena, "-j%u", workspace->jobs));
    vec_append(arena, &process.command, flags);
    vec_append(arena, &process.command, goals);
    return process;
}

static bool lacks_a_source(Arena *arena, const Model *model)
{
    EACH (image, model->images)
        EACH_REF (source, image->sources)
            if (source->compile && !source->generated &&
                !file_exists(model_source_path(arena, model, source->path)))
                return true;
    return false;
}

// Ninja gets a file that it has no rule to remake, so it does not repeat what was just done here.
static bool prepare_ninja(const Workspace *workspace, Images roots)
{
    Arena *arena = workspace->invocation->arena;
    Diags *diags = workspace->invocation->diags;
    const Model *model = workspace->model;
    const char *goal = build_file_goal(arena, model, roots);
    return folder_survey(model, SURVEY_BEFORE_BUILDING, (Watches){0}, diags) &&
           output_replace(model_build_path(arena, model, LAYOUT_GOAL), goal, strlen(goal), diags);
}

// The check covers `roots` and what they link, or everything if there are none.
static Status run_ninja(Workspace *workspace, Images roots, Strings flags, Strings goals)
{
    Arena *arena = workspace->invocation->arena;
    Diags *diags = workspace->invocation->diags;
    if (!prepare_ninja(workspace, roots))
        return STATUS_TROUBLE;
    Process process = ninja(workspace, flags, goals);
    process.is_supervised = true;
    ProcessResult result;
    build_folder_take_trouble(arena, &workspace->folder);
    if (!process_run(arena, &process, &result, diags)) {
        diag_help(diags, "install Ninja 1.11 or later; Debian's package is ninja-build");
        return STATUS_TROUBLE;
    }
    if (result.status == 0)
        return STATUS_OK;
    if (build_folder_take_trouble(arena, &workspace->folder))
        return STATUS_TROUBLE;
    // Ninja cannot tell which line lists a source that has been deleted. Generating can.
    if (lacks_a_source(arena, workspace->model) &&
        !generation_run(arena, &workspace->folder, diags))
        return STATUS_TROUBLE;
    return STATUS_FAILED;
}

// What a dry run would still scan did not compile. If Ninja cannot say, none is to be trusted.
static void remove_stale_summaries(const Workspace *workspace, Images images, Strings summaries)
{
    Arena *arena = workspace->invocation->arena;
    Process process = ninja(workspace, STRINGS("-n"), summaries);
    process.output = STREAM_CAPTURE;
    process.errors = STREAM_DISCARD;
    vec_push(arena, &process.environment, "NINJA_STATUS=");
    ProcessResult result = {.output = ""};
    bool answered = process_run(arena, &process, &result, NULL) && result.status == 0;
    Map pending = {0};
    Strings lines = text_split(arena, result.output, "\n");
    EACH (line, lines) {
        Strings words = {0};
        if (text_starts(line, "Scan ") && shell_split(arena, line, &words))
            map_add(arena, &pending, vec_last(words));
    }
    EACH (image, images)
        if (!answered || map_get(&pending, image->summary))
            file_remove(model_build_path(arena, workspace->model, image->summary));
}

Status workspace_compile_manifest(Workspace *workspace, Images images)
{
    Arena *arena = workspace->invocation->arena;
    Strings summaries = {0};
    EACH (image, images)
        vec_push(arena, &summaries, image->summary);
    Status status =
        summaries.count ? run_ninja(workspace, (Images){0}, STRINGS("-k0"), summaries) : STATUS_OK;
    if (status == STATUS_FAILED)
        remove_stale_summaries(workspace, images, summaries);
    return status;
}

static bool add_images_named(const Workspace *workspace, const char *name, Images *images)
{
    Arena *arena = workspace->invocation->arena;
    Strings names = {0};
    EACH (part, workspace->model->parts) {
        bool whole = text_equal(part->target->name, name);
        if (whole)
            vec_append(arena, images, part->target->images);
        else if (part->image && text_equal(part->name, name))
            vec_push(arena, images, part->image);
        if (whole || text_equal(part->name, name))
            return true;
        vec_push(arena, &names, part->target->name);
        vec_push(arena, &names, part->name);
    }
    diag_error(workspace->invocation->diags, NOWHERE, "unknown target '%s'", name);
    diag_suggest(workspace->invocation->diags, name, names);
    return false;
}

// Ninja's own check lets warnings through, so this one comes first.
static Status check_strictly(Workspace *workspace)
{
    CheckResult result;
    Status status = workspace_check(workspace, (CheckRequest){.must_compile = true}, &result);
    return result.graph ? verdict_deliver(workspace->invocation, &result.findings, NULL) : status;
}

Status workspace_build(Workspace *workspace, Strings targets)
{
    Status status =
        flag_given(workspace->invocation, &flag_strict) ? check_strictly(workspace) : STATUS_OK;
    if (status != STATUS_OK)
        return status;
    Images roots = {0};
    bool known = true;
    EACH (name, targets)
        known &= add_images_named(workspace, name, &roots);
    return known ? run_ninja(workspace, roots, (Strings){0}, targets) : STATUS_TROUBLE;
}
