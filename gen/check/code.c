#include "check/code.h"

// clang-format off
const CodeInfo code_table[CODE_COUNT] = {
    [CODE_MISSING_EXPORT] = {
        "missing-export", LEVEL_ERROR,
        "A symbol is used from another image, but is not exported where it is defined.",
        "The declaration has no export macro, or a version script hides the name. A\n"
        "split exposes this: calls that stayed inside one library now cross between two.\n"
        "A CUDA kernel launch counts as a use, and so does a literal name in `exports`.",
        "int round_to_block(int items); // defined in gpu_host, called from gpu_kernels",
        "Add the defining image's macro to the declaration, or run `cleave fix`. For a\n"
        "vtable or type information, put the macro on the class.",
    },
    [CODE_MISSING_IMPORT] = {
        "missing-import", LEVEL_ERROR,
        "On Windows, another DLL's data is used without `dllimport`.",
        "A function can be reached through a thunk, but data cannot. MinGW patches such\n"
        "a reference at load time; MSVC refuses to link it.",
        "extern int store_size; // in the user; store.dll exports it",
        "Use the declaration that carries the defining image's macro, or add the macro.",
    },
    [CODE_WRONG_API_MACRO] = {
        "wrong-api-macro", LEVEL_ERROR,
        "A symbol is declared with the macro of another image.",
        "On ELF every macro means the same, so the build works. On Windows the symbol is\n"
        "imported by the DLL that should export it. A library's own macro exports from\n"
        "all of its parts, and is wrong only on data that another part uses.",
        "BASE_API int open_stream(); // defined in audio",
        "Use the macro of the image that holds the definition, or run `cleave fix`.",
    },
    [CODE_INLINE_LEAK] = {
        "inline-leak", LEVEL_ERROR,
        "Inline code in a public header needs a symbol that is not exported.",
        "An inline function, template or default argument is compiled into its caller.\n"
        "Nothing in the project calls this one, so only other people's builds fail.",
        "int number() const { return cached_ ? cached_ : number_slow(); }\n"
        "int number_slow() const; // private, and not exported",
        "Export the symbol, or run `cleave fix`; or move the body out of the header.",
    },
    [CODE_UNDECLARED_DEPENDENCY] = {
        "undeclared-dependency", LEVEL_ERROR,
        "A symbol is defined in an image that is not a dependency of its user.",
        "An image links its `deps`, and what those pass on through `public.deps`. The\n"
        "parts of one library do not link each other unless they say so.",
        "part \"text_layout\" { match = \"layout.cpp\" } -- calls into text_scan",
        "Add the defining image to the user's `deps`.",
    },
    [CODE_DEPENDENCY_CYCLE] = {
        "dependency-cycle", LEVEL_ERROR,
        "Images need symbols from each other, so neither can be linked first.",
        "The defining image already depends on the user, or needs to, directly or\n"
        "through others. The finding lists the symbols that cross in each direction.",
        "int block_size() { return probe_lanes() * 4; } // gpu_host calls back up",
        "Move the sources on the lighter side into the other part, or merge the two.\n"
        "`cleave plan` proposes parts that have no cycle.",
    },
    [CODE_UNRESOLVED_SYMBOL] = {
        "unresolved-symbol", LEVEL_ERROR,
        "A symbol is defined nowhere, system libraries included.",
        "A source is missing from `sources`, or a library from `links`; or the\n"
        "declaration differs from the definition. Near names are offered.",
        "int parity_of(unsigned value); // defined in C, used in C++ without extern \"C\"",
        "Define it, link what does, or correct the declaration. If the program that\n"
        "loads a module provides the symbol, list it in `allow_undefined`.",
    },
    [CODE_DUPLICATE_SYMBOL] = {
        "duplicate-symbol", LEVEL_ERROR,
        "A symbol has two strong definitions in one image, or in two that load together.",
        "Within an image, the link fails. When two images export the name, the link\n"
        "succeeds, and callers get whichever definition comes first.",
        "SOUND_API int frame_size(void);\n"
        "VIDEO_API int frame_size(void);",
        "Keep one definition. If they are different things, rename one or stop exporting\n"
        "it. A definition in a header must be `inline` or `static`.",
    },
    [CODE_NON_PIC_OBJECT] = {
        "non-pic-object", LEVEL_ERROR,
        "An object cannot go into a shared library.",
        "It was compiled for a fixed address, or for an executable, and holds a\n"
        "relocation that a shared library cannot express.",
        "library \"primes\" { kind = \"static\", flags = \"-fno-pic\" } -- in a shared library",
        "Compile it with `-fPIC`, or link it only into executables.",
    },
    [CODE_CROSS_LIBRARY_DEVICE_CALL] = {
        "cross-library-device-call", LEVEL_ERROR,
        "CUDA device code reaches into another image.",
        "Device code is linked image by image. No export macro carries a `__device__`\n"
        "function or variable across a shared library's boundary.",
        "__device__ int scale_value(int value); // defined in another part",
        "Put both sources in one part, define the function in a header, or move it to a\n"
        "static library that each user links.",
    },
    [CODE_TOO_MANY_EXPORTS] = {
        "too-many-exports", LEVEL_ERROR,
        "A DLL has more than 65,535 exports.",
        "Exports are numbered with 16 bits. A macro on a class exports every member,\n"
        "inline ones included.",
        "class CORE_API Tensor { /* thousands of inline methods */ };",
        "Export less: `cleave check --unused` lists what the project does not use. Or\n"
        "split the library: `cleave plan LIBRARY --max-exports 60000`.",
    },
    [CODE_OVER_BUDGET] = {
        "over-budget", LEVEL_ERROR,
        "An image is over its `budget`.",
        "The size is the sum of the allocated sections of the image's objects, archive\n"
        "members included. Each image is measured by itself.",
        "library \"core\" { budget = { size = \"1.5GiB\", exports = 60000 } }",
        "See what takes the room with `cleave report`. Shrink it, split it with\n"
        "`cleave plan`, or raise the budget.",
    },
    [CODE_REMOVED_EXPORT] = {
        "removed-export", LEVEL_ERROR,
        "A symbol in the export baseline is now exported by no image of its family.",
        "It was deleted, renamed or hidden, and programs that use it no longer load.\n"
        "Moving a symbol to another part of the same library is compatible.",
        "int open_stream(); // had AUDIO_API in the last release",
        "Restore the export. If the break is meant, change the `soversion` and run\n"
        "`cleave abi update`.",
    },
    [CODE_CHANGED_EXPORT] = {
        "changed-export", LEVEL_ERROR,
        "Exported data differs in size from the export baseline.",
        "An executable holds its own copy of a library's data, at the size that it was\n"
        "linked with. A vtable grows when its class gains a virtual function.",
        "AUDIO_API extern int rates[8]; // was rates[4]",
        "Restore the size. If the break is meant, change the `soversion` and run\n"
        "`cleave abi update`.",
    },
    [CODE_DUPLICATE_STATE] = {
        "duplicate-state", LEVEL_WARNING,
        "Writable data has a separate copy in two images that load together.",
        "The loader does not unify hidden data, nor any data on Windows. This happens to\n"
        "the statics of inline functions and templates, and to all the data of an\n"
        "archive member that two images pull in. The toolchain's archives are exempt.\n"
        "On ELF, so is an object of an empty class, unless it is a function's static.\n"
        "Only a declaration shows that, so a build leaves one-byte objects to `check`.\n"
        "A const object counts if code initialises it, since each copy may come out\n"
        "differently, as an ID from a counter does.\n"
        "MinGW shares an imported inline variable, but runs its initialiser in each image.",
        "inline Settings &settings() { static Settings instance; return instance; }",
        "Define the data in one source file, behind an exported function. For an\n"
        "archive, make it a shared library.",
    },
    [CODE_SPLIT_TYPE_IDENTITY] = {
        "split-type-identity", LEVEL_WARNING,
        "A type that is thrown, caught or cast to has hidden type information in two images.",
        "Runtimes that compare type information by address, such as libc++, see two\n"
        "types: `dynamic_cast` gives null, and `catch` misses.",
        "struct Seekable : Stream { virtual int position() const = 0; }; // no macro",
        "Put the export macro on the class, and define one virtual function, such as the\n"
        "destructor, in a source file.",
    },
    [CODE_DROPPED_REGISTRATION] = {
        "dropped-registration", LEVEL_WARNING,
        "A library or archive member has static initialisers, but will be left out.",
        "Linkers drop a library, or an archive member, in which nothing is named. Code\n"
        "that registers itself from an initialiser then never runs. One that only fills\n"
        "the file's own variables does not count, though it reads a clock or the\n"
        "environment or builds standard objects. Any other call does, as to print or to\n"
        "set a handler. So do all in clang's LTO objects, whose code is not read.",
        "static const int slot = add_backend(); // nothing else names this library",
        "Set `keep = true` on the library or part. If it is not wanted, remove it from\n"
        "`deps`.",
    },
    [CODE_LIBRARY_TOO_LARGE] = {
        "library-too-large", LEVEL_WARNING,
        "An image spans 90% or more of what its relocations can reach.",
        "Code reaches data within 2 GiB on x86-64, and within 4 GiB on AArch64. Past that,\n"
        "the link may fail with `relocation truncated to fit`. The span is an estimate,\n"
        "and the order of sections decides whether a link really fails.",
        "static char table[1100u << 20]; // in each of two sources",
        "Compress GPU code, build for fewer architectures, or use `-mcmodel=medium` for\n"
        "large data. Otherwise split the library with `cleave plan`.",
    },
    [CODE_STALE_SUPPRESSION] = {
        "stale-suppression", LEVEL_WARNING,
        "A `suppress` matches nothing.",
        "The fault was repaired, or the symbol was renamed. A suppression is judged only\n"
        "when the check for its code ran on the whole project.",
        "suppress { code = \"duplicate-state\", symbol = \"old_cache\", reason = \"per DLL\" }",
        "Delete it, or correct its `symbol`.",
    },
    [CODE_UNUSED_EXPORT] = {
        "unused-export", LEVEL_NOTE,
        "No other image of the project uses an exported symbol.",
        "Shown only with `--unused`. Names in `exports`, inline and template copies, and\n"
        "the entry points of modules are left out.",
        "GPU_HOST_API int old_probe(void); // no caller outside gpu_host",
        "Remove the macro, unless users outside the project need the symbol.",
    },
    [CODE_UNUSED_DEPENDENCY] = {
        "unused-dependency", LEVEL_NOTE,
        "An image uses no symbol of a library in its `deps`.",
        "Shown only with `--unused`. Libraries with `keep` are left out. A dependency may\n"
        "still be needed for its headers.",
        "executable \"app\" { deps = { \"core\", \"legacy\" } } -- calls only core",
        "Remove it from `deps`, unless its headers are needed.",
    },
};
// clang-format on

Code code_find(const char *name)
{
    Code code = 0;
    while (code < CODE_COUNT && !text_equal(code_table[code].name, name))
        code++;
    return code;
}

Strings code_names(Arena *arena)
{
    Strings names = {0};
    for (Code code = 0; code < CODE_COUNT; code++)
        vec_push(arena, &names, code_table[code].name);
    return names;
}

const char *level_name(Level level)
{
    return level == LEVEL_ERROR ? "error" : level == LEVEL_WARNING ? "warning" : "note";
}

void code_describe(Buffer *out, Code code)
{
    const CodeInfo *info = &code_table[code];
    buffer_printf(out, "## %s (%s)\n\n%s\n\n%s\n\n    %s\n\nRepair:\n%s\n", info->name,
                  level_name(info->level), info->summary, info->cause,
                  text_replace(out->arena, info->example, "\n", "\n    "), info->repair);
}
