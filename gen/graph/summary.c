#include "graph/summary.h"

#include "base/file.h"
#include "base/map.h"
#include "base/output.h"

static void code_fingerprint(Codec *codec, Fingerprint **place)
{
    if (!codec_number(codec, *place != NULL))
        return;
    Fingerprint *fingerprint = *place = *place ? *place : NEW(codec->arena, Fingerprint);
    CODEC_NUMBER(codec, fingerprint->bytes);
    CODEC_NUMBER(codec, fingerprint->references);
    CODEC_NUMBER(codec, fingerprint->calls);
    CODEC_NUMBER(codec, fingerprint->origin);
    fingerprint->extension = (Extension)codec_index(codec, fingerprint->extension, EXTENSION_COUNT);
}

static void code_routine(Codec *codec, Routine *routine)
{
    codec_text(codec, &routine->name);
    CODEC_NUMBER(codec, routine->priority);
    CODEC_NUMBER(codec, routine->exit_priority);
    CODEC_LENGTH(codec, routine->effects);
    EACH_REF (effect, routine->effects) {
        codec_text(codec, &effect->name);
        CODEC_NUMBER(codec, effect->kind);
        CODEC_NUMBER(codec, effect->is_local);
        CODEC_NUMBER(codec, effect->is_certain);
        CODEC_NUMBER(codec, effect->is_tested);
        codec->failed |= !effect->name;
    }
    codec->failed |= !routine->name;
}

static void code_behaviour(Codec *codec, Behaviour *behaviour)
{
    CODEC_LENGTH(codec, behaviour->routines);
    EACH_REF (routine, behaviour->routines)
        code_routine(codec, routine);
    CODEC_LENGTH(codec, behaviour->types);
    EACH_REF (type, behaviour->types) {
        CODEC_NUMBER(codec, type->name);
        CODEC_NUMBER(codec, type->layout);
    }
    CODEC_NUMBER(codec, behaviour->thread_data);
    CODEC_NUMBER(codec, behaviour->has_static_tls);
    CODEC_NUMBER(codec, behaviour->executable_stack);
    CODEC_NUMBER(codec, behaviour->lacks_stack_note);
    CODEC_NUMBER(codec, behaviour->is_symbolic);
}

static void code_extent(Codec *codec, Extent *extent)
{
    for (size_t i = 0; i < GPU_SECTION_COUNT; i++)
        CODEC_NUMBER(codec, extent->gpu[i]);
    CODEC_NUMBER(codec, extent->cubins.stored);
    CODEC_NUMBER(codec, extent->cubins.full);
    CODEC_NUMBER(codec, extent->cubins.largest);
    CODEC_NUMBER(codec, extent->large);
    CODEC_NUMBER(codec, extent->mergeable);
    CODEC_NUMBER(codec, extent->leads_with_constants);
    CODEC_NUMBER(codec, extent->zeroed);
    CODEC_NUMBER(codec, extent->reached);
}

static void code_symbol(Codec *codec, Symbol *symbol)
{
    codec_text(codec, &symbol->name);
    codec_text(codec, &symbol->version);
    CODEC_NUMBER(codec, symbol->size);
    CODEC_NUMBER(codec, symbol->kind);
    CODEC_NUMBER(codec, symbol->binding);
    CODEC_NUMBER(codec, symbol->flags);
    code_fingerprint(codec, &symbol->fingerprint);
    codec->failed |= !symbol->name;
}

static void code_object(Codec *codec, Object *object)
{
    codec_text(codec, &object->path);
    codec_text(codec, &object->member);
    CODEC_NUMBER(codec, object->format);
    CODEC_NUMBER(codec, object->kind);
    CODEC_LENGTH(codec, object->symbols);
    EACH_REF (symbol, object->symbols)
        code_symbol(codec, symbol);
    for (size_t i = 0; i < SECTION_KIND_COUNT; i++)
        CODEC_NUMBER(codec, object->sizes[i]);
    CODEC_NUMBER(codec, object->has_initializer);
    CODEC_NUMBER(codec, object->has_finalizer);
    CODEC_NUMBER(codec, object->is_absolute);
    CODEC_NUMBER(codec, object->has_opaque_assembly);
    CODEC_NUMBER(codec, object->has_lto_code);
    codec_text(codec, &object->non_pic);
    codec_strings(codec, &object->gathered);
    codec_strings(codec, &object->bracketed);
    codec_text(codec, &object->soname);
    codec_text(codec, &object->arch);
    codec_text(codec, &object->unread);
    code_behaviour(codec, &object->behaviour);
    code_extent(codec, &object->extent);
    codec->failed |= !object->path;
}

void summary_code(Codec *codec, Objects *objects)
{
    codec_signature(codec, "cleave summary 7");
    CODEC_LENGTH(codec, *objects);
    EACH_REF (object, *objects)
        code_object(codec, object);
}

bool summary_write(const char *path, Objects objects, Diags *diags)
{
    Arena scratch = {0};
    Buffer out = {.arena = &scratch};
    summary_code(&(Codec){.out = &out}, &objects);
    bool written = output_replace(path, out.data, out.size, diags);
    arena_free(&scratch);
    return written;
}

bool summary_read(Arena *arena, const char *path, Objects *objects, Diags *diags)
{
    Codec codec = {.arena = arena};
    if (!file_map(arena, path, &codec.in, diags))
        return false;
    Objects found = {0};
    summary_code(&codec, &found);
    if (codec.failed || codec.in.size) {
        diag_error(diags, IN_FILE(path), "this summary is damaged, or from another cleave");
        diag_help(diags, "delete it, and it will be made again");
        return false;
    }
    *objects = found;
    return true;
}

bool summary_update(const char *path, Strings object_paths, const char *reader, Diags *diags)
{
    Arena scratch = {0};
    int64_t written = file_stamp(path).modified;
    Objects earlier = {0}, objects = {0};
    // Anything wrong with the earlier summary only costs a full scan.
    if (written > file_stamp(reader).modified)
        summary_read(&scratch, path, &earlier, &(Diags){.arena = &scratch});
    Map known = {0};
    EACH_REF (object, earlier)
        if (!object->member)
            map_put(&scratch, &known, object->path, object);
    bool read = true;
    EACH (object_path, object_paths) {
        const Object *object = map_get(&known, object_path);
        int64_t modified = object ? file_stamp(object_path).modified : 0;
        if (modified && modified < written)
            vec_push(&scratch, &objects, *object);
        else
            read &= object_read_with(&scratch, object_path, READ_FOR_CHECKS, &objects, diags);
    }
    bool done = read && summary_write(path, objects, diags);
    arena_free(&scratch);
    return done;
}
