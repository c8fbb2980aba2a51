// Commands and flags as tables, which drive the parser, the help, the manual page and completion.
// Each file cli/commands/NAME.c defines `const Command command_NAME`; the Makefile lists them.
#pragma once

#include "base/buffer.h"
#include "base/diag.h"
#include "base/status.h"

typedef struct {
    const char *name;    // "-B" or "--format"
    const char *value;   // what the help calls its value, "DIR"; NULL if it takes none
    const char *choices; // the only values allowed, "text|json"; NULL for any
    const char *help;
} Flag;

// A list of flags, ended by NULL.
#define FLAGS(...) ((const Flag *const[]){__VA_ARGS__, NULL})

typedef struct Invocation Invocation;

typedef struct {
    const char *name;
    const char *operands;        // "[TARGET...]"; NULL if it takes none. The parser counts a step's
    const char *summary;         // one line; NULL for a command that only Ninja runs
    const char *description;     // paragraphs, wrapped at 80 columns
    const Flag *const *flags;    // its own; every command also takes -C and --help
    const Flag *const *settings; // those of them that generation reads, given or not; may be NULL
    bool uses_build_folder;      // takes -B, -D, -j and the toolchain flags too
    bool takes_any_front_end;    // and not only a manifest
    unsigned rank;               // its place in the help, lowest first
    Status (*run)(Invocation *invocation);
} Command;

// Ended by NULL.
extern const Command *const all_commands[];

typedef struct {
    const Flag *flag;
    const char *value;
} Argument;

// A command line, parsed. Diagnostics left in `diags` are printed when the command returns.
struct Invocation {
    Arena *arena; // lasts until the command ends
    Diags *diags;
    const Command *command;
    VEC(Argument) arguments;
    Strings operands; // what follows `--` included
};

bool flag_given(const Invocation *invocation, const Flag *flag);

// The last value given, or NULL.
const char *flag_value(const Invocation *invocation, const Flag *flag);
Strings flag_values(const Invocation *invocation, const Flag *flag);

// Reads a positive whole number. Leaves `*number` alone if the flag was not given.
bool flag_number(const Invocation *invocation, const Flag *flag, uint64_t *number);

// Reports a mistake in the command line, pointing to the help. Returns STATUS_TROUBLE.
Status command_misused(const Invocation *invocation, const char *format, ...) PRINTF_LIKE(2);

// Writes to standard output. A failed write turns the exit status into STATUS_TROUBLE.
void command_print(const Buffer *text);
