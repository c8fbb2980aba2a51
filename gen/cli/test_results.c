#include "cli/test_results.h"

#include "base/terminal.h"

size_t test_results_count(TestRuns runs, TestOutcome outcome)
{
    size_t count = 0;
    EACH_REF (run, runs)
        count += run->outcome == outcome;
    return count;
}

void test_results_print_one(Buffer *out, const TestRun *run)
{
    Palette palette = terminal_palette(stdout);
    if (run->outcome == TEST_FAILED)
        buffer_printf(out, "%sFAIL%s", palette.error, palette.reset);
    else
        buffer_add(out, run->outcome == TEST_PASSED ? "pass" : "skip");
    buffer_printf(out, "  %s", run->test->name);
    if (run->reason)
        buffer_printf(out, " (%s)", run->reason);
    buffer_add_char(out, '\n');
    if (run->outcome == TEST_FAILED || run->is_verbose)
        buffer_add_bytes(out, run->output.data, run->output.size);
    if (out->data[out->size - 1] != '\n')
        buffer_add_char(out, '\n');
}

void test_results_print_total(Buffer *out, TestRuns runs)
{
    size_t skipped = test_results_count(runs, TEST_SKIPPED),
           failed = test_results_count(runs, TEST_FAILED);
    if (failed && runs.count > 1) {
        buffer_add(out, "Failed:\n"); // they may have scrolled out of sight
        EACH_REF (run, runs)
            if (run->outcome == TEST_FAILED)
                buffer_printf(out, "  %s\n", run->test->name);
    }
    buffer_printf(out, "%zu passed, %zu failed", test_results_count(runs, TEST_PASSED), failed);
    if (skipped)
        buffer_printf(out, ", %zu skipped", skipped);
    buffer_add_char(out, '\n');
}

// XML has no way to write most control characters, U+FFFE, U+FFFF or broken UTF-8. A NUL must
// follow the text.
static void add_xml(Buffer *out, const char *text, size_t size)
{
    for (const char *c = text; c < text + size;) {
        size_t length = *c ? text_utf8_length(c) : 0;
        if (!length || ((unsigned char)*c < ' ' && !strchr("\t\r\n", *c)) ||
            text_starts(c, "\xEF\xBF\xBE") || text_starts(c, "\xEF\xBF\xBF"))
            buffer_add(out, "\xEF\xBF\xBD");
        else if (strchr("<>&\"", *c))
            buffer_printf(out, "&#%d;", *c);
        else
            buffer_add_bytes(out, c, length);
        c += length ? length : 1;
    }
}

static void add_attribute(Buffer *out, const char *name, const char *value)
{
    buffer_printf(out, " %s=\"", name);
    add_xml(out, value, strlen(value));
    buffer_add_char(out, '"');
}

static void add_case(Buffer *out, const char *suite, const TestRun *run)
{
    buffer_add(out, "    <testcase");
    add_attribute(out, "name", run->test->name);
    add_attribute(out, "classname", suite);
    buffer_printf(out, " time=\"%.3f\">", (double)run->milliseconds / 1000);
    if (run->outcome == TEST_SKIPPED) {
        buffer_add(out, "<skipped");
        add_attribute(out, "message", run->reason ? run->reason : "");
        buffer_add(out, "/>");
    }
    if (run->outcome == TEST_FAILED) {
        buffer_add(out, "<failure");
        add_attribute(out, "message", run->reason);
        buffer_add_char(out, '>');
        add_xml(out, (const char *)run->output.data, run->output.size);
        buffer_add(out, "</failure>");
    }
    buffer_add(out, "</testcase>\n");
}

void test_results_print_junit(Buffer *out, const char *suite, TestRuns runs)
{
    buffer_add(out, "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites>\n  <testsuite");
    add_attribute(out, "name", suite);
    buffer_printf(out, " tests=\"%zu\" failures=\"%zu\" errors=\"0\" skipped=\"%zu\">\n",
                  runs.count, test_results_count(runs, TEST_FAILED),
                  test_results_count(runs, TEST_SKIPPED));
    EACH_REF (run, runs)
        add_case(out, suite, run);
    buffer_add(out, "  </testsuite>\n</testsuites>\n");
}
