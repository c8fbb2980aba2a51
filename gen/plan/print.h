// A plan for people, for programs, and for the two build systems.
#pragma once

#include "base/buffer.h"
#include "plan/alternatives.h"

// The plan fits.
void plan_print_text(Buffer *out, const PlanRequest *request, const Alternatives *found);
void plan_print_lua(Buffer *out, const PlanRequest *request, const Plan *plan);

// Lines that say why the boundary is automatic, and that balance drives the cut, where that is so.
void plan_print_remarks(Buffer *out, const PlanRequest *request, const Alternatives *found);

// The plan fits or not.
void plan_print_json(Buffer *out, const PlanRequest *request, const Alternatives *found);

// Adds an error that says why nothing fits, or warnings of what the plan could not avoid.
void plan_diagnose(const PlanRequest *request, const Alternatives *found, Diags *diags);

// Why nothing fits, to follow "no plan fits: ".
const char *plan_refusal(Arena *arena, const PlanRequest *request, const Plan *plan);

// "4 parts, cutting 12 symbols", or that no split is needed.
const char *plan_headline(Arena *arena, const PlanRequest *request, const Plan *plan);

// An absolute path as a plan holds it: from CMake's source or build folder, wherever those are.
const char *plan_cmake_file(Arena *arena, const Model *model, const char *path);

// Names the members whose initialisers a lazy part puts off, although no one asked for that.
void plan_warn_of_deferred(const PlanRequest *request, const Plan *plan, Diags *diags);
