#include "source/dialect.h"

#include "base/file.h"
#include "base/path.h"
#include "base/process.h"

typedef enum {
    ROLE_FOLDER,
    ROLE_QUOTE_FOLDER,
    ROLE_FORCED,
    ROLE_MACRO,
    ROLE_STANDARD,
    ROLE_SYSROOT,
    ROLE_TARGET,
    ROLE_WRAPPER, // its value is more flags
    ROLE_IGNORED, // its value must not be taken for a flag
} Role;

// A flag with a value, which is joined to it or is the next word.
typedef struct {
    const char *name;
    Role role;
    const char *spelling; // for libclang, if it differs
} Option;

static const Option gnu_options[] = {
    {"-I", ROLE_FOLDER, NULL},
    {"--include-path", ROLE_FOLDER, "-I"},
    {"-isystem", ROLE_FOLDER, NULL},
    {"-idirafter", ROLE_FOLDER, NULL},
    {"-iquote", ROLE_QUOTE_FOLDER, NULL},
    {"-include-pch", ROLE_IGNORED, NULL},
    {"-include", ROLE_FORCED, NULL},
    {"--pre-include", ROLE_FORCED, "-include"},
    {"-imacros", ROLE_FORCED, NULL},
    {"-D", ROLE_MACRO, NULL},
    {"-U", ROLE_MACRO, NULL},
    {"-std", ROLE_STANDARD, NULL},
    {"--std", ROLE_STANDARD, NULL},
    {"--sysroot", ROLE_SYSROOT, NULL},
    {"-isysroot", ROLE_SYSROOT, NULL},
    {"-target", ROLE_TARGET, NULL},
    {"--target", ROLE_TARGET, "-target"},
    {"-Xcompiler", ROLE_WRAPPER, NULL},
    {"--compiler-options", ROLE_WRAPPER, NULL},
    {"-Wp,", ROLE_WRAPPER, NULL},
    {"-Xclang", ROLE_WRAPPER, NULL},
    {"-Xptxas", ROLE_IGNORED, NULL},
    {"-Xassembler", ROLE_IGNORED, NULL},
    {0},
};

// These are written with a slash or a dash.
static const Option msvc_options[] = {
    {"-external:I", ROLE_FOLDER, "-isystem"}, {"-imsvc", ROLE_FOLDER, "-isystem"},
    {"-FI", ROLE_FORCED, "-include"},         {"-std:", ROLE_STANDARD, NULL},
    {"-clang:", ROLE_WRAPPER, NULL},          {0},
};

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

static const Option *find_option(const Option *options, const char *word)
{
    while (options->name && !text_starts(word, options->name))
        options++;
    return options->name ? options : NULL;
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

static void add_option(Arena *arena, Dialect *dialect, const Option *option, const char *value)
{
    const char *name = option->spelling ? option->spelling : option->name;
    const char *path = path_join(arena, dialect->compile->folder, value);
    switch (option->role) {
    case ROLE_FOLDER:
    case ROLE_QUOTE_FOLDER:
        vec_push(arena, option->role == ROLE_FOLDER ? &dialect->folders : &dialect->quote_folders,
                 path);
        vec_append(arena, &dialect->flags, STRINGS(name, path));
        break;
    case ROLE_FORCED:
        // If it is not in the compiler's folder, it is on the include path.
        path = file_exists(path) ? path : value;
        vec_push(arena, &dialect->forced, path);
        // The driver would look beside it for a header that another compiler has precompiled.
        vec_append(arena, &dialect->flags, STRINGS("-Xclang", name, "-Xclang", path));
        break;
    case ROLE_MACRO:
        if (text_equal(name, "-D"))
            vec_push(arena, &dialect->defines, value);
        vec_push(arena, &dialect->flags, text_concat(arena, name, value));
        break;
    case ROLE_STANDARD:
        dialect->standard = portable_standard(arena, value);
        break;
    case ROLE_SYSROOT:
    case ROLE_TARGET:
        vec_append(arena, &dialect->system,
                   STRINGS(name, option->role == ROLE_SYSROOT ? path : value));
        break;
    default:
        break;
    }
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

// Returns the words that are passed on to the preprocessor or a host compiler.
static Strings read_flags(Arena *arena, Dialect *dialect, Strings words)
{
    Strings wrapped = {0};
    for (size_t i = 0; i < words.count; i++) {
        const char *word = words.items[i];
        if (dialect->is_msvc && *word == '/')
            word = text_concat(arena, "-", word + 1);
        const Option *option = dialect->is_msvc ? find_option(msvc_options, word) : NULL;
        if (!option && !text_starts(word, "-stdlib"))
            option = find_option(gnu_options, word);
        if (!option) {
            add_switch(arena, dialect, word);
            continue;
        }
        const char *value = text_after(word, option->name);
        if (!*value && i + 1 < words.count)
            value = words.items[++i];
        else if (*value == '=')
            value++;
        if (option->role == ROLE_WRAPPER)
            vec_append(arena, &wrapped, text_split(arena, value, ","));
        else
            add_option(arena, dialect, option, value);
    }
    return wrapped;
}

Dialect dialect_read(Arena *arena, const Compile *compile)
{
    Dialect dialect = {.compile = compile};
    const char *driver = compile->compiler.count ? path_base(compile->compiler.items[0]) : "";
    dialect.is_msvc = strstr(driver, "clang-cl") || text_equal(driver, "cl.exe") ||
                      strings_contain(compile->compiler, "--driver-mode=cl");
    Strings wrapped = read_flags(arena, &dialect, compile->compiler);
    vec_append(arena, &wrapped, read_flags(arena, &dialect, compile->flags));
    read_flags(arena, &dialect, wrapped);
    return dialect;
}

bool dialect_defines(const Dialect *dialect, const char *macro)
{
    EACH (define, dialect->defines)
        if (text_starts(define, macro) && strcspn(define, "=") == strlen(macro))
            return true;
    return false;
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
