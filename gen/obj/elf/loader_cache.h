// glibc's ld.so.cache. The loader knows the folders of ld.so.conf only through it.
#pragma once

#include "base/bytes.h"
#include "base/map.h"

// From each soname to the Strings of its paths, best first. They point into `bytes`.
Map loader_cache_parse(Arena *arena, Bytes bytes);
