// SARIF 2.1.0, which code scanning services read.
#include <ctype.h>

#include "base/file.h"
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

// In a message, `{0}` is a placeholder and `[text](uri)` a link.
static const char *as_message(Arena *arena, const char *text)
{
    return text_escape(arena, text_replace(arena, text_replace(arena, text, "{", "{{"), "}", "}}"),
                       "[]");
}

// Where paths start from. Services look files up from the top of the repository, whatever a log
// says of its base.
typedef struct {
    const char *findings, *log;
} Roots;

static Roots find_roots(Arena *arena, const Findings *findings)
{
    const char *root = findings->root ? findings->root : file_real_path(arena, ".");
    root = root ? root : "/";
    for (const char *folder = root; !text_equal(folder, "/"); folder = path_folder(arena, folder))
        if (file_exists(path_join(arena, folder, ".git")))
            return (Roots){root, folder};
    return (Roots){root, root};
}

static void put_tool(Json *json)
{
    Arena *arena = json->out->arena;
    json_put(json, "tool: {driver: {name: %s, version: %s, rules: [", "cleave", CLEAVE_VERSION);
    for (Code code = 0; code < CODE_COUNT; code++) {
        CodeText text = code_text(arena, code);
        json_put(json, "{id: %s, shortDescription: {text: %s}", code_table[code].name,
                 text.summary);
        json_put(json, "fullDescription: {text: %s}",
                 as_message(arena, text_replace(arena, text.cause, "\n", " ")));
        json_put(json, "help: {text: %s}",
                 as_message(arena, text_replace(arena, text.repair, "\n", " ")));
        json_put(json, "defaultConfiguration: {level: %s}}", level_name(code_table[code].level));
    }
    json_put(json, "]}}");
}

static void put_invocation(Json *json, const Findings *findings)
{
    json_put(json, "invocations: [{executionSuccessful: %d, toolExecutionNotifications: [",
             !findings->failure);
    if (findings->failure)
        json_put(json, "{level: %s, message: {text: %s}}", "error", findings->failure);
    EACH (skip, findings->skipped)
        json_put(json, "{level: %s, message: {text: %s}}", "warning",
                 as_message(json->out->arena, text_format(json->out->arena, "skipped %s: %s",
                                                          skip.check, skip.reason)));
    json_put(json, "]}]");
}

// Services refuse a result with no file, so the nearest thing to a declaration stands in for it.
static Place place_of(const Findings *findings, const Finding *finding)
{
    if (finding->location.file)
        return finding->location;
    if (finding->defined_in)
        return IN_FILE(finding->defined_in);
    EACH (user, finding->used_by)
        if (*user.source)
            return IN_FILE(user.source);
    return IN_FILE(findings->subject ? findings->subject : finding->image);
}

static void put_location(Json *json, Place place, Roots roots)
{
    Arena *arena = json->out->arena;
    const char *path = path_join(arena, roots.findings, place.file);
    if (text_ends(path, ")") && strchr(path, '(') && !file_exists(path)) // libx.a(y.o)
        path = text_slice(arena, path, (size_t)(strrchr(path, '(') - path));
    path = path_shorten(roots.log, path);
    json_put(json, "locations: [{physicalLocation: {artifactLocation: {uri: %s",
             uri_of(arena, path));
    if (!path_is_absolute(path))
        json_put(json, "uriBaseId: %s", "SRCROOT");
    json_put(json, "}");
    if (place.line)
        json_put(json, "region: {startLine: %u}", place.line);
    json_put(json, "}}]");
}

static void put_result(Json *json, const Findings *findings, const Finding *finding, Roots roots)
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
             as_message(message.arena, buffer_text(&message)));
    put_location(json, place_of(findings, finding), roots);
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
    Roots roots = find_roots(out->arena, findings);
    json_put(&json, "originalUriBaseIds: {SRCROOT: {uri: %s}}",
             uri_of(out->arena,
                    text_concat(out->arena, roots.log, text_ends(roots.log, "/") ? "" : "/")));
    json_put(&json, "results: [");
    EACH (finding, findings->list)
        put_result(&json, findings, finding, roots);
    json_put(&json, "]}]}");
}
