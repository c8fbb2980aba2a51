#include "report/gpu.h"

#include "graph/span.h"
#include "obj/demangle.h"

enum { LARGEST_KEPT = 20 };

const char *gpu_kind_name(GpuKind kind)
{
    static const char *const names[] = {
        [GPU_CUBIN] = "cubin", [GPU_PTX] = "ptx", [GPU_LTO] = "lto", [GPU_HIP] = "hip"};
    return names[kind];
}

static const GpuCodes *codes_in(GpuProfiler *profiler, const char *path)
{
    GpuCodes *codes = map_get(&profiler->files, path);
    if (!codes) {
        codes = NEW(profiler->arena, GpuCodes);
        profiler->failed |= !gpu_code_list(profiler->arena, path, codes, profiler->diags);
        map_put(profiler->arena, &profiler->files, path, codes);
    }
    return codes;
}

static const char *member_key(Arena *arena, const char *path, const char *member, size_t namesakes)
{
    return text_format(arena, "%zu %s(%s)", namesakes, path, member ? member : "");
}

// How many earlier members of its archive have its name. Each archive is gone through once.
static size_t count_namesakes(GpuProfiler *profiler, const Unit *unit)
{
    Arena *arena = profiler->arena;
    const Node *home = unit->home;
    if (!unit->object->member)
        return 0;
    const char *key = text_format(arena, "%p", (const void *)home);
    size_t *counts = map_get(&profiler->namesakes, key);
    if (!counts) {
        Map seen = {0};
        counts = NEW_ARRAY(arena, size_t, home->units.count);
        for (size_t i = 0; i < home->units.count; i++)
            if (home->units.items[i]->object->member)
                counts[i] = gpu_count_namesakes(arena, &seen,
                                                object_name(arena, home->units.items[i]->object));
        map_put(arena, &profiler->namesakes, key, counts);
    }
    return counts[unit->position];
}

static GpuCode linked_copy(Arena *arena, GpuCode code, DeviceLink link)
{
    if (!link.is_compressed) {
        code.payload = gpu_code_unpack(arena, &code, code.full);
        code.is_mapped &= code.compression == COMPRESSION_NONE;
        code.compression = COMPRESSION_NONE;
        code.stored = code.full = code.payload.size;
    }
    code.source = GPU_DEVICE_LINK;
    code.section = gpu_section_name(GPU_SECTION_CUDA);
    code.is_relocatable = false;
    return code;
}

// Each entry's source becomes its unit, unless it is in a linked file.
// Those that the project compiles go into `own` too.
static GpuCodes gather(GpuProfiler *profiler, const Model *model, const Node *node, GpuCodes *own)
{
    Arena *arena = profiler->arena;
    Strings paths = {0};
    Map units = {0};
    EACH (unit, node->units) {
        const Object *object = unit->object;
        // A file that the user names is searched even if it has no section for GPU code.
        if (!object->path || !(object->sizes[SECTION_GPU] || node->image->infers_links))
            continue;
        bool is_built = unit->source && unit->source->object;
        vec_push(arena, &paths,
                 is_built ? model_build_path(arena, model, unit->source->object) : object->path);
        map_put(arena, &units,
                member_key(arena, vec_last(paths), object->member, count_namesakes(profiler, unit)),
                unit);
    }
    strings_sort_unique(&paths);
    GpuCodes entries = {0};
    DeviceLink link = span_device_link(node);
    EACH (path, paths) {
        const GpuCodes *codes = codes_in(profiler, path);
        EACH (code, *codes) {
            const Unit *unit =
                map_get(&units, member_key(arena, path, code.member, code.namesakes));
            if (!unit)
                continue;
            if (unit->object->kind == OBJECT_RELOCATABLE)
                code.source = gpu_name_apart(arena, unit->label, code.namesakes);
            size_t first = entries.count;
            vec_push(arena, &entries, code);
            if (link.size && code.is_relocatable && code.kind == GPU_CUBIN)
                vec_push(arena, &entries, linked_copy(arena, code, link));
            for (size_t i = first; i < entries.count && unit_compile(unit); i++)
                vec_push(arena, own, entries.items[i]);
        }
    }
    return entries;
}

// Shares by key, as they are added up.
typedef struct {
    Arena *arena;
    Map by_key;
    VEC(GpuShare *) list;
} ShareTally;

static void count(ShareTally *tally, const char *key, GpuShare more)
{
    GpuShare *share = map_get(&tally->by_key, key);
    if (!share) {
        share = NEW(tally->arena, GpuShare);
        *share = (GpuShare){text_copy(tally->arena, more.name), .kind = more.kind};
        map_put(tally->arena, &tally->by_key, key == more.name ? share->name : key, share);
        vec_push(tally->arena, &tally->list, share);
    }
    share->count++;
    share->stored += more.stored;
    share->full += more.full;
}

static void count_entry(ShareTally *tally, const char *name, const GpuCode *code)
{
    if (name)
        count(tally, name, (GpuShare){name, .stored = code->stored, .full = code->full});
}

static int compare_sizes(const void *first, const void *second)
{
    const GpuShare *a = first, *b = second;
    uint64_t x = a->stored ? a->stored : a->full, y = b->stored ? b->stored : b->full;
    return x != y ? (x < y) - (x > y) : strcmp(a->name, b->name);
}

// sm_90 comes before sm_100, and gfx90a, whose last two digits are hexadecimal, before gfx1030.
static unsigned long generation(const GpuShare *share)
{
    const char *digits = share->name + strcspn(share->name, "0123456789");
    return strtoul(digits, NULL, share->kind == GPU_HIP ? 16 : 10);
}

static int compare_architectures(const void *first, const void *second)
{
    const GpuShare *a = first, *b = second;
    unsigned long x = generation(a), y = generation(b);
    if (a->kind != b->kind)
        return (a->kind > b->kind) - (a->kind < b->kind);
    return x != y ? (x > y) - (x < y) : strcmp(a->name, b->name);
}

static GpuShares sorted(const ShareTally *tally, int (*compare)(const void *, const void *),
                        size_t most)
{
    GpuShares shares = {0};
    EACH (share, tally->list)
        vec_push(tally->arena, &shares, *share);
    vec_sort(&shares, compare);
    shares.count = shares.count < most ? shares.count : most;
    return shares;
}

static void add_up(Arena *arena, GpuProfile *profile)
{
    static const char *const compression_names[] = {
        [COMPRESSION_NONE] = "none", [COMPRESSION_LZ4] = "lz4", [COMPRESSION_ZSTD] = "zstd"};
    ShareTally code = {.arena = arena}, kinds = code, compressions = code, sections = code,
               sources = code;
    EACH_REF (entry, profile->entries) {
        const char *kind = gpu_kind_name(entry->kind);
        profile->stored += entry->stored;
        profile->embedded += entry->is_embedded ? entry->stored : 0;
        count(&code, text_concat(arena, kind, entry->arch),
              (GpuShare){entry->arch, entry->kind, .stored = entry->stored, .full = entry->full});
        count_entry(&kinds, kind, entry);
        count_entry(&compressions, compression_names[entry->compression], entry);
        count_entry(&sections, entry->section, entry);
        count_entry(&sources, entry->source, entry);
    }
    profile->code = sorted(&code, compare_architectures, SIZE_MAX);
    profile->kinds = sorted(&kinds, compare_sizes, SIZE_MAX);
    profile->compressions = sorted(&compressions, compare_sizes, SIZE_MAX);
    profile->sections = sorted(&sections, compare_sizes, SIZE_MAX);
    profile->sources = sorted(&sources, compare_sizes, LARGEST_KEPT);
}

static void list_kernels(Arena *arena, GpuProfile *profile)
{
    ShareTally kernels = {.arena = arena};
    EACH_REF (entry, profile->entries) {
        if (entry->kind != GPU_CUBIN && entry->kind != GPU_HIP)
            continue;
        Arena scratch = {0};
        GpuFunctions functions = {0};
        profile->unread += !gpu_code_functions(&scratch, entry, &functions);
        EACH (function, functions)
            count(&kernels, function.name, (GpuShare){function.name, .full = function.size});
        arena_free(&scratch);
        gpu_code_release(entry);
    }
    profile->kernels = sorted(&kernels, compare_sizes, LARGEST_KEPT);
    EACH_REF (kernel, profile->kernels)
        kernel->name = demangle(arena, kernel->name);
}

GpuProfile gpu_profile(GpuProfiler *profiler, const Model *model, const Node *node)
{
    GpuProfile profile = {0}, own = {0};
    profile.entries = gather(profiler, model, node, &own.entries);
    add_up(profiler->arena, &profile);
    add_up(profiler->arena, &own);
    // A project's flags do nothing to the code that it takes from elsewhere.
    GpuProfile *advised =
        node->image->infers_links || own.stored == profile.stored ? &profile : &own;
    gpu_advise(profiler->arena, advised, profiler->unpacks);
    profile.advice = advised->advice;
    if (profiler->unpacks)
        list_kernels(profiler->arena, &profile);
    return profile;
}
