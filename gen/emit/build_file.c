#include "emit/build_file.h"

#include "base/embedded.h"
#include "base/path.h"
#include "base/system.h"
#include "emit/compiling.h"
#include "emit/facades.h"
#include "emit/linking.h"
#include "emit/marked_start.h"
#include "manifest/artifacts.h"

#define EVERYTHING LAYOUT_PRIVATE "/all"

static const char *escaped_words(Arena *arena, Strings words)
{
    Buffer text = {.arena = arena};
    ninja_pattern_words(&text, words);
    return buffer_text(&text) + (text.size > 0);
}

static void write_rules(const Writer *writer, const char *cleave)
{
    Arena *scratch = writer->scratch;
    const Toolchain *toolchain = &writer->spec->toolchain;
    Strings output = {0};
    toolchain_fill(scratch, &output, toolchain_words(toolchain, "link.output"), "{out}");
    buffer_add(
        writer->out,
        embedded_fill(scratch, "templates/rules.ninja.in",
                      STRINGS("CLEAVE", escaped_words(scratch, STRINGS(cleave)), "AR",
                              escaped_words(scratch, toolchain_words(toolchain, "programs.ar")),
                              "OUTPUT", escaped_words(scratch, output), "LINKER",
                              toolchain_word(toolchain, "identity.link"))));
    compiling_write_rule(writer, writer->spec->support_compile);
}

static void write_names(const Writer *writer, const Target *target)
{
    const TargetSpec *declared = spec_target(writer->spec, target);
    Strings files = artifacts_files(writer->scratch, writer->spec, target);
    EACH (generator, declared->generators)
        vec_push(writer->scratch, &files, generator->recipe.record);
    ninja_edge(writer->out,
               &(NinjaEdge){.rule = "phony", .outputs = STRINGS(target->name), .inputs = files});
    EACH (part, target->parts)
        if (declared->declares_parts)
            ninja_edge(writer->out, &(NinjaEdge){.rule = "phony",
                                                 .outputs = STRINGS(part->name),
                                                 .inputs = part->image ? STRINGS(part->image->file)
                                                                       : (Strings){0}});
}

static void write_target(const Writer *writer, const Target *target, bool *rule_written)
{
    buffer_printf(writer->out, "\n# %s\n", target->name);
    compiling_write_target(writer, target, rule_written);
    marked_start_write(writer, target);
    EACH (image, target->images)
        linking_write_image(writer, image);
    facades_write(writer, target);
    write_names(writer, target);
}

static void write_default(const Writer *writer)
{
    const Spec *spec = writer->spec;
    Strings goals = {0};
    vec_push(writer->scratch, &goals, WRITER_CHECK);
    EACH (target, spec->model->targets)
        vec_push(writer->scratch, &goals, target->name);
    EACH (generator, spec->generators)
        vec_push(writer->scratch, &goals, generator->recipe.record);
    buffer_add(writer->out, "\n# The whole project\n");
    linking_write_check(writer->scratch, writer->out, WRITER_CHECK, spec->model->images,
                        (Strings){0});
    ninja_edge(writer->out,
               &(NinjaEdge){.rule = "phony", .outputs = STRINGS(EVERYTHING), .inputs = goals});
    if (!map_get(&spec->named_targets, "all") && !map_get(&spec->named_parts, "all"))
        buffer_add(writer->out, "build all: phony " EVERYTHING "\n");
    buffer_add(writer->out, "default " EVERYTHING "\n");
}

// A few seconds' grace allows for a file server's clock.
static bool is_from_the_future(FileStamp stamp)
{
    return stamp.modified - system_now() > 3 * NANOSECONDS_PER_SECOND;
}

static bool can_watch(const Writer *writer, Watch input)
{
    if (is_from_the_future(input.stamp)) {
        diag_warning(writer->batch->diags, IN_FILE(input.path),
                     "this is dated in the future, so only cleave will notice when it changes, not "
                     "plain ninja");
        diag_help(writer->batch->diags, "`touch` it");
        return false;
    }
    // Ninja shortens "/" to an empty name, which is always out of date.
    return input.stamp.modified && !strpbrk(input.path, "|\r\n") && !text_equal(input.path, "/");
}

// A file that is not there yet will change the date of the nearest folder that is.
static Watch watchable(Arena *arena, Watch input)
{
    while (!input.stamp.modified && !file_exists(input.path)) {
        input.path = path_folder(arena, input.path);
        input.stamp = file_stamp(input.path);
    }
    return input;
}

// Each input has an empty phony edge, so that a missing one means regeneration and not an error.
// The rules make stamps, because an interrupted Ninja deletes the output that it was making.
// A file that an older one replaces shows only in its folder's date, which starts a survey.
static void write_regeneration(const Writer *writer, Watches inputs, const char *cleave)
{
    Arena *scratch = writer->scratch;
    const Model *model = writer->spec->model;
    Strings files = {0}, folders = {0};
    // By its absolute path, which a build folder that has moved no longer has.
    vec_push(scratch, &files, model_build_path(scratch, model, LAYOUT_SETTINGS));
    EACH (input, inputs) {
        if (!can_watch(writer, input = watchable(scratch, input)))
            continue;
        bool is_cleave = text_equal(input.path, cleave);
        vec_push(scratch, &files, is_cleave ? cleave : writer_source(writer, input.path));
        if (is_cleave || input.is_listing)
            continue;
        const char *folder = path_folder(scratch, model_source_path(scratch, model, input.path));
        if (!text_equal(folder, "/") && !file_is_folder(input.path))
            vec_push(scratch, &folders, folder);
    }
    EACH (path, writer->batch->paths)
        if (!text_ends(path, "/" LAYOUT_NINJA))
            vec_push(scratch, &files, path_shorten(model->build_dir, path));
    strings_sort_unique(&files);
    strings_sort_unique(&folders);

    buffer_add(writer->out, "\n# Regeneration\n");
    ninja_edge(writer->out, &(NinjaEdge){.rule = "regenerate",
                                         .outputs = STRINGS(LAYOUT_STAMP),
                                         .implicit_inputs = files});
    ninja_edge(writer->out, &(NinjaEdge){.rule = "survey",
                                         .outputs = STRINGS(LAYOUT_SURVEYED),
                                         .implicit_inputs = folders,
                                         .order_only = STRINGS(LAYOUT_STAMP)});
    ninja_edge(writer->out, &(NinjaEdge){.rule = "phony",
                                         .outputs = STRINGS(LAYOUT_NINJA),
                                         .inputs = STRINGS(LAYOUT_STAMP, LAYOUT_SURVEYED)});
    vec_append(scratch, &files, folders);
    strings_sort_unique(&files);
    // One edge for each: Ninja takes all the outputs of an edge to be dirty if one is missing.
    EACH (file, files)
        ninja_edge(writer->out, &(NinjaEdge){.rule = "phony", .outputs = STRINGS(file)});
}

void build_file_write(Batch *batch, const Spec *spec, Watches inputs, const char *cleave)
{
    Arena scratch = {0};
    Output *file = output_open(batch, model_build_path(batch->arena, spec->model, LAYOUT_NINJA));
    Writer writer = {
        .scratch = &scratch, .spec = spec, .batch = batch, .file = file, .out = &file->text};
    if (!is_from_the_future(file_stamp(cleave)))
        vec_push(batch->arena, &writer.cleave, cleave);
    bool *rule_written = NEW_ARRAY(batch->arena, bool, spec->model->compiles.count);

    write_rules(&writer, cleave);
    compiling_write_generators(&writer);
    EACH (target, spec->model->targets) {
        write_target(&writer, target, rule_written);
        output_drain(file);
        arena_free(&scratch);
    }
    write_default(&writer);
    write_regeneration(&writer, inputs, cleave);
    output_close(file);
    arena_free(&scratch);
}

const char *build_file_goal(Arena *arena, const Model *model, Images roots)
{
    if (!roots.count)
        return "include " LAYOUT_NINJA "\n";
    Buffer out = {.arena = arena};
    Strings names = {0};
    EACH (image, roots)
        vec_push(arena, &names, image->name);
    buffer_add(&out, WRITER_GOAL_VARIABLE " = .goal\ninclude " LAYOUT_NINJA "\n");
    linking_write_check(arena, &out, WRITER_CHECK ".goal", model_closure(arena, model, roots),
                        names);
    return buffer_text(&out);
}
