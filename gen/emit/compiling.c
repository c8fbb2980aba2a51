#include "emit/compiling.h"

#include <inttypes.h>

#include "base/depfile.h"
#include "base/path.h"
#include "emit/stencil.h"
#include "manifest/declaration.h"
#include "manifest/views.h"

// Linux refuses a single argument, as the shell's whole command is, of 128 KiB.
enum { LONGEST_FLAGS = 96 * 1024 };

// A name for the generated headers that no target lists.
#define COMMON_HEADERS LAYOUT_PRIVATE "/work/.headers"

static size_t length_of(Strings words)
{
    size_t length = 0;
    EACH (word, words)
        length += strlen(word) + strlen(" ''");
    return length;
}

void compiling_write_rule(const Writer *writer, const Compile *compile)
{
    const Toolchain *toolchain = &writer->spec->toolchain;
    Buffer *out = writer->out;
    bool by_file = length_of(compile->flags) > LONGEST_FLAGS;
    // It changes with the compiler, and with the files that its flags name.
    const char *state = text_format(writer->scratch, "%s-%" PRIx64,
                                    toolchain_identity(toolchain, compile->language),
                                    writer->spec->compile_states.items[compile->index]);
    buffer_printf(out, "rule %s\n  command =", writer_compile_rule(writer->scratch, compile));
    ninja_words(out, settings_words(writer->scratch, writer->spec->settings->general, "launcher"));
    ninja_words(out, compile->compiler);
    if (by_file) {
        Strings words = {0};
        toolchain_fill(writer->scratch, &words,
                       toolchain_compile_words(toolchain, compile->language, "response_file"),
                       "{out}");
        ninja_pattern_words(out, words);
        buffer_printf(out, ".%s.rsp", state);
    } else {
        ninja_words(out, compile->flags);
    }
    ninja_pattern_words(out, toolchain_compile_words(toolchain, compile->language, "depend"));
    ninja_pattern_words(out, toolchain_compile_words(toolchain, compile->language, "run"));
    if (compile != writer->spec->support_compile)
        buffer_add(out, " && ${cleave} step-embeds ${in} ${out}");
    buffer_add(out, "\n  description = Compile ${in}\n  depfile = ${out}.d\n  deps = gcc\n");
    if (by_file) {
        buffer_printf(out, "  rspfile = ${out}.%s.rsp\n", state);
        ninja_bind(out, "rspfile_content", compile->flags);
    } else {
        // Ninja hashes rspfile_content with the command, and writes no file if rspfile is empty.
        buffer_printf(out, "  rspfile = ${none}\n  rspfile_content = %s\n", state);
    }
}

static Strings generated_files(const Writer *writer, const Generator *generator)
{
    Strings files = {0};
    EACH (output, generator->outputs)
        vec_push(writer->scratch, &files, path_join(writer->scratch, generator->outdir, output));
    return files;
}

static void write_generator(const Writer *writer, const Generator *generator)
{
    Arena *scratch = writer->scratch;
    Buffer coded = {.arena = scratch};
    Recipe recipe = generator->recipe;
    recipe_code(&(Codec){.out = &coded}, &recipe);
    const char *recipe_file = generator_private(scratch, generator, "recipe");
    batch_add(writer->batch,
              model_build_path(writer->batch->arena, writer->spec->model, recipe_file), coded.data,
              coded.size);

    NinjaEdge edge = {.rule = "generate",
                      .outputs = generated_files(writer, generator),
                      .implicit_outputs = STRINGS(recipe.record),
                      .inputs = STRINGS(recipe_file)};
    EACH (input, generator->inputs)
        vec_push(scratch, &edge.implicit_inputs, writer_source(writer, input));
    EACH (script, generator->scripts)
        vec_push(scratch, &edge.implicit_inputs, writer_source(writer, script));
    EACH (tool, generator->tools) {
        Images loaded = model_closure(scratch, writer->spec->model, tool->images);
        EACH (image, loaded)
            vec_push(scratch, &edge.implicit_inputs, image->file);
    }
    ninja_edge(writer->out, &edge);
    if (generator->depfile) {
        buffer_add(writer->out, "  deps = gcc\n  depfile = ");
        ninja_text(writer->out, text_concat(scratch, recipe_file, ".d"));
        buffer_add_char(writer->out, '\n');
    }
    // A compiler knows such a file by its link in the view, which changes when the file does.
    EACH (link, recipe.links)
        ninja_edge(writer->out, &(NinjaEdge){.rule = "phony",
                                             .outputs = STRINGS(link.link),
                                             .inputs = STRINGS(link.output)});
}

void compiling_write_generators(Writer *writer)
{
    NinjaEdge common = {.rule = "phony", .outputs = STRINGS(COMMON_HEADERS)};
    EACH (generator, writer->spec->generators) {
        write_generator(writer, generator);
        if (generator->serves_all)
            vec_push(writer->scratch, &common.inputs, generator->recipe.record);
    }
    writer->has_common_headers = common.inputs.count > 0;
    if (writer->has_common_headers)
        ninja_edge(writer->out, &common);
}

// A name for all the generated headers that the part's sources may include. It goes by their
// commands' records, so an object waits for every header but follows only those that it uses.
static const char *headers_ready(const Writer *writer, const Part *part)
{
    return layout_private(writer->scratch, part->name, "headers");
}

static void write_headers_ready(const Writer *writer, const Part *part)
{
    const PartSpec *declared = spec_part(writer->spec, part);
    NinjaEdge edge = {.rule = "phony", .outputs = STRINGS(headers_ready(writer, part))};
    EACH (generator, declared->generators)
        vec_push(writer->scratch, &edge.inputs, generator->recipe.record);
    EACH (need, declared->needs)
        if (spec_part(writer->spec, need)->awaits_generator)
            vec_push(writer->scratch, &edge.inputs, headers_ready(writer, need));
    ninja_edge(writer->out, &edge);
}

static void warn_of_untracked(const Writer *writer, const Target *target, const char *path)
{
    Diags *diags = writer->batch->diags;
    declaration_warning(diags, declaration_of_target(target), NULL,
                        "sources will be compiled on every build: Ninja cannot read the name '%s' "
                        "in a dependency file",
                        path);
    diag_help(diags, "rename it without any of %s", DEPFILE_UNREADABLE);
}

// The edge for any source of that one's Compile. Its slots: the object, a folder and a path in it.
static Stencil edge_stencil(const Writer *writer, const Image *image, const Source *source)
{
    Arena *scratch = writer->scratch;
    NinjaEdge edge = {.rule = writer_compile_rule(scratch, source->compile),
                      .outputs = STRINGS("\1"),
                      .inputs = STRINGS("\2\3")};
    if (spec_part(writer->spec, source->part)->awaits_generator)
        vec_push(scratch, &edge.implicit_inputs, headers_ready(writer, source->part));
    if (writer->has_common_headers && !spec_image(writer->spec, image)->serves_tool)
        vec_push(scratch, &edge.implicit_inputs, COMMON_HEADERS);
    Buffer text = {.arena = scratch};
    ninja_edge(&text, &edge);
    return stencil_make(scratch, buffer_text(&text));
}

static void write_objects(const Writer *writer, const Image *image, bool *rule_written)
{
    Arena *scratch = writer->scratch;
    const Compile *compile = NULL;
    Stencil edge = {0};
    Bytes way = ninja_escaped_path(scratch, writer->spec->paths.to_sources);
    bool has_readable_way = !strpbrk(writer->spec->paths.to_sources, DEPFILE_UNREADABLE),
         warned = false;
    EACH_REF (source, image->sources) {
        if (!source->compile)
            continue;
        if (source->compile != compile) {
            compile = source->compile;
            if (!rule_written[compile->index])
                compiling_write_rule(writer, compile);
            rule_written[compile->index] = true;
            edge = edge_stencil(writer, image, source);
        }
        if (source->is_plain && has_readable_way) {
            stencil_fill(
                writer->out, edge,
                (Bytes[]){bytes_of_text(source->object), way, bytes_of_text(source->path)});
        } else {
            const char *input = views_detour(scratch, writer->spec, source);
            input = input ? input : writer_source(writer, source->path);
            if (!warned && (warned = strpbrk(input, DEPFILE_UNREADABLE)))
                warn_of_untracked(writer, image->target, input);
            stencil_fill(writer->out, edge,
                         (Bytes[]){ninja_escaped_path(scratch, source->object),
                                   {0},
                                   ninja_escaped_path(scratch, input)});
        }
        output_drain(writer->file);
    }
}

void compiling_write_target(const Writer *writer, const Target *target, bool *rule_written)
{
    EACH (part, target->parts)
        if (spec_part(writer->spec, part)->awaits_generator)
            write_headers_ready(writer, part);
    EACH_REF (unpacking, spec_target(writer->spec, target)->unpackings) {
        ninja_edge(writer->out,
                   &(NinjaEdge){.rule = "unpack",
                                .outputs = unpacking->members,
                                .inputs = STRINGS(writer_source(writer, unpacking->path))});
        ninja_bind(writer->out, "folder", STRINGS(unpacking->folder));
    }
    EACH (image, target->images)
        write_objects(writer, image, rule_written);
}
