// The parts of lib/libx.so.1 are lib/libx.core.so.1 and so on. All are made in a work folder beside
// them, and then moved into place together.
#include "split/split.h"

#include "base/depfile.h"
#include "base/file.h"
#include "base/folder.h"
#include "base/move.h"
#include "base/output.h"
#include "base/path.h"
#include "base/scratch_folder.h"
#include "base/version.h"
#include "check/pic.h"
#include "model/part_file.h"
#include "split/job.h"
#include "split/signature.h"

static const BackEnd *const back_ends[] = {
    [FORMAT_ELF] = &elf_back_end, [FORMAT_COFF] = &coff_back_end, [FORMAT_MACHO] = &macho_back_end};

static const BackEnd *back_end_of(const MergedLink *link)
{
    return back_ends[link->model->platform.format];
}

static uint64_t library_key(const MergedLink *link)
{
    const char *name = path_base(link->output);
    return text_hash(name, strlen(name));
}

static const char *read_note(Arena *arena, const char *path)
{
    const char *note = NULL;
    for (size_t i = 0; i < COUNT_OF(back_ends) && !note; i++)
        note = back_ends[i]->read_note(arena, path);
    return note;
}

// A file is taken for a part only if it says that it is, and has the name that it was given.
static PartNotes find_old_parts(Arena *arena, const MergedLink *link)
{
    PartNotes records = {0};
    const char *folder = path_folder(arena, link->output), *name = path_base(link->output);
    Folder listed = folder_list(arena, folder, NULL);
    EACH (entry, listed.entries) {
        if (entry.kind != ENTRY_FILE ||
            strncmp(entry.name, name, part_file_stem_length(name)) != 0 ||
            entry.name[part_file_stem_length(name)] != '.')
            continue;
        const char *path = text_format(arena, "%s/%s", folder, entry.name);
        PartNote record;
        if (part_note_parse(arena, read_note(arena, path), &record) &&
            record.library == library_key(link) &&
            text_equal(entry.name, part_file_name(arena, path_base(link->output), record.name))) {
            record.path = path;
            vec_push(arena, &records, record);
        }
    }
    return records;
}

PartNotes split_find_parts(Arena *arena, const char *umbrella)
{
    return find_old_parts(arena, &(MergedLink){.output = umbrella});
}

static uint64_t plan_key(const char *settings, const PlanRequest *request)
{
    uint64_t key = 0;
    signature_add_text(&key, CLEAVE_VERSION);
    signature_add_text(&key, settings);
    EACH_REF (member, request->members)
        signature_add_text(&key, path_base(member->name));
    return key;
}

static int compare_indexes(const void *first, const void *second)
{
    const PartNote *a = first, *b = second;
    return (a->index > b->index) - (a->index < b->index);
}

bool split_recall_plan(Arena *arena, const MergedLink *link, const char *settings,
                       PlanRequest *request)
{
    PartNotes records = find_old_parts(arena, link);
    uint64_t key = plan_key(settings, request);
    vec_filter(&records, record, record.plan == key);
    vec_sort(&records, compare_indexes);
    Members members = {0};
    vec_append(arena, &members, request->members);
    EACH (record, records)
        EACH (member, record.members)
            if (member < members.count)
                members.items[member].home = record.name;
    if (vec_any(members, member, !member.home))
        return false;
    request->members = members;
    request->is_given = true;
    EACH (record, records)
        vec_push(arena, &request->homes, (Home){record.name, request->limits});
    return true;
}

static const char *shortcut_path(Arena *arena, const MergedLink *link)
{
    return path_join(arena, path_folder(arena, link->output), job_shortcut_name(arena, link));
}

void split_remove_old_parts(Arena *arena, const MergedLink *link, const Plan *plan)
{
    PartNotes records = find_old_parts(arena, link);
    EACH (record, records)
        if (!plan || !vec_any(plan->parts, part, text_equal(part.name, record.name)))
            file_remove(record.path);
    if (!plan)
        file_remove(shortcut_path(arena, link));
}

static bool can_carry(const MergedLink *link, const Unit *unit, bool ignores_lto, Diags *diags)
{
    const Object *object = unit->object;
    const char *obstacle = pic_obstacle(diags->arena, link->graph, link->node, unit);
    if (obstacle) {
        diag_error(diags, IN_FILE(unit->label), "this cannot go into a shared library: %s",
                   obstacle);
        diag_help(diags, "compile it, and any others like it, with -fPIC");
    } else if (object->has_lto_code && !ignores_lto) {
        diag_error(diags, IN_FILE(unit->label), "an LTO object cannot be split");
        diag_help(diags,
                  "compile it without -flto; or with -ffat-lto-objects, and link with -fno-lto");
    } else {
        return true;
    }
    return false;
}

bool split_accepts(const MergedLink *link, Diags *diags)
{
    bool ignores_lto = false;
    EACH (word, link->command)
        ignores_lto = text_equal(word, "-fno-lto") || (ignores_lto && !text_starts(word, "-flto"));
    if (vec_any(link->units, unit, !can_carry(link, unit, ignores_lto, diags)))
        return false;
    return back_end_of(link)->accepts(link, diags);
}

struct ReadAhead {
    const BackEnd *back_end;
    Units units;
    TaskQueue *queue;
    void **members;
};

static void read_member(void *context, size_t index, Worker worker)
{
    const ReadAhead *ahead = context;
    ahead->members[index] = ahead->back_end->read_member(ahead->units.items[index], worker);
}

ReadAhead *split_read_ahead(Arena *arena, const MergedLink *link, unsigned threads)
{
    size_t count = back_end_of(link)->read_member ? link->units.count : 0;
    ReadAhead *ahead = NEW(arena, ReadAhead);
    *ahead =
        (ReadAhead){back_end_of(link), link->units, .members = NEW_ARRAY(arena, void *, count)};
    ahead->queue = parallel_start(arena, (Tasks){count, read_member, ahead, threads, NULL});
    return ahead;
}

static bool may_replace(const Job *job, const char *path, bool is_ours)
{
    const char *real = file_real_path(job->arena, path);
    if (file_is_special(path))
        return diag_error(job->diags, IN_FILE(path), "a split can only write to regular files");
    if (vec_any(job->link->inputs.files, input, text_equal(input.path, real)))
        return diag_error(job->diags, IN_FILE(path), "this is an input of the link, too");
    if (is_ours || !file_name_is_taken(path))
        return true;
    diag_error(job->diags, IN_FILE(path), "a part needs this name, but the file is not one of %s",
               job->link->output);
    diag_help(job->diags, "move the file, or name the part otherwise with --pin or --plan");
    return false;
}

// Trampolines need a part that loads at start-up.
static void put_lazy_last(Job *job, Plan *plan)
{
    Plan sorted = {0};
    EACH (part, plan->parts)
        if (!part.is_lazy)
            vec_push(job->arena, &sorted.parts, part);
    if (!sorted.parts.count)
        vec_push(job->arena, &sorted.parts, (PlanPart){.name = PART_FILE_TRAMPOLINES});
    job->eager_count = sorted.parts.count;
    EACH (part, plan->parts)
        if (part.is_lazy)
            vec_push(job->arena, &sorted.parts, part);
    plan->parts = sorted.parts;
}

static bool add_parts(Job *job, uint64_t key, Members members, Plan *plan)
{
    Arena *arena = job->arena;
    const MergedLink *link = job->link;
    uint32_t *part_of = NEW_ARRAY(arena, uint32_t, link->units.count);
    job->part_of = part_of;
    put_lazy_last(job, plan);
    EACH_REF (planned, plan->parts) {
        uint32_t index = (uint32_t)job->parts.count;
        PartNote note = {library_key(link),          key, 0, index, planned->name,
                         .members = planned->members};
        EACH (member, note.members) {
            part_of[member] = index;
            vec_push(arena, &note.keys, part_note_key(arena, members.items[member].match_path));
        }
        const JobPart *part = job_add_part(job, note);
        planned->file = text_format(arena, "%.*s%s", (int)(path_base(link->output) - link->output),
                                    link->output, part->file_name);
        if (!may_replace(job, planned->file, part->old))
            return false;
    }
    return may_replace(job, link->output, true);
}

// The parts link from copies of the objects, so no linker's depfile would name the originals.
static bool write_depfile(const Job *job)
{
    const MergedLink *link = job->link;
    if (!link->line.depfile)
        return true;
    Strings paths = {0};
    EACH (input, link->inputs.files)
        vec_push(job->arena, &paths, input.path);
    vec_append(job->arena, &paths, link->inputs.scripts);
    vec_append(job->arena, &paths, link->line.policy.version_scripts);
    Buffer rule = {.arena = job->arena};
    depfile_write(&rule, link->output, paths);
    return output_replace(link->line.depfile, rule.data, rule.size, job->diags);
}

static Job start_job(Arena *arena, const Splitting *splitting, Diags *diags)
{
    const MergedLink *link = splitting->link;
    const char *folder = path_folder(arena, link->output);
    return (Job){arena,
                 diags,
                 link,
                 .threads = splitting->threads,
                 .folder = folder,
                 .work = text_format(arena, "%s/.%s.cleave-work", folder, path_base(link->output)),
                 .old = find_old_parts(arena, link),
                 .state = splitting->state};
}

Status split_rehearse(Arena *arena, MergedLink *link, bool *is_corrected, Diags *diags)
{
    if (!back_end_of(link)->rehearse)
        return STATUS_OK;
    Job job = start_job(arena, &(Splitting){.link = link}, diags);
    Arena lifetime = {0};
    LinkChoices choices = {0};
    Status status = scratch_folder_claim(&lifetime, job.work, diags)
                        ? back_end_of(link)->rehearse(&job, &choices)
                        : STATUS_TROUBLE;
    arena_free(&lifetime);
    // Its warnings are about skeletons. The parts' links give those that are the user's.
    if (status == STATUS_FAILED) {
        steps_print(arena, job.done);
        diag_error(diags, IN_FILE(link->output),
                   "the linker refused a trial of this link, with stand-ins for the objects");
    }
    if (!choices.are_known)
        return status;
    *is_corrected = !merged_link_foresaw(link, choices);
    return merged_link_adopt(arena, link, choices, diags) &&
                   (!*is_corrected || split_accepts(link, diags))
               ? STATUS_OK
               : STATUS_TROUBLE;
}

static Status run_job(Job *job, Status (*make_files)(Job *job))
{
    Arena lifetime = {0};
    Status status =
        scratch_folder_claim(&lifetime, job->work, job->diags) ? make_files(job) : STATUS_TROUBLE;
    if (status == STATUS_OK && !(write_depfile(job) && move_all(job->arena, job->made, job->work,
                                                                job->folder, job->diags)))
        status = STATUS_TROUBLE;
    arena_free(&lifetime);
    return status;
}

// A part may outgrow its limit; or the library may shrink until it needs no parts.
static uint64_t least_room(const PlanRequest *request, const Plan *plan)
{
    uint64_t room = UINT64_MAX, total = 0;
    EACH_REF (part, plan->parts) {
        total += part->size;
        uint64_t limits[] = {part->limits.size, request->platform.size};
        for (size_t i = 0; i < COUNT_OF(limits); i++) {
            uint64_t left = limits[i] > part->size ? limits[i] - part->size : 0;
            room = limits[i] && left < room ? left : room;
        }
    }
    uint64_t excess = total > request->limits.size ? total - request->limits.size - 1 : UINT64_MAX;
    return excess < room ? excess : room;
}

Status split_link(Arena *arena, const Splitting *splitting, const PlanRequest *request, Plan *plan,
                  Diags *diags)
{
    Job job = start_job(arena, splitting, diags);
    job.merged = plan->merged;
    job.room = least_room(request, plan);
    job.members = splitting->read_ahead->members;
    if (!parallel_finish(arena, splitting->read_ahead->queue, diags) ||
        !add_parts(&job, plan_key(splitting->settings, request), request->members, plan))
        return STATUS_TROUBLE;
    Status status = run_job(&job, back_end_of(job.link)->link);
    steps_print(arena, job.done);
    if (status == STATUS_OK)
        split_remove_old_parts(arena, job.link, plan);
    return status;
}

bool split_take_shortcut(Arena *arena, const Splitting *splitting)
{
    const BackEnd *back_end = back_end_of(splitting->link);
    if (!back_end->take_shortcut || !file_exists(shortcut_path(arena, splitting->link)))
        return false;
    Job job = start_job(arena, splitting, &(Diags){.arena = arena});
    if (run_job(&job, back_end->take_shortcut) != STATUS_OK)
        return false;
    steps_print(arena, job.done);
    return true;
}
