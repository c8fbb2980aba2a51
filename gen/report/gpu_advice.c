// What dropping code would save is known from the headers. What compressing it would save is
// estimated from samples, at the levels of zstd that come within 5% of what nvcc's modes give.
#include "report/gpu.h"

enum { DEFAULT_LEVEL = 3, STRONGEST_LEVEL = 19 };

// Longer samples find more of the repeats that a whole entry has, but there can be fewer of them.
enum { SHORT_SAMPLE = 64 << 10, LONG_SAMPLE = 256 << 10, FEWEST_BYTES = 768 << 10 };
enum { SAMPLED_PER_MILLE = 5, SAMPLED_PER_MILLE_IF_ASKED = 100, SAMPLES_TO_TRUST = 8 };

// Less than this is within the error of an estimate.
enum { WORTHWHILE_PERCENT = 15 };

enum { OLDEST_IN_CUDA_13 = 75 };

typedef VEC(const GpuCode *) Entries;

// Samples are evenly spaced through the entries' full bytes.
typedef struct {
    uint64_t size, step;
    int level;
} Sampling;

static Sampling plan_sampling(const GpuProfile *profile, uint64_t per_mille, int level)
{
    uint64_t full = 0;
    EACH (share, profile->code)
        full += share.full;
    uint64_t bytes =
        full / 1000 * per_mille > FEWEST_BYTES ? full / 1000 * per_mille : FEWEST_BYTES;
    uint64_t size =
        bytes / LONG_SAMPLE < SAMPLES_TO_TRUST * profile->code.count ? SHORT_SAMPLE : LONG_SAMPLE;
    uint64_t step = full / (bytes / size);
    return (Sampling){size, step > size ? step : size, level};
}

// What share of its size the code around that offset keeps, or 1 if it cannot be unpacked.
static double try_sample(const GpuCode *code, uint64_t around, Sampling sampling)
{
    Arena scratch = {0};
    uint64_t size = sampling.size;
    Bytes bytes = gpu_code_unpack(&scratch, code, around > size / 2 ? around + size / 2 : size);
    if (bytes.size > size)
        bytes = (Bytes){bytes.data + bytes.size - size, size};
    double share =
        bytes.size ? (double)gpu_code_pack_size(bytes, sampling.level) / (double)bytes.size : 1;
    arena_free(&scratch);
    gpu_code_release(code);
    return share;
}

static uint64_t saving(Entries entries, Sampling sampling)
{
    uint64_t full = 0, stored = 0, headers = 0;
    EACH (code, entries) {
        full += code->full;
        stored += code->stored;
        headers += code->kind == GPU_HIP ? 0 : code->stored - code->payload.size;
    }
    uint64_t step = sampling.step < full ? sampling.step : full, next = step / 2;
    double shares = 0, samples = 0;
    EACH (code, entries) {
        // A header can claim any size, so the samples of one entry are bounded.
        for (int taken = 0; next < code->full && taken < SAMPLES_TO_TRUST * 2;
             next += step, taken++) {
            shares += try_sample(code, next, sampling);
            samples++;
        }
        next = next > code->full ? next - code->full : 0;
    }
    double after = samples > 0 ? (double)headers + (double)full * shares / samples : (double)stored;
    return after < (double)stored * (100 - WORTHWHILE_PERCENT) / 100 ? stored - (uint64_t)after : 0;
}

// A share's entries, by how they are compressed. nvcc packs LTO code in a way of its own.
static void sort_entries(Arena *arena, const GpuProfile *profile, const GpuShare *share,
                         Entries entries[COMPRESSION_COUNT])
{
    EACH_REF (code, profile->entries)
        if (code->kind == share->kind && code->kind != GPU_LTO &&
            text_equal(code->arch, share->name))
            vec_push(arena, &entries[code->compression], code);
}

static bool holds(const GpuProfile *profile, GpuKind kind, Compression compression)
{
    return vec_any(profile->entries, code, code.kind == kind && code.compression == compression);
}

// nvcc compresses PTX unless it is told not to. CUDA 12 does so with LZ4, unless it is told a mode.
static GpuAdvice word_zstd(const GpuProfile *profile, uint64_t saves, bool has_plain)
{
    bool has_lz4 = vec_any(profile->entries, code, code.compression == COMPRESSION_LZ4);
    GpuAdvice advice = {"compress with zstd", "-Xfatbin -compress-all", .saves = saves,
                        .is_estimate = true};
    if (has_lz4) {
        advice.add = has_plain ? "-Xfatbin -compress-all --compress-mode=balance"
                               : "--compress-mode=balance";
        advice.caveat = "in place of any other mode; needs CUDA 12.8 or later";
    }
    if (holds(profile, GPU_PTX, COMPRESSION_NONE))
        advice.caveat = "`--compress-mode=none` and `--no-compress` would override it";
    return advice;
}

static void advise_compression(Arena *arena, GpuProfile *profile, bool tries_strongest)
{
    Sampling usual = plan_sampling(profile,
                                   tries_strongest ? SAMPLED_PER_MILLE_IF_ASKED : SAMPLED_PER_MILLE,
                                   DEFAULT_LEVEL),
             slow = plan_sampling(profile, SAMPLED_PER_MILLE, STRONGEST_LEVEL);
    uint64_t plain = 0, lz4 = 0, hip = 0, strongest = 0;
    EACH_REF (share, profile->code) {
        Arena scratch = {0};
        Entries entries[COMPRESSION_COUNT] = {0};
        sort_entries(&scratch, profile, share, entries);
        uint64_t of_plain = saving(entries[COMPRESSION_NONE], usual),
                 of_lz4 = saving(entries[COMPRESSION_LZ4], usual);
        bool is_sure = usual.step == usual.size || share->full / usual.step >= SAMPLES_TO_TRUST;
        if (is_sure && of_plain + of_lz4)
            share->recompressed = share->stored - of_plain - of_lz4;
        *(share->kind == GPU_HIP ? &hip : &plain) += of_plain;
        lz4 += of_lz4;
        for (size_t i = 0; i < COMPRESSION_COUNT && tries_strongest && share->kind != GPU_HIP; i++)
            strongest += saving(entries[i], slow);
        arena_free(&scratch);
    }
    // A few small entries stay plain whatever the flags are.
    uint64_t least = profile->stored / 100;
    if (plain + lz4 > least)
        vec_push(arena, &profile->advice, word_zstd(profile, plain + lz4, plain > least));
    if (strongest > plain + lz4 + least)
        vec_push(arena, &profile->advice,
                 (GpuAdvice){"compress with zstd, at its strongest", "--compress-mode=size", NULL,
                             "in place of any other mode; needs CUDA 12.8 or later", strongest,
                             true});
    if (hip > least)
        vec_push(arena, &profile->advice,
                 (GpuAdvice){"compress with zstd", "--offload-compress", NULL,
                             "needs a Clang and a HIP runtime that have it", hip, true});
}

// The flag that asks for just this code.
static const char *flag_for(Arena *arena, const GpuShare *share)
{
    static const char *const prefixes[] = {
        [GPU_CUBIN] = "sm", [GPU_PTX] = "compute", [GPU_LTO] = "lto"};
    if (share->kind == GPU_HIP)
        return text_concat(arena, "--offload-arch=", share->name);
    const char *number = text_after(share->name, "sm_");
    return text_format(arena, "-gencode arch=compute_%s,code=%s_%s", number, prefixes[share->kind],
                       number);
}

static size_t count_of_kind(const GpuProfile *profile, GpuKind kind)
{
    size_t count = 0;
    EACH_REF (share, profile->code)
        count += share->kind == kind;
    return count;
}

// Returns advice with no action, for the caller to word.
static GpuAdvice drop(Arena *arena, GpuShares shares)
{
    GpuAdvice advice = {0};
    Strings flags = {0};
    EACH_REF (share, shares) {
        advice.saves += share->stored;
        vec_push(arena, &flags, flag_for(arena, share));
    }
    advice.remove = strings_join(arena, flags, " ");
    return advice;
}

// No advice leaves an image with no code.
static void advise_dropping(Arena *arena, GpuProfile *profile)
{
    GpuShares ptx = {0}, old = {0};
    EACH (share, profile->code) {
        if (share.kind == GPU_PTX)
            vec_push(arena, &ptx, share);
        else if (share.kind == GPU_CUBIN &&
                 strtoul(text_after(share.name, "sm_"), NULL, 10) < OLDEST_IN_CUDA_13)
            vec_push(arena, &old, share);
    }
    size_t cubins = count_of_kind(profile, GPU_CUBIN);
    if (ptx.count && cubins) {
        GpuAdvice advice = drop(arena, ptx);
        advice.action = "drop PTX";
        advice.caveat =
            text_format(arena, "or ask for %s-real; GPUs with no cubin could then not run it",
                        text_after(vec_last(ptx).name, "sm_"));
        vec_push(arena, &profile->advice, advice);
    }
    if (old.count > 1 && old.count < cubins) {
        GpuAdvice advice = drop(arena, old);
        advice.action = text_format(arena, "drop %s to %s", old.items[0].name, vec_last(old).name);
        advice.caveat = "CUDA 13 no longer builds for them";
        vec_push(arena, &profile->advice, advice);
    }
    EACH_REF (share, profile->code) {
        if (count_of_kind(profile, share->kind) == 1)
            continue;
        GpuAdvice advice = drop(arena, (GpuShares){share, 1, 0});
        const char *what = share->kind == GPU_PTX   ? "PTX for "
                           : share->kind == GPU_LTO ? "LTO code for "
                                                    : "";
        advice.action = text_format(arena, "drop %s%s", what, share->name);
        vec_push(arena, &profile->advice, advice);
    }
}

void gpu_advise(Arena *arena, GpuProfile *profile, bool tries_strongest)
{
    if (!profile->code.count)
        return;
    advise_compression(arena, profile, tries_strongest);
    advise_dropping(arena, profile);
}
