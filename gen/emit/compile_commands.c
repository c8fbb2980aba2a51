// All that the entries of one Compile share is escaped once, as a form with three blanks:
//
//     {"directory":"/p/build","arguments":["cc","-g","-o","OBJECT","-c","SOURCE"],"file":"FILE"}
#include "emit/compile_commands.h"

#include "base/json.h"
#include "base/path.h"
#include "manifest/layout.h"

// Escaped JSON never holds a control character.
#define OBJECT_BLANK "\1"
#define SOURCE_BLANK "\2"
#define FILE_BLANK "\3"

// Text, and the blank that follows it, which is 0 at the end of the form.
typedef struct {
    const char *text;
    size_t length;
    unsigned char blank;
} Piece;

typedef VEC(Piece) Form;

static void add_words(Buffer *form, Strings words)
{
    EACH (word, words) {
        if (form->data[form->size - 1] != '[')
            buffer_add_char(form, ',');
        json_add_string(form, word);
    }
}

static Form cut_at_blanks(Arena *arena, const char *text)
{
    Form form = {0};
    do {
        size_t length = strcspn(text, OBJECT_BLANK SOURCE_BLANK FILE_BLANK);
        vec_push(arena, &form, (Piece){text, length, (unsigned char)text[length]});
        text += length + 1;
    } while (vec_last(form).blank);
    return form;
}

static Form form_of(Arena *arena, const Toolchain *toolchain, const Compile *compile)
{
    Buffer form = {.arena = arena};
    buffer_add(&form, "{\"directory\":");
    json_add_string(&form, compile->folder);
    buffer_add(&form, ",\"arguments\":[");
    add_words(&form, compile->compiler);
    add_words(&form, compile->flags);

    Buffer run = {.arena = arena};
    buffer_add_char(&run, ' ');
    add_words(&run, toolchain_compile_words(toolchain, compile->language, "run"));
    const char *blanked = text_replace(arena, buffer_text(&run) + 1, "{in}", SOURCE_BLANK);
    buffer_add(&form, text_replace(arena, blanked, "{out}", OBJECT_BLANK));
    buffer_add(&form, "],\"file\":\"" FILE_BLANK "\"}");
    return cut_at_blanks(arena, buffer_text(&form));
}

static void fill_in(Buffer *out, Form form, const char *const *values)
{
    EACH_REF (piece, form) {
        buffer_add_bytes(out, piece->text, piece->length);
        if (piece->blank)
            json_add_escaped(out, values[piece->blank - 1]);
    }
}

void compile_commands_write(Batch *batch, const Spec *spec)
{
    const Model *model = spec->model;
    Output *file =
        output_open(batch, model_build_path(batch->arena, model, LAYOUT_COMPILE_COMMANDS));
    Vantage vantage = layout_vantage(batch->arena, model);
    Form *forms = NEW_ARRAY(batch->arena, Form, model->compiles.count);
    const char *root = text_concat(batch->arena, model->source_dir, "/");
    const char *separator = "\n";
    buffer_add_char(&file->text, '[');
    EACH (target, model->targets) {
        Arena scratch = {0};
        EACH (image, target->images) {
            EACH_REF (source, image->sources) {
                if (!source->compile)
                    continue;
                Form *form = &forms[source->compile->index];
                if (!form->count)
                    *form = form_of(&scratch, &spec->toolchain, source->compile);
                buffer_add(&file->text, separator);
                separator = ",\n";
                fill_in(&file->text, *form,
                        (const char *[]){source->object,
                                         layout_from_build(&scratch, vantage, source->path),
                                         path_is_absolute(source->path)
                                             ? source->path
                                             : text_concat(&scratch, root, source->path)});
                output_drain(file);
            }
        }
        arena_free(&scratch);
    }
    buffer_add(&file->text, "\n]\n");
    output_close(file);
}
