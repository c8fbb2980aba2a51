// The flags and the ending that commands with findings share.
#pragma once

#include "check/finding.h"
#include "cli/command.h"

extern const Flag flag_findings_format, flag_strict, flag_unused, flag_baseline,
    flag_update_baseline;

// `.flags = FLAGS(VERDICT_FLAGS, ...)`. A command that has notes adds &flag_unused.
#define VERDICT_FLAGS &flag_findings_format, &flag_strict, &flag_baseline, &flag_update_baseline

// Refuses flags that contradict each other. verdict_deliver does too, but only after the work.
bool verdict_check_flags(const Invocation *invocation);

bool verdict_is_text(const Invocation *invocation);
// Prints text that is no part of a JSON or SARIF document: beside one, on standard error.
void verdict_announce(const Invocation *invocation, Buffer *text);

// An error fails, and under --strict so does a warning or a check that should have run.
Status verdict_status(const Invocation *invocation, const Findings *findings);

// Settles the findings, applies or updates the baseline, prints them on standard output in the
// format asked for, and returns the exit status. `checked` ends the text's last line, as in
// "no findings in 3 images"; with NULL, that line is left out.
Status verdict_deliver(Invocation *invocation, Findings *findings, const char *checked);
