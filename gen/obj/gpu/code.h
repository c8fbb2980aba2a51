// The GPU code in a file, entry by entry. Listing it reads only headers.
#pragma once

#include "base/bytes.h"
#include "base/diag.h"
#include "base/map.h"

typedef enum { GPU_CUBIN, GPU_PTX, GPU_LTO, GPU_HIP, GPU_KIND_COUNT } GpuKind;

typedef enum {
    COMPRESSION_NONE,
    COMPRESSION_LZ4,
    COMPRESSION_ZSTD,
    COMPRESSION_COUNT,
} Compression;

// The source of the code that nvcc makes by linking that of -rdc sources.
#define GPU_DEVICE_LINK "the device link"

// What one source became, for one architecture.
typedef struct {
    GpuKind kind;
    Compression compression;
    const char *arch;    // sm_90a, or gfx90a:xnack+
    uint64_t stored;     // with its header and padding
    uint64_t full;       // uncompressed
    Bytes payload;       // as it is stored
    uint64_t skip;       // where it starts in the unpacked payload, if it shares that with others
    const char *section; // NULL outside ELF
    const char *member;  // of an archive; else NULL
    size_t namesakes;    // how many earlier members have its name
    const char *source;  // in a linked file, if that says; else NULL
    bool is_mapped;      // `payload` is in the file
    bool is_relocatable; // compiled with -rdc
    bool is_embedded;    // in a section that is not for GPU code, such as .rodata
} GpuCode;

typedef VEC(GpuCode) GpuCodes;

// Appends what an object, an archive or a linked file holds. It stays mapped with the arena.
bool gpu_code_list(Arena *arena, const char *path, GpuCodes *codes, Diags *diags);

// Sources and members have no folders in their names, so two may be called the same. The first
// gives how often `seen` has met the name before, and the second makes that `k.cu #2`.
size_t gpu_count_namesakes(Arena *arena, Map *seen, const char *name);
const char *gpu_name_apart(Arena *arena, const char *name, size_t namesakes);

// Its first `size` bytes, or all if it has fewer. Empty if it is damaged, or packed in a way that
// only its maker can undo.
Bytes gpu_code_unpack(Arena *arena, const GpuCode *code, uint64_t size);

// Gives back the memory that reading its payload took.
void gpu_code_release(const GpuCode *code);

typedef struct {
    Compression compression;
    int level; // of zstd
} Packing;

// What the bytes from `start` on come to, for a compressor that has seen those before them.
uint64_t gpu_code_pack_size(Bytes bytes, size_t start, Packing packing);

typedef struct {
    const char *name; // mangled
    uint64_t size;    // uncompressed
} GpuFunction;

typedef VEC(GpuFunction) GpuFunctions;

// The kernels and device functions in machine code. False if it cannot be read.
bool gpu_code_functions(Arena *arena, const GpuCode *code, GpuFunctions *functions);
