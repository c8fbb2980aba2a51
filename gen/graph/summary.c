#include "graph/summary.h"

#include "base/file.h"
#include "base/map.h"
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
    CODEC_NUMBER(codec, object->has_opaque_assembly);
    codec_text(codec, &object->non_pic);
    codec_strings(codec, &object->gathered);
    codec_text(codec, &object->arch);
    codec_text(codec, &object->unread);
    codec->failed |= !object->path;
}

void summary_code(Codec *codec, Objects *objects)
{
    codec_signature(codec, "cleave summary 2");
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

bool summary_update(const char *path, Strings object_paths, const char *reader, Diags *diags)
{
    Arena scratch = {0};
    int64_t written = file_stamp(path).modified;
    Objects earlier = {0}, objects = {0};
    // Anything wrong with the earlier summary only costs a full scan.
    if (written > file_stamp(reader).modified)
        summary_read(&scratch, path, &earlier, &(Diags){.arena = &scratch});
    Map known = {0};
    EACH_REF (object, earlier)
        if (!object->member)
            map_put(&scratch, &known, object->path, object);
    bool read = true;
    EACH (object_path, object_paths) {
        const Object *object = map_get(&known, object_path);
        int64_t modified = object ? file_stamp(object_path).modified : 0;
        if (modified && modified < written)
            vec_push(&scratch, &objects, *object);
        else
            read &= object_read(&scratch, object_path, &objects, diags);
    }
    bool done = read && summary_write(path, objects, diags);
    arena_free(&scratch);
    return done;
}
