// What CUDA and HIP put in a host object.
#pragma once

#include "obj/gpu/code.h"
#include "obj/layout.h"

// Sets SYMBOL_KERNEL.
void gpu_mark_kernels(Layout *layout);

// The same for the weak exports of a linked file, given its constants.
void gpu_mark_linked_kernels(const Reading *reading, View constants);

// Adds the symbols of relocatable device code, marked SYMBOL_DEVICE.
void gpu_read_relocatable(const Reading *reading, View section);

// How each of CUDA's containers starts.
#define FATBIN_MAGIC "\x50\xed\x55\xba\x01\x00\x10\x00"

// These append the entries of the container or bundle that starts `bytes`, and return its size. If
// no whole one does, they append nothing and return 0.
uint64_t fatbin_read(Arena *arena, Bytes bytes, GpuCodes *codes);
uint64_t bundle_read(Arena *arena, Bytes bytes, GpuCodes *codes);
