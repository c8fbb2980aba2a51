// Mach-O objects, dylibs, bundles and programs, little-endian.
#pragma once

#include "obj/reading.h"

bool macho_detect(Bytes bytes);
bool macho_read(const Reading *reading);

typedef struct {
    const char *arch;
    Bytes bytes;
} Slice;

typedef VEC(Slice) Slices;

// A universal ("fat") file holds one Mach-O file or archive for each architecture. Parsing fails if
// it is damaged or holds nothing.
bool universal_detect(Bytes bytes);
bool universal_parse(Arena *arena, Bytes bytes, Slices *slices);

const char *macho_arch(uint32_t cpu, uint32_t subtype);

enum { MACHO_SECTION_TYPE = 0xff, MACHO_DEBUG = 0x2000000, MACHO_RELOCATION_SIZE = 8 };
#define MACHO_CODE 0x80000400

enum { MACHO_INITIALIZERS = 0x9, MACHO_FINALIZERS = 0xa };        // types of section
enum { MACHO_TARGET_MASK = 0xffffff, MACHO_IS_SYMBOL = 1 << 27 }; // in a relocation

// The bits of a symbol's type, and then of its details.
enum { MACHO_PRIVATE = 0x10, MACHO_PLACE = 0x0e, MACHO_IN_SECTION = 0x0e, MACHO_EXTERNAL = 0x01 };
enum { MACHO_WEAK_REFERENCE = 0x40, MACHO_WEAK_DEFINITION = 0x80 };

typedef struct {
    const char *name, *segment;
    uint64_t address, size;
    uint32_t flags;
    View bytes, relocations; // only in an object
    View header;
} MachoSection;

typedef struct {
    const Reading *reading;
    size_t word;                // the size of an address
    bool is_two_level;          // each import names its library
    VEC(MachoSection) sections; // from 1
    Strings libraries;          // as imports number them, from 1
    View symbol_command, symbols;
    View strings;                                  // they last as long as the object
    uint64_t base;                                 // the address of the header
    View exports, bindings, lazy_bindings, fixups; // what the loader reads in their place
} MachoFile;

// Reads the header and the load commands.
bool macho_open(const Reading *reading, MachoFile *file);

typedef struct {
    const char *name; // "" if it is for a debugger
    uint8_t type;
    uint16_t details;
    size_t section;
    uint64_t value;
} MachoEntry;

MachoEntry macho_entry(const MachoFile *file, size_t index);

// Whether the section holds unwinding or debugging information.
bool macho_describes_code(const MachoSection *section);

// Whether the section's nth relocation needs its symbol in the same image.
bool macho_is_near(const MachoFile *file, const MachoSection *section, size_t index);

// Fills in an object's `gathered`, once its symbols are listed.
void macho_find_gathered(const MachoFile *file);

// Lists the symbols of a file whose load commands have been read, with an object's facts.
void macho_read_symbols(const MachoFile *file);

// Sets the kind and SYMBOL_WRITABLE flag of what is defined in a section.
void macho_describe(const MachoSection *section, Symbol *symbol);

// These list an image's symbols from the loader's tables. Imports are added only if they are new.
void macho_read_exports(const MachoFile *file);
void macho_read_imports(const MachoFile *file);
