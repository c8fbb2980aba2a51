// The project that a command works on: a manifest and its build folder, or a CMake build.
#pragma once

#include "base/process.h"
#include "cli/build_folder.h"
#include "manifest/spec.h"

// For commands that also work on a CMake build: `.flags = FLAGS(CMAKE_FLAGS, ...)`.
extern const Flag flag_cmake, flag_api, flag_headers;
#define CMAKE_FLAGS &flag_cmake, &flag_api, &flag_headers

typedef struct {
    Invocation *invocation;
    Model *model;
    bool is_cmake;
    unsigned jobs;                 // from -j; 0 if it was not given
    BuildFolder folder;            // unless it is a CMake build
    bool shows_progress_on_output; // and not on standard error
} Workspace;

// Locks the build folder and loads its model, generating first if anything has changed.
bool workspace_open(Invocation *invocation, Workspace *workspace);

// The same, but always generates, and so returns the whole Spec. NULL on failure.
Spec *workspace_generate(Invocation *invocation, Workspace *workspace);

// Loads the model as it stands, for a step that Ninja runs in the build folder.
bool workspace_open_for_step(Invocation *invocation, Workspace *workspace);

// These print Ninja's progress on standard error, and return STATUS_FAILED if the build failed.

// Brings the objects and summaries of `images` up to date, going on past errors, and links only
// the tools that `generate` runs. For a CMake build it only warns of missing and stale objects.
// If it fails, each summary that is out of date is gone.
Status workspace_compile(Workspace *workspace, Images images);

// Builds the named targets, or everything if there are none. Not for a CMake build.
Status workspace_build(Workspace *workspace, Strings targets);

// Runs a program of the project, through the toolchain's runner.
Process workspace_program(const Workspace *workspace, const Image *program, Strings arguments);
