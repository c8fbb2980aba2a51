// The flags that `plan` and `split` share: limits on the parts, and where files go.
#pragma once

#include "cli/command.h"
#include "plan/plan.h"

extern const Flag flag_parts, flag_max_size, flag_max_exports, flag_pin, flag_together,
    flag_by_folder, flag_lazy;

#define PLAN_FLAGS                                                                              \
    &flag_parts, &flag_max_size, &flag_max_exports, &flag_pin, &flag_together, &flag_by_folder, \
        &flag_lazy

// The flags that hold numbers. Each is 0 if it was not given.
typedef struct {
    uint64_t parts, size, exports, jobs;
    double percent;
} PlanQuantities;

bool plan_flags_read(const Invocation *invocation, PlanQuantities *given);

// For a request that has its members and homes.
bool plan_flags_apply(const Invocation *invocation, PlanQuantities given, PlanRequest *request);

// False, with an error, if a plan that fits has no part of a name that --lazy gives.
bool plan_flags_check_lazy(const Invocation *invocation, const PlanRequest *request,
                           const Plan *plan);
