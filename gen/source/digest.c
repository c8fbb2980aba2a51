#include "source/digest.h"

#include "base/codec.h"
#include "base/output.h"
#include "base/version.h"

static int compare_path(const void *path, const void *input)
{
    return strcmp(path, ((const DigestInput *)input)->path);
}

const DigestInput *digest_input(const Digest *digest, const char *path)
{
    if (!digest->inputs.count)
        return NULL;
    return bsearch(path, digest->inputs.items, digest->inputs.count, sizeof(DigestInput),
                   compare_path);
}

// Each file's name is stored once, among the inputs.
static void code_file(Codec *codec, const Digest *digest, const char **file)
{
    size_t index = codec->out ? (size_t)(digest_input(digest, *file) - digest->inputs.items) : 0;
    index = codec_index(codec, index, digest->inputs.count);
    *file = codec->failed ? "" : digest->inputs.items[index].path;
}

static void code_input(Codec *codec, DigestInput *input)
{
    codec_text(codec, &input->path);
    CODEC_NUMBER(codec, input->stamp.modified);
    CODEC_NUMBER(codec, input->stamp.size);
    CODEC_NUMBER(codec, input->stamp.changed);
    CODEC_NUMBER(codec, input->is_recorded);
    CODEC_NUMBER(codec, input->marks);
    codec_text(codec, &input->error);
    codec_text(codec, &input->lacks);
}

static void code_declaration(Codec *codec, Declaration *declaration)
{
    CODEC_NUMBER(codec, declaration->kind);
    codec_text(codec, &declaration->name);
    codec_strings(codec, &declaration->symbols);
    CODEC_NUMBER(codec, declaration->line);
    CODEC_NUMBER(codec, declaration->start);
    CODEC_NUMBER(codec, declaration->name_offset);
    CODEC_NUMBER(codec, declaration->parameter_count);
    codec_text(codec, &declaration->mark.macro);
    CODEC_NUMBER(codec, declaration->mark.offset);
    CODEC_NUMBER(codec, declaration->mark.length);
    bool *flags[] = {
        &declaration->is_member,   &declaration->is_private,      &declaration->is_definition,
        &declaration->is_inline,   &declaration->is_template,     &declaration->is_generated,
        &declaration->is_empty,    &declaration->sets_visibility, &declaration->is_hidden,
        &declaration->is_internal, &declaration->is_protected,    &declaration->is_virtual,
        &declaration->is_pure,     &declaration->is_constructor,  &declaration->is_thread_local,
        &declaration->is_copy,     &declaration->is_final,        &declaration->has_value,
        &declaration->has_code,
    };
    for (size_t i = 0; i < COUNT_OF(flags); i++)
        CODEC_NUMBER(codec, *flags[i]);
}

// An owner is stored as its distance back from the member, and 0 for none.
static void code_owner(Codec *codec, Declaration **declarations, size_t index)
{
    Declaration *member = declarations[index];
    size_t distance = 0;
    while (member->owner && declarations[index - distance] != member->owner)
        distance++;
    distance = codec_index(codec, distance, index + 1);
    if (!codec->out && distance) {
        member->owner = declarations[index - distance];
        vec_push(codec->arena, &member->owner->members, member);
    }
}

static void code_contents(Codec *codec, Digest *digest)
{
    CODEC_LENGTH(codec, digest->declarations);
    for (size_t i = 0; i < digest->declarations.count && !codec->failed; i++) {
        if (!codec->out)
            digest->declarations.items[i] = NEW(codec->arena, Declaration);
        code_declaration(codec, digest->declarations.items[i]);
        code_file(codec, digest, &digest->declarations.items[i]->file);
        code_owner(codec, digest->declarations.items, i);
    }
    CODEC_LENGTH(codec, digest->needs);
    EACH_REF (need, digest->needs) {
        codec_strings(codec, &need->symbols);
        codec_text(codec, &need->user);
        code_file(codec, digest, &need->place.file);
        CODEC_NUMBER(codec, need->place.line);
        codec_strings(codec, &need->via);
    }
}

static void code_inputs(Codec *codec, Digest *digest, const char *key)
{
    codec_signature(codec, "cleave declarations 9, " CLEAVE_VERSION);
    codec_signature(codec, key);
    CODEC_LENGTH(codec, digest->inputs);
    EACH_REF (input, digest->inputs)
        code_input(codec, input);
}

static bool read_if_fresh(Codec *codec, Digest *digest, const char *key)
{
    code_inputs(codec, digest, key);
    EACH (input, digest->inputs)
        if (!file_is_unchanged(input.path, input.stamp))
            return false;
    code_contents(codec, digest);
    return !codec->failed;
}

// `cleave fix` edits at the offsets in a digest, so a damaged one must never pass for whole.
Digest *digest_load(Arena *arena, const char *path, const char *key)
{
    Arena own = {0};
    Codec codec = {.arena = &own};
    codec.in.data = (const uint8_t *)file_read(&own, path, &codec.in.size, NULL);
    Digest *digest = NEW(&own, Digest);
    if (codec.in.data && codec_unseal(&codec) && read_if_fresh(&codec, digest, key)) {
        arena_adopt(arena, &own);
        return digest;
    }
    arena_free(&own);
    return NULL;
}

void digest_save(Digest *digest, const char *path, const char *key)
{
    Arena scratch = {0};
    Buffer out = {.arena = &scratch};
    Codec codec = {.out = &out};
    code_inputs(&codec, digest, key);
    code_contents(&codec, digest);
    codec_seal(&codec);
    output_replace(path, out.data, out.size, &(Diags){.arena = &scratch});
    arena_free(&scratch);
}
