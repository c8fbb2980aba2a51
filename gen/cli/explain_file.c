#include "cli/explain_file.h"

#include "base/file.h"
#include "base/path.h"
#include "base/shell.h"
#include "cli/generation.h"
#include "manifest/partition.h"

typedef struct {
    const Image *image;
    const Source *source;
} Occurrence;

typedef VEC(Occurrence) Occurrences;

// `real` is the file with links resolved, or NULL if there is no such file here.
static bool is_file(Arena *arena, const Model *model, const Source *source, const char *real)
{
    return real && (strings_contain(source_imported(source).members,
                                    path_shorten(model->source_dir, real)) ||
                    (text_equal(path_base(real), path_base(source->path)) &&
                     text_equal(real, file_real_path(
                                          arena, model_source_path(arena, model, source->path)))));
}

// A whole path wins. Failing that, the end of one will do, such as a bare file name.
static Occurrences find(Arena *arena, const Model *model, const char *path)
{
    const char *real = file_real_path(arena, path);
    const char *written = path_shorten(model->source_dir, model_source_path(arena, model, path));
    const char *ending = text_concat(arena, "/", path_join(arena, ".", path));
    Occurrences exact = {0}, partial = {0};
    EACH (image, model->images) {
        EACH_REF (source, image->sources) {
            if (text_equal(source->path, written) ||
                strings_contain(source_imported(source).members, written) ||
                is_file(arena, model, source, real))
                vec_push(arena, &exact, (Occurrence){image, source});
            else if (text_ends(source->path, ending))
                vec_push(arena, &partial, (Occurrence){image, source});
        }
    }
    return exact.count ? exact : partial;
}

static const char *describe_claim(Arena *arena, const PartSpec *part, const char *name)
{
    Claim claim = partition_claim(part, name);
    switch (claim.kind) {
    case CLAIM_MATCH:
        return claim.pattern ? text_format(arena, "match \"%s\" takes it", claim.pattern)
                             : "its match function takes it";
    case CLAIM_EXCEPTED:
        return text_format(arena, "except \"%s\" leaves it out", claim.pattern);
    case CLAIM_REST:
        return "rest = true takes what no other part does";
    case CLAIM_NONE:
        break;
    }
    return part->by_function ? "its match function does not take it" : "no match takes it";
}

// Every rule that was tried, down to the one that took the source.
static void describe_rules(Buffer *out, const Spec *spec, const Occurrence *occurrence)
{
    const Target *target = map_get(&spec->named_targets, occurrence->image->target->name);
    if (!target || !spec_target(spec, target)->declares_parts)
        return;
    EACH_REF (input, spec_target(spec, target)->inputs) {
        if (!text_equal(input->path, occurrence->source->path))
            continue;
        EACH (part, target->parts) {
            const PartSpec *rules = spec_part(spec, part);
            buffer_printf(out, "  part %s (%s:%u): %s\n", part->name, part->place.file,
                          part->place.line, describe_claim(out->arena, rules, input->name));
            if (partition_claim(rules, input->name).kind == CLAIM_MATCH)
                break;
        }
        return;
    }
}

static void describe(Buffer *out, const Spec *spec, const Occurrence *occurrence)
{
    const Source *source = occurrence->source;
    const Target *target = occurrence->image->target;
    buffer_printf(out, "%s is in ", source->path);
    if (source->part && !text_equal(source->part->name, target->name))
        buffer_printf(out, "part %s of ", source->part->name);
    buffer_printf(out, "%s, and is linked into %s\n", target->name,
                  source->part && source->part->file ? source->part->file
                                                     : occurrence->image->file);
    if (target->place.line)
        buffer_printf(out, "  %s is declared at %s:%u\n", target->name, target->place.file,
                      target->place.line);
    if (spec)
        describe_rules(out, spec, occurrence);
    if (source->compile)
        buffer_printf(out, "  compiled with %s %s\n",
                      shell_join(out->arena, source->compile->compiler),
                      shell_join(out->arena, source->compile->flags));
}

bool explain_file(Workspace *workspace, const char *path, Buffer *out)
{
    Arena *arena = workspace->invocation->arena;
    Occurrences occurrences = find(arena, workspace->model, path);
    if (!occurrences.count)
        return false;
    // The rules are not stored, so the manifest runs again. Its warnings have been seen.
    Diags quiet = {.arena = arena};
    const Spec *spec =
        workspace->folder.build_dir ? generation_run(arena, &workspace->folder, &quiet) : NULL;
    if (quiet.errors)
        diags_append(workspace->invocation->diags, &quiet);
    EACH_REF (occurrence, occurrences)
        describe(out, spec, occurrence);
    return true;
}
