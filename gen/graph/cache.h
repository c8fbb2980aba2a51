// Answers that took time to work out, kept between runs. Losing one costs only that time, so
// nothing here reports an error. A NULL `folder` keeps nothing.
#pragma once

#include "base/codec.h"

typedef struct {
    const char *folder;
    const char *question;
    const char *source; // the file that the answer came from: changing it voids the answer
} CacheKey;

// Sets up `codec` to read the answer. False if there is none.
bool cache_recall(Arena *arena, CacheKey key, Codec *codec);

// Sets up a codec for the caller to write the answer with, and then to pass to cache_store. Call
// it before reading the source, so that a change meanwhile voids the answer.
Codec cache_begin(Arena *arena, CacheKey key);
void cache_store(CacheKey key, const Codec *codec);
