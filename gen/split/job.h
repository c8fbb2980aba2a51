// What the back end for a file format is given.
#pragma once

#include "base/status.h"
#include "split/part_note.h"

typedef struct {
    const char *file_name;
    Numbers members;     // in link order
    PartNote record;     // the back end signs it
    const PartNote *old; // of the file that is there; may be NULL
} JobPart;

typedef struct {
    Arena *arena;
    Diags *diags;
    const MergedLink *link;
    const Graph *merged; // one node, in which a unit's position is its member's number
    unsigned threads;
    const char *folder; // of the output, as written
    const char *work;   // an empty folder in that one
    VEC(JobPart) parts;
    size_t eager_count;      // those come first, and the rest are lazy
    const uint32_t *part_of; // by member
    Strings made; // the names of the files that are ready in `work`, in the order that they move
} Job;

static inline bool job_part_is_fresh(const JobPart *part)
{
    return part->old && part->old->signature == part->record.signature;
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
} BackEnd;

extern const BackEnd elf_back_end, coff_back_end, macho_back_end;
