#pragma once

#include "split/job.h"

// Leaves `choices` as it is if the link leaves the linker none.
Status rehearsal_run(Job *job, LinkChoices *choices);
