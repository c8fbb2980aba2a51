// The arguments of a compiler driver, read into types: GCC's, Clang's, clang-cl's, nvcc's or
// hipcc's. So
//
//     -O2 -I include -Wp,-DNDEBUG -c a.c
//
// are some flag, an include folder, flags for the preprocessor, a request to stop before linking,
// and an operand. To teach cleave a flag, add a row to the table in compile_line.c.
#pragma once

#include "model/model.h"

typedef enum {
    COMPILE_OTHER,
    COMPILE_QUOTE_FOLDER, // the folders, in the order that they are searched
    COMPILE_FOLDER,
    COMPILE_SYSTEM_FOLDER,
    COMPILE_LAST_FOLDER,
    COMPILE_FORCED, // a file that is read before the source
    COMPILE_DEFINE,
    COMPILE_UNDEFINE,
    COMPILE_STANDARD,
    COMPILE_OPTIMISATION, // its value is the level
    COMPILE_SYSROOT,
    COMPILE_TARGET,
    COMPILE_TOOL_PREFIX,    // where the driver first seeks its programs and libraries
    COMPILE_UNLISTED_INPUT, // a file that it reads and leaves out of its dependency file
    COMPILE_FOR_COMPILER,   // its value is flags for the preprocessor, or nvcc's host compiler
    COMPILE_FOR_ASSEMBLER,

    // These say what is made and from what, and so are not among a Compile's flags.
    COMPILE_OPERAND,
    COMPILE_LANGUAGE, // of the operands after it
    COMPILE_OUTPUT,
    COMPILE_DEPFILE,
    COMPILE_LISTS_HEADERS, // in a dependency file, as it compiles
    COMPILE_SIDE_OUTPUT,   // any other flag about what is written besides the object
    COMPILE_ONLY,
    COMPILE_COMBINES,      // -r: it joins objects into one
    COMPILE_MAKES_NOTHING, // that a link could use: -E, -S
    COMPILE_FOR_LINKER,
} CompileRole;

// What a flag says of the machine that the code is for, from the broadest choice to the finest.
typedef enum { CHOOSES_NOTHING, CHOOSES_ABI, CHOOSES_INSTRUCTIONS, CHOOSES_TOOLS } MachineChoice;

// An operand, or a flag with its value.
typedef struct {
    CompileRole role;
    const char *name;  // of a known flag, as Clang spells it; otherwise NULL
    const char *value; // as written: "" if the flag has none; the word itself if it is not known
    Strings words;     // that it came from
    MachineChoice chooses;
} CompileArgument;

typedef VEC(CompileArgument) CompileArguments;

// Takes the first argument off `words`, which must have one. Only Microsoft's syntax has flags that
// start with a slash, and there an absolute path is taken for one.
CompileArgument compile_argument_take(Strings *words, bool has_msvc_syntax);

// Appends those of `flags` that make a choice up to `most`: for another run of the same compiler.
void compile_add_machine_flags(Arena *arena, Strings *words, Strings flags, MachineChoice most);

bool compile_has_msvc_syntax(const Compile *compile);

// The compile's own arguments, and then those that it passes on to one `stage`:
// COMPILE_FOR_COMPILER or COMPILE_FOR_ASSEMBLER.
CompileArguments compile_arguments(Arena *arena, const Compile *compile, CompileRole stage);

// The absolute paths of the folders that `arguments` give in one role.
Strings compile_folders(Arena *arena, const Compile *compile, CompileArguments arguments,
                        CompileRole role);
