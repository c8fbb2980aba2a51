// Looking inside an entry. Machine code is an ELF file of its own, for either maker's GPUs.
#include "obj/gpu/gpu.h"

#include <lz4.h>
#include <zstd.h>

#include "obj/elf/elf.h"

// A header can claim any size, but no stream grows by more than these factors.
enum { LZ4_MOST_GROWTH = 256, ZSTD_MOST_GROWTH = 1 << 15, MOST_BYTES = 1 << 30 };

static bool unpack_zstd(Bytes packed, void *out, size_t size)
{
    ZSTD_DStream *stream = ZSTD_createDStream();
    ZSTD_inBuffer input = {packed.data, packed.size, 0};
    ZSTD_outBuffer output = {out, size, 0};
    // One call goes on until either buffer ends.
    bool is_sound = stream && !ZSTD_isError(ZSTD_decompressStream(stream, &output, &input));
    ZSTD_freeDStream(stream);
    return is_sound && output.pos == size;
}

static bool unpack_lz4(Bytes packed, char *out, size_t size)
{
    return LZ4_decompress_safe_partial((const char *)packed.data, out, (int)packed.size, (int)size,
                                       (int)size) == (int)size;
}

Bytes gpu_code_unpack(Arena *arena, const GpuCode *code, uint64_t size)
{
    size = size < code->full ? size : code->full;
    Bytes packed = code->payload;
    if (code->compression == COMPRESSION_NONE)
        return (Bytes){packed.data + code->skip, size};
    bool is_zstd = code->compression == COMPRESSION_ZSTD;
    uint64_t end = code->skip + size;
    if (end > MOST_BYTES || packed.size > MOST_BYTES ||
        end / (is_zstd ? ZSTD_MOST_GROWTH : LZ4_MOST_GROWTH) > packed.size)
        return (Bytes){0};
    char *out = arena_chars(arena, end + 1);
    if (is_zstd ? unpack_zstd(packed, out, end) : unpack_lz4(packed, out, end))
        return (Bytes){(const uint8_t *)out + code->skip, size};
    return (Bytes){0};
}

static uint64_t lz4_size(Arena *scratch, const char *data, int start, int size)
{
    LZ4_stream_t stream;
    LZ4_initStream(&stream, sizeof stream);
    LZ4_loadDict(&stream, data, start);
    int room = LZ4_compressBound(size);
    return (uint64_t)LZ4_compress_fast_continue(&stream, data + start,
                                                arena_chars(scratch, (size_t)room), size, room, 1);
}

static uint64_t zstd_size(Arena *scratch, const char *data, size_t start, size_t size, int level)
{
    ZSTD_CCtx *context = ZSTD_createCCtx();
    if (!context)
        return size;
    ZSTD_CCtx_setParameter(context, ZSTD_c_compressionLevel, level);
    ZSTD_CCtx_refPrefix(context, data, start);
    size_t room = ZSTD_compressBound(size);
    size_t packed = ZSTD_compress2(context, arena_chars(scratch, room), room, data + start, size);
    ZSTD_freeCCtx(context);
    return ZSTD_isError(packed) ? size : packed;
}

uint64_t gpu_code_pack_size(Bytes bytes, size_t start, Packing packing)
{
    Arena scratch = {0};
    const char *data = (const char *)bytes.data;
    uint64_t size = bytes.size - start;
    if (packing.compression == COMPRESSION_LZ4)
        size = lz4_size(&scratch, data, (int)start, (int)size);
    else if (packing.compression == COMPRESSION_ZSTD)
        size = zstd_size(&scratch, data, start, size, packing.level);
    arena_free(&scratch);
    return size;
}

// A cubin has a section for each function. AMD's code has one for all, and symbols with sizes.
static void list_functions(Arena *arena, const ElfFile *file, GpuKind kind, GpuFunctions *functions)
{
    if (kind == GPU_CUBIN) {
        EACH_REF (section, file->sections)
            if (text_starts(section->name, ".text."))
                vec_push(
                    arena, functions,
                    (GpuFunction){text_after(section->name, ".text."), section->header.sh_size});
        return;
    }
    ElfSymbols symbols =
        elf_symbols(file, elf_find_section(file, SHT_SYMTAB) ? SHT_SYMTAB : SHT_DYNSYM);
    for (size_t i = 1; i < symbols.count; i++) {
        ElfSymbol symbol = elf_symbol(file, &symbols, i);
        if (symbol.section && GELF_ST_TYPE(symbol.entry.st_info) == STT_FUNC)
            vec_push(arena, functions, (GpuFunction){symbol.name, symbol.entry.st_size});
    }
}

bool gpu_code_functions(Arena *arena, const GpuCode *code, GpuFunctions *functions)
{
    Bytes bytes = gpu_code_unpack(arena, code, code->full);
    ElfFile file;
    if (!elf_detect(bytes) || !elf_open_alone(arena, "", bytes, &file, &(Diags){.arena = arena}))
        return false;
    list_functions(arena, &file, code->kind, functions);
    return !*file.bytes.damaged;
}
