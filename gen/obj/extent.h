// What decides how far apart a link puts the bytes of an ELF file. See graph/span.h.
#pragma once

#include "base/text.h"

typedef enum {
    GPU_SECTION_CUDA,
    GPU_SECTION_RELOCATABLE,
    GPU_SECTION_HIP,
    GPU_SECTION_COUNT,
} GpuSection;

static inline const char *gpu_section_name(GpuSection section)
{
    static const char *const names[] = {".nv_fatbin", "__nv_relfatbin", ".hip_fatbin"};
    return names[section];
}

// GPU_SECTION_COUNT for the name of any other section.
static inline GpuSection gpu_section_named(const char *name)
{
    GpuSection section = 0;
    while (section < GPU_SECTION_COUNT && !text_equal(name, gpu_section_name(section)))
        section++;
    return section;
}

// Relocatable cubins, of which a device link makes a second copy.
typedef struct {
    uint64_t stored, full;
    uint64_t largest; // the full size of one
} Cubins;

typedef struct {
    uint64_t gpu[GPU_SECTION_COUNT];

    // Of an object
    Cubins cubins;
    uint64_t large;     // data in sections that are marked large, which need not be near
    uint64_t mergeable; // inline code, strings and unwinding tables, of which a link may keep less
    bool leads_with_constants; // it has some, and before any GPU code
    uint64_t zeroed;           // other zero-filled data
    uint64_t reached;          // how far into that its short relocations lead

    // Of a linked file
    uint64_t span;           // from the first to the last section that code may reach
    uint64_t unwinding_span; // the same for just the code and its unwinding tables
    uint64_t gpu_within;     // the GPU code that lies within `span`
} Extent;
