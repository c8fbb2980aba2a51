// All that the entries of one Compile share is escaped once, as a stencil:
//
//     {"directory":"/p/build","arguments":["cc","-g","-o","OBJECT","-c","SOURCE"],"file":"FILE"}
#include "emit/compile_commands.h"

#include "base/json.h"
#include "base/path.h"
#include "emit/stencil.h"
#include "manifest/layout.h"

// The last two each take a folder and a path from there.
#define OBJECT_SLOT "\1"
#define SOURCE_SLOTS "\2\3"
#define FILE_SLOTS "\4\5"

typedef struct {
    BuildPaths paths;
    Bytes to_sources, source_dir; // escaped, each with a slash at its end
} Folders;

static void add_words(Buffer *text, Strings words)
{
    EACH (word, words) {
        if (text->data[text->size - 1] != '[')
            buffer_add_char(text, ',');
        json_add_string(text, word);
    }
}

static Stencil stencil_of(Arena *arena, const Toolchain *toolchain, const Compile *compile)
{
    Buffer text = {.arena = arena};
    buffer_add(&text, "\n{\"directory\":");
    json_add_string(&text, compile->folder);
    buffer_add(&text, ",\"arguments\":[");
    add_words(&text, compile->compiler);
    add_words(&text, compile->flags);

    Buffer run = {.arena = arena};
    buffer_add_char(&run, ' ');
    add_words(&run, toolchain_compile_words(toolchain, compile->language, "run"));
    const char *marked = text_replace(arena, buffer_text(&run) + 1, "{in}", SOURCE_SLOTS);
    buffer_add(&text, text_replace(arena, marked, "{out}", OBJECT_SLOT));
    buffer_add(&text, "],\"file\":\"" FILE_SLOTS "\"}");
    return stencil_make(arena, buffer_text(&text));
}

static Bytes escaped(Arena *arena, const char *text)
{
    Buffer out = {.arena = arena};
    json_add_escaped(&out, text);
    return buffer_bytes(&out);
}

static void add_entry(Buffer *out, Arena *scratch, Stencil stencil, const Folders *folders,
                      const Source *source)
{
    if (source->is_plain) {
        Bytes path = bytes_of_text(source->path);
        stencil_fill(out, stencil,
                     (Bytes[]){bytes_of_text(source->object), folders->to_sources, path,
                               folders->source_dir, path});
        return;
    }
    Bytes none = {0};
    stencil_fill(
        out, stencil,
        (Bytes[]){escaped(scratch, source->object), none,
                  escaped(scratch, layout_from_build(scratch, folders->paths, source->path)),
                  path_is_absolute(source->path) ? none : folders->source_dir,
                  escaped(scratch, source->path)});
}

void compile_commands_write(Batch *batch, const Spec *spec)
{
    const Model *model = spec->model;
    Output *file =
        output_open(batch, model_build_path(batch->arena, model, LAYOUT_COMPILE_COMMANDS));
    BuildPaths paths = spec->paths;
    Folders folders = {paths, escaped(batch->arena, paths.to_sources),
                       escaped(batch->arena, text_concat(batch->arena, model->source_dir, "/"))};
    Stencil *stencils = NEW_ARRAY(batch->arena, Stencil, model->compiles.count);
    bool is_first = true;
    buffer_add_char(&file->text, '[');
    EACH (target, model->targets) {
        Arena scratch = {0};
        EACH (image, target->images) {
            EACH_REF (source, image->sources) {
                if (!source->compile)
                    continue;
                Stencil *stencil = &stencils[source->compile->index];
                if (!stencil->count)
                    *stencil = stencil_of(&scratch, &spec->toolchain, source->compile);
                if (!is_first)
                    buffer_add_char(&file->text, ',');
                is_first = false;
                add_entry(&file->text, &scratch, *stencil, &folders, source);
                output_drain(file);
            }
        }
        arena_free(&scratch);
    }
    buffer_add(&file->text, "\n]\n");
    output_close(file);
}
