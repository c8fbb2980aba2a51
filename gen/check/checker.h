// What the checks on objects share. Each family of findings is one file and one function here.
#pragma once

#include "check/check.h"
#include "graph/reach.h"

typedef struct {
    Arena *arena;
    const Graph *graph;
    const Reach *reach;
    Findings *findings;
    const PlatformRules *rules;
    bool reads_headers; // the header checks follow
} Checker;

typedef VEC(const Import *) Imports;

// missing-export, missing-import, cross-library-device-call, and what objects show of
// wrong-api-macro. It hands on the imports that the next two judge.
void check_imports(const Checker *checker);

// undeclared-dependency and dependency-cycle, for imports whose provider is not linked.
void check_dependencies(const Checker *checker, Imports unlinked);

// unresolved-symbol, for imports that have no provider.
void check_unresolved(const Checker *checker, Imports unresolved);

// Each literal name in `exports` is defined and visible.
void check_listed_exports(const Checker *checker);

// duplicate-symbol, duplicate-state and split-type-identity.
void check_copies(const Checker *checker);

void check_registration(const Checker *checker);
void check_pic(const Checker *checker);

// too-many-exports, over-budget and library-too-large.
void check_budgets(const Checker *checker);

// unused-export and unused-dependency.
void check_unused(const Checker *checker);

// Puts the user's sources in place of CMake's unity files, in the findings made so far.
void check_see_through_unity(const Checker *checker);
