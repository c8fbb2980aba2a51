#include "graph/span.h"

#include <inttypes.h>

#include "base/output.h"
#include "model/runtime_library.h"
#include "obj/elf/gpu_last.h"

// Unwinding tables reach this far on every machine, although AArch64's code reaches twice as far.
#define UNWINDING_LIMIT (UINT64_C(2) << 30)

// Unless it is told otherwise, nvcc compresses only the cubins that are larger.
enum { LARGEST_PLAIN_CUBIN = 10 << 20 };

// Sums over an image's units.
typedef struct {
    uint64_t loaded;  // code, and data that the file holds and that must be near
    uint64_t zeroed;  // zero-filled data, less any at the end that only 64-bit addresses reach
    uint64_t reached; // how far into that some short relocation is known to lead
    uint64_t mergeable;
    uint64_t gpu_code; // wherever it is put
    uint64_t gpu[GPU_SECTION_COUNT];
} ImageSizes;

static bool uses_far_addresses(const Unit *unit)
{
    const char *model = "small";
    if (unit->source && unit->source->compile) {
        EACH (flag, unit->source->compile->flags)
            if (strstr(flag, "-mcmodel="))
                model = strstr(flag, "-mcmodel=") + strlen("-mcmodel=");
    }
    return text_starts(model, "large") || text_starts(model, "medium");
}

// Such as CUDA's. It is small-model code, and its own zero-filled data comes after all the rest.
static bool links_static_runtime(const Node *node)
{
    return vec_any(node->links, edge,
                   edge.used && edge.node->is_toolchain && text_ends(edge.node->path, ".a") &&
                       !runtime_library_is_per_image(edge.node->path));
}

static bool compresses_everything(const Compile *compile)
{
    return compile &&
           vec_any(compile->flags, flag,
                   strstr(flag, "-compress-all") || text_ends(flag, "-compress-mode=size") ||
                       text_equal(flag, "size"));
}

static bool is_device_link(const Object *object)
{
    return object->extent.gpu[GPU_SECTION_CUDA] && !object->extent.gpu[GPU_SECTION_RELOCATABLE] &&
           vec_any(object->symbols, symbol, text_starts(symbol.name, "__cudaRegisterLinkedBinary"));
}

DeviceLink span_device_link(const Node *node)
{
    if (node->is_archive || !node->sizes[SECTION_GPU] || node->image->infers_links)
        return (DeviceLink){0};
    Cubins sum = {0};
    bool is_compressed = false;
    EACH (unit, node->units) {
        const Cubins *cubins = &unit->object->extent.cubins;
        if (is_device_link(unit->object))
            return (DeviceLink){0};
        sum = (Cubins){sum.stored + cubins->stored, sum.full + cubins->full,
                       sum.largest + cubins->largest};
        is_compressed |=
            cubins->stored && unit->source && compresses_everything(unit->source->compile);
    }
    is_compressed |= sum.largest > LARGEST_PLAIN_CUBIN;
    return (DeviceLink){is_compressed ? sum.stored : sum.full, is_compressed};
}

static ImageSizes sum_units(const Node *node, bool minds_code_models)
{
    ImageSizes contents = {.gpu[GPU_SECTION_CUDA] = span_device_link(node).size};
    contents.gpu_code = node->sizes[SECTION_GPU] + contents.gpu[GPU_SECTION_CUDA];
    uint64_t offset = 0;
    EACH (unit, node->units) {
        const Extent *extent = &unit->object->extent;
        const uint64_t *sizes = unit->object->sizes;
        contents.loaded +=
            sizes[SECTION_CODE] + sizes[SECTION_DATA] - extent->large - extent->zeroed;
        for (size_t i = 0; i < GPU_SECTION_COUNT; i++)
            contents.gpu[i] += extent->gpu[i];
        contents.mergeable += extent->mergeable;
        if (extent->reached)
            contents.reached = offset + extent->reached;
        offset += extent->zeroed;
        if (extent->zeroed && !(minds_code_models && uses_far_addresses(unit)))
            contents.zeroed = offset;
    }
    if (links_static_runtime(node))
        contents.reached = offset;
    if (contents.reached > contents.zeroed)
        contents.zeroed = contents.reached;
    return contents;
}

// What must lie between the two ends of some short relocation.
static uint64_t least_host_bytes(const Node *node, const ImageSizes *contents)
{
    uint64_t bytes = contents->loaded + contents->reached;
    if (link_policy_may_drop_code(&node->policy) || node->sections.replaces_layout ||
        bytes < contents->mergeable)
        return 0;
    return bytes - contents->mergeable;
}

// lld puts read-only sections first, in the order that it meets them. If GPU code may be the first
// of them, nothing need reach across it.
static bool must_reach_across_gpu_code(const Node *node)
{
    return node->linker != LINKER_LOOKS_BACK ||
           !vec_any(node->units, unit,
                    unit->object->sizes[SECTION_GPU] && !unit->object->extent.leads_with_constants);
}

// lld alone puts GPU code and constants before both the code and its unwinding tables.
uint64_t span_limit(const Platform *platform, LinkerKind linker)
{
    return platform->format == FORMAT_ELF && linker != LINKER_LOOKS_BACK
               ? UNWINDING_LIMIT
               : platform_relocation_span(platform);
}

// Of two limits, the one that is nearer.
static Span fuller(Span a, Span b)
{
    Span span = (double)a.bytes / (double)a.limit > (double)b.bytes / (double)b.limit ? a : b;
    span.overflows = a.overflows || b.overflows;
    return span;
}

Span span_of_linked(const Object *image)
{
    const Extent *extent = &image->extent;
    uint64_t limit =
        platform_relocation_span(&(Platform){.arch = image->arch, .format = image->format});
    if (image->format != FORMAT_ELF)
        return (Span){sections_total(image->sizes), limit, .gpu_within = image->sizes[SECTION_GPU]};
    Span span = {extent->span, limit, extent->unwinding_span > UNWINDING_LIMIT,
                 .gpu_within = extent->gpu_within};
    if (limit == UNWINDING_LIMIT)
        return span;
    Span unwinding = span;
    unwinding.bytes = extent->unwinding_span;
    unwinding.limit = UNWINDING_LIMIT;
    return fuller(span, unwinding);
}

// mold has no way to move sections, and a user's own linker script is not overruled.
bool span_can_move_gpu_code(const Graph *graph, const Node *node)
{
    const Platform *platform = &graph->model->platform;
    return platform->format == FORMAT_ELF && node->linker != LINKER_MOLD &&
           (node->linker != LINKER_GOLD ||
            strings_contain(STRINGS("x86_64", "aarch64"), platform->arch)) &&
           !node->sections.named && !node->sections.replaces_layout;
}

static GpuPlacement choose_placement(const Graph *graph, const Node *node,
                                     const ImageSizes *contents)
{
    if (node->sections.named)
        return GPU_PLACED_BY_SCRIPT;
    Span unmoved = {contents->loaded + contents->zeroed + contents->gpu_code,
                    .limit = UNWINDING_LIMIT};
    return node->image->moves_gpu_code && contents->gpu_code && span_is_near_limit(unmoved) &&
                   span_can_move_gpu_code(graph, node)
               ? GPU_MOVED_BY_CLEAVE
               : GPU_AS_IT_FALLS;
}

// The GPU code that is in none of the sections of that set.
static uint64_t gpu_code_but(const ImageSizes *contents, unsigned sections)
{
    uint64_t size = contents->gpu_code;
    for (size_t i = 0; i < GPU_SECTION_COUNT; i++)
        size -= sections & 1u << i ? contents->gpu[i] : 0;
    return size;
}

Span span_measure(const Graph *graph, const Node *node)
{
    const Platform *platform = &graph->model->platform;
    if (node->is_archive)
        return (Span){.bytes = sections_total(node->sizes)};
    if (node->units.count && node->units.items[0]->object->kind != OBJECT_RELOCATABLE)
        return span_of_linked(node->units.items[0]->object);
    // An image that is far from the limit needs no closer look.
    bool is_big = sections_total(node->sizes) > UNWINDING_LIMIT / 4;
    ImageSizes contents = sum_units(node, is_big);
    GpuPlacement placement = choose_placement(graph, node, &contents);
    bool is_moved = placement == GPU_MOVED_BY_CLEAVE;
    uint64_t gpu = is_moved ? 0 : gpu_code_but(&contents, node->sections.last);

    Span whole = {contents.loaded + contents.zeroed + gpu, platform_relocation_span(platform),
                  false, gpu, placement};
    Span unwinding = whole;
    unwinding.bytes -= contents.zeroed;
    unwinding.limit = span_limit(platform, node->image->infers_links ? LINKER_BFD : node->linker);
    if (!is_big)
        return (Span){whole.bytes, unwinding.limit, false, gpu, placement};
    // Bare files may yet be given to any linker, with any script. Only ELF objects say enough.
    if (!node->image->infers_links && platform->format == FORMAT_ELF) {
        uint64_t host = least_host_bytes(node, &contents);
        bool is_crossed = !is_moved && must_reach_across_gpu_code(node);
        uint64_t least_gpu = is_crossed ? gpu_code_but(&contents, node->sections.named) : 0;
        whole.overflows = host + least_gpu > whole.limit;
        // Writable data lies beyond the tables, and is not told apart from constants.
        unwinding.overflows = least_gpu > unwinding.limit;
    }
    return fuller(unwinding, whole);
}

bool span_moves_gpu_code(const Graph *graph, const Node *node)
{
    return node->sizes[SECTION_GPU] && span_measure(graph, node).placement == GPU_MOVED_BY_CLEAVE;
}

static void add_address(Arena *arena, GpuSection section, uint64_t address, Strings *words)
{
    vec_push(arena, words,
             text_format(arena, "-Wl,--section-start=%s=0x%" PRIx64, gpu_section_name(section),
                         address));
}

// Each unit may add a page of padding. The headers take the page before the first section.
static void add_first_addresses(Arena *arena, const Node *node, Strings *words)
{
    enum { PAGE = 64 << 10 };
    ImageSizes contents = sum_units(node, false);
    uint64_t page = 2;
    for (GpuSection section = 0; section < GPU_SECTION_COUNT; section++) {
        if (section == GPU_SECTION_CUDA || !contents.gpu[section])
            continue;
        add_address(arena, section, page * PAGE, words);
        page += contents.gpu[section] / PAGE + node->units.count + 2;
    }
    add_address(arena, GPU_SECTION_CUDA, page * PAGE, words);
}

bool span_prepare_link(Arena *arena, const Node *node, const char *stem, Strings *words,
                       Diags *diags)
{
    bool takes_script = node->linker != LINKER_GOLD;
    const char *path = text_concat(arena, stem, takes_script ? ".ld" : ".o");
    Buffer contents = {.arena = arena};
    if (takes_script) {
        gpu_last_write_script(&contents);
        vec_push(arena, words, "-Xlinker");
    } else if (vec_any(node->units, unit, text_equal(unit->object->arch, "aarch64"))) {
        gpu_first_write_object(&contents);
        add_first_addresses(arena, node, words);
    } else {
        gpu_last_write_object(&contents);
    }
    vec_push(arena, words, takes_script ? text_concat(arena, "--script=", path) : path);
    return output_replace(path, contents.data, contents.size, diags);
}
