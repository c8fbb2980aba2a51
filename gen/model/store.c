// Things refer to each other by index. The counts come first, so that a reader can make every
// thing before it meets a reference to one.
#include "model/store.h"

#include "base/codec.h"
#include "base/file.h"
#include "base/version.h"

// NOLINTBEGIN(bugprone-macro-parentheses, bugprone-sizeof-expression)
#define CODE_TABLE(codec, table)                                                 \
    do {                                                                         \
        CODEC_LENGTH(codec, table);                                              \
        for (size_t i = 0; !(codec)->out && i < (table).count; i++) {            \
            (table).items[i] = NEW((codec)->arena, __typeof__(**(table).items)); \
            (table).items[i]->index = i;                                         \
        }                                                                        \
    } while (0)

// A pointer into `table`, which may be NULL.
#define CODE_REFERENCE(codec, pointer, table)                                            \
    do {                                                                                 \
        size_t number =                                                                  \
            codec_index(codec, (pointer) ? (pointer)->index + 1 : 0, (table).count + 1); \
        (pointer) = number ? (table).items[number - 1] : NULL;                           \
    } while (0)

#define CODE_REFERENCES(codec, list, table)      \
    do {                                         \
        CODEC_LENGTH(codec, list);               \
        EACH_REF (item, list)                    \
            CODE_REFERENCE(codec, *item, table); \
    } while (0)
// NOLINTEND(bugprone-macro-parentheses, bugprone-sizeof-expression)

static void code_place(Codec *codec, Place *place)
{
    codec_text(codec, &place->file);
    CODEC_NUMBER(codec, place->line);
}

static void code_api(Codec *codec, Api *api)
{
    codec_text(codec, &api->macro);
    codec_text(codec, &api->define);
    codec_text(codec, &api->header);
}

static void code_platform(Codec *codec, Platform *platform)
{
    codec_text(codec, &platform->os);
    codec_text(codec, &platform->arch);
    codec_text(codec, &platform->compiler);
    CODEC_NUMBER(codec, platform->format);
    codec_strings(codec, &platform->runner);
    codec_strings(codec, &platform->runner_environment);
}

static void code_compile(Codec *codec, Compile *compile)
{
    CODEC_NUMBER(codec, compile->language);
    codec_strings(codec, &compile->compiler);
    codec_strings(codec, &compile->flags);
    codec_text(codec, &compile->folder);
}

static void code_target(Codec *codec, const Model *model, Target *target)
{
    codec_text(codec, &target->name);
    CODEC_NUMBER(codec, target->kind);
    code_place(codec, &target->place);
    codec_text(codec, &target->folder);
    code_api(codec, &target->api);
    CODEC_NUMBER(codec, target->visibility);
    CODEC_NUMBER(codec, target->boundary);
    CODE_REFERENCES(codec, target->parts, model->parts);
    CODE_REFERENCES(codec, target->images, model->images);
    codec_text(codec, &target->umbrella);
    codec_text(codec, &target->alias);
    codec_strings(codec, &target->headers);
    for (Language language = 0; language < LANGUAGE_COUNT; language++)
        CODE_REFERENCE(codec, target->header_compiles[language], model->compiles);
    codec_strings(codec, &target->exports);
    codec_strings(codec, &target->allow_undefined);
    codec_text(codec, &target->version_script);
    CODEC_NUMBER(codec, target->rdc);
}

static void code_part(Codec *codec, const Model *model, Part *part)
{
    codec_text(codec, &part->name);
    code_place(codec, &part->place);
    CODE_REFERENCE(codec, part->target, model->targets);
    CODE_REFERENCE(codec, part->image, model->images);
    codec_text(codec, &part->file);
    codec_text(codec, &part->loaded_file);
    CODEC_NUMBER(codec, part->is_lazy);
    CODEC_NUMBER(codec, part->budget.size);
    CODEC_NUMBER(codec, part->budget.exports);
    code_api(codec, &part->api);
}

static void code_source(Codec *codec, const Model *model, Source *source)
{
    codec_text(codec, &source->path);
    codec_text(codec, &source->object);
    CODE_REFERENCE(codec, source->compile, model->compiles);
    CODE_REFERENCE(codec, source->part, model->parts);
    CODEC_NUMBER(codec, source->position);
    CODEC_NUMBER(codec, source->generated);
}

static void code_image(Codec *codec, const Model *model, Image *image)
{
    codec_text(codec, &image->name);
    CODEC_NUMBER(codec, image->kind);
    CODE_REFERENCE(codec, image->target, model->targets);
    CODE_REFERENCES(codec, image->parts, model->parts);
    CODEC_LENGTH(codec, image->sources);
    EACH_REF (source, image->sources)
        code_source(codec, model, source);
    CODEC_LENGTH(codec, image->links);
    EACH_REF (link, image->links) {
        CODE_REFERENCE(codec, link->image, model->images);
        CODEC_NUMBER(codec, link->declared);
        CODEC_NUMBER(codec, link->by_umbrella);
        CODEC_NUMBER(codec, link->is_private);
        CODEC_NUMBER(codec, link->is_reexported);
        CODEC_NUMBER(codec, link->group);
    }
    codec_strings(codec, &image->link_command);
    codec_text(codec, &image->link_folder);
    codec_text(codec, &image->file);
    codec_text(codec, &image->trampolines);
    codec_text(codec, &image->summary);
    CODEC_NUMBER(codec, image->keep);
    CODEC_NUMBER(codec, image->kept_if_registering);
    CODEC_NUMBER(codec, image->links_initializers);
    CODEC_NUMBER(codec, image->private_symbols);
    CODEC_NUMBER(codec, image->moves_gpu_code);
    CODEC_NUMBER(codec, image->budget.size);
    CODEC_NUMBER(codec, image->budget.exports);
}

static void code_suppression(Codec *codec, Suppression *suppression)
{
    codec_text(codec, &suppression->code);
    codec_text(codec, &suppression->symbol);
    codec_text(codec, &suppression->reason);
    code_place(codec, &suppression->place);
}

static void code_test(Codec *codec, Test *test)
{
    codec_text(codec, &test->name);
    codec_strings(codec, &test->command);
    codec_strings(codec, &test->environment);
    codec_strings(codec, &test->tools);
    codec_strings(codec, &test->files);
    CODEC_NUMBER(codec, test->milliseconds);
    codec_text(codec, &test->folder);
}

// `output` is NULL when reading.
static void code_model(Codec *codec, Model *model, Output *output)
{
    codec_signature(codec, "cleave model " CLEAVE_VERSION);
    codec_text(codec, &model->name);
    codec_text(codec, &model->version);
    codec_text(codec, &model->source_dir);
    codec_text(codec, &model->build_dir);
    codec_text(codec, &model->generated_dir);
    codec_text(codec, &model->cache_dir);
    code_platform(codec, &model->platform);

    CODE_TABLE(codec, model->targets);
    CODE_TABLE(codec, model->parts);
    CODE_TABLE(codec, model->images);
    CODE_TABLE(codec, model->compiles);
    EACH (target, model->targets)
        code_target(codec, model, target);
    EACH (part, model->parts)
        code_part(codec, model, part);
    EACH (image, model->images) {
        code_image(codec, model, image);
        if (output)
            codec_drain(codec, output);
    }
    EACH (compile, model->compiles)
        code_compile(codec, compile);

    codec_strings(codec, &model->other_inputs);
    CODEC_LENGTH(codec, model->suppressions);
    EACH_REF (suppression, model->suppressions)
        code_suppression(codec, suppression);
    CODEC_LENGTH(codec, model->tests);
    EACH_REF (test, model->tests)
        code_test(codec, test);
}

// Sealed, because a model that merely parses could still hold a NULL that no caller expects.
void store_write(Batch *batch, const char *path, Model *model)
{
    Output *output = output_open(batch, path);
    Codec codec = {.out = &output->text};
    code_model(&codec, model, output);
    codec_seal(&codec);
    output_close(output);
}

Model *store_read(Arena *arena, const char *path)
{
    Codec codec = {.arena = arena};
    if (!file_map(arena, path, &codec.in, NULL) || !codec_unseal(&codec))
        return NULL;
    Model *model = NEW(arena, Model);
    code_model(&codec, model, NULL);
    return codec.failed ? NULL : model;
}
