// HIP keeps one offload bundle for each source, with an entry for each architecture:
//
//     bundle      24 bytes of magic, u64 count, the entries, and then their code
//     entry       u64 offset, u64 size, u64 length, and an id: hipv4-amdgcn-amd-amdhsa--gfx906
//     compressed  CCOB, u16 version, u16 method, sizes, a hash, and a zstd frame of a whole bundle
#include "obj/gpu/gpu.h"

#include <zstd.h>

#define BUNDLE_MAGIC "__CLANG_OFFLOAD_BUNDLE__"
#define COMPRESSED_MAGIC "CCOB"

enum { ENTRY_HEADER = 24, METHOD_ZSTD = 1, ROOM_FOR_ENTRIES = 1 << 16 };

// Only the list of entries need be in `bytes`. Returns where the last one's code ends.
static uint64_t read_entries(Arena *arena, Bytes bytes, uint64_t most, GpuCodes *codes)
{
    bool damaged = !BYTES_START(bytes, BUNDLE_MAGIC);
    size_t count_before = codes->count;
    View rest = view_from(view_of(bytes, &damaged), strlen(BUNDLE_MAGIC));
    uint64_t count = view_u64(rest, 0), end = 0;
    rest = view_from(rest, sizeof count);
    for (uint64_t i = 0; i < count && !damaged; i++) {
        uint64_t offset = view_u64(rest, 0), size = view_u64(rest, 8);
        View id = view_slice(rest, ENTRY_HEADER, view_u64(rest, 16));
        rest = view_from(rest, ENTRY_HEADER + id.size);
        damaged |= offset > most || size > most - offset;
        if (!size) // the host's
            continue;
        const char *name = view_copy_text(arena, id), *arch = strstr(name, "-gfx");
        vec_push(arena, codes,
                 (GpuCode){GPU_HIP, .arch = arch ? arch + 1 : name, .stored = size, .full = size,
                           .skip = offset});
        end = offset + size > end ? offset + size : end;
    }
    if (damaged)
        codes->count = count_before;
    return damaged ? 0 : end;
}

// Its entries share one frame, so each is given a share of that by its full size.
static uint64_t read_compressed(Arena *arena, Bytes bytes, GpuCodes *codes)
{
    static const struct {
        size_t full_size_at, width, frame_at;
    } versions[] = {{8, 4, 20}, {12, 4, 24}, {16, 8, 32}};
    bool damaged = false;
    View header = view_of(bytes, &damaged);
    unsigned index = view_u16(header, 4) - 1u;
    if (index >= COUNT_OF(versions) || view_u16(header, 6) != METHOD_ZSTD)
        return 0;
    View frame = view_from(header, versions[index].frame_at);
    frame = view_slice(frame, 0, ZSTD_findFrameCompressedSize(frame.data, frame.size));
    GpuCode whole = {GPU_HIP, COMPRESSION_ZSTD, .payload = view_bytes(frame),
                     .full =
                         view_number(header, versions[index].full_size_at, versions[index].width)};
    Arena scratch = {0};
    size_t first = codes->count;
    bool is_read =
        !damaged &&
        read_entries(arena, gpu_code_unpack(&scratch, &whole, ROOM_FOR_ENTRIES), whole.full, codes);
    arena_free(&scratch);
    uint64_t size = versions[index].frame_at + frame.size, left = size;
    double full = 0;
    for (size_t i = first; i < codes->count; i++)
        full += (double)codes->items[i].full;
    for (size_t i = first; i < codes->count; i++) {
        GpuCode *code = &codes->items[i];
        code->compression = COMPRESSION_ZSTD;
        code->payload = whole.payload;
        code->stored =
            i + 1 < codes->count ? (uint64_t)((double)size * (double)code->full / full) : left;
        left -= code->stored;
    }
    return is_read ? size : 0;
}

uint64_t bundle_read(Arena *arena, Bytes bytes, GpuCodes *codes)
{
    if (BYTES_START(bytes, COMPRESSED_MAGIC))
        return read_compressed(arena, bytes, codes);
    size_t first = codes->count;
    uint64_t size = read_entries(arena, bytes, bytes.size, codes);
    for (size_t i = first; i < codes->count; i++)
        codes->items[i].payload = (Bytes){bytes.data, size};
    return size;
}
