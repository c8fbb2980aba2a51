// What became of each test, for people and as JUnit XML.
#pragma once

#include "base/buffer.h"
#include "base/process.h"
#include "model/model.h"

typedef enum { TEST_PASSED, TEST_FAILED, TEST_SKIPPED } TestOutcome;

typedef struct {
    const Test *test;
    Process process;
    bool is_verbose; // its output is shown even if it passes
    TestOutcome outcome;
    const char *reason; // for a failure, and for a skip that gave one
    Bytes output;
    uint64_t milliseconds;
} TestRun;

typedef VEC(TestRun) TestRuns;

size_t test_results_count(TestRuns runs, TestOutcome outcome);
void test_results_print_one(Buffer *out, const TestRun *run);
void test_results_print_total(Buffer *out, TestRuns runs);
void test_results_print_junit(Buffer *out, const char *suite, TestRuns runs);
