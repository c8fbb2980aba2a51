#include "obj/synthetic.h"

#include "base/glob.h"

static const char *const plain[] = {
    // Linkers and start files
    "_init", "_fini", "_end", "_edata", "_etext", "__bss_start*", "__bss_end__", "_bss_end__",
    "__end__", "__data_start", "data_start", "_IO_stdin_used", "__dso_handle", "__start_*",
    "__stop_*", "_GLOBAL_OFFSET_TABLE_", "_DYNAMIC", "__TMC_END__", "_mh_*_header",
    "dyld_stub_binder", "_dyld_private",
    // Compilers
    ".*", "$*", "DW.ref.*", "__clang_call_terminate", "__gnu_lto_*", "__unnamed_*", "__tls_guard",
    "__real@*", "__xmm@*", "__ymm@*", "??_C@*", "?$TSS*", "??_B*", "@*.*",
    // Sanitizers and coverage
    "__?san_*", "__??san_*", "___asan_*", "__odr_asan*", "__hwasan_*", "__sancov_*",
    "__sanitizer_*", "__gcov*", "__llvm_gcov_*", "__llvm_prf_*", "__llvm_profile_*", "__prof?_*",
    "__profvp_*", "__covrec_*", "lprofDirMode", "__memprof_*", "__xray_*", "__interceptor_*",
    // CUDA and HIP
    "__fatbinwrap_*", "fatbinData", "__cuda_gpubin_handle", "__cuda_fatbin_wrapper",
    "__hip_fatbin*", "__hip_gpubin_handle*", "__hip_cuid_*", "hostRef*Array*Linkage"};

// Statics that <iostream> and nvcc put in every file.
static const char *const mangled[] = {"_ZStL8__ioinit",       "_ZL*__nv_*",
                                      "_ZZL*__nv_*",          "_ZL*__cuda*",
                                      "_ZL15__fatDeviceText", "_ZL15__module_id_str",
                                      "_ZZ*__device_stub__*", "_ZGVZ*__device_stub__*"};

static bool matches_any(const char *const *patterns, size_t count, const char *name)
{
    for (size_t i = 0; i < count && patterns[i]; i++)
        if (patterns[i][0] == name[0] && glob_match_name(patterns[i], name))
            return true;
    return false;
}

bool synthetic_name(const char *name)
{
    if (name[0] != '_' || name[1] != 'Z')
        return matches_any(plain, COUNT_OF(plain), name);
    // Most C++ names are nested, and end the search here.
    bool is_static =
        name[2] == 'L' || name[2] == 'Z' || name[2] == 'G' || text_starts(name + 2, "StL");
    return is_static && matches_any(mangled, COUNT_OF(mangled), name);
}

const char *synthetic_bracketed_section(const char *name)
{
    Strings marks = STRINGS("__start_", "__stop_", "section$start$", "section$end$");
    EACH (mark, marks)
        if (text_starts(name, mark))
            return name + strlen(mark);
    return NULL;
}

Strings synthetic_section_brackets(Arena *arena, const char *section)
{
    Strings names = {0};
    vec_push(arena, &names, text_concat(arena, "__start_", section));
    vec_push(arena, &names, text_concat(arena, "__stop_", section));
    return names;
}

// The loader walks the sections that no identifier names. COFF sorts `name$a` and `name$z` around
// a list.
bool synthetic_section_is_always_walked(const char *section)
{
    return !text_is_word_character(*section) || strchr(section, '$');
}

bool synthetic_marks_place_in_file(const char *name)
{
    static const char *const patterns[] = {"end",
                                           "_end",
                                           "etext",
                                           "_etext",
                                           "__etext",
                                           "edata",
                                           "_edata",
                                           "__bss_start*",
                                           "__bss_end__",
                                           "__end__",
                                           "__ehdr_start",
                                           "__executable_start",
                                           "_DYNAMIC",
                                           "__GNU_EH_FRAME_HDR",
                                           "__preinit_array_*",
                                           "__init_array_*",
                                           "__fini_array_*"};
    return !text_starts(name, "_Z") && matches_any(patterns, COUNT_OF(patterns), name);
}

bool synthetic_needs_no_definition(const char *name)
{
    Strings patterns = STRINGS(
        // ELF linkers
        "_GLOBAL_OFFSET_TABLE_", "_PROCEDURE_LINKAGE_TABLE_", "_TLS_MODULE_BASE_", ".TOC.",
        "__dso_handle", "__rel*_iplt_*", "__exidx_*", "__global_pointer$",
        // PE linkers
        "__ImageBase", "__image_base__", "__CTOR_LIST__", "__DTOR_LIST__",
        "__RUNTIME_PSEUDO_RELOC_*", "__data_start__", "__data_end__",
        // Mach-O linkers
        "_mh_*_header", "*section$start$*", "*section$end$*", "*segment$start$*", "*segment$end$*",
        "*yld_stub_binder",
        // Device links
        "__cudaRegisterLinkedBinary_*", "__fatbinwrap_*", "__hip_fatbin*", "__hip_gpubin_handle*");
    return synthetic_marks_place_in_file(name) || glob_match_any(patterns, name);
}

bool synthetic_is_per_image(const char *name)
{
    static const char *const patterns[] = {
        // Compilers
        "DW.ref.*", "__x86*thunk*", "__llvm_*retpoline*", "__llvm_*thunk*", "_.stapsdt.base",
        ".stapsdt.base", ".refptr.*",
        // Sanitizers
        "__hwasan_check_*", "asan.module_?tor", "___asan_globals_registered", "asan_globals",
        "sancov.module_ctor*", "__sancov_cntrs", "__sancov_pcs", "__sancov_guards",
        "__sancov_bools",
        // Clang's profiler
        "__prof?_*", "__profvp_*", "__llvm_profile_raw_version", "__llvm_profile_filename"};
    return !text_starts(name, "_Z") && matches_any(patterns, COUNT_OF(patterns), name);
}

// What a runtime that is linked statically exports under names that a user might choose too.
static const struct {
    const char *marker; // an export that shows the runtime to be there
    const char *patterns[4];
} runtime_exports[] = {
    {"__gcov_master", {"mangle_path", "gcov_*"}},
    {"lprofDirMode", {"reset_fn_list", "writeout_fn_list", "lprof*", "llvm_gc*"}},
    {"__ubsan_handle_add_overflow", {"_ZN7__ubsan*", "_ZN11__sanitizer*"}},
    {"__tsan_init", {"Annotate*", "WTFAnnotate*", "RunningOnValgrind", "ValgrindSlowdown"}},
};

// An umbrella uses some of these too, but defines none.
static void mark_private_names(Object *image)
{
    EACH_REF (symbol, image->symbols) {
        bool is_defined = symbol->flags & SYMBOL_DEFINED;
        if (!strstr(symbol->name, PRIVATE_NAME_MARK) &&
            !(is_defined && text_starts(symbol->name, PRIVATE_TABLE_PREFIX)))
            continue;
        image->is_automatic = !image->parts.count;
        symbol->flags |= is_defined ? SYMBOL_SYNTHETIC : 0;
    }
}

void synthetic_mark_exports(Object *image)
{
    mark_private_names(image);
    for (size_t i = 0; i < COUNT_OF(runtime_exports); i++) {
        if (!vec_any(image->symbols, symbol,
                     (symbol.flags & SYMBOL_SYNTHETIC) && (symbol.flags & SYMBOL_DEFINED) &&
                         text_equal(symbol.name, runtime_exports[i].marker)))
            continue;
        EACH_REF (symbol, image->symbols)
            if ((symbol->flags & SYMBOL_DEFINED) &&
                matches_any(runtime_exports[i].patterns, COUNT_OF(runtime_exports[i].patterns),
                            symbol->name))
                symbol->flags |= SYMBOL_SYNTHETIC;
    }
}
