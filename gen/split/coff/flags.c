// The rules for the flags of MinGW's linkers and of lld-link. No name means two things.
#include "split/coff/library.h"

const FlagRule coff_flag_rules[] = {
    {FOR_NONE, "o=* output=* out=* out-implib=* implib=* dependency-file=* *whole-archive "
               "wholearchive *-all-symbols"},
    {FOR_REHEARSAL,
     "u=* undefined=* require-defined=* include=* e=* entry=* noentry export=* alternatename=*"},
    {FOR_REHEARSAL | FOR_LOADED, "defaultlib=* nodefaultlib* *able-auto-import"},
    {FOR_PROBE, "exclude-libs=* exclude-symbols* output-def=*"},
    {FOR_UMBRELLA, "Map=* map=* map pdb=* pdb pdbaltpath=* image-base* base=* "
                   "manifest* *-image-version* version=* soname=* h=*"},
    {FOR_LOADED,
     "rpath=* rpath-link=* *as-needed Bstatic Bdynamic Bsymbolic* dn dy call_shared push-state "
     "pop-state start-group end-group ( ) build-id* s S x X strip-all strip-debug discard-* "
     "*gc-sections icf=* opt=* print-* stats verbose t trace warn-* no-warn-* *fatal-warnings wx* "
     "ignore=* no-undefined *allow-shlib-undefined allow-multiple-definition force=multiple "
     "*able-auto-image-base "
     "*able-runtime-pseudo-reloc *able-stdcall-fixup *able-long-section-names "
     "*able-reloc-section *insert-timestamp *dynamicbase* *nxcompat* *high-entropy-va "
     "highentropyva* largeaddressaware* *tsaware* *-os-version* *-subsystem-version* subsystem* "
     "*-alignment* align=* filealign=* stack* heap* debug debug=* debugtype=* incremental* release "
     "brepro timestamp=* failifmismatch=* pdbsourcepath=* "
     "errorreport=*"},
    {FOR_ALL, "shared dll O* m=* machine=* L=* library-path=* libpath=* sysroot=* nologo *threads* "
              "rsp-quoting=* *color-diagnostics* *demangle* error-limit=* errorlimit=* "
              "no-keep-memory reduce-memory-overheads"},
    {0},
};

void coff_add_flag(const CoffLibrary *library, Strings *words, const char *gnu,
                   const char *microsoft, const char *value)
{
    Arena *arena = library->arena;
    bool is_microsoft = library->job->link->is_microsoft;
    const char *flag = is_microsoft ? microsoft : gnu;
    if (!flag)
        return;
    if (!is_microsoft && text_starts(flag, "--"))
        vec_push(arena, words, "-Xlinker");
    vec_push(arena, words, text_concat(arena, flag, value));
}

Strings coff_command(const CoffLibrary *library, LinkPurpose purpose, Strings objects,
                     const char *name)
{
    const Job *job = library->job;
    Strings words = flag_rules_command(library->arena, coff_flag_rules, job->link, purpose,
                                       (Strings){0}, objects);
    coff_add_flag(library, &words, "-o", "/out:", job_file(job, name, ""));
    coff_add_flag(library, &words, "--entry=", "/entry:", GLUE_START);
    return words;
}
