// Writes repairs, and keeps as many as compile. Those that do not are found by halving.
#include "base/path.h"
#include "base/process.h"
#include "fix/repair.h"

// Each trial is a compile. When most repairs are bad, telling which is not worth thousands.
enum { MOST_TRIALS = 32 };

typedef struct {
    Repairs *repairs;
    Verifier verifier;
    Diags *diags;
    VEC(RepairResult *) edits;
    bool *is_kept; // by position in `edits`
    size_t trials;
} Bisection;

const char *repairs_key(Arena *arena, const Finding *finding)
{
    return text_format(arena, "%s\n%s", finding->image, finding->symbol);
}

void repairs_add(Repairs *repairs, Proposals proposals)
{
    Patch *patch = &repairs->patch;
    EACH (proposal, proposals) {
        PatchedFile *patched = proposal.patched;
        Place place = {path_shorten(repairs->model->source_dir, patched->path),
                       patched_line(patch, patched, proposal.edit.offset)};
        if (patch_edit(patch, patched, proposal.edit) && proposal.action)
            vec_push(patch->arena, &repairs->changes,
                     (EditNote){place, proposal.action, proposal.unlisted});
    }
}

// Makes the patch hold the repairs that are kept, and those from `first` up to `end`.
static void choose(Bisection *bisection, size_t first, size_t end)
{
    Repairs *repairs = bisection->repairs;
    patch_clear(&repairs->patch);
    repairs->changes.count = 0;
    for (size_t i = 0; i < bisection->edits.count; i++)
        if (bisection->is_kept[i] || (first <= i && i < end))
            repairs_add(repairs, bisection->edits.items[i]->proposals);
}

// Leaves the files as it found them.
static Status try_range(Bisection *bisection, size_t first, size_t end)
{
    const Patch *patch = &bisection->repairs->patch;
    choose(bisection, first, end);
    if (!patch_write(patch, bisection->diags))
        return STATUS_TROUBLE;
    Status status = bisection->verifier.run(bisection->verifier.context);
    return patch_undo(patch, bisection->diags) ? status : STATUS_TROUBLE;
}

// For a range that does not compile as a whole. False on trouble.
static bool bisect(Bisection *bisection, size_t first, size_t end)
{
    size_t bounds[] = {first, (first + end) / 2, end};
    for (size_t half = 0; half < 2 && end - first > 1 && bisection->trials++ < MOST_TRIALS;
         half++) {
        Status status = try_range(bisection, bounds[half], bounds[half + 1]);
        if (status == STATUS_TROUBLE ||
            (status == STATUS_FAILED && !bisect(bisection, bounds[half], bounds[half + 1])))
            return false;
        for (size_t i = bounds[half]; status == STATUS_OK && i < bounds[half + 1]; i++)
            bisection->is_kept[i] = true;
    }
    return true;
}

static void refuse_the_rest(Bisection *bisection)
{
    Arena *arena = bisection->repairs->patch.arena;
    size_t count = 0;
    for (size_t i = 0; i < bisection->edits.count; i++)
        if (!bisection->is_kept[i])
            count += map_add(arena, bisection->repairs->refused,
                             repairs_key(arena, bisection->edits.items[i]->finding));
    diag_warning(bisection->diags, NOWHERE, "%zu of %zu repairs did not compile, and %s taken back",
                 count, bisection->edits.count, count == 1 ? "was" : "were");
    diag_help(bisection->diags,
              "`cleave fix --dry-run` prints them, for editing and applying by hand");
}

bool repairs_apply(Repairs *repairs, Verifier verifier, Diags *diags)
{
    Arena *arena = repairs->patch.arena;
    if (!patch_write(&repairs->patch, diags))
        return false;
    Status status = verifier.run ? verifier.run(verifier.context) : STATUS_OK;
    if (status != STATUS_FAILED)
        return status == STATUS_OK;
    if (!patch_undo(&repairs->patch, diags))
        return false;
    // If it does not compile without them either, nothing speaks against the edits.
    status = verifier.run(verifier.context);
    if (status != STATUS_OK)
        return status == STATUS_FAILED && patch_write(&repairs->patch, diags);

    Bisection bisection = {.repairs = repairs, .verifier = verifier, .diags = diags};
    EACH_REF (repair, repairs->repairs)
        if (repair->outcome == OUTCOME_EDITED)
            vec_push(arena, &bisection.edits, repair);
    bisection.is_kept = NEW_ARRAY(arena, bool, bisection.edits.count);
    if (!bisect(&bisection, 0, bisection.edits.count))
        return false;
    refuse_the_rest(&bisection);
    choose(&bisection, 0, 0);
    return patch_write(&repairs->patch, diags);
}

static bool compiles(Arena *arena, const Model *model, const Source *source)
{
    Strings own = STRINGS("-fsyntax-only", model_source_path(arena, model, source->path));
    return process_output(arena, compile_command(arena, source->compile, own),
                          source->compile->folder);
}

Status repairs_check_syntax(void *context)
{
    const Repairs *repairs = context;
    Arena *arena = repairs->patch.arena;
    Map covered = {0}, checked = {0};
    EACH (repair, repairs->repairs) {
        const Definition *definition = repair.finding->definition;
        const Source *source = definition ? definition->unit->source : NULL;
        bool is_new = false;
        EACH (proposal, repair.proposals)
            if (source && source->compile->language <= LANGUAGE_CXX && proposal.patched->edits)
                is_new |= map_add(arena, &covered, proposal.patched->path);
        if (source && is_new && map_add(arena, &checked, source->path) &&
            !compiles(arena, repairs->model, source))
            return STATUS_FAILED;
    }
    return STATUS_OK;
}

static int by_place(const void *left, const void *right)
{
    const EditNote *a = left, *b = right;
    int order = strcmp(a->place.file, b->place.file);
    order = order ? order : (a->place.line > b->place.line) - (a->place.line < b->place.line);
    return order ? order : strcmp(a->action, b->action);
}

void repairs_describe(Repairs *repairs, Buffer *out, Diags *diags)
{
    Map warned = {0};
    vec_sort(&repairs->changes, by_place);
    EACH (change, repairs->changes) {
        buffer_printf(out, "%s:%u: %s\n", change.place.file, change.place.line, change.action);
        if (!change.unlisted || !map_add(diags->arena, &warned, change.unlisted))
            continue;
        diag_warning(diags, change.place,
                     "this public header now includes %s, which is not installed", change.unlisted);
        diag_help(diags,
                  "install it with the library's other headers, or their users cannot compile");
    }
}
