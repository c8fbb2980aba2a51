#include "manifest/tool.h"

#include "base/path.h"
#include "base/shell.h"
#include "manifest/layout.h"

// It has the name that the program has in a native build, which a script may look at.
static const char *wrapper_path(Arena *arena, const Model *model, const Image *program)
{
    const char *name = path_base(program->file);
    if (text_ends(name, ".exe"))
        name = text_slice(arena, name, strlen(name) - strlen(".exe"));
    return model_build_path(arena, model, path_join(arena, LAYOUT_WRAPPERS, name));
}

const Image *tool_leading(Arena *arena, const Model *model, Strings command)
{
    const char *rest = command.count ? text_after(command.items[0], "{tool:") : NULL;
    return rest && text_equal(strchr(rest, '}'), "}")
               ? model_find_image(model, text_until(arena, rest, "}"))
               : NULL;
}

const char *tool_word(Arena *arena, const Model *model, const Image *tool, const Image *leader)
{
    bool needs_wrapper =
        model->platform.runner.count && !(leader && model_rules(model)->runner_starts_children);
    return needs_wrapper ? wrapper_path(arena, model, tool)
                         : model_build_path(arena, model, tool->file);
}

Strings tool_command(Arena *arena, const Model *model, const Image *program, Strings arguments)
{
    Strings command = {0};
    vec_append(arena, &command, model->platform.runner);
    vec_push(arena, &command, model_build_path(arena, model, program->file));
    vec_append(arena, &command, arguments);
    return command;
}

void tool_write_wrappers(Batch *batch, const Model *model)
{
    Arena *arena = batch->arena;
    EACH (image, model->images) {
        if (!model->platform.runner.count || image->kind != KIND_EXECUTABLE)
            continue;
        const char *text =
            text_format(arena, "#!/bin/sh\nexec %s \"$@\"\n",
                        shell_join(arena, tool_command(arena, model, image, (Strings){0})));
        batch_add_exact(batch, wrapper_path(arena, model, image), text, strlen(text), 0755);
    }
}
