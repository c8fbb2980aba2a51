#include "split/elf/shortcut.h"

#include "base/file.h"
#include "base/output.h"
#include "base/parallel.h"
#include "base/path.h"
#include "obj/archive.h"
#include "split/elf/seal.h"
#include "split/elf/shape.h"
#include "split/elf/signature.h"

// With fewer bytes of objects, the long way is quick too.
enum { LEAST_WORTHWHILE = 16 << 20 };

// An object that the link reads, whether it takes it or not.
typedef struct {
    const char *member; // its name in an archive, or NULL
    uint64_t content;   // a hash of its bytes
    uint64_t shape, size;
    bool is_taken;

    const Object *object;   // while the file is written
    const ElfMember *taker; // likewise
    Bytes bytes;            // while it is followed
    uint64_t new_content;   // likewise
} KnownObject;

typedef struct {
    uint64_t stamp;
    uint32_t first, count; // its objects; none if it is not taken apart
} KnownInput;

typedef struct {
    const char *path;
    Bytes bytes;
} StubFile;

typedef struct {
    const Job *job;
    const char *suffix, *umbrella_note;
    size_t eager_count;
    uint64_t room;
    VEC(KnownInput) inputs; // as in the link
    VEC(KnownObject) objects;
    Numbers object_of; // by member
    VEC(PartLink) links;
    VEC(StubFile) stubs;
} Shortcut;

static void code_inputs(Codec *codec, Shortcut *shortcut)
{
    CODEC_LENGTH(codec, shortcut->inputs);
    EACH_REF (input, shortcut->inputs) {
        CODEC_NUMBER(codec, input->stamp);
        CODEC_NUMBER(codec, input->first);
        CODEC_NUMBER(codec, input->count);
    }
    CODEC_LENGTH(codec, shortcut->objects);
    EACH_REF (object, shortcut->objects) {
        codec_text(codec, &object->member);
        CODEC_NUMBER(codec, object->content);
        CODEC_NUMBER(codec, object->shape);
        CODEC_NUMBER(codec, object->size);
        CODEC_NUMBER(codec, object->is_taken);
    }
    CODEC_LENGTH(codec, shortcut->object_of);
    EACH_REF (index, shortcut->object_of)
        CODEC_NUMBER(codec, *index);
}

static void code_shortcut(Arena *arena, Codec *codec, Shortcut *shortcut)
{
    const Job *job = shortcut->job;
    // The same command may come to run another linker, which takes archives' members otherwise.
    codec_signature(codec, text_format(arena, "cleave shortcut 2 %" PRIx64 " %d", job->state->key,
                                       job->link->inputs.linker));
    codec_text(codec, &shortcut->suffix);
    codec_text(codec, &shortcut->umbrella_note);
    CODEC_NUMBER(codec, shortcut->eager_count);
    CODEC_NUMBER(codec, shortcut->room);
    code_inputs(codec, shortcut);
    CODEC_LENGTH(codec, shortcut->links);
    EACH_REF (part, shortcut->links)
        part_link_code(codec, part);
    CODEC_LENGTH(codec, shortcut->stubs);
    EACH_REF (stub, shortcut->stubs) {
        codec_text(codec, &stub->path);
        codec_bytes(codec, &stub->bytes);
    }
}

static const char *address_key(Arena *arena, const Object *object)
{
    return text_format(arena, "%p", (const void *)object->bytes.data);
}

static void list_objects(const ElfLibrary *library, Shortcut *shortcut)
{
    const Job *job = library->job;
    Arena *arena = job->arena;
    EACH_REF (input, job->link->inputs.files) {
        KnownInput known = {job->state->stamps[shortcut->inputs.count],
                            (uint32_t)shortcut->objects.count, 0};
        Objects objects = input->objects ? *input->objects : (Objects){0};
        if (!vec_any(objects, object, object.kind != OBJECT_RELOCATABLE))
            EACH_REF (object, objects)
                vec_push(arena, &shortcut->objects,
                         (KnownObject){object->member, .object = object});
        known.count = (uint32_t)shortcut->objects.count - known.first;
        vec_push(arena, &shortcut->inputs, known);
    }
    Map by_address = {0};
    EACH_REF (known, shortcut->objects)
        map_put(arena, &by_address, address_key(arena, known->object), known);
    EACH_REF (member, library->members) {
        KnownObject *known = map_get(&by_address, address_key(arena, member->unit->object));
        known->taker = member;
        vec_push(arena, &shortcut->object_of, (uint32_t)(known - shortcut->objects.items));
    }
}

static void describe_object(void *context, size_t index, Worker worker)
{
    (void)worker;
    KnownObject *known = (KnownObject *)context + index;
    const Object *object = known->object;
    known->is_taken = known->taker;
    known->content =
        known->taker ? known->taker->content : text_hash(object->bytes.data, object->bytes.size);
    known->shape = shape_hash(object, known->taker ? &known->taker->outline : NULL);
    known->size = sections_total(object->sizes);
}

static void write_shortcut(const void *context, Worker worker)
{
    Arena *arena = worker.arena;
    Shortcut shortcut = *(const Shortcut *)context;
    const Job *job = shortcut.job;
    parallel_run(arena,
                 (Tasks){shortcut.objects.count, describe_object, shortcut.objects.items,
                         job->threads, NULL},
                 worker.diags);
    Buffer file = {.arena = arena};
    Codec codec = {.out = &file};
    code_shortcut(arena, &codec, &shortcut);
    codec_seal(&codec);
    output_replace(path_join(arena, job->work, job_shortcut_name(arena, job->link)), file.data,
                   file.size, worker.diags);
}

bool shortcut_add_step(const ElfLibrary *library, PartLink *links, Strings stubs,
                       const char *umbrella_note, Steps *steps)
{
    Job *job = library->job;
    Arena *arena = job->arena;
    uint64_t bytes = 0;
    EACH_REF (member, library->members)
        bytes += member->unit->object->bytes.size;
    // Where GPU code goes depends on sizes, and a warning must not fall silent after an edit.
    // Nor must the check of the output's neighbours, which a loader without filters needs.
    if (!job->state || bytes < LEAST_WORTHWHILE || library->placing.count || job->diags->warnings ||
        !merged_link_has_filters(job->link))
        return true;

    Shortcut *shortcut = NEW(arena, Shortcut);
    *shortcut = (Shortcut){job,           library->suffix,
                           umbrella_note, job->eager_count,
                           job->room,     .links = {links, job->parts.count, 0}};
    EACH (path, stubs) {
        vec_push(arena, &shortcut->stubs, (StubFile){.path = path});
        if (!file_map(arena, path, &vec_last(shortcut->stubs).bytes, job->diags))
            return false;
    }
    list_objects(library, shortcut);
    vec_push(arena, steps, (Step){.then = write_shortcut, .context = shortcut});
    vec_push(arena, &job->made, job_shortcut_name(arena, job->link));
    return true;
}

// Whether the edited object has its old shape, and a size that the old plan has room for.
static bool accept_edit(const Job *job, Shortcut *shortcut, const KnownObject *known)
{
    Objects read = {0};
    Outline outline = {0};
    if (!object_parse(job->arena, "", known->bytes, READ_FOR_SPLIT, &read, job->diags) ||
        read.count != 1 ||
        (known->is_taken && !outline_read(job->arena, "", known->bytes, &outline, job->diags)))
        return false;
    uint64_t size = sections_total(read.items[0].sizes),
             change = size > known->size ? size - known->size : known->size - size;
    if (change > shortcut->room)
        return false;
    shortcut->room -= change;
    return known->shape == shape_hash(read.items, known->is_taken ? &outline : NULL);
}

static bool accept_input(const Job *job, Shortcut *shortcut, size_t index)
{
    KnownInput input = shortcut->inputs.items[index];
    const char *path = job->link->inputs.files.items[index].path;
    bool is_same = input.stamp == job->state->stamps[index];
    Bytes bytes;
    if (!input.count || !file_map(job->arena, path, &bytes, NULL))
        return !input.count && is_same;
    ArchiveMembers members = {0};
    if (!archive_detect(bytes))
        vec_push(job->arena, &members, (ArchiveMember){.bytes = bytes});
    else if (!archive_parse(job->arena, path, bytes, &members, job->diags))
        return false;
    vec_filter(&members, member,
               !member.name || !object_is_extra_member(member.name, member.bytes));
    if (members.count != input.count)
        return false;
    is_same &= !archive_is_thin(bytes);
    KnownObject *known = &shortcut->objects.items[input.first];
    EACH (member, members) {
        known->bytes = member.bytes;
        known->new_content =
            is_same ? known->content : text_hash(member.bytes.data, member.bytes.size);
        if (!text_equal(member.name ? member.name : "", known->member ? known->member : "") ||
            (known->new_content != known->content && !accept_edit(job, shortcut, known)))
            return false;
        known++;
    }
    return true;
}

// Gives the link its members as they are now, and the signature that goes with them.
static void update_link(Arena *arena, const Shortcut *shortcut, PartLink *link)
{
    PartNote *record = &link->record;
    const char *old = text_format(arena, SEAL_SIGNATURE_FORMAT, record->signature);
    for (size_t i = 0; i < link->members.count; i++) {
        uint32_t member = record->members.items[i];
        const KnownObject *known = &shortcut->objects.items[shortcut->object_of.items[member]];
        link->members.items[i].bytes = known->bytes;
        record->signature += signature_of_content(member, known->new_content) -
                             signature_of_content(member, known->content);
    }
    const char *new = text_format(arena, SEAL_SIGNATURE_FORMAT, record->signature);
    EACH_REF (file, link->files)
        file->text = text_replace(arena, file->text, old, new);
}

static bool read_shortcut(const Job *job, Shortcut *shortcut)
{
    Arena *arena = job->arena;
    Codec codec = {.arena = arena};
    const char *path = path_join(arena, job->folder, job_shortcut_name(arena, job->link));
    if (!file_map(arena, path, &codec.in, NULL) || !codec_unseal(&codec))
        return false;
    code_shortcut(arena, &codec, shortcut);
    if (codec.failed ||
        !text_equal(shortcut->umbrella_note, rewrite_read_note(arena, job->link->output)))
        return false;
    for (size_t i = 0; i < shortcut->inputs.count; i++)
        if (!accept_input(job, shortcut, i))
            return false;
    return true;
}

Status shortcut_take(Job *job)
{
    Arena *arena = job->arena;
    Shortcut shortcut = {.job = job};
    if (!read_shortcut(job, &shortcut))
        return STATUS_FAILED;
    job->eager_count = shortcut.eager_count;
    Steps first = {0}, second = {0};
    EACH_REF (link, shortcut.links) {
        uint64_t before = link->record.signature;
        update_link(arena, &shortcut, link);
        // The hub's code holds a lazy part's signature.
        bool changes_hub = job_is_lazy(job, job->parts.count) && link->record.signature != before;
        const JobPart *part = job_add_part(job, link->record);
        if (changes_hub || !part->old)
            return STATUS_FAILED;
        if (job_part_is_fresh(part))
            continue;
        vec_push(arena, &job->made, part->file_name);
        if (!part_link_add_steps(arena, link, &first, &second, job->diags))
            return STATUS_FAILED;
    }
    const char *name = path_base(job->link->output);
    vec_push(arena, &job->made, name);
    if (vec_any(shortcut.stubs, stub,
                !output_replace(stub.path, stub.bytes.data, stub.bytes.size, job->diags)) ||
        !seal_umbrella(&(ElfLibrary){job, .suffix = shortcut.suffix}, job->link->output,
                       job_file(job, name, "")))
        return STATUS_FAILED;
    Status status = job_run(job, first);
    return status == STATUS_OK ? job_run(job, second) : status;
}
