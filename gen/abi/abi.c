#include "abi/abi.h"

#include "base/glob.h"
#include "base/path.h"
#include "model/model.h"
#include "obj/cxx_name.h"

const char *abi_platform(Arena *arena, Format format, const char *arch)
{
    return text_format(arena, "%s-%s", format_rules(format)->format_name, arch ? arch : "unknown");
}

bool abi_same_platform(const Abi *a, const Abi *b)
{
    // A toolchain's x86 is CMake's i686 and a binary's i386, and so on.
    Strings spellings = STRINGS("elf-*86", "pe-*86", "elf-arm*", "elf-riscv*", "elf-p*pc64*");
    const char *family = glob_match_any(spellings, a->platform);
    return family ? glob_match(family, b->platform) : text_equal(a->platform, b->platform);
}

const char *abi_link_name(Arena *arena, const char *file)
{
    const char *version = strstr(file, ".so.");
    return version ? text_slice(arena, file, (size_t)(version - file) + strlen(".so"))
                   : text_concat(arena, text_until(arena, file, "."), path_extension(file));
}

bool abi_ignores(const char *name)
{
    return text_starts(name, ANCHOR_PREFIX) || strstr(name, "__device_stub__Z") ||
           strstr(name, "__wrapper__device_stub_");
}

Export *abi_add(Arena *arena, Abi *abi, const Symbol *symbol, const char *version,
                const char *library, const char *source)
{
    if (symbol->flags & (SYMBOL_SYNTHETIC | SYMBOL_DEVICE) || abi_ignores(symbol->name))
        return NULL;

    vec_push(arena, &abi->exports,
             (Export){.name = symbol->name,
                      .version = version,
                      .kind = symbol->kind,
                      .size = symbol_is_data(symbol) ? symbol->size : 0,
                      .is_copy = symbol->binding == BINDING_WEAK,
                      .is_retired = symbol->flags & SYMBOL_OLD_VERSION,
                      .library = library,
                      .source = source});
    return &vec_last(abi->exports);
}

bool abi_has_access(const Export *export)
{
    return export->size && (export->is_copy || export->kind == SYMBOL_DATA) &&
           cxx_name_role(export->name) == CXX_PLAIN && !cxx_name_is_standard(export->name);
}

static int compare_exports(const void *left, const void *right)
{
    const Export *a = left, *b = right;
    int order = strcmp(a->name, b->name);
    order = order ? order : strcmp(a->version ? a->version : "", b->version ? b->version : "");
    order = order ? order : strcmp(a->library, b->library);
    return order ? order : strcmp(a->release ? a->release : "", b->release ? b->release : "");
}

// Among repeats, a promise comes before a copy and a known size before none.
static int compare_fully(const void *left, const void *right)
{
    const Export *a = left, *b = right;
    int order = compare_exports(a, b);
    order = order ? order : (int)a->is_copy - (int)b->is_copy;
    return order ? order : (a->size < b->size) - (a->size > b->size);
}

static int compare_demands(const void *left, const void *right)
{
    const Demand *a = left, *b = right;
    int order = strcmp(a->name, b->name);
    return order ? order : strcmp(a->library, b->library);
}

void abi_sort(Abi *abi)
{
    vec_sort(&abi->demands, compare_demands);
    vec_unique(&abi->demands, compare_demands);
    vec_sort(&abi->exports, compare_fully);
    vec_unique(&abi->exports, compare_exports);
}

// GCC makes a class's vtable and type information weak even where it emits the only copy. That is
// so when a virtual function is not inline, and the deleting destructor is a function that shows
// it.
static bool has_one_home(Arena *arena, const Map *promised, const char *name)
{
    const char *destructor = cxx_name_deleting_destructor(arena, name);
    return destructor && map_get(promised, destructor);
}

void abi_settle(Arena *arena, Abi *abi)
{
    Map promised = {0}, written_in_cxx = {0};
    EACH_REF (export, abi->exports) {
        if (!export->is_copy)
            map_add(arena, &promised, export->name);
        if (cxx_name_mangling(export->name))
            map_add(arena, &written_in_cxx, export->library);
    }
    EACH_REF (export, abi->exports) {
        // C has no inline copies, so there a weak function was written as one, and is relied on.
        bool is_c = export->kind == SYMBOL_FUNCTION && !map_get(&written_in_cxx, export->library);
        if (export->is_copy && (is_c || has_one_home(arena, &promised, export->name)))
            export->is_copy = false;
    }
    abi_sort(abi);
}

const AbiLibrary *abi_member(const Abi *abi, const char *name, const char *release)
{
    const AbiLibrary *latest = NULL;
    EACH_REF (member, abi->members) {
        if (!text_equal(member->name, name))
            continue;
        if (!member->release || text_equal(member->release, release))
            return member;
        if (!latest || strverscmp(member->release, latest->release) > 0)
            latest = member;
    }
    return latest;
}
