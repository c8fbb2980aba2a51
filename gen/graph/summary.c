#include "graph/summary.h"

#include "base/file.h"
#include "base/output.h"

static void code_symbol(Codec *codec, Symbol *symbol)
{
    codec_text(codec, &symbol->name);
    codec_text(codec, &symbol->version);
    CODEC_NUMBER(codec, symbol->size);
    CODEC_NUMBER(codec, symbol->kind);
    CODEC_NUMBER(codec, symbol->binding);
    CODEC_NUMBER(codec, symbol->flags);
    codec->failed |= !symbol->name;
}

static void code_object(Codec *codec, Object *object)
{
    codec_text(codec, &object->path);
    codec_text(codec, &object->member);
    CODEC_NUMBER(codec, object->format);
    CODEC_NUMBER(codec, object->kind);
    CODEC_LENGTH(codec, object->symbols);
    EACH_REF (symbol, object->symbols)
        code_symbol(codec, symbol);
    for (size_t i = 0; i < SECTION_KIND_COUNT; i++)
        CODEC_NUMBER(codec, object->sizes[i]);
    CODEC_NUMBER(codec, object->has_initializer);
    codec_text(codec, &object->non_pic);
    codec_text(codec, &object->arch);
    codec_text(codec, &object->unread);
    codec->failed |= !object->path;
}

void summary_code(Codec *codec, Objects *objects)
{
    codec_signature(codec, "cleave summary 1");
    CODEC_LENGTH(codec, *objects);
    EACH_REF (object, *objects)
        code_object(codec, object);
}

bool summary_write(const char *path, Objects objects, Diags *diags)
{
    Arena scratch = {0};
    Buffer out = {.arena = &scratch};
    summary_code(&(Codec){.out = &out}, &objects);
    bool written = output_replace(path, out.data, out.size, diags);
    arena_free(&scratch);
    return written;
}

bool summary_read(Arena *arena, const char *path, Objects *objects, Diags *diags)
{
    Codec codec = {.arena = arena};
    if (!file_map(arena, path, &codec.in, diags))
        return false;
    Objects found = {0};
    summary_code(&codec, &found);
    if (codec.failed || codec.in.size) {
        diag_error(diags, IN_FILE(path), "this summary is damaged, or from another cleave");
        diag_help(diags, "delete it, and it will be made again");
        return false;
    }
    vec_append(arena, objects, found);
    return true;
}
