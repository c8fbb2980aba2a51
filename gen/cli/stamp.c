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
    }
}

static void code_stamp(Codec *codec, Stamp *stamp)
{
    codec_signature(codec, "cleave stamp 1");
    codec_text(codec, &stamp->cleave);
    code_watches(codec, &stamp->inputs);
    code_watches(codec, &stamp->outputs);
    codec_strings(codec, &stamp->products);
    codec->failed |= strings_contain(stamp->products, NULL);
}

bool stamp_read(Arena *arena, const char *path, Stamp *stamp)
{
    Codec codec = {.arena = arena};
    *stamp = (Stamp){0};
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

static bool unchanged(Arena *arena, Watches watches, const char *source_dir)
{
    EACH (watch, watches)
        if (!file_is_unchanged(path_join(arena, source_dir, watch.path), watch.stamp))
            return false;
    return true;
}

bool stamp_holds(Arena *arena, const Stamp *stamp, const char *source_dir)
{
    return unchanged(arena, stamp->inputs, source_dir) &&
           unchanged(arena, stamp->outputs, source_dir);
}
