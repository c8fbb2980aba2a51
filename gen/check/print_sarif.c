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

static void put_text(Json *json, const char *key, const char *text)
{
    json_begin_object(json, key);
    json_put_string(json, "text", text);
    json_end_object(json);
}

static void put_tool(Json *json)
{
    json_begin_object(json, "tool");
    json_begin_object(json, "driver");
    json_put_string(json, "name", "cleave");
    json_put_string(json, "version", CLEAVE_VERSION);
    json_begin_array(json, "rules");
    for (const CodeInfo *info = code_table; info < code_table + CODE_COUNT; info++) {
        json_begin_object(json, NULL);
        json_put_string(json, "id", info->name);
        put_text(json, "shortDescription", info->summary);
        put_text(json, "fullDescription", text_replace(json->out->arena, info->cause, "\n", " "));
        put_text(json, "help", text_replace(json->out->arena, info->repair, "\n", " "));
        json_begin_object(json, "defaultConfiguration");
        json_put_string(json, "level", level_name(info->level));
        json_end_object(json);
        json_end_object(json);
    }
    json_end_array(json);
    json_end_object(json);
    json_end_object(json);
}

static void put_invocation(Json *json, const Findings *findings)
{
    json_begin_array(json, "invocations");
    json_begin_object(json, NULL);
    json_put_bool(json, "executionSuccessful", true);
    json_begin_array(json, "toolExecutionNotifications");
    EACH (skip, findings->skipped) {
        json_begin_object(json, NULL);
        json_put_string(json, "level", "warning");
        put_text(json, "message",
                 text_format(json->out->arena, "skipped %s: %s", skip.check, skip.reason));
        json_end_object(json);
    }
    json_end_array(json);
    json_end_object(json);
    json_end_array(json);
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
    json_begin_array(json, "locations");
    json_begin_object(json, NULL);
    json_begin_object(json, "physicalLocation");
    json_begin_object(json, "artifactLocation");
    json_put_string(json, "uri", uri_of(json->out->arena, place.file));
    if (has_root && !path_is_absolute(place.file))
        json_put_string(json, "uriBaseId", "SRCROOT");
    json_end_object(json);
    if (place.line) {
        json_begin_object(json, "region");
        json_put_number(json, "startLine", place.line);
        json_end_object(json);
    }
    json_end_object(json);
    json_end_object(json);
    json_end_array(json);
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

    json_begin_object(json, NULL);
    json_put_string(json, "ruleId", code_table[finding->code].name);
    json_put_number(json, "ruleIndex", finding->code);
    json_put_string(json, "level", level_name(code_table[finding->code].level));
    put_text(json, "message", buffer_text(&message));
    put_location(json, place_of(finding), findings->root != NULL);
    json_begin_object(json, "partialFingerprints");
    json_put_string(json, "baselineEntry/v1", baseline_entry(json->out->arena, finding));
    json_end_object(json);
    json_end_object(json);
}

static void put_root(Json *json, const char *root)
{
    Arena *arena = json->out->arena;
    json_begin_object(json, "originalUriBaseIds");
    json_begin_object(json, "SRCROOT");
    json_put_string(json, "uri",
                    uri_of(arena, text_concat(arena, root, text_ends(root, "/") ? "" : "/")));
    json_end_object(json);
    json_end_object(json);
}

void findings_print_sarif(Buffer *out, const Findings *findings)
{
    Json json = {.out = out};
    json_begin_object(&json, NULL);
    json_put_string(&json, "$schema", "https://json.schemastore.org/sarif-2.1.0.json");
    json_put_string(&json, "version", "2.1.0");
    json_begin_array(&json, "runs");
    json_begin_object(&json, NULL);
    put_tool(&json);
    put_invocation(&json, findings);
    if (findings->root)
        put_root(&json, findings->root);
    json_begin_array(&json, "results");
    EACH (finding, findings->list)
        put_result(&json, findings, finding);
    json_end_array(&json);
    json_end_object(&json);
    json_end_array(&json);
    json_end_object(&json);
}
