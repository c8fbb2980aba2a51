// The object that joins one DLL of a split library to the others.
//
// Each file has a table: the addresses that it offers, and the places in it that need one. A part
// exports only its table, so what crosses takes none of a DLL's 65,535 exports. The umbrella
// imports every table, and fills in the places of all the files before any of the library's code
// runs.
#pragma once

#include "base/buffer.h"

#define GLUE_START "cleave_start" // the entry point
#define GLUE_SLOTS "cleave_slots"
#define GLUE_JUMPS "cleave_jumps" // one through each slot
#define GLUE_NOTE ".cleave"

enum { GLUE_STRIDE = 8 }; // of both

// The nth address that some file offers.
typedef struct {
    uint32_t file, index;
} GlueOffer;

typedef struct {
    GlueOffer offer;
    int64_t addend;
    const char *name; // to give to its jump, or NULL
} GlueSlot;

// Eight bytes, to which the address is to be added.
typedef struct {
    GlueOffer offer;
    const char *symbol;
    uint32_t offset;
} GluePatch;

typedef struct {
    const char *name; // NULL if it has only its ordinal
    unsigned ordinal;
    const char *target; // a symbol, or `other.dll.name`
    bool is_forwarder;
} GlueExport;

typedef struct {
    const char *table; // its name
    Strings offers;    // symbols
    VEC(GlueSlot) slots;
    VEC(GluePatch) patches;
    Strings tables;       // in the umbrella: the names of those of the parts. Its own comes last
    const char *prologue; // in a part: a function for the entry point to call, or NULL
    const char *entry;    // where that goes on to; NULL if it is to report success
    // The umbrella's exports, in the order of their names. lld would drop a forwarder's ordinal.
    VEC(GlueExport) exports;
    const char *dll_name;
    Strings directives;
    const char *note;
} Glue;

void glue_write(Buffer *out, const Glue *glue);
