// One symbol table for every format. Nothing outside obj/ knows how a file is laid out.
#pragma once

#include "base/bytes.h"
#include "base/diag.h"
#include "base/format.h"
#include "obj/behaviour.h"
#include "obj/extent.h"

// It is in every name by which a hidden symbol crosses an automatic boundary: `f.cleave.123`.
#define PRIVATE_NAME_MARK ".cleave."

// A DLL has few names to spare, so there all of a part's cross in one table.
#define PRIVATE_TABLE_PREFIX "cleave_table_"

// Each of its notes names a lazy part whose trampolines are in the file.
#define LAZY_NOTE_SECTION ".note.cleave.lazy"

// These two take a byte each, so that a Symbol is no larger than a cache line.
typedef enum __attribute__((packed)) {
    SYMBOL_UNKNOWN,
    SYMBOL_FUNCTION,
    SYMBOL_DATA,
    SYMBOL_THREAD_DATA,
} SymbolKind;

typedef enum __attribute__((packed)) {
    BINDING_STRONG,
    BINDING_WEAK,   // a copy that the linker may merge (COMDAT, UNIQUE), or an optional reference
    BINDING_COMMON, // a tentative C definition
    BINDING_LOCAL,  // only writable data and GPU kernels are listed with this binding
} Binding;

typedef enum {
    SYMBOL_DEFINED = 1 << 0,
    SYMBOL_EXPORTED = 1 << 1,  // other images may use it. On Windows, a reference can ask that too
    SYMBOL_WRITABLE = 1 << 2,  // data that the program can change
    SYMBOL_DLLIMPORT = 1 << 3, // a reference through an import slot
    SYMBOL_USED_BY_CODE = 1 << 4, // type information that code or an exception table refers to
    SYMBOL_DEVICE = 1 << 5,       // lives in relocatable GPU code, apart from the host's names
    SYMBOL_INTERNAL = 1 << 6,     // a reference marked hidden: no other image can satisfy it
    SYMBOL_DIRECT = 1 << 7,       // addressed as PIE code does: no shared library may export or
                                  // import it
    SYMBOL_SYNTHETIC = 1 << 8,    // the toolchain's bookkeeping, which no source declares
    SYMBOL_KERNEL = 1 << 9,       // the definition that host code launches a GPU kernel through
    SYMBOL_OLD_VERSION = 1 << 10, // `name@V`, not `name@@V`: serves only references to that version
    SYMBOL_COPIED = 1 << 11, // a library's data that an executable holds: listed as a reference
    SYMBOL_UNREFERENCED = 1 << 12, // undefined or weak, and no relocation in its object leads to it
    SYMBOL_DECLARED_WEAK = 1 << 13, // weak by its author's wish, and not as a copy of inline code
    SYMBOL_WEAK_DEFAULT = 1 << 15,  // COFF: a weak reference that falls back on this object's code
    SYMBOL_NEAR = 1 << 20,     // this object reaches it in a way that works only within one file
    SYMBOL_CONFINED = 1 << 21, // a definition that no other file of its library can safely use
    SYMBOL_EARLY = 1 << 22, // used while the loader relocates, by an indirect function's resolver
    SYMBOL_CALLED_EARLY = 1 << 23, // and surely called by one, not just chosen
    SYMBOL_PROTECTED = 1 << 14,    // exported, but always bound within its image
    SYMBOL_REFERENCED = 1 << 24,   // some relocation leads to it
    SYMBOL_TAG = 1 << 25,          // a constant whose address is its meaning
    SYMBOL_TAG_OR_EMPTY = 1 << 26, // the same, unless it is an object of an empty class
    SYMBOL_STATIC_TLS = 1 << 27,   // thread data that is reached as initial-exec code does
    SYMBOL_LAUNCHER = 1 << 28,     // a function that launches a GPU kernel of its own object
    SYMBOL_ABSOLUTE = 1 << 29,     // addressed as code that is not position-independent does
    SYMBOL_CACHE = 1 << 30, // a function's static that this object sets once, and then only reads
} SymbolFlag;

typedef struct {
    const char *name;    // mangled, without Mach-O's `_`, COFF's `__imp_` or an ELF version
    const char *version; // NULL if it has none
    const char *library; // in an image: where an import or forwarded export is sought, or NULL
    const char *renamed; // what a forwarded export is called in `library`, or NULL
    uint64_t size;       // 0 if unknown
    unsigned ordinal;    // its number in a DLL, or 0; one with no other name is called `#12`
    SymbolKind kind;
    Binding binding;
    uint8_t alignment;        // of a program's copy of an ELF library's data, as a power of two
    unsigned flags;           // SymbolFlag bits
    uint32_t hash;            // map_hash of the name, taken while that was in the cache; else 0
    Fingerprint *fingerprint; // of an inline definition, if asked for; else NULL
} Symbol;

static inline bool symbol_is_inline(const Symbol *symbol)
{
    return symbol->binding == BINDING_WEAK &&
           (symbol->flags & (SYMBOL_DEFINED | SYMBOL_DECLARED_WEAK)) == SYMBOL_DEFINED;
}

static inline bool symbol_is_data(const Symbol *symbol)
{
    return symbol->kind == SYMBOL_DATA || symbol->kind == SYMBOL_THREAD_DATA;
}

// Exported data of a linked ELF file, which a program may copy.
typedef struct {
    size_t symbol; // its index among the file's symbols
    uint64_t address;
    bool is_relocated; // the file reaches it through the loader; not known with `symbols_only`
} DataExport;

typedef enum { OBJECT_RELOCATABLE, OBJECT_SHARED, OBJECT_EXECUTABLE } ObjectKind;

// What the bytes that take up memory at run time hold.
typedef enum { SECTION_CODE, SECTION_DATA, SECTION_GPU, SECTION_KIND_COUNT } SectionKind;

static inline uint64_t sections_total(const uint64_t sizes[SECTION_KIND_COUNT])
{
    return sizes[SECTION_CODE] + sizes[SECTION_DATA] + sizes[SECTION_GPU];
}

// An object file, an archive member or a linked image. For an image, the symbols are its exports
// and imports.
typedef struct {
    const char *path;
    const char *member; // its name within the archive at `path`, or NULL
    Format format;
    ObjectKind kind;
    VEC(Symbol) symbols;
    VEC(DataExport) variables; // none if its section headers were stripped
    uint64_t sizes[SECTION_KIND_COUNT];
    bool is_absolute;     // the reason in `non_pic` bars it from a position-independent program too
    bool has_initializer; // runs code of its own at load time, beyond the runtime's boilerplate
    bool has_finalizer;   // or else at exit: a finaliser, or a static object's destructor
    bool has_opaque_assembly; // may define more than it lists, as GCC's LTO objects can
    const char *non_pic;      // why it cannot go into a shared library, or NULL
    Strings gathered;         // its sections that mean something only together with their namesakes
    Strings bracketed;        // those that it walks by marks of its own, and not by the linker's
    bool has_lto_code;        // with machine code beside it, or not
    Bytes bytes;              // only if it was read with `borrows`
    const char *soname;
    Strings needed;      // the libraries that an image loads
    Strings optional;    // those of them that may be absent
    Strings reexported;  // those of them whose exports count as its own
    Strings parts;       // an ELF umbrella's: those of them that define what it lists as exports
    Strings lazy_parts;  // the files beside it that it loads at the first call into them
    Strings search_path; // where it looks for them, as written: `$ORIGIN/../lib`
    bool inherited_path; // its dependencies search there too, as for RPATH and unlike RUNPATH
    Strings versions;    // the symbol versions that an image defines, oldest first
    Strings unexported;  // what an image that was not stripped defines and keeps to itself
    const char *arch;    // x86_64, aarch64 and so on
    const char *unread;  // why some facts beyond its symbols are not known, or NULL
    bool is_automatic;   // a part of a library with an automatic boundary
    Behaviour behaviour;
    Extent extent;
} Object;

typedef VEC(Object) Objects;

// Whether it has an initialiser or a finaliser, or could have one in code that was not read.
static inline bool object_may_register(const Object *object)
{
    return object->has_initializer || object->has_finalizer || object->unread;
}

typedef struct {
    bool symbols_only;  // faster: no facts that need relocations, no local data, no `unexported`
    const char *arch;   // the slice to take from a universal file; NULL for the first
    bool borrows;       // faster: names may point into the file, which stays mapped with the arena
    bool links_only;    // faster: only the facts that linking needs, and no study of the code
    const char *member; // the only one to read from an archive; NULL for all
    bool all_routines;  // slower: lists every function, and not just those that initialisers reach
    bool digests;       // slower: what it takes to compare inline definitions
    bool debug_info;    // slower: the layouts of types, and where those definitions come from
} ReadOptions;

// How the checks need a project's own objects read.
#define READ_FOR_CHECKS ((ReadOptions){.digests = true, .debug_info = true})

// Appends the file's one object, or each member of an archive. Nothing stays mapped.
// The entries of an import library come as one shared object, beside any ordinary members.
bool object_read(Arena *arena, const char *path, Objects *objects, Diags *diags);
bool object_read_with(Arena *arena, const char *path, ReadOptions options, Objects *objects,
                      Diags *diags);

// The same for many files at once, each into its own item of `objects`. `threads` is as in Tasks.
bool object_read_each(Arena *arena, Strings paths, ReadOptions options, unsigned threads,
                      Objects *objects, Diags *diags);

// Just the symbols and the names of libraries, or no objects if the file cannot be read. It stays
// mapped with the arena.
Objects object_try_read(Arena *arena, const char *path);

// As object_read, for contents already in memory. `path` names them in objects and errors.
bool object_parse(Arena *arena, const char *path, Bytes bytes, ReadOptions options,
                  Objects *objects, Diags *diags);

// Whether the contents begin as an object, an image or an archive does.
bool object_detect(Bytes bytes);

// Whether an archive's member is a text, a note or the like, which linkers pass over. What looks
// like a damaged object is not.
bool object_is_extra_member(const char *member, Bytes bytes);

// The architectures of a universal file; none for any other.
Strings object_slices(Arena *arena, Bytes bytes);

// `path`, or `path(member)`.
const char *object_name(Arena *arena, const Object *object);
