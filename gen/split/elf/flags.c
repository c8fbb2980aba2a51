#include "split/elf/flags.h"

#include "base/file.h"
#include "base/path.h"
#include "base/system.h"
#include "model/runtime_library.h"

static const FlagRule rules[] = {
    {REFUSED, "z=initfirst z=loadfltr z=globalaudit z=unique static e=* entry=*"},
    {FOR_NONE, "o=* output=* soname=* h=* Map=* dependency-file=* whole-archive "
               "no-whole-archive start-lib end-lib u=* undefined=* require-defined=* "
               "no-undefined-version init=* fini=* g Qy assert"},
    {FOR_REHEARSAL, "*fortran-common exclude-libs=*"},
    {FOR_REHEARSAL | FOR_PROBE | SHAPES_EXPORTS, "defsym=*"},
    {FOR_REHEARSAL | FOR_PART, "wrap=*"},
    {FOR_PROBE | SHAPES_EXPORTS, "version-script=* retain-symbols-file=*"},
    {FOR_PROBE | FOR_PART | SHAPES_EXPORTS,
     "Bsymbolic* Bno-symbolic dynamic-list* export-dynamic-symbol*"},
    {FOR_PROBE, "undefined-version"},
    // With these, Clang links its profiler even under -nostdlib.
    {FOR_PART | OF_DRIVER, "fprofile-* fcs-profile-* fcreate-profile coverage"},
    {FOR_PART, "z=defs z=undefs no-undefined unresolved-symbols=* *-unresolved-symbol* "
               "*allow-shlib-undefined Bgroup noinhibit-exec *gc-sections gc-keep-exported icf* "
               "keep-unique* ignore-*-address-equality print-* stats perf verbose v V t trace y* "
               "trace-symbol* cref M *-ordering-file=* sort-section=* sort-common* *text-reorder "
               "shuffle-sections* *call-graph-profile-sort *gdb-index emit-relocs q warn-* "
               "no-warn-* *fatal-warnings error-handling-script=* orphan-handling=* hash-style=* "
               "z=execstack force-group-allocation *ld-generated-unwind-info"},
    {FOR_LOADED, "z=* rpath=* R=* rpath-link=* *able-new-dtags *as-needed Bstatic Bdynamic dn dy "
                 "call_shared push-state pop-state start-group end-group ( ) build-id* s S x X "
                 "strip-all strip-debug *strip-discarded discard-* *copy-dt-needed-entries "
                 "*add-needed pack-dyn-relocs=* *android-relr-tags spare-dynamic-tags=* "
                 "*eh-frame-hdr compress-debug-sections=* package-metadata=* E *export-dynamic "
                 "*allow-multiple-definition *relax *rosegment *fix-cortex-* *-dynamic-reloc* "
                 "*gnu-unique *check-sections *dynamic-linker* no-dependent-libraries"},
    {FOR_ALL, "shared Bshareable no-pie no-omagic O* m=* melf* maarch64* EL oformat=elf* L=* "
              "library-path=* sysroot=* nostdlib *threads* thread-count* *-diagnostics* "
              "*demangle* error-limit=* no-keep-memory no-keep-files-mapped max-cache-size=* "
              "reduce-memory-overheads hash-size=* *fork *quick-exit *mmap-output-file "
              "*map-whole-files *posix-fallocate preread-archive-symbols no-incremental "
              "plugin-opt=* mllvm=* thinlto-* lto-*"},
    {0},
};

static bool have_same_bytes(Arena *arena, const char *first, const char *second)
{
    Bytes a, b;
    return file_map(arena, first, &a, NULL) && file_map(arena, second, &b, NULL) &&
           a.size == b.size && !memcmp(a.data, b.data, a.size);
}

// musl applies a library's run path to its dependencies too, so the $ORIGIN that finds the parts
// also finds any library beside them.
static bool check_neighbours(const MergedLink *link, Diags *diags)
{
    Arena scratch = {0};
    size_t errors = diags->errors;
    const char *folder = path_folder(&scratch, link->output);
    EACH (library, link->graph->outside) {
        if (library->is_archive || !library->units.count)
            continue;
        const char *soname = library->units.items[0]->object->soname;
        const char *path = path_join(diags->arena, folder, soname ? soname : library->name);
        if (runtime_library_is_per_image(path) || !file_exists(path) ||
            have_same_bytes(&scratch, path, library->path))
            continue;
        diag_error(diags, IN_FILE(path), "a split library would load this, but the link uses %s",
                   library->path);
        diag_help(diags, "it looks beside itself first, for its parts; move or update this file");
    }
    arena_free(&scratch);
    return diags->errors == errors;
}

bool flags_check(const MergedLink *link, Diags *diags)
{
    return flag_rules_check(rules, link, diags) &&
           (merged_link_has_filters(link) || check_neighbours(link, diags));
}

// GNU's linkers use LD_RUN_PATH only without -rpath, and a split always passes -rpath.
static void add_default_run_path(Arena *arena, const MergedLink *link, Strings *words)
{
    const char *path = system_variable("LD_RUN_PATH");
    if (!path || !*path || linker_looks_back(link->node->linker) ||
        flag_rules_value(arena, link, "rpath") || flag_rules_value(arena, link, "R"))
        return;
    vec_push(arena, words, "-Xlinker");
    vec_push(arena, words, text_concat(arena, "-rpath=", path));
}

Strings flags_command(Arena *arena, const MergedLink *link, LinkPurpose purpose, Strings first,
                      Strings objects)
{
    Strings words = flag_rules_command(arena, rules, link, purpose, first, objects);
    if (purpose & FOR_LOADED)
        add_default_run_path(arena, link, &words);
    else
        vec_push(arena, &words, "-s");
    return words;
}

bool flags_shape_exports(const MergedLink *link)
{
    EACH_REF (argument, link->line.arguments)
        if (flag_rules_purposes(rules, link, argument) & SHAPES_EXPORTS)
            return true;
    return false;
}

const char *flags_map_file(Arena *arena, const MergedLink *link)
{
    return flag_rules_value(arena, link, "Map");
}
