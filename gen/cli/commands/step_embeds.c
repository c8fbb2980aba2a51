#include "base/depfile.h"
#include "base/file.h"
#include "base/output.h"
#include "base/path.h"
#include "cli/workspace.h"
#include "source/embedded_files.h"

// Reading the system's headers again would cost more than a compile that a cache answers.
static bool may_embed(const char *path)
{
    return !text_starts(path, "/usr/include/") && !text_starts(path, "/usr/lib/") &&
           embedded_files_are_mentioned(path);
}

static const Compile *find_compile(const Model *model, const char *object)
{
    EACH (image, model->images)
        EACH_REF (source, image->sources)
            if (text_equal(source->object, object))
                return source->compile;
    return NULL;
}

static Status run(Invocation *invocation)
{
    Arena *arena = invocation->arena;
    const char *source = invocation->operands.items[0], *object = invocation->operands.items[1];
    const char *depfile = text_concat(arena, object, ".d");
    const char *rules = file_read(arena, depfile, NULL, NULL);
    Strings read = rules ? depfile_parse(arena, rules) : STRINGS(source);
    if (!vec_any(read, path, may_embed(path)))
        return STATUS_OK;

    Workspace workspace;
    if (!workspace_open_for_step(invocation, &workspace))
        return STATUS_TROUBLE;
    const Compile *compile = find_compile(workspace.model, object);
    if (!compile) // a source of cleave's own, which only holds one of the user's names
        return STATUS_OK;
    Strings files = embedded_files_find(arena, compile, source);
    EACH_REF (file, files) // Ninja knows what it makes by a relative path
        *file = path_shorten(workspace.model->build_dir, *file);
    Buffer out = {.arena = arena};
    buffer_add(&out, rules ? rules : "");
    depfile_write(&out, object, files);
    return output_replace(depfile, out.data, out.size, invocation->diags) ? STATUS_OK
                                                                          : STATUS_TROUBLE;
}

const Command command_step_embeds = {
    .name = "step-embeds",
    .operands = "SOURCE OBJECT",
    .description = "Adds the files that `.include` and `.incbin` read to OBJECT's dependency file.",
    .run = run,
};
