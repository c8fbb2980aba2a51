// Copies of 64-bit Mach-O objects whose external symbols lead elsewhere, and stubs to link them to.
#pragma once

#include "base/buffer.h"
#include "base/diag.h"

#define MACHO_NOTE_SEGMENT "__TEXT"
#define MACHO_NOTE_SECTION "__cleave"

// What becomes of an external symbol. Nothing does, if this is zeroed.
typedef struct {
    enum { FATE_SAME, FATE_HIDE, FATE_EXPORT, FATE_IMPORT } kind;
    const char *suffix; // to add to its name, or NULL
} Fate;

typedef struct {
    const char *name; // as the linker spells it
    bool is_weak, is_thread_local;
} StubSymbol;

typedef VEC(StubSymbol) Stub;

// A section of initialisers or finalisers that the loader no longer sees.
typedef struct {
    const char *name; // of its export
    uint64_t count;
    bool finalizes;
} HookList;

typedef struct {
    Arena *arena;
    Fate (*fate_of)(const void *context, const char *name); // by the name that readers give
    const void *context;
    const char *hook_prefix; // for the names of the lists
    Stub *stub;              // gains what the copy exports
    VEC(HookList) hooks;     // and this its lists
} MachoRewrite;

bool macho_rewrite(Buffer *out, const char *name, Bytes bytes, MachoRewrite *rewrite, Diags *diags);

// As assembly. A .tbd file would not do, since lld takes no thread-locals from one.
void macho_write_stub(Buffer *out, const Stub *stub);

// The text in a dylib's note section, or NULL.
const char *macho_read_note(Arena *arena, const char *path);
