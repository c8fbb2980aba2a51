#pragma once

// The families of object files. Each brings its own rules for exports and for loading.
typedef enum { FORMAT_ELF, FORMAT_COFF, FORMAT_MACHO } Format;

// A DLL numbers its exports with 16 bits.
enum { DLL_EXPORT_LIMIT = 65535 };
