// The stored baseline: one sorted line for each export, made to be read in a code review.
//
//     cleave-abi 1 elf-x86_64 # traits # files: geometry=libgeometry.so.1
//     _ZN3geo4areaEd function geometry  # geo::area(double)
//     _ZZN3geo5cacheEvE1c copy:64 geometry  # geo::cache()::c
//     geo_table@GEO_1 data:256 geometry  # [const]
//     # needs geo_log geometry
//     end
#pragma once

#include "abi/abi.h"
#include "base/buffer.h"

void abi_file_print(Buffer *out, const Abi *abi);

// `path` names the text in errors.
bool abi_file_parse(Arena *arena, const char *path, const char *text, size_t size, Abi *abi,
                    Diags *diags);
bool abi_file_read(Arena *arena, const char *path, Abi *abi, Diags *diags);

// Whether the contents begin as a baseline does.
bool abi_file_detect(Bytes bytes);
