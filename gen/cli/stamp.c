#include "cli/stamp.h"

#include "base/codec.h"
#include "base/output.h"
#include "base/path.h"

static void code_watches(Codec *codec, Watches *watches)
{
    CODEC_LENGTH(codec, *watches);
    EACH_REF (watch, *watches) {
        codec_text(codec, &watch->path);
        codec->failed |= !watch->path;
        CODEC_NUMBER(codec, watch->stamp.modified);
        CODEC_NUMBER(codec, watch->stamp.size);
        CODEC_NUMBER(codec, watch->stamp.changed);
    }
}

static void code_stamp(Codec *codec, Stamp *stamp)
{
    codec_signature(codec, "cleave stamp 4");
    codec_text(codec, &stamp->cleave);
    code_watches(codec, &stamp->inputs);
    code_watches(codec, &stamp->outputs);
    codec_strings(codec, &stamp->products);
    codec->failed |= strings_contain(stamp->products, NULL);
    CODEC_LENGTH(codec, stamp->programs);
    EACH_REF (program, stamp->programs) {
        codec_text(codec, &program->name);
        codec_text(codec, &program->path);
        codec->failed |= !program->name;
    }
}

bool stamp_read(Arena *arena, const char *path, Stamp *stamp)
{
    Codec codec = {.arena = arena};
    *stamp = (Stamp){.written = file_stamp(path).modified};
    codec.in.data = (const uint8_t *)file_read(arena, path, &codec.in.size, NULL);
    if (!codec.in.data)
        return false;
    code_stamp(&codec, stamp);
    if (codec.failed)
        *stamp = (Stamp){0};
    return !codec.failed;
}

bool stamp_write(Arena *arena, const char *path, Stamp *stamp, Diags *diags)
{
    Buffer out = {.arena = arena};
    code_stamp(&(Codec){.out = &out}, stamp);
    return output_replace(path, out.data, out.size, diags);
}

Strings stamp_files(Arena *arena, const Stamp *stamp, const char *build_dir)
{
    Strings files = {0};
    EACH (output, stamp->outputs)
        vec_push(arena, &files, output.path);
    EACH (product, stamp->products)
        vec_push(arena, &files, path_join(arena, build_dir, product));
    return files;
}

bool stamp_outputs_hold(const Stamp *stamp)
{
    EACH (output, stamp->outputs) {
        FileStamp now = file_stamp(output.path);
        if (!now.modified || now.modified > stamp->written || now.size != output.stamp.size)
            return false;
    }
    return true;
}

bool stamp_holds(Arena *arena, const Stamp *stamp, const char *source_dir)
{
    EACH (input, stamp->inputs)
        if (!file_is_unchanged(path_join(arena, source_dir, input.path), input.stamp))
            return false;
    EACH (program, stamp->programs)
        if (!text_equal(process_find(arena, program.name), program.path))
            return false;
    return stamp_outputs_hold(stamp);
}
