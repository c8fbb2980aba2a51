#include "split/job.h"

#include "base/path.h"
#include "model/part_file.h"

JobPart *job_add_part(Job *job, PartNote record)
{
    JobPart part = {part_file_name(job->arena, path_base(job->link->output), record.name), record,
                    NULL};
    EACH_REF (old, job->old)
        if (text_equal(old->name, record.name))
            part.old = old;
    vec_push(job->arena, &job->parts, part);
    return &vec_last(job->parts);
}

Job job_draft(const Job *job)
{
    Job draft = *job;
    draft.diags = NEW(job->arena, Diags);
    draft.diags->arena = job->arena;
    draft.parts = (JobParts){0};
    vec_append(job->arena, &draft.parts, job->parts);
    return draft;
}

void job_adopt(Job *job, Job draft)
{
    diags_append(job->diags, draft.diags);
    draft.diags = job->diags;
    *job = draft;
}

const char *job_shortcut_name(Arena *arena, const MergedLink *link)
{
    return text_format(arena, ".%s.cleave-cache", path_base(link->output));
}

Status job_run(Job *job, Steps steps)
{
    Status status = steps_run(job->arena, steps, job->threads, job->diags);
    vec_append(job->arena, &job->done, steps);
    return status;
}
