#include "cli/generation.h"

#include "base/path.h"
#include "base/progress.h"
#include "base/system.h"
#include "check/code.h"
#include "cli/folder_survey.h"
#include "cli/side_files.h"
#include "cli/stamp.h"
#include "emit/build_file.h"
#include "emit/compile_commands.h"
#include "emit/export_header.h"
#include "manifest/artifacts.h"
#include "manifest/layout.h"
#include "manifest/lua/script.h"
#include "manifest/tool.h"
#include "model/store.h"

static const char *own_binary(Arena *arena)
{
    const char *path = file_real_path(arena, SYSTEM_OWN_BINARY);
    return path ? path : "cleave";
}

// A remembered value whose option is not declared this time is kept, for when it is again.
static void check_defines(Arena *arena, const Spec *spec, Diags *diags)
{
    Strings names = {0};
    EACH (option, spec->options)
        vec_push(arena, &names, option.name);
    EACH (define, spec->settings->defines) {
        if (define.used || !define.fresh)
            continue;
        diag_error(diags, IN_FILE(LAYOUT_MANIFEST), "unknown option '%s', from -D", define.name);
        if (diag_suggest(diags, define.name, names))
            continue;
        if (names.count)
            diag_help(diags, "the options are: %s", strings_join(arena, names, ", "));
        else
            diag_help(diags, "the manifest declares no options; macros go in `defines`");
    }
}

static void note_inputs(Arena *arena, const BuildFolder *folder, const Spec *spec, Watches inputs,
                        Stamp *stamp)
{
    vec_append(arena, &inputs, spec->watches);
    // What the build itself writes would make Ninja regenerate for ever.
    const char *build_dir = path_shorten(folder->source_dir, folder->build_dir);
    vec_filter(&inputs, input,
               !path_below(build_dir, input.path) && !path_below(folder->build_dir, input.path));
    EACH (input, inputs)
        if (!path_is_absolute(input.path) && input.stamp.modified && !input.is_listing)
            vec_push(arena, &spec->model->other_inputs, input.path);
    vec_push(arena, &inputs, (Watch){stamp->cleave, .stamp = file_stamp(stamp->cleave)});
    stamp->inputs = inputs;
}

static void stage(Batch *batch, const Spec *spec, const Stamp *stamp)
{
    Arena *arena = batch->arena;
    Model *model = spec->model;
    const char *settings = settings_format(arena, spec->settings);
    batch_add(batch, model_build_path(arena, model, LAYOUT_SETTINGS), settings, strlen(settings));
    store_write(batch, model_build_path(arena, model, LAYOUT_MODEL), model);
    EACH (file, spec->configured_files) {
        const char *path = model_build_path(arena, model, file.path);
        if (file.mode)
            batch_add_exact(batch, path, file.text, file.size, file.mode);
        else
            batch_add(batch, path, file.text, file.size);
    }
    tool_write_wrappers(batch, model);
    export_headers_write(batch, spec);
    compile_commands_write(batch, spec);
    build_file_write(batch, spec, stamp->inputs, stamp->cleave);
}

// An empty folder would be in the way of a file that takes its name.
static void remove_made_file(Arena *arena, const BuildFolder *folder, const char *path)
{
    if (file_remove(path))
        folder_prune(arena, folder->build_dir, path_folder(arena, path));
}

// Leftovers go last, but not `g.h` if `g.h/x.h` is to be written, or the other way round.
static void make_way(Arena *arena, const BuildFolder *folder, const Spec *spec, const Stamp *before)
{
    Map files = {0}, folders = {0};
    EACH (file, spec->configured_files) {
        map_add(arena, &files, file.path);
        for (const char *above = file.path; strchr(above, '/');)
            map_add(arena, &folders, above = path_folder(arena, above));
    }
    Strings old = files.count ? stamp_files(arena, before, folder->build_dir) : (Strings){0};
    EACH (path, old) {
        const char *name = path_below(folder->build_dir, path);
        bool is_in_way = name && map_get(&folders, name);
        while (name && !is_in_way && strchr(name, '/'))
            is_in_way = map_get(&files, name = path_folder(arena, name));
        if (is_in_way)
            remove_made_file(arena, folder, path);
    }
}

// Once a library is gone or renamed, its header must not go on compiling, nor -l find its old file.
static void remove_leftovers(Arena *arena, const BuildFolder *folder, const Stamp *before,
                             const Stamp *now)
{
    Strings old = stamp_files(arena, before, folder->build_dir),
            current = stamp_files(arena, now, folder->build_dir);
    Map kept = {0};
    EACH (path, current)
        map_add(arena, &kept, path);
    vec_filter(&old, path, !map_get(&kept, path) && path_below(folder->build_dir, path));
    bool lost_a_generator = false;
    EACH (path, old) {
        remove_made_file(arena, folder, path);
        lost_a_generator |= text_ends(path, "." LAYOUT_RECORD_ENDING);
    }
    if (lost_a_generator)
        side_files_sweep(arena, now, folder->build_dir);
}

static bool make_vendor_links(Arena *arena, const Spec *spec, Stamp *stamp, Diags *diags)
{
    const Model *model = spec->model;
    Batch batch = {.arena = arena, .diags = diags};
    EACH (vendor, spec->vendor_links) {
        const char *link = model_build_path(arena, model, vendor.path);
        batch_add_link(&batch, link, path_relative(arena, path_folder(arena, link), vendor.target));
        vec_push(arena, &stamp->products, link);
    }
    return batch_commit(&batch);
}

static bool write_files(Arena *arena, const BuildFolder *folder, const Spec *spec, Stamp *stamp,
                        Diags *diags)
{
    const char *stamp_path = path_join(arena, folder->build_dir, LAYOUT_STAMP);
    Stamp previous;
    stamp_read(arena, stamp_path, &previous);

    make_way(arena, folder, spec, &previous);
    Batch batch = {.arena = arena, .diags = diags};
    stage(&batch, spec, stamp);
    if (!batch.failed && (batch.changed.count || !stamp_outputs_hold(&previous)))
        file_remove(stamp_path);
    if (!batch_commit(&batch) || !make_vendor_links(arena, spec, stamp, diags))
        return false;
    for (size_t i = 0; i < batch.paths.count; i++)
        vec_push(arena, &stamp->outputs,
                 (Watch){batch.paths.items[i], .stamp = {.size = batch.sizes.items[i]}});
    EACH (target, spec->model->targets) {
        vec_append(arena, &stamp->products, artifacts_files(arena, spec, target));
    }
    EACH (generator, spec->generators) {
        vec_append(arena, &stamp->products, generator->recipe.outputs);
        vec_push(arena, &stamp->products, generator->recipe.record);
        EACH (link, generator->recipe.links)
            vec_push(arena, &stamp->products, link.link);
        if (generator->recipe.depfile)
            vec_push(arena, &stamp->products, generator->recipe.depfile);
    }
    remove_leftovers(arena, folder, &previous, stamp);
    return stamp_write(arena, stamp_path, stamp, diags);
}

static Spec *generate_here(Arena *arena, BuildFolder *folder, Diags *diags)
{
    Stamp stamp = {.cleave = own_binary(arena)};
    Watches inputs = {0};
    ScriptRequest request = {folder->source_dir, folder->build_dir, &folder->settings,
                             code_names(arena),  &inputs,           &stamp.programs};
    Spec *spec = script_run(arena, request, diags);
    if (!spec)
        return NULL;
    check_defines(arena, spec, diags);
    Progress *progress = progress_start("Writing the build files");
    bool written = spec_resolve(arena, spec, diags);
    note_inputs(arena, folder, spec, inputs, &stamp);
    written = written && write_files(arena, folder, spec, &stamp, diags) &&
              folder_survey(spec->model, SURVEY_AFTER_GENERATING, spec->explored, diags);
    progress_finish(progress);
    return written ? spec : NULL;
}

// A manifest's paths start from its project. The command line's start from where the user stands.
Spec *generation_run(Arena *arena, BuildFolder *folder, Diags *diags)
{
    const char *here = file_real_path(arena, ".");
    Spec *spec =
        folder_enter(folder->source_dir, diags) ? generate_here(arena, folder, diags) : NULL;
    return !here || folder_enter(here, diags) ? spec : NULL;
}

Model *generation_if_current(Arena *arena, const BuildFolder *folder)
{
    Stamp stamp;
    bool current = !folder->settings_changed &&
                   stamp_read(arena, path_join(arena, folder->build_dir, LAYOUT_STAMP), &stamp) &&
                   text_equal(stamp.cleave, own_binary(arena)) &&
                   stamp_holds(arena, &stamp, folder->source_dir);
    return current ? store_read(arena, path_join(arena, folder->build_dir, LAYOUT_MODEL)) : NULL;
}

static int widest(int width, const char *text)
{
    return (int)strlen(text) > width ? (int)strlen(text) : width;
}

typedef struct {
    const char *name, *file;
    size_t sources;
} SummaryRow;

static void summarize_files(Buffer *out, const Model *model)
{
    VEC(SummaryRow) rows = {0};
    size_t *sources = NEW_ARRAY(out->arena, size_t, model->parts.count);
    EACH (target, model->targets) {
        EACH (image, target->images) {
            if (!image_is_divided(image)) {
                vec_push(out->arena, &rows,
                         (SummaryRow){image->name, image->file, image->sources.count});
                continue;
            }
            EACH_REF (source, image->sources)
                sources[source->part->index]++;
            EACH (part, image->parts)
                vec_push(out->arena, &rows,
                         (SummaryRow){part->name, part->file, sources[part->index]});
        }
    }
    int name_width = 0, file_width = 0;
    EACH (row, rows) {
        name_width = widest(name_width, row.name);
        file_width = widest(file_width, row.file);
    }
    EACH (row, rows)
        buffer_printf(out, "  %-*s  %-*s  %zu source%s\n", name_width, row.name, file_width,
                      row.file, row.sources, text_plural(row.sources));
}

void generation_summarize(Buffer *out, const Spec *spec)
{
    const Model *model = spec->model;
    const char *buildtype = settings_get(spec->settings->general, "buildtype");
    buffer_printf(out, "%s%s%s (%s, %s) in %s\n", model->name, model->version ? " " : "",
                  model->version ? model->version : "", spec->toolchain.name,
                  buildtype ? buildtype : "debug",
                  path_shorten(model->source_dir, model->build_dir));
    EACH (variable, spec->settings->variables)
        if (*variable.value)
            buffer_printf(out, "  %s = %s\n", variable.name, variable.value);
    EACH (option, spec->options) {
        buffer_printf(out, "  option %s = %s", option.name, option.value);
        buffer_printf(out, text_equal(option.origin, "default") ? "\n" : " (from %s)\n",
                      option.origin);
    }
    summarize_files(out, model);
}
