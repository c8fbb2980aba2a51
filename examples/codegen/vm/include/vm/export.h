// Written by hand, in the style of PyTorch's c10/macros/Export.h. cleave passes a part's own define
// when the library is split, and the library's define when it is merged.
#pragma once

#ifdef _WIN32
#define VM_EXPORT __declspec(dllexport)
#define VM_IMPORT __declspec(dllimport)
#else
#define VM_EXPORT __attribute__((visibility("default")))
#define VM_IMPORT VM_EXPORT
#endif

#if defined(VM_CORE_BUILD_MAIN_LIB) || defined(VM_BUILD_MAIN_LIB)
#define VM_CORE_API VM_EXPORT
#else
#define VM_CORE_API VM_IMPORT
#endif

#if defined(VM_TEXT_BUILD_MAIN_LIB) || defined(VM_BUILD_MAIN_LIB)
#define VM_TEXT_API VM_EXPORT
#else
#define VM_TEXT_API VM_IMPORT
#endif
