// The checks, and what they share. A new finding is a row in code.h, a section of
// templates/findings.md, and a function that is declared here and listed in check.c.
#pragma once

#include "check/check.h"
#include "check/imports.h"
#include "check/relations.h"
#include "source/index.h"

typedef struct {
    Arena *arena;
    const Graph *graph;
    const Graph *by_file; // the same, for what is judged of each file; see graph/division.h
    const PlatformRules *rules;
    const Reach *reach;
    Hosting hosting;
    SortedImports imports;
    unsigned inputs; // the CheckInput bits on offer
    Index *index;    // NULL unless declarations are on offer and libclang is there
    Findings *findings;
} Checker;

// exports.c
void check_imported_macros(const Checker *checker);
void check_missing_exports(const Checker *checker);
void check_missing_imports(const Checker *checker);
void check_device_calls(const Checker *checker);

// Whether an import goes without the definition for want of a macro, and not for a wrong one.
bool exports_is_missing(const Checker *checker, const Definition *definition);

// dependencies.c
void check_cycles(const Checker *checker);
void check_undeclared_dependencies(const Checker *checker);

// duplicate_symbols.c, duplicate_state.c and type_identity.c
void check_duplicate_symbols(const Checker *checker);
void check_duplicate_state(const Checker *checker);
void check_type_identity(const Checker *checker);

// budgets.c
void check_budgets(const Checker *checker);
void check_export_limit(const Checker *checker);
void check_span(const Checker *checker);

// foreign_names.c
void check_shadows(const Checker *checker);
void check_leaked_exports(const Checker *checker);

// hosts.c
void check_hosts(const Checker *checker);
void check_copied_data(const Checker *checker);

// Whether a module can bind to the definition, once its image is loaded.
bool hosts_can_provide(const Definition *definition);

// load_time.c
void check_static_tls(const Checker *checker);
void check_executable_stack(const Checker *checker);

// Each of these has a file to itself.
void check_declared_macros(const Checker *checker);
void check_exported_tls(const Checker *checker);
void check_inline_leaks(const Checker *checker);
void check_init_order(const Checker *checker);
void check_kernels(const Checker *checker);
void check_layouts(const Checker *checker);
void check_lazy_data(const Checker *checker);
void check_listed_exports(const Checker *checker);
void check_loading(const Checker *checker);
void check_sonames(const Checker *checker);
void check_mismatches(const Checker *checker);
void check_lost_headers(const Checker *checker);
void check_mutual_needs(const Checker *checker);
void check_offers(const Checker *checker);
void check_one_definition(const Checker *checker);
void check_overrides(const Checker *checker);
void check_pic(const Checker *checker);
void check_registration(const Checker *checker);
void check_sections(const Checker *checker);
void check_separations(const Checker *checker);
void check_unresolved(const Checker *checker);
void check_unseen_classes(const Checker *checker);
void check_unused(const Checker *checker);

// Corrects the advice of the findings made so far, once their declarations have been read.
void header_advise(const Checker *checker);

// Puts the user's sources in place of unity files, in the findings made so far.
void check_see_through_unity(const Checker *checker);
