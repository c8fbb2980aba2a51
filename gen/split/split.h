// Doing a link as a split with an automatic boundary: one library, in several files.
#pragma once

#include "base/status.h"
#include "plan/plan.h"
#include "split/link_state.h"
#include "split/part_note.h"

// What a back end reads of the members whatever the plan is. Planning leaves cores idle for that.
typedef struct ReadAhead ReadAhead;
ReadAhead *split_read_ahead(Arena *arena, const MergedLink *link, unsigned threads);

typedef struct {
    const MergedLink *link;
    const char *settings;   // the flags that shape the plan, as text to compare
    const LinkState *state; // NULL if the plan also depends on files that it does not track
    unsigned threads;
    ReadAhead *read_ahead; // for split_link
} Splitting;

// Whether this link can be split. If not, reports the flags or objects that prevent it.
bool split_accepts(const MergedLink *link, Diags *diags);

// Where the linker has a choice of members or libraries, asks it, and corrects the link to match.
// Sets `*is_corrected` if that changes its units. The link must have been accepted. STATUS_FAILED
// if the linker fails.
Status split_rehearse(Arena *arena, MergedLink *link, bool *is_corrected, Diags *diags);

// If the parts that are there came from the same settings and members, makes their plan the
// request's, so that an edit relinks few of them.
bool split_recall_plan(Arena *arena, const MergedLink *link, const char *settings,
                       PlanRequest *request);

// Links the parts that are out of date, and the umbrella, and only then replaces any file. Sets
// each part's `file`. STATUS_FAILED if a linker fails, whose messages go to standard error.
Status split_link(Arena *arena, const Splitting *splitting, const PlanRequest *request, Plan *plan,
                  Diags *diags);

// Does the same with no plan, for a link whose inputs are found and not read, if the edits since
// the last split cannot have changed how it divides. Otherwise it changes and prints
// nothing, and returns false.
bool split_take_shortcut(Arena *arena, const Splitting *splitting);

// The parts that a split has left beside this path.
PartNotes split_find_parts(Arena *arena, const char *umbrella);

// Removes the parts of earlier splits, but for those of `plan`, which may be NULL.
void split_remove_old_parts(Arena *arena, const MergedLink *link, const Plan *plan);
