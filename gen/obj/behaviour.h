// What an object's code and debug information show, beyond the names that it defines and uses.
#pragma once

#include "base/text.h"

// Instructions that not every processor of an architecture has. Each implies those before it.
typedef enum {
    EXTENSION_NONE,
    EXTENSION_SSSE3,
    EXTENSION_AVX,
    EXTENSION_AVX2,
    EXTENSION_AVX512,
    EXTENSION_SVE,
    EXTENSION_COUNT,
} Extension;

// Hashes that tell one copy of an inline function or variable from another.
typedef struct {
    uint32_t bytes;      // its contents, and the literals that it uses
    uint32_t references; // the names that it refers to, in order
    uint32_t calls;      // the set of functions that its source calls
    uint32_t origin;     // where its source is; 0 without debug information
    Extension extension;
} Fingerprint;

typedef enum {
    EFFECT_CALL,
    EFFECT_READ,
    EFFECT_WRITE,
    EFFECT_CONSTRUCT, // the dynamic initialisation of one of the file's own variables
    EFFECT_RUNTIME,   // uses a name for which runtime_use has an answer
    EFFECT_AT_EXIT,   // hands a function to atexit or the like
} EffectKind;

typedef struct {
    const char *name;
    EffectKind kind;
    bool is_local;   // the name is private to the object
    bool is_certain; // no branch leads round it
    bool is_tested;  // what is read goes straight into a condition
} Effect;

// An initialiser that asks for no priority runs after those with the last that can be asked for.
enum { PRIORITY_LAST = 65535, PRIORITY_DEFAULT };

// What one function does to global variables, and whom it calls.
typedef struct {
    const char *name;
    unsigned priority;      // 0 unless it is an initialiser; the lowest runs first
    unsigned exit_priority; // 0 unless it is a finaliser; the lowest runs last
    VEC(Effect) effects;
} Routine;

typedef VEC(Routine) Routines;

// A struct or class, as hashes of its qualified name and of its offsets and virtual slots.
typedef struct {
    uint64_t name, layout;
} TypeDigest;

typedef struct {
    Routines routines; // the initialisers in their order, then what they call within the object
    VEC(TypeDigest) types;
    uint64_t thread_data;  // in bytes
    bool has_static_tls;   // its own thread data must be in the block that each thread starts with
    bool executable_stack; // it asks for one
    bool lacks_stack_note; // it does not say, which some linkers take for asking
    bool is_symbolic;      // a library that binds to its own exports
} Behaviour;
