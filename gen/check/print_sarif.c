// SARIF 2.1.0, which code scanning services read.
#include <ctype.h>

#include "base/json.h"
#include "base/path.h"
#include "base/version.h"
#include "check/baseline.h"

static const char *uri_of(Arena *arena, const char *path)
{
    Buffer uri = {.arena = arena};
    buffer_add(&uri, path_is_absolute(path) ? "file://" : "");
    for (const unsigned char *at = (const unsigned char *)path; *at; at++) {
        if (isalnum(*at) || strchr("/-._~", *at))
            buffer_add_char(&uri, (char)*at);
        else
            buffer_printf(&uri, "%%%02X", *at);
    }
    return buffer_text(&uri);
}

static void put_tool(Json *json)
{
    Arena *arena = json->out->arena;
    json_put(json, "tool: {driver: {name: %s, version: %s, rules: [", "cleave", CLEAVE_VERSION);
    for (Code code = 0; code < CODE_COUNT; code++) {
        CodeText text = code_text(arena, code);
        json_put(json, "{id: %s, shortDescription: {text: %s}", code_table[code].name,
                 text.summary);
        json_put(json, "fullDescription: {text: %s}", text_replace(arena, text.cause, "\n", " "));
        json_put(json, "help: {text: %s}", text_replace(arena, text.repair, "\n", " "));
        json_put(json, "defaultConfiguration: {level: %s}}", level_name(code_table[code].level));
    }
    json_put(json, "]}}");
}

static void put_invocation(Json *json, const Findings *findings)
{
    json_put(json, "invocations: [{executionSuccessful: %d, toolExecutionNotifications: [", true);
    EACH (skip, findings->skipped)
        json_put(json, "{level: %s, message: {text: %s}}", "warning",
                 text_format(json->out->arena, "skipped %s: %s", skip.check, skip.reason));
    json_put(json, "]}]");
}

// Services refuse a result with no file, so the nearest thing to a declaration stands in for it.
static Place place_of(const Finding *finding)
{
    if (finding->location.file)
        return finding->location;
    if (finding->defined_in)
        return IN_FILE(finding->defined_in);
    EACH (user, finding->used_by)
        if (*user.source)
            return IN_FILE(user.source);
    return IN_FILE(finding->image);
}

static void put_location(Json *json, Place place, bool has_root)
{
    json_put(json, "locations: [{physicalLocation: {artifactLocation: {uri: %s",
             uri_of(json->out->arena, place.file));
    if (has_root && !path_is_absolute(place.file))
        json_put(json, "uriBaseId: %s", "SRCROOT");
    json_put(json, "}");
    if (place.line)
        json_put(json, "region: {startLine: %u}", place.line);
    json_put(json, "}}]");
}

static void put_result(Json *json, const Findings *findings, const Finding *finding)
{
    Buffer message = {.arena = json->out->arena};
    buffer_add(&message, finding->message);
    EACH (note, finding->notes)
        buffer_printf(&message, "\nnote: %s", note);
    const char *help = finding_help(findings, finding);
    if (help)
        buffer_printf(&message, "\nhelp: %s", help);

    json_put(json, "{ruleId: %s, ruleIndex: %u", code_table[finding->code].name,
             (unsigned)finding->code);
    json_put(json, "level: %s, message: {text: %s}", level_name(finding->level),
             buffer_text(&message));
    put_location(json, place_of(finding), findings->root != NULL);
    json_put(json, "partialFingerprints: {baselineEntry/v1: %s}}",
             baseline_entry(json->out->arena, finding));
}

void findings_print_sarif(Buffer *out, const Findings *findings)
{
    Json json = {.out = out};
    json_put(&json, "{$schema: %s, version: %s, runs: [{",
             "https://json.schemastore.org/sarif-2.1.0.json", "2.1.0");
    put_tool(&json);
    put_invocation(&json, findings);
    const char *root = findings->root;
    if (root)
        json_put(
            &json, "originalUriBaseIds: {SRCROOT: {uri: %s}}",
            uri_of(out->arena, text_concat(out->arena, root, text_ends(root, "/") ? "" : "/")));
    json_put(&json, "results: [");
    EACH (finding, findings->list)
        put_result(&json, findings, finding);
    json_put(&json, "]}]}");
}
