// Every file links against stubs of the parts, so cycles link and none waits for another.
#include "split/macho/library.h"

#include "base/glob.h"
#include "base/output.h"
#include "base/path.h"
#include "split/signature.h"
#include "split/steps.h"

static const FlagRule rules[] = {
    // The driver passes these on as they are.
    {REFUSED, "bundle bundle_loader* flat_namespace ObjC init filelist sectcreate segcreate "
              "umbrella* sub_library sub_umbrella allowable_client seg1addr image_base static"},
    {FOR_NONE, "o=* install_name=* dependency-file=* all_load u=* *exported_symbol=* "
               "*exported_symbols_list=*"},
    {FOR_UMBRELLA, "map=*"},
    {FOR_LOADED, "rpath=* framework=* weak_framework=* needed_framework weak_library=* weak-l* "
                 "needed_library=* needed-l* reexport_library=* reexport-l* undefined=* U=* "
                 "dead_strip dead_strip_dylibs headerpad* current_version compatibility_version "
                 "dylib_*_version x S *adhoc_codesign no_uuid *fixup_chains no_deduplicate icf=* "
                 "*function_starts *data_in_code_info order_file=* t v twolevel_namespace"},
    {FOR_ALL, "dylib platform_version *_version_min arch syslibroot=* L=* F* Z search_*_first O? "
              "*application_extension lto_library=* *demangle w fatal_warnings no_warn_* threads=* "
              "color-diagnostics*"},
    {0},
};

// These mark places in the file that the linker is making, and there is now more than one.
static bool check_meanings(const Unit *unit, Diags *diags)
{
    EACH_REF (symbol, unit->object->symbols)
        if (glob_match_name("_mh_*_header", symbol->name) || text_starts(symbol->name, "segment$"))
            return diag_error(
                diags, IN_FILE(unit->label),
                "this uses %s, which has no one meaning in a library of several files",
                symbol->name);
    return true;
}

static bool accepts(const MergedLink *link, Diags *diags)
{
    EACH (unit, link->units) {
        const char *arch = unit->object->arch;
        if (text_equal(arch, "i386") || text_equal(arch, "arm"))
            return diag_error(diags, IN_FILE(unit->label), "only a 64-bit dylib can be split");
        if (!check_meanings(unit, diags))
            return false;
    }
    size_t architectures = 0;
    EACH (word, link->compiler)
        architectures += text_equal(word, "-arch");
    if (architectures > 1)
        return diag_error(diags, NOWHERE, "a split cannot honour a second -arch");
    return flag_rules_check(rules, link, diags);
}

static bool save_text(const Job *job, const char *path, const char *text)
{
    return output_replace(path, text, strlen(text), job->diags);
}

static void add_for_linker(Arena *arena, Strings *words, Strings flag)
{
    EACH (word, flag) {
        vec_push(arena, words, "-Xlinker");
        vec_push(arena, words, word);
    }
}

static const char *stub_path(const Job *job, size_t part)
{
    return job_file(job, job->parts.items[part].file_name, ".stub.dylib");
}

static const char *install_name(const Job *job, size_t part)
{
    return text_concat(job->arena, "@loader_path/", job->parts.items[part].file_name);
}

static void add_link(const Job *job, LinkPurpose purpose, Strings first, Strings objects,
                     const char *path, Steps *steps)
{
    Strings words = flag_rules_command(job->arena, rules, job->link, purpose, first, objects);
    vec_push(job->arena, &words, "-o");
    vec_push(job->arena, &words, path);
    vec_push(job->arena, steps, (Step){.command = words});
}

static bool add_stub_step(const Dylib *dylib, size_t part, Steps *steps)
{
    const Job *job = dylib->job;
    const char *source = text_concat(job->arena, stub_path(job, part), ".s");
    Buffer text = {.arena = job->arena};
    Strings own = {0};
    vec_push(job->arena, &own, source);
    add_for_linker(job->arena, &own, STRINGS("-install_name", install_name(job, part)));
    add_link(job, FOR_STUB, (Strings){0}, own, stub_path(job, part), steps);
    macho_write_stub(&text, &dylib->parts[part].stub);
    return save_text(job, source, buffer_text(&text));
}

// Returns the path of the list of them, or NULL.
static const char *save_copies(const Dylib *dylib, size_t index)
{
    const Job *job = dylib->job;
    const JobPart *part = &job->parts.items[index];
    Buffer list = {.arena = job->arena};
    for (size_t i = 0; i < part->record.members.count; i++) {
        const Object *object = job->link->units.items[part->record.members.items[i]]->object;
        const char *name = path_base(object->member ? object->member : object->path),
                   *path = text_format(job->arena, "%s/%s.d/%zu-%s", job->work, part->file_name, i,
                                       text_restrict(job->arena, name, ".-"));
        Bytes copy = dylib->parts[index].copies.items[i];
        if (!output_replace(path, copy.data, copy.size, job->diags))
            return NULL;
        buffer_printf(&list, "%s\n", path);
    }
    const char *path = job_file(job, part->file_name, ".list");
    return save_text(job, path, buffer_text(&list)) ? path : NULL;
}

static bool add_part_step(const Dylib *dylib, size_t index, Steps *steps)
{
    Job *job = dylib->job;
    Arena *arena = job->arena;
    const JobPart *part = &job->parts.items[index];
    const char *list = save_copies(dylib, index), *note = job_file(job, part->file_name, ".note");
    Strings stubs = {0}, objects = {0};
    for (size_t other = 0; other < job->parts.count; other++)
        if (other != index)
            vec_push(arena, &stubs, stub_path(job, other));
    add_for_linker(arena, &objects,
                   STRINGS("-filelist", list, "-install_name", install_name(job, index),
                           "-sectcreate", MACHO_NOTE_SEGMENT, MACHO_NOTE_SECTION, note));
    add_link(job, FOR_PART, stubs, objects, job_file(job, part->file_name, ""), steps);
    vec_push(arena, &job->made, part->file_name);
    return list && save_text(job, note, part_note_format(arena, &part->record));
}

static bool add_runtime_step(const Dylib *dylib, const char *object, Steps *steps)
{
    const Job *job = dylib->job;
    const char *source = text_concat(job->arena, object, ".c");
    Strings flags =
        STRINGS("-O1", "-fno-stack-protector", "-w", "-x", "c", "-c", source, "-o", object);
    Step step = {0};
    vec_append(job->arena, &step.command, job->link->compiler);
    vec_append(job->arena, &step.command, flags);
    vec_push(job->arena, steps, step);
    return save_text(job, source, dylib->runtime);
}

static void add_umbrella_step(Job *job, const char *runtime, Steps *steps)
{
    Arena *arena = job->arena;
    const MergedLink *link = job->link;
    const char *name = path_base(link->output);
    Strings own = {0};
    vec_push(arena, &own, runtime);
    for (size_t part = 0; part < job->parts.count; part++)
        add_for_linker(arena, &own, STRINGS("-reexport_library", stub_path(job, part)));
    add_for_linker(arena, &own,
                   STRINGS("-install_name", link->line.soname ? link->line.soname : link->output));
    EACH (symbol, link->line.policy.required)
        if (!graph_definition(graph_find(link->graph, symbol + (*symbol == '_')), link->node))
            add_for_linker(arena, &own, STRINGS("-u", symbol));
    add_link(job, FOR_UMBRELLA, (Strings){0}, own, job_file(job, name, ""), steps);
    vec_push(arena, &job->made, name);
}

static Status link_library(Job *job)
{
    Dylib dylib = {job, .parts = NEW_ARRAY(job->arena, DylibPart, job->parts.count)};
    if (!dylib_copy_members(&dylib))
        return STATUS_TROUBLE;
    uint64_t shared =
        signature_of_link(job, STRINGS(flag_rules_value(job->arena, job->link, "map")));
    Steps first = {0}, steps = {0};
    for (size_t i = 0; i < job->parts.count; i++) {
        JobPart *part = &job->parts.items[i];
        uint64_t signature = shared;
        signature_add_text(&signature, part_note_format(job->arena, &part->record));
        signature_add_number(&signature, dylib.parts[i].signature);
        part->record.signature = signature;
        if (!add_stub_step(&dylib, i, &first) ||
            (!job_part_is_fresh(part) && !add_part_step(&dylib, i, &steps)))
            return STATUS_TROUBLE;
    }
    const char *runtime = job_file(job, "umbrella", ".o");
    add_umbrella_step(job, runtime, &steps);
    Status status =
        add_runtime_step(&dylib, runtime, &first) ? job_run(job, first) : STATUS_TROUBLE;
    return status == STATUS_OK ? job_run(job, steps) : status;
}

const BackEnd macho_back_end = {accepts, link_library, .read_note = macho_read_note};
