#include "graph/supplied.h"

#include "base/glob.h"

// clang-format off
static const char *const patterns[] = {
    // ELF linkers
    "_GLOBAL_OFFSET_TABLE_", "_PROCEDURE_LINKAGE_TABLE_", "_DYNAMIC", "_TLS_MODULE_BASE_", ".TOC.",
    "__dso_handle", "__start_*", "__stop_*", "__ehdr_start", "__executable_start", "__bss_start*",
    "__bss_end__", "__end__", "end", "_end", "etext", "_etext", "__etext", "edata", "_edata",
    "__preinit_array_*", "__init_array_*", "__fini_array_*", "__rel*_iplt_*", "__exidx_*",
    "__GNU_EH_FRAME_HDR", "__global_pointer$",
    // PE linkers
    "__ImageBase", "__image_base__", "__CTOR_LIST__", "__DTOR_LIST__", "__RUNTIME_PSEUDO_RELOC_*",
    "__data_start__", "__data_end__",
    // Mach-O linkers
    "_mh_*_header", "*section$start$*", "*section$end$*", "*segment$start$*", "*segment$end$*",
    "*yld_stub_binder",
    // Device links
    "__cudaRegisterLinkedBinary_*", "__fatbinwrap_*", "__hip_fatbin*", "__hip_gpubin_handle*",
    // Clang links a sanitizer's runtime into the program alone.
    "__asan_*", "__hwasan_*", "__lsan_*", "__msan_*", "__tsan_*", "__ubsan_*", "__dfsan_*",
    "__sanitizer_*", "__sancov_*", "__safestack_*", "__memprof_*", "__xray_*",
};
// clang-format on

bool supplied_by_toolchain(const char *name)
{
    for (size_t i = 0; i < COUNT_OF(patterns); i++)
        if (glob_match_name(patterns[i], name))
            return true;
    return false;
}
