#include "source/dialect.h"

#include "base/file.h"
#include "base/path.h"
#include "base/process.h"
#include "model/compile_line.h"

static const char *const language_prefixes[] = {
    "-fexceptions",
    "-fno-exceptions",
    "-frtti",
    "-fno-rtti",
    "-fsigned-char",
    "-funsigned-char",
    "-fshort-wchar",
    "-fchar8_t",
    "-fno-char8_t",
    "-fms-extensions",
    "-ffreestanding",
    "-fgnu89-inline",
    "-fno-operator-names",
    "-pthread",
    "-ansi",
    "-fsized-deallocation",
    NULL,
};
static const char *const system_prefixes[] = {"-m32",      "-m64",     "-mx32",
                                              "-nostdinc", "-stdlib=", NULL};
static const char *const tuning_prefixes[] = {"-march=",  "-mcpu=",   "-msse", "-mssse", "-mavx",
                                              "-mfma",    "-mf16c",   "-mbmi", "-maes",  "-msha",
                                              "-mpclmul", "-mpopcnt", NULL};

static bool starts_with_any(const char *word, const char *const *prefixes)
{
    while (*prefixes && !text_starts(word, *prefixes))
        prefixes++;
    return *prefixes;
}

// Every libclang knows a standard by the name that it had as a draft.
static const char *portable_standard(Arena *arena, const char *standard)
{
    static const char *const drafts[][2] = {
        {"++latest", "++2b"}, {"++23", "++2b"}, {"++26", "++2b"}, {"++2c", "++2b"},
        {"23", "2x"},         {"2y", "2x"},     {"latest", "2x"},
    };
    for (size_t i = 0; i < COUNT_OF(drafts); i++)
        standard = text_replace(arena, standard, drafts[i][0], drafts[i][1]);
    return standard;
}

static void add_switch(Arena *arena, Dialect *dialect, const char *word)
{
    if (starts_with_any(word, language_prefixes))
        vec_push(arena, &dialect->flags, word);
    else if (starts_with_any(word, system_prefixes))
        vec_push(arena, &dialect->system, word);
    else if (starts_with_any(word, tuning_prefixes))
        vec_push(arena, &dialect->tuning, word);
    dialect->has_openmp |= text_starts(word, "-fopenmp");
}

static void add_argument(Arena *arena, Dialect *dialect, const CompileArgument *argument)
{
    const char *name = argument->name, *value = argument->value;
    const char *path = path_join(arena, dialect->compile->folder, value);
    CompileRole role = argument->role;
    switch (role) {
    case COMPILE_QUOTE_FOLDER:
    case COMPILE_FOLDER:
    case COMPILE_SYSTEM_FOLDER:
    case COMPILE_LAST_FOLDER:
        vec_push(arena, role == COMPILE_QUOTE_FOLDER ? &dialect->quote_folders : &dialect->folders,
                 path);
        vec_append(arena, &dialect->flags, STRINGS(name, path));
        break;
    case COMPILE_FORCED:
        // If it is not in the compiler's folder, it is on the include path.
        path = file_exists(path) ? path : value;
        vec_push(arena, &dialect->forced, path);
        // The driver would look beside it for a header that another compiler has precompiled.
        vec_append(arena, &dialect->flags, STRINGS("-Xclang", name, "-Xclang", path));
        break;
    case COMPILE_DEFINE:
    case COMPILE_UNDEFINE:
        if (role == COMPILE_DEFINE)
            vec_push(arena, &dialect->defines, value);
        vec_push(arena, &dialect->flags, text_concat(arena, name, value));
        break;
    case COMPILE_STANDARD:
        dialect->standard = portable_standard(arena, value);
        break;
    case COMPILE_SYSROOT:
    case COMPILE_TARGET:
        vec_append(arena, &dialect->system, STRINGS(name, role == COMPILE_SYSROOT ? path : value));
        break;
    default:
        add_switch(arena, dialect, argument->words.items[0]);
        break;
    }
}

Dialect dialect_read(Arena *arena, const Compile *compile)
{
    Dialect dialect = {.compile = compile, .is_msvc = compile_has_msvc_syntax(compile)};
    CompileArguments arguments = compile_arguments(arena, compile, COMPILE_FOR_COMPILER);
    EACH_REF (argument, arguments)
        add_argument(arena, &dialect, argument);
    return dialect;
}

bool dialect_defines(const Dialect *dialect, const char *macro)
{
    return vec_any(dialect->defines, define,
                   text_starts(define, macro) && strcspn(define, "=") == strlen(macro));
}

// Intrinsics and atomics in another compiler's own headers use builtins that libclang lacks.
static bool is_compilers_own(Arena *arena, const char *folder)
{
    return (strstr(folder, "/gcc") || strstr(folder, "/clang/")) &&
           (file_exists(path_join(arena, folder, "stddef.h")) ||
            text_ends(folder, "/include-fixed"));
}

// The order that #include_next expects: the C++ library, the compiler's headers, the C library.
static void add_system_folders(Arena *arena, Strings *flags, const char *report,
                               const Dialect *dialect, const Clang *clang)
{
    const char *start = strstr(report, "#include <...>"), *end = strstr(report, "End of search");
    if (!start || !end || end < start)
        return;
    Strings lines = text_split(arena, text_slice(arena, start, (size_t)(end - start)), "\r\n");
    Strings last = {0};
    vec_push(arena, flags, "-nostdinc");
    bool has_builtins = false;
    EACH (line, lines) {
        const char *folder = *line == ' ' ? file_real_path(arena, line + 1) : NULL;
        if (!folder)
            continue;
        if (!clang->builtin_headers || !is_compilers_own(arena, folder)) {
            vec_append(arena, flags, STRINGS(has_builtins ? "-idirafter" : "-isystem", folder));
            continue;
        }
        if (!has_builtins)
            vec_append(arena, flags, STRINGS("-isystem", clang->builtin_headers));
        has_builtins = true;
        if (dialect->has_openmp)
            vec_append(arena, &last, STRINGS("-idirafter", folder));
    }
    vec_append(arena, flags, last);
}

static const char *rest_of_line(Arena *arena, const char *text, const char *label)
{
    const char *found = strstr(text, label);
    if (!found)
        return NULL;
    found += strlen(label);
    return text_until(arena, found, "\r\n");
}

static long year_of(Arena *arena, const char *macros, const char *label)
{
    const char *date = rest_of_line(arena, macros, label);
    return date ? strtol(date, NULL, 10) / 100 : 0;
}

static const char *default_standard(Arena *arena, const char *macros)
{
    long cxx = year_of(arena, macros, "#define __cplusplus ");
    long c = year_of(arena, macros, "#define __STDC_VERSION__ ");
    if (cxx)
        return cxx > 2020 ? "-std=gnu++2b"
                          : text_format(arena, "-std=gnu++%02ld", cxx < 2011 ? 98 : cxx % 100);
    return c > 2017 ? "-std=gnu2x" : text_format(arena, "-std=gnu%02ld", c < 1999 ? 89 : c % 100);
}

// nvcc says where its headers are, and leaves the rest to its host compiler, as libclang can.
static Strings probe_cuda(Arena *arena, const Dialect *dialect)
{
    Strings flags = {0};
    Process process = {.input = "", .output = STREAM_JOIN, .errors = STREAM_CAPTURE};
    vec_append(arena, &process.command, dialect->compile->compiler);
    vec_append(arena, &process.command, STRINGS("--dryrun", "-E", "-x", "cu", "/dev/null"));
    ProcessResult result;
    if (!process_run(arena, &process, &result, NULL))
        return flags;
    Strings labels = STRINGS("#$ INCLUDES=", "#$ SYSTEM_INCLUDES=");
    EACH (label, labels) {
        const char *line = rest_of_line(arena, result.errors, label);
        Strings words = text_split(arena, line ? line : "", "\"");
        EACH (word, words)
            if (text_starts(word, "-I/") || path_is_absolute(word))
                vec_append(arena, &flags, STRINGS("-isystem", strchr(word, '/')));
    }
    return flags;
}

static Strings probe_gnu(Arena *arena, const Dialect *dialect, Language language,
                         const Clang *clang)
{
    Strings flags = {0};
    Process process = {.folder = dialect->compile->folder,
                       .environment = STRINGS("LC_ALL=C"),
                       .input = "",
                       .output = STREAM_CAPTURE,
                       .errors = STREAM_CAPTURE};
    vec_append(arena, &process.command, dialect->compile->compiler);
    vec_append(arena, &process.command, dialect->system);
    vec_append(arena, &process.command,
               STRINGS("-E", "-dM", "-v", "-x", language == LANGUAGE_C ? "c" : "c++", "-"));
    ProcessResult result;
    if (!process_run(arena, &process, &result, NULL) || result.status != 0)
        return flags;
    const char *target = rest_of_line(arena, result.errors, "\nTarget: ");
    if (target)
        vec_append(arena, &flags, STRINGS("-target", target));
    vec_push(arena, &flags, default_standard(arena, result.output));
    add_system_folders(arena, &flags, result.errors, dialect, clang);
    return flags;
}

Strings dialect_probe(Arena *arena, const Dialect *dialect, Language language, const Clang *clang)
{
    Strings flags = {0};
    if (dialect->is_msvc) {
        vec_append(arena, &flags,
                   STRINGS("-target", "x86_64-pc-windows-msvc", "-fno-delayed-template-parsing"));
    } else if (dialect->compile->language == LANGUAGE_CUDA) {
        flags = probe_cuda(arena, dialect);
        vec_push(arena, &flags, "-std=gnu++17");
    } else {
        flags = probe_gnu(arena, dialect, language, clang);
    }
    if (clang->builtin_headers && !strings_contain(flags, "-nostdinc"))
        vec_append(arena, &flags,
                   STRINGS("-resource-dir", path_folder(arena, clang->builtin_headers)));
    return flags;
}

Strings dialect_arguments(Arena *arena, const Dialect *dialect, Language language, Strings probed)
{
    // libclang lags behind the CUDA toolkit, so it reads the toolkit's headers the way nvcc does
    // and does without its own wrappers. It objects to parts of them, but finds what it needs.
    const Strings by_language[LANGUAGE_COUNT] = {
        [LANGUAGE_C] = STRINGS("-x", "c"),
        [LANGUAGE_CXX] = STRINGS("-x", "c++"),
        [LANGUAGE_CUDA] = STRINGS("-x", "cuda", "--cuda-host-only", "-nocudainc", "-nocudalib",
                                  "-D__CUDACC__", "-include", "cuda_runtime.h"),
        [LANGUAGE_HIP] = STRINGS("-x", "hip", "--cuda-host-only", "-nogpulib"),
    };
    // Defining what a wrong macro imports is an error, which would cost the very declaration that
    // is to be judged.
    const Strings lenient = STRINGS("-Wno-everything", "-ferror-limit=0", "-fno-spell-checking",
                                    "-Ddllimport=dllexport");
    Strings arguments = {0};
    vec_append(arena, &arguments, by_language[language]);
    vec_append(arena, &arguments, lenient);
    vec_append(arena, &arguments, dialect->flags);
    vec_append(arena, &arguments, probed);
    vec_append(arena, &arguments, dialect->system);
    if (dialect->standard && (language != LANGUAGE_C) == !!strstr(dialect->standard, "++"))
        vec_push(arena, &arguments, text_concat(arena, "-std=", dialect->standard));
    // C23 has `bool` as a keyword, which libclang learnt in version 15.
    if (language == LANGUAGE_C && (dialect->standard ? text_ends(dialect->standard, "2x")
                                                     : strings_contain(probed, "-std=gnu2x")))
        vec_append(arena, &arguments, STRINGS("-include", "stdbool.h"));
    return arguments;
}
