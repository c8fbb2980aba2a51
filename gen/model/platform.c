#include "model/platform.h"

#include "base/path.h"

#define GNU_LIST_UNDEFINED \
    "-Wl,--no-undefined,--warn-unresolved-symbols,--no-demangle,--allow-multiple-definition"

static const PlatformRules elf = {
    .format_name = "elf",
    .os = "linux",
    .symbol_prefix = "",
    .library_forms = "lib*.so lib*.a",
    .soname_prefix = "",
    .cxx_runtime = "stdc++",
    .export_attribute = "__attribute__((visibility(\"default\")))",
    .exports_thread_data = true,
    .has_code_models = true,
    .entry_points = "main _start",
    .list_undefined = GNU_LIST_UNDEFINED,
    .hidden_mention_hides = true,
    .has_version_scripts = true,
    .has_linker_scripts = true,
    .libraries_allow_undefined = true,
    .has_flat_namespace = true,
    .has_filters = true,
    .unifies_data = true,
    .shows_span = true,
    .shows_debug_info = true,
};

static const PlatformRules macho = {
    .format_name = "macho",
    .os = "macos",
    .symbol_prefix = "_",
    .library_forms = "lib*.dylib lib*.tbd lib*.a",
    .soname_prefix = "@rpath/",
    .cxx_runtime = "c++",
    .export_attribute = "__attribute__((visibility(\"default\")))",
    .exports_thread_data = true,
    .entry_points = "main",
    .list_undefined = "-Wl,--error-limit=0",
    .needs_weak_targets = true,
    .keeps_unused_libraries = true,
    .looks_back = true,
    .unifies_data = true,
};

#define WINDOWS_RULES                                                                             \
    .format_name = "pe", .os = "windows", .symbol_prefix = "",                                    \
    .library_forms = "lib*.dll.a *.dll.a lib*.a *.lib lib*.lib lib*.dll *.dll",                   \
    .soname_prefix = "", .export_attribute = "__declspec(dllexport)",                             \
    .export_limit = DLL_EXPORT_LIMIT, .needs_dllimport = true, .has_def_files = true,             \
    .has_import_libraries = true, .drops_unused_libraries = true, .compares_types_by_name = true, \
    .entry_points = "main wmain WinMain wWinMain WinMain@16 wWinMain@16 mainCRTStartup",          \
    .ignores_case = true, .runner_starts_children = true

static const PlatformRules mingw = {WINDOWS_RULES,
                                    .cxx_runtime = "stdc++",
                                    .has_default_main = true,
                                    .starts_last_first = true,
                                    .list_undefined = GNU_LIST_UNDEFINED,
                                    .auto_exports = true};
static const PlatformRules msvc = {WINDOWS_RULES, .has_msvc_rules = true,
                                   .list_undefined = "/force /errorlimit:0 /demangle:no",
                                   .looks_back = true};

const PlatformRules *format_rules(Format format)
{
    return format == FORMAT_ELF ? &elf : format == FORMAT_MACHO ? &macho : &mingw;
}

const PlatformRules *platform_rules(const Platform *platform)
{
    return text_equal(platform->compiler, "clang-cl") ? &msvc : format_rules(platform->format);
}

uint64_t platform_relocation_span(const Platform *platform)
{
    const uint64_t gibibyte = UINT64_C(1) << 30;
    bool is_arm64 = text_equal(platform->arch, "aarch64") || text_equal(platform->arch, "arm64");
    return is_arm64 && platform->format != FORMAT_COFF ? 4 * gibibyte : 2 * gibibyte;
}

bool platform_loads_lazily(const Platform *platform)
{
    return platform->format == FORMAT_ELF &&
           strings_contain(STRINGS("x86_64", "aarch64"), platform->arch);
}

bool platform_copies_for_archives(const Platform *platform)
{
    return platform->format == FORMAT_COFF && text_equal(platform->arch, "x86_64");
}

FileKind platform_file_kind(const char *path)
{
    static const struct {
        const char *extension;
        FileKind kind;
    } kinds[] = {
        {".o", FILE_OBJECT},   {".obj", FILE_OBJECT},       {".lo", FILE_OBJECT},
        {".os", FILE_OBJECT},  {".a", FILE_ARCHIVE},        {".lib", FILE_ARCHIVE},
        {".so", FILE_SHARED},  {".dll", FILE_SHARED},       {".dylib", FILE_SHARED},
        {".tbd", FILE_SHARED}, {".ld", FILE_LINKER_SCRIPT}, {".lds", FILE_LINKER_SCRIPT},
    };
    const char *extension = path_extension(path);
    for (size_t i = 0; i < COUNT_OF(kinds); i++)
        if (text_equal(extension, kinds[i].extension))
            return kinds[i].kind;
    return strstr(path_base(path), ".so.") ? FILE_SHARED : FILE_UNKNOWN;
}
