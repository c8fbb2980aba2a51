// What the back end for a file format is given.
#pragma once

#include "base/status.h"
#include "split/link_state.h"
#include "split/part_note.h"
#include "split/steps.h"

typedef struct {
    const char *file_name;
    PartNote record;     // the back end signs it
    const PartNote *old; // of the file that is there; may be NULL
} JobPart;

typedef VEC(JobPart) JobParts;

typedef struct {
    Arena *arena;
    Diags *diags;
    const MergedLink *link;
    const Graph *merged; // one node, in which a unit's position is its member's number
    void **members;      // what the back end's read_member gave for each
    unsigned threads;
    const char *folder;     // of the output, as written
    const char *work;       // an empty folder in that one
    PartNotes old;          // the parts that are there
    const LinkState *state; // NULL if no shortcut is to be kept
    uint64_t room;          // the bytes that the members may gain or lose with no new plan
    JobParts parts;
    size_t eager_count;      // those come first, and the rest are lazy
    const uint32_t *part_of; // by member
    Strings made; // the names of the files that are ready in `work`, in the order that they move
    Steps done;
} Job;

// Runs the steps in parallel. Their output is printed when the job ends.
Status job_run(Job *job, Steps steps);

// The part is valid until another is added.
JobPart *job_add_part(Job *job, PartNote record);

// A copy on which to try a link. The job itself changes only if it then adopts the copy.
Job job_draft(const Job *job);
void job_adopt(Job *job, Job draft);

// The name of the cache beside the output, which lets the next split skip planning.
const char *job_shortcut_name(Arena *arena, const MergedLink *link);

static inline bool job_part_is_fresh(const JobPart *part)
{
    return part->old && part->old->signature == part->record.signature;
}

// The definition that wins in the merged link, or NULL.
static inline const Definition *job_definition(const Job *job, const char *name)
{
    return graph_definition(graph_find(job->merged, name), job->merged->nodes.items[0]);
}

static inline bool job_is_lazy(const Job *job, size_t part)
{
    return part >= job->eager_count;
}

// The path of a file in the work folder.
static inline const char *job_file(const Job *job, const char *name, const char *ending)
{
    return text_format(job->arena, "%s/%s%s", job->work, name, ending);
}

typedef struct {
    bool (*accepts)(const MergedLink *link, Diags *diags);
    Status (*link)(Job *job);
    const char *(*read_note)(Arena *arena, const char *path); // NULL for a file that has none
    Status (*take_shortcut)(Job *job); // before the link's files are read; may be NULL
    Status (*rehearse)(Job *job, LinkChoices *choices);    // before the plan is made; may be NULL
    void *(*read_member)(const Unit *unit, Worker worker); // likewise
} BackEnd;

extern const BackEnd elf_back_end, coff_back_end, macho_back_end;
