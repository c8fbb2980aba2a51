#include "graph/cache.h"

#include <inttypes.h>

#include "base/file.h"
#include "base/output.h"
#include "base/version.h"

static const char *path_of(Arena *arena, CacheKey key)
{
    return text_format(arena, "%s/link/%016" PRIx64, key.folder,
                       text_hash(key.question, strlen(key.question)));
}

static const char *signature_of(Arena *arena, CacheKey key)
{
    FileStamp stamp = file_stamp(key.source);
    return text_format(arena,
                       "cleave " CLEAVE_VERSION " link 3\n%s\n%s\n%" PRId64 " %" PRIu64 " %" PRId64,
                       key.question, key.source, stamp.modified, stamp.size, stamp.changed);
}

bool cache_recall(Arena *arena, CacheKey key, Codec *codec)
{
    *codec = (Codec){.arena = arena};
    if (!key.folder || !file_map(arena, path_of(arena, key), &codec->in, NULL))
        return false;
    codec_signature(codec, signature_of(arena, key));
    return !codec->failed;
}

Codec cache_begin(Arena *arena, CacheKey key)
{
    Codec codec = {.out = NEW(arena, Buffer)};
    codec.out->arena = arena;
    codec_signature(&codec, signature_of(arena, key));
    return codec;
}

void cache_store(CacheKey key, const Codec *codec)
{
    Arena *arena = codec->out->arena;
    Diags ignored = {.arena = arena};
    if (key.folder)
        (void)output_replace(path_of(arena, key), codec->out->data, codec->out->size, &ignored);
}
