#include "manifest/generator.h"

#include "base/path.h"
#include "base/shell.h"
#include "manifest/layout.h"
#include "manifest/tool.h"

void recipe_code(Codec *codec, Recipe *recipe)
{
    codec_signature(codec, "cleave recipe 3");
    codec_strings(codec, &recipe->command);
    codec_strings(codec, &recipe->environment);
    codec_strings(codec, &recipe->inputs);
    codec_text(codec, &recipe->identity);
    codec_text(codec, &recipe->folder);
    codec_strings(codec, &recipe->outputs);
    codec_text(codec, &recipe->depfile);
    codec_text(codec, &recipe->captured);
    codec_text(codec, &recipe->outdir);
    codec_text(codec, &recipe->record);
    CODEC_LENGTH(codec, recipe->links);
    EACH_REF (link, recipe->links) {
        codec_text(codec, &link->output);
        codec_text(codec, &link->link);
    }
    CODEC_NUMBER(codec, recipe->has_views);
}

const char *generator_private(Arena *arena, const Generator *generator, const char *ending)
{
    return layout_private(
        arena, text_format(arena, "@%s/%s", generator->outdir, generator->outputs.items[0]),
        ending);
}

Strings generator_substitute(Arena *arena, Strings words, const char *marker, Strings values)
{
    const char *inline_form = values.count == 1 ? values.items[0] : shell_join(arena, values);
    Strings result = {0};
    EACH (word, words) {
        if (text_equal(word, marker))
            vec_append(arena, &result, values);
        else
            vec_push(arena, &result, text_replace(arena, word, marker, inline_form));
    }
    return result;
}

void generator_expand(Arena *arena, const Model *model, Generator *generator)
{
    Recipe *recipe = &generator->recipe;
    const char *outdir = recipe->outdir = model_build_path(arena, model, generator->outdir);
    recipe->record = generator_private(arena, generator, LAYOUT_RECORD_ENDING);
    recipe->folder = model_source_path(arena, model, generator->folder);
    EACH (output, generator->outputs)
        vec_push(arena, &recipe->outputs, path_join(arena, outdir, output));
    EACH (input, generator->inputs)
        vec_push(arena, &recipe->inputs,
                 path_shorten(recipe->folder, model_source_path(arena, model, input)));

    Strings words = generator_substitute(arena, generator->command, "{in}", recipe->inputs);
    Strings written = {0};
    vec_append(arena, &written, recipe->outputs);
    if (generator->captured) {
        recipe->captured = path_join(arena, outdir, generator->captured);
        vec_filter(&written, output, !text_equal(output, recipe->captured));
    }
    words = generator_substitute(arena, words, "{out}", written);
    words = generator_substitute(arena, words, "{cc}", generator->cc);
    words = generator_substitute(arena, words, "{cflags}", generator->cflags);
    words = generator_substitute(arena, words, "{outdir}", STRINGS(outdir));
    if (generator->depfile) {
        recipe->depfile = path_join(arena, outdir, generator->depfile);
        words = generator_substitute(arena, words, "{depfile}", STRINGS(recipe->depfile));
    }
    const Image *leader = tool_leading(arena, model, words);
    EACH (tool, generator->tools) {
        const Image *program = tool->images.items[0];
        words = generator_substitute(arena, words, text_format(arena, "{tool:%s}", tool->name),
                                     STRINGS(tool_word(arena, model, program, leader)));
        words = generator_substitute(arena, words, text_format(arena, "{file:%s}", tool->name),
                                     STRINGS(model_build_path(arena, model, program->file)));
    }
    if (generator->tools.count) {
        recipe->environment = model->platform.runner_environment;
        vec_append(arena, &recipe->inputs, model->platform.runner); // a wrapper would hide it
    }
    recipe->command = leader ? tool_command(arena, model, leader, vec_from(words, 1)) : words;
}
