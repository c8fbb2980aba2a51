// Writing an x86-64 import library that leads to several DLLs.
#pragma once

#include "base/buffer.h"

typedef struct {
    const char *symbol; // as programs name it
    const char *name;   // as the DLL exports it
    bool is_data;
} DllImport;

typedef struct {
    const char *file;
    VEC(DllImport) imports;
} ImportedDll;

typedef VEC(ImportedDll) ImportedDlls;

// A program that takes any symbol also imports `anchor`, which is one of them, or NULL.
void import_library_write(Buffer *out, ImportedDlls dlls, const char *anchor);
