// What CUDA and HIP put in a host object.
#pragma once

#include "obj/layout.h"

// Sets SYMBOL_KERNEL.
void gpu_mark_kernels(Layout *layout);

// Adds the symbols of relocatable device code, marked SYMBOL_DEVICE.
void gpu_read_fatbin(const Reading *reading, View section);
