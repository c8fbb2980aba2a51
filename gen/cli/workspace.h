// The project that a command works on, whichever front end read it.
#pragma once

#include "base/process.h"
#include "check/check.h"
#include "cli/build_folder.h"
#include "cli/front_end.h"
#include "manifest/spec.h"

struct Workspace {
    Invocation *invocation;
    const FrontEnd *front_end;
    Model *model;
    unsigned jobs;      // from -j; 0 if it was not given
    BuildFolder folder; // zeroed unless cleave generates the build
    bool is_step;       // Ninja is running this command, and has compiled all that it needs
    bool shows_progress_on_output; // and not on standard error
};

// Loads the model through the front end that the command line selects.
bool workspace_open(Invocation *invocation, Workspace *workspace);

// The same for a manifest, but always generates, and so returns the whole Spec. NULL on failure.
Spec *workspace_generate(Invocation *invocation, Workspace *workspace);

// Loads the model as it stands, for a step that Ninja runs in the build folder.
bool workspace_open_for_step(Invocation *invocation, Workspace *workspace);

// Brings the objects of `images` up to date, if the front end can. STATUS_FAILED if some source
// does not compile.
Status workspace_refresh(Workspace *workspace, Images images);

// The same, with a warning for objects that stay missing or stale.
Status workspace_compile(Workspace *workspace, Images images);

typedef struct {
    unsigned inputs;   // the CheckInput bits beyond INPUT_BUILD
    Images images;     // none for all
    bool must_compile; // check nothing if a source does not compile
    bool is_quiet;     // leave missing and stale objects to the findings
} CheckRequest;

typedef struct {
    const Graph *graph; // NULL if nothing was checked
    Findings findings;
} CheckResult;

// Compiles, loads the graph and runs the checks. The status is the compiler's, or STATUS_TROUBLE.
Status workspace_check(Workspace *workspace, CheckRequest request, CheckResult *result);

// workspace_build.c: for manifests only. Ninja's progress goes to standard error.

// Locks the build folder and loads its model, generating first if anything has changed.
Model *workspace_load_manifest(Workspace *workspace);

// Locks the build folder and generates.
Spec *workspace_load_spec(Workspace *workspace);

// Goes on past errors, and links only the tools that `generate` runs. If it fails, each summary
// that is out of date is gone.
Status workspace_compile_manifest(Workspace *workspace, Images images);

// Builds the named targets, or everything if there are none. Under --strict, a warning anywhere in
// the project stops every link.
Status workspace_build(Workspace *workspace, Strings targets);
