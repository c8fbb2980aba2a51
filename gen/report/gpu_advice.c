// What dropping code would save is known from the headers. What compressing it would save is
// estimated from samples, at the levels of zstd that come within 5% of what nvcc's modes give.
#include "report/gpu.h"

#include <ctype.h>

static const Packing PLAIN = {.compression = COMPRESSION_NONE}, USUAL = {COMPRESSION_ZSTD, 3},
                     STRONGEST = {COMPRESSION_ZSTD, 19};

// A kernel is much like the ones before it, so a sample alone packs a third worse than in place.
// The compressor is shown what precedes it, except at the strongest level, where that takes too
// long.
enum { SAMPLE = 32 << 10, CONTEXT = 480 << 10, LONE_SAMPLE = 256 << 10 };

enum { FEWEST_SAMPLES = 12, SAMPLES_TO_TRUST = 8, BYTES_PER_SAMPLE = 16 << 20, MOST_SAMPLES = 160 };
enum { MORE_IF_ASKED = 10, FEWER_IF_STRONGEST = 4 };

// Less than this is within the error of an estimate.
enum { WORTHWHILE_PERCENT = 15 };

enum { OLDEST_IN_CUDA_13 = 75 };

typedef VEC(const GpuCode *) GpuEntries;

// Samples are evenly spaced through the entries' full bytes.
typedef struct {
    uint64_t size, context, step;
} Sampling;

static Sampling plan_sampling(const GpuProfile *profile, Sampling shape, double effort)
{
    uint64_t full = 0;
    EACH (share, profile->code)
        full += share.full;
    uint64_t count = full / BYTES_PER_SAMPLE;
    count = count < FEWEST_SAMPLES ? FEWEST_SAMPLES : count > MOST_SAMPLES ? MOST_SAMPLES : count;
    uint64_t step = full / (uint64_t)((double)count * effort);
    return (Sampling){shape.size, shape.context, step > shape.size ? step : shape.size};
}

// Sums over samples, of the share of its size that each keeps.
typedef struct {
    Packing from, to;
    double before, after;
} PackingTrial;

// What cannot be unpacked counts as no gain.
static void try_sample(const GpuCode *code, uint64_t around, Sampling sampling, PackingTrial *trial)
{
    Arena scratch = {0};
    uint64_t size = sampling.size, whole = size + sampling.context;
    Bytes bytes = gpu_code_unpack(&scratch, code, around > size / 2 ? around + size / 2 : size);
    if (bytes.size > whole)
        bytes = (Bytes){bytes.data + bytes.size - whole, whole};
    size_t start = bytes.size > size ? bytes.size - size : 0;
    double length = (double)(bytes.size - start);
    trial->before +=
        bytes.size ? (double)gpu_code_pack_size(bytes, start, trial->from) / length : 1;
    trial->after += bytes.size ? (double)gpu_code_pack_size(bytes, start, trial->to) / length : 1;
    arena_free(&scratch);
    gpu_code_release(code);
}

typedef struct {
    uint64_t full, stored, headers;
} Totals;

static Totals total(GpuEntries entries)
{
    Totals totals = {0};
    EACH (code, entries) {
        totals.full += code->full;
        totals.stored += code->stored;
        totals.headers += code->kind == GPU_HIP ? 0 : code->stored - code->payload.size;
    }
    return totals;
}

// The entries' size when packed one way, over their size when packed another.
static double compare(GpuEntries entries, Sampling sampling, Packing to, Packing from)
{
    uint64_t full = total(entries).full;
    uint64_t step = sampling.step < full ? sampling.step : full, next = step / 2;
    PackingTrial trial = {.from = from, .to = to};
    EACH (code, entries) {
        // A header can claim any size, so the samples of one entry are bounded.
        for (int taken = 0; next < code->full && taken < SAMPLES_TO_TRUST * 2;
             next += step, taken++)
            try_sample(code, next, sampling, &trial);
        next = next > code->full ? next - code->full : 0;
    }
    return trial.before > 0 ? trial.after / trial.before : 1;
}

// Samples differ much, but architectures differ little in what zstd gains on LZ4, whose result is
// known for the whole. So one figure serves a kind. 0 if there is so little that all can be tried.
static double zstd_over_lz4(const GpuProfile *profile, GpuKind kind, Sampling sampling)
{
    if (sampling.step == sampling.size)
        return 0;
    Arena scratch = {0};
    GpuEntries entries = {0};
    EACH_REF (code, profile->entries)
        if (code->kind == kind && code->compression == COMPRESSION_LZ4)
            vec_push(&scratch, &entries, code);
    double ratio = compare(entries, sampling, USUAL, (Packing){.compression = COMPRESSION_LZ4});
    arena_free(&scratch);
    return ratio;
}

static uint64_t saving(GpuEntries entries, double payloads)
{
    Totals totals = total(entries);
    double after = (double)totals.headers + payloads;
    return after < (double)totals.stored * (100 - WORTHWHILE_PERCENT) / 100
               ? totals.stored - (uint64_t)after
               : 0;
}

typedef struct {
    uint64_t usual, strongest;
} Savings;

typedef struct {
    Sampling usual, slow;
    bool tries_strongest;
    double over_lz4[GPU_KIND_COUNT];
} Estimator;

// A header does not say which level made a zstd entry, so lone samples judge whether the strongest
// would gain on it: they err toward no advice.
static Savings estimate(const Estimator *estimator, GpuEntries entries, GpuKind kind,
                        Compression now)
{
    Totals totals = total(entries);
    Savings savings = {0};
    double size = (double)totals.full;
    if (now == COMPRESSION_LZ4 && estimator->over_lz4[kind] > 0)
        size = (double)(totals.stored - totals.headers) * estimator->over_lz4[kind];
    else if (now != COMPRESSION_ZSTD)
        size *= compare(entries, estimator->usual, USUAL, PLAIN);
    if (now != COMPRESSION_ZSTD)
        savings.usual = saving(entries, size);
    if (estimator->tries_strongest && kind != GPU_HIP) {
        Packing from = now == COMPRESSION_ZSTD ? PLAIN : USUAL;
        savings.strongest =
            saving(entries, size * compare(entries, estimator->slow, STRONGEST, from));
    }
    return savings;
}

// A share's entries, by how they are compressed. nvcc packs LTO code in a way of its own.
static void sort_entries(Arena *arena, const GpuProfile *profile, const GpuShare *share,
                         GpuEntries entries[COMPRESSION_COUNT])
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
    Sampling usual = plan_sampling(profile, (Sampling){SAMPLE, .context = CONTEXT},
                                   tries_strongest ? MORE_IF_ASKED : 1),
             slow =
                 plan_sampling(profile, (Sampling){.size = LONE_SAMPLE}, 1.0 / FEWER_IF_STRONGEST);
    Estimator estimator = {usual,
                           slow,
                           tries_strongest,
                           {[GPU_CUBIN] = zstd_over_lz4(profile, GPU_CUBIN, usual),
                            [GPU_PTX] = zstd_over_lz4(profile, GPU_PTX, usual)}};
    uint64_t plain = 0, lz4 = 0, hip = 0, strongest = 0;
    EACH_REF (share, profile->code) {
        Arena scratch = {0};
        GpuEntries entries[COMPRESSION_COUNT] = {0};
        sort_entries(&scratch, profile, share, entries);
        Savings savings[COMPRESSION_COUNT];
        for (Compression now = 0; now < COMPRESSION_COUNT; now++) {
            savings[now] = estimate(&estimator, entries[now], share->kind, now);
            strongest += savings[now].strongest;
        }
        uint64_t of_plain = savings[COMPRESSION_NONE].usual,
                 of_lz4 = savings[COMPRESSION_LZ4].usual;
        bool is_sure = usual.step == usual.size || share->full / usual.step >= SAMPLES_TO_TRUST;
        if (is_sure && of_plain + of_lz4)
            share->recompressed = share->stored - of_plain - of_lz4;
        *(share->kind == GPU_HIP ? &hip : &plain) += of_plain;
        lz4 += of_lz4;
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

// A cubin also runs on later GPUs of its major version, unless it has a suffix or they are Tegras.
static const char *fallback_for(Arena *arena, const GpuProfile *profile, const GpuShare *dropped)
{
    Strings tegras = STRINGS("sm_53", "sm_62", "sm_72", "sm_87", "sm_101");
    size_t length = strlen(dropped->name);
    const GpuShare *nearest = NULL;
    for (const GpuShare *older = profile->code.items; older < dropped; older++)
        if (strlen(older->name) == length && !strncmp(older->name, dropped->name, length - 1) &&
            isdigit((unsigned char)dropped->name[length - 1]) && older->count >= dropped->count &&
            !strings_contain(tegras, older->name))
            nearest = older;
    if (!nearest || dropped->kind != GPU_CUBIN || strings_contain(tegras, dropped->name))
        return NULL;
    return text_format(arena, "its GPUs would run the code for %s", nearest->name);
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
        advice.caveat = text_format(
            arena, "in CMake, ask for %s-real; GPUs with no cubin could then not run it",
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
        advice.caveat = fallback_for(arena, profile, share);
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
