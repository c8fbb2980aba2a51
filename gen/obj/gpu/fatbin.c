// CUDA keeps one container for each source or device link, with an entry for each architecture:
//
//     container   u32 magic, u16 version, u16 header size, u64 size of the entries
//     entry       a header, of the fields below and others; then a cubin, PTX or LTO code, padded
#include "obj/gpu/gpu.h"

enum { ENTRIES_SIZE_AT = 8, CONTAINER_HEADER = 16 };

enum {
    KIND_AT = 0,
    HEADER_SIZE_AT = 4,
    PADDED_SIZE_AT = 8,
    PACKED_SIZE_AT = 16,
    ARCH_AT = 28,
    NAME_AT = 32,
    NAME_LENGTH_AT = 36,
    FLAGS_AT = 40,
    FULL_SIZE_AT = 56,
    SHORTEST_HEADER = 48,
};

enum { KIND_PTX = 1, KIND_CUBIN = 2, KIND_LTO = 8 };

enum {
    FLAG_LZ4 = 0x2000,
    FLAG_ZSTD = 0x8000,
    FLAG_ONE_GPU = 0x100000,    // sm_90a
    FLAG_ONE_FAMILY = 0x200000, // sm_100f
};

static GpuCode describe_entry(Arena *arena, View header, View payload)
{
    uint64_t flags = view_u64(header, FLAGS_AT);
    unsigned kind = view_u16(header, KIND_AT);
    const char *suffix = flags & FLAG_ONE_GPU ? "a" : flags & FLAG_ONE_FAMILY ? "f" : "";
    GpuCode code = {
        .kind = kind == KIND_CUBIN ? GPU_CUBIN
                : kind == KIND_PTX ? GPU_PTX
                                   : GPU_LTO,
        .arch = text_format(arena, "sm_%u%s", view_u32(header, ARCH_AT), suffix),
        .stored = header.size + payload.size,
        .full = payload.size,
    };
    if (flags & (FLAG_LZ4 | FLAG_ZSTD)) {
        code.compression = flags & FLAG_ZSTD ? COMPRESSION_ZSTD : COMPRESSION_LZ4;
        code.full = view_u64(header, FULL_SIZE_AT);
        payload = view_slice(payload, 0, view_u32(header, PACKED_SIZE_AT));
    }
    code.payload = view_bytes(payload);
    uint32_t name = view_u32(header, NAME_AT), length = view_u32(header, NAME_LENGTH_AT);
    if (length && view_holds(header, name, length))
        code.source = view_copy_text(arena, view_slice(header, name, length));
    return code;
}

uint64_t fatbin_read(Arena *arena, Bytes bytes, GpuCodes *codes)
{
    if (!BYTES_START(bytes, FATBIN_MAGIC))
        return 0;
    bool damaged = false;
    size_t count_before = codes->count;
    View container = view_of(bytes, &damaged);
    uint64_t size = view_u64(container, ENTRIES_SIZE_AT);
    for (View rest = view_slice(container, CONTAINER_HEADER, size); rest.size && !damaged;) {
        View header = view_slice(rest, 0, view_u32(rest, HEADER_SIZE_AT));
        View payload = view_slice(rest, header.size, view_u64(header, PADDED_SIZE_AT));
        unsigned kind = view_u16(header, KIND_AT);
        damaged |= header.size < SHORTEST_HEADER;
        if (kind == KIND_CUBIN || kind == KIND_PTX || kind == KIND_LTO)
            vec_push(arena, codes, describe_entry(arena, header, payload));
        rest = view_from(rest, header.size + payload.size);
    }
    if (damaged)
        codes->count = count_before;
    return damaged ? 0 : CONTAINER_HEADER + size;
}
