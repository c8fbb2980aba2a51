// Parsing the command line, and the flags that commands share.
#pragma once

#include "cli/command.h"

extern const Flag flag_directory, flag_build_folder, flag_define, flag_toolchain, flag_buildtype,
    flag_linker, flag_launcher, flag_jobs;

#define MANIFEST_FLAGS \
    &flag_build_folder, &flag_define, &flag_toolchain, &flag_buildtype, &flag_linker, &flag_launcher

typedef VEC(const Flag *) Flags;
typedef VEC(const Command *) Commands;

// The commands that people run, in the order of the help.
Commands arguments_commands(Arena *arena);

// Every flag that `command` takes, its own first.
Flags arguments_flags(Arena *arena, const Command *command);

typedef enum { REQUEST_INVALID, REQUEST_RUN, REQUEST_HELP, REQUEST_VERSION } Request;

// Fills in `invocation`. For REQUEST_HELP its command may be NULL.
Request arguments_parse(Invocation *invocation, Strings words);
