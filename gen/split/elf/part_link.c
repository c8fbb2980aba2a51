#include "split/elf/part_link.h"

#include "base/file.h"
#include "base/output.h"
#include "obj/archive.h"

// One archive is much quicker to write and to read than a file for each member.
static void write_members(const void *context, Worker worker)
{
    const PartLink *link = context;
    Diags *diags = worker.diags;
    Arena scratch = {0};
    Buffer object = {.arena = &scratch};
    Batch batch = {.arena = &scratch, .diags = diags};
    rewrite_preamble(&object, link->machine, part_note_format(&scratch, &link->record));
    batch_add(&batch, link->preamble, object.data, object.size);
    Output *archive = output_open(&batch, link->archive);
    archive_write_start(&archive->text);
    EACH_REF (member, link->members) {
        size_t start = archive_begin_member(&archive->text);
        batch.failed |=
            !rewrite_object(&archive->text, member->label, member->bytes, member->changes, diags);
        archive_end_member(&archive->text, start, member->name);
        output_drain(archive);
    }
    output_close(archive);
    batch_commit(&batch);
    arena_free(&scratch);
}

// Frees its disk space and its pages while other links still run.
static void remove_members(const void *context, Worker worker)
{
    (void)worker;
    file_remove(((const PartLink *)context)->archive);
}

bool part_link_add_steps(Arena *arena, const PartLink *link, Steps *first, Steps *second,
                         Diags *diags)
{
    uint64_t size = 0;
    EACH_REF (member, link->members)
        size += member->bytes.size;
    vec_push(arena, first, (Step){.then = write_members, .context = link, .weight = size});
    EACH (command, link->compiles)
        vec_push(arena, first, (Step){.command = command});
    vec_push(arena, second, (Step){link->command, remove_members, link, .weight = size});
    return !vec_any(link->files, file,
                    !output_replace(file.path, file.text, strlen(file.text), diags));
}

static void code_member(Codec *codec, PartLinkMember *member)
{
    codec_text(codec, &member->label);
    codec_text(codec, &member->name);
    CODEC_LENGTH(codec, member->changes);
    EACH_REF (change, member->changes) {
        CODEC_NUMBER(codec, change->kind);
        CODEC_NUMBER(codec, change->index);
        CODEC_NUMBER(codec, change->number);
        CODEC_NUMBER(codec, change->alignment);
        codec_text(codec, &change->name);
    }
}

void part_link_code(Codec *codec, PartLink *link)
{
    const char *record = codec->out ? part_note_format(codec->out->arena, &link->record) : NULL;
    codec_text(codec, &record);
    codec->failed |= !codec->out && !part_note_parse(codec->arena, record, &link->record);
    CODEC_NUMBER(codec, link->machine);
    codec_text(codec, &link->preamble);
    codec_text(codec, &link->archive);
    CODEC_LENGTH(codec, link->members);
    EACH_REF (member, link->members)
        code_member(codec, member);
    CODEC_LENGTH(codec, link->files);
    EACH_REF (file, link->files) {
        codec_text(codec, &file->path);
        codec_text(codec, &file->text);
    }
    CODEC_LENGTH(codec, link->compiles);
    EACH_REF (command, link->compiles)
        codec_strings(codec, command);
    codec_strings(codec, &link->command);
}
