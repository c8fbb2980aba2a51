// All that the entries of one Compile share is escaped once, as a template with three slots:
//
//     {"directory":"/p/build","arguments":["cc","-g","-o","OBJECT","-c","SOURCE"],"file":"FILE"}
#include "emit/compile_commands.h"

#include "base/json.h"
#include "base/path.h"
#include "manifest/layout.h"

// Escaped JSON never holds a control character.
#define OBJECT_SLOT "\1"
#define SOURCE_SLOT "\2"
#define FILE_SLOT "\3"

// Text, and the slot that follows it, which is 0 at the end of the template.
typedef struct {
    const char *text;
    size_t length;
    unsigned char slot;
} TemplatePiece;

typedef VEC(TemplatePiece) Template;

static void add_words(Buffer *template, Strings words)
{
    EACH (word, words) {
        if (template->data[template->size - 1] != '[')
            buffer_add_char(template, ',');
        json_add_string(template, word);
    }
}

static Template split_at_slots(Arena *arena, const char *text)
{
    Template template = {0};
    do {
        size_t length = strcspn(text, OBJECT_SLOT SOURCE_SLOT FILE_SLOT);
        vec_push(arena, &template, (TemplatePiece){text, length, (unsigned char)text[length]});
        text += length + 1;
    } while (vec_last(template).slot);
    return template;
}

static Template template_of(Arena *arena, const Toolchain *toolchain, const Compile *compile)
{
    Buffer template = {.arena = arena};
    buffer_add(&template, "{\"directory\":");
    json_add_string(&template, compile->folder);
    buffer_add(&template, ",\"arguments\":[");
    add_words(&template, compile->compiler);
    add_words(&template, compile->flags);

    Buffer run = {.arena = arena};
    buffer_add_char(&run, ' ');
    add_words(&run, toolchain_compile_words(toolchain, compile->language, "run"));
    const char *marked = text_replace(arena, buffer_text(&run) + 1, "{in}", SOURCE_SLOT);
    buffer_add(&template, text_replace(arena, marked, "{out}", OBJECT_SLOT));
    buffer_add(&template, "],\"file\":\"" FILE_SLOT "\"}");
    return split_at_slots(arena, buffer_text(&template));
}

// `root` is escaped already, and goes before the file's path unless that is absolute.
static void fill_in(Buffer *out, Template template, const char *const *values, const Buffer *root)
{
    EACH_REF (piece, template) {
        buffer_add_bytes(out, piece->text, piece->length);
        if (piece->slot == *FILE_SLOT && !path_is_absolute(values[piece->slot - 1]))
            buffer_add_bytes(out, root->data, root->size);
        if (piece->slot)
            json_add_escaped(out, values[piece->slot - 1]);
    }
}

void compile_commands_write(Batch *batch, const Spec *spec)
{
    const Model *model = spec->model;
    Output *file =
        output_open(batch, model_build_path(batch->arena, model, LAYOUT_COMPILE_COMMANDS));
    BuildPaths paths = layout_build_paths(batch->arena, model);
    Template *templates = NEW_ARRAY(batch->arena, Template, model->compiles.count);
    Buffer root = {.arena = batch->arena};
    json_add_escaped(&root, text_concat(batch->arena, model->source_dir, "/"));
    const char *separator = "\n";
    buffer_add_char(&file->text, '[');
    EACH (target, model->targets) {
        Arena scratch = {0};
        EACH (image, target->images) {
            EACH_REF (source, image->sources) {
                if (!source->compile)
                    continue;
                Template *template = &templates[source->compile->index];
                if (!template->count)
                    *template = template_of(&scratch, &spec->toolchain, source->compile);
                buffer_add(&file->text, separator);
                separator = ",\n";
                fill_in(&file->text, *template,
                        (const char *[]){source->object,
                                         layout_from_build(&scratch, paths, source->path),
                                         source->path},
                        &root);
                output_drain(file);
            }
        }
        arena_free(&scratch);
    }
    buffer_add(&file->text, "\n]\n");
    output_close(file);
}
